/* The operators that compute with the values of arrays. */

#pragma once

#include "engine/onnx/onnx-node.h"

/* The operators with one result for each value, or each pair of values. */
gboolean det_onnx_unary (DetOnnxCall *call);
gboolean det_onnx_binary (DetOnnxCall *call);

/* Of any kind of operand. Precision is never lowered. */
gboolean det_onnx_cast (DetOnnxCall *call);
gboolean det_onnx_softmax (DetOnnxCall *call);
/* A Conv of one pixel, with which YOLOv8 takes the mean of its bins. */
gboolean det_onnx_weigh_channels (DetOnnxCall *call);
gboolean det_onnx_where (DetOnnxCall *call);
