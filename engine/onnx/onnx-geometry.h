/* The shapes that operators give, whatever kind of operand they move. */

#pragma once

#include "engine/onnx/onnx-node.h"

/* The part of its first input that an output of Slice or Split is. */
typedef struct {
  DetOnnxShape shape;
  gint64 starts[DET_ONNX_MAX_RANK], steps[DET_ONNX_MAX_RANK];
} DetOnnxCut;

gboolean det_call_cut (const DetOnnxCall *call, gint output, DetOnnxCut *cut);
/* Whether @cut takes consecutive items along @axis, and all along the rest. */
gboolean det_onnx_cut_is_range (
    const DetOnnxCut *cut, const DetOnnxShape *of, gint axis);

/* The constant input @index as a shape, which may have negative dimensions. */
gboolean det_call_shape_input (
    const DetOnnxCall *call, gint index, DetOnnxShape *shape);

/* Of Reshape, Flatten, Squeeze and Unsqueeze. */
gboolean det_call_reshaped (const DetOnnxCall *call, DetOnnxShape *shape);
/* Of Transpose: the input's axis for each of the output. */
gboolean det_call_permutation (const DetOnnxCall *call, DetOnnxList *axes);
/* Of Concat. */
gboolean det_call_concatenated (
    const DetOnnxCall *call, DetOnnxShape *shape, gint *axis);
/* Grows @shape to what it and @other broadcast to. */
gboolean det_call_broadcast (
    const DetOnnxCall *call, DetOnnxShape *shape, const DetOnnxShape *other);
