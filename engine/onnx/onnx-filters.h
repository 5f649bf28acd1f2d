/* The operators that slide a window over a picture. */

#pragma once

#include "engine/onnx/onnx-node.h"

gboolean det_layer_convolve (DetOnnxCall *call);
gboolean det_layer_max_pool (DetOnnxCall *call);
