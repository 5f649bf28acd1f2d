/* Follows the reshapes and products that spell self-attention, as in YOLO11,
 * and makes one layer of them. */

#pragma once

#include "engine/onnx/onnx-node.h"

/* From a picture to tokens, or back. */
gboolean det_tokens_reshape (DetOnnxCall *call);
gboolean det_tokens_cut (DetOnnxCall *call);
gboolean det_tokens_multiply (DetOnnxCall *call);
gboolean det_tokens_scale (DetOnnxCall *call);
gboolean det_tokens_softmax (DetOnnxCall *call);
gboolean det_tokens_transpose (DetOnnxCall *call);
