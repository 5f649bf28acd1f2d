/* The operators that move the values of arrays. */

#pragma once

#include "engine/onnx/onnx-node.h"

/* Makes @result @array at a @shape that it broadcasts to. */
gboolean det_call_expand (const DetOnnxCall *call, const DetOperand *array,
    const DetOnnxShape *shape, DetOperand *result);

gboolean det_onnx_concat (DetOnnxCall *call);
gboolean det_onnx_cut (DetOnnxCall *call);
gboolean det_onnx_expand (DetOnnxCall *call);
gboolean det_onnx_gather (DetOnnxCall *call);
gboolean det_onnx_identity (DetOnnxCall *call);
gboolean det_onnx_reshape (DetOnnxCall *call);
gboolean det_onnx_scatter (DetOnnxCall *call);
gboolean det_onnx_transpose (DetOnnxCall *call);
