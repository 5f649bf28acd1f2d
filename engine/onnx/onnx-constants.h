/* The arrays that a file spells out, and the operators that make new ones. */

#pragma once

#include "engine/onnx/onnx-node.h"

gboolean det_onnx_read_tensor (
    const DetOnnxTensor *tensor, DetOperand *array, GError **error);

gboolean det_onnx_constant (DetOnnxCall *call);
gboolean det_onnx_constant_of_shape (DetOnnxCall *call);
gboolean det_onnx_range (DetOnnxCall *call);
gboolean det_onnx_shape (DetOnnxCall *call);
