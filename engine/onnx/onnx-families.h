/* Finds the family whose decoding gives what a file's own tail gave. */

#pragma once

#include "engine/onnx/onnx-walk.h"

/* The parts of @heads name features. FALSE if no family explains the outputs,
 * in every cell and channel. */
gboolean det_onnx_find_heads (const DetOnnxWalk *walk, DetHeads *heads);
