#include "engine/onnx/onnx-rearrange.h"

#include <string.h>

#include "engine/onnx/onnx-geometry.h"

/* From one item to the next along @axis. */
static gint64
step_of (const DetOnnxShape *shape, gint axis)
{
  return det_onnx_shape_product (shape, axis + 1, shape->rank);
}

static gfloat *
append_values (gfloat *to, const gfloat *from, gint64 count)
{
  memcpy (to, from, count * sizeof *to);
  return to + count;
}

gboolean
det_onnx_identity (DetOnnxCall *call)
{
  det_operand_copy (call->outputs[0], call->inputs[0]);
  return TRUE;
}

gboolean
det_onnx_reshape (DetOnnxCall *call)
{
  return det_onnx_identity (call) &&
      det_call_reshaped (call, &call->outputs[0]->shape);
}

gboolean
det_onnx_transpose (DetOnnxCall *call)
{
  const DetOperand *input = call->inputs[0];
  DetOnnxShape shape = input->shape;
  gint64 steps[DET_ONNX_MAX_RANK];
  DetOnnxList axes;

  if (!det_call_permutation (call, &axes))
    return FALSE;
  for (gint i = 0; i < shape.rank; i++) {
    shape.dims[i] = input->shape.dims[axes.items[i]];
    steps[i] = step_of (&input->shape, (gint) axes.items[i]);
  }

  gfloat *values = det_call_allocate (call, 0, &shape);
  if (values)
    det_onnx_copy_strided (values, input->values, &shape, steps);
  return values != NULL;
}

gboolean
det_onnx_cut (DetOnnxCall *call)
{
  const DetOperand *input = call->inputs[0];

  for (gint i = 0; i < call->n_outputs; i++) {
    gint64 start = 0;
    DetOnnxCut cut;
    gfloat *values;

    if (!det_call_cut (call, i, &cut) ||
        !(values = det_call_allocate (call, i, &cut.shape)))
      return FALSE;
    if (!det_onnx_shape_count (&cut.shape))
      continue;
    for (gint axis = 0; axis < cut.shape.rank; axis++) {
      start += cut.starts[axis] * step_of (&input->shape, axis);
      cut.steps[axis] *= step_of (&input->shape, axis);
    }
    det_onnx_copy_strided (
        values, input->values + start, &cut.shape, cut.steps);
  }
  return TRUE;
}

gboolean
det_onnx_concat (DetOnnxCall *call)
{
  DetOnnxShape shape;
  gfloat *values;
  gint axis;

  if (!det_call_concatenated (call, &shape, &axis) ||
      !(values = det_call_allocate (call, 0, &shape)))
    return FALSE;

  gint64 n_rows = det_onnx_shape_product (&shape, 0, axis), start = 0;
  gint64 row = det_onnx_shape_product (&shape, axis, shape.rank);
  for (gint i = 0; i < call->n_inputs; i++) {
    const DetOperand *input = call->inputs[i];
    gint64 length = det_onnx_shape_product (&input->shape, axis, shape.rank);

    for (gint64 j = 0; length && j < n_rows; j++)
      append_values (
          values + j * row + start, input->values + j * length, length);
    start += length;
  }
  return TRUE;
}

gboolean
det_call_expand (const DetOnnxCall *call, const DetOperand *array,
    const DetOnnxShape *shape, DetOperand *result)
{
  gint64 steps[DET_ONNX_MAX_RANK] = { 0 };

  if (det_onnx_shape_equal (&array->shape, shape)) {
    det_operand_copy (result, array);
    return TRUE;
  }
  if (!det_operand_allocate (result, shape, call->budget, call->error))
    return FALSE;
  result->is_integer = array->is_integer;
  result->is_probed = array->is_probed;
  for (gint i = 0; i < array->shape.rank; i++)
    if (array->shape.dims[i] != 1)
      steps[shape->rank - array->shape.rank + i] = step_of (&array->shape, i);
  det_onnx_copy_strided (result->values, array->values, shape, steps);
  return TRUE;
}

gboolean
det_onnx_expand (DetOnnxCall *call)
{
  DetOnnxShape shape;

  return det_call_shape_input (call, 1, &shape) &&
      det_call_broadcast (call, &shape, &call->inputs[0]->shape) &&
      det_call_expand (call, call->inputs[0], &shape, call->outputs[0]);
}

/* An index into @length items, which counts from the end if it is negative. */
static gboolean
resolve_index (
    const DetOnnxCall *call, gfloat given, gint64 length, gint64 *index)
{
  *index = det_onnx_to_integer (given);
  if (*index < 0)
    *index += length;
  return (*index >= 0 && *index < length) || det_call_malformed (call);
}

gboolean
det_onnx_gather (DetOnnxCall *call)
{
  const DetOperand *input = call->inputs[0];
  const DetOperand *indices = det_call_constant (call, 1);
  const DetOnnxShape *from = &input->shape;
  DetOnnxShape shape = { 0 };
  gint axis;

  if (!indices ||
      !det_call_axis (call, det_call_int (call, "axis", 0), from->rank, &axis))
    return FALSE;
  if (from->rank - 1 + indices->shape.rank > DET_ONNX_MAX_RANK)
    return det_call_unsupported (call, "so many axes");
  for (gint i = 0; i < from->rank; i++) {
    if (i != axis)
      shape.dims[shape.rank++] = from->dims[i];
    for (gint j = 0; i == axis && j < indices->shape.rank; j++)
      shape.dims[shape.rank++] = indices->shape.dims[j];
  }

  gfloat *values = det_call_allocate (call, 0, &shape);
  gint64 n_rows = det_onnx_shape_product (from, 0, axis);
  gint64 n_indices = det_onnx_shape_count (&indices->shape);
  gint64 step = step_of (from, axis), index;
  if (!values)
    return FALSE;
  for (gint64 row = 0; row < n_rows; row++) {
    for (gint64 i = 0; i < n_indices; i++) {
      if (!resolve_index (call, indices->values[i], from->dims[axis], &index))
        return FALSE;
      values = append_values (values,
          input->values + (row * from->dims[axis] + index) * step, step);
    }
  }
  return TRUE;
}

/* ScatterND, which is what an assignment to a slice is exported as. */
gboolean
det_onnx_scatter (DetOnnxCall *call)
{
  const DetOperand *input = call->inputs[0], *updates = call->inputs[2];
  const DetOperand *indices = det_call_constant (call, 1);

  if (!indices)
    return FALSE;
  if (!g_str_equal (det_call_string (call, "reduction", "none"), "none"))
    return det_call_unsupported (call, "a reduction");

  gint last = indices->shape.rank - 1;
  gint64 depth = last < 0 ? 0 : indices->shape.dims[last];
  if (depth < 1 || depth > input->shape.rank)
    return det_call_malformed (call);

  gint64 n_updates = det_onnx_shape_product (&indices->shape, 0, last);
  gint64 length = step_of (&input->shape, (gint) depth - 1);
  if (det_onnx_shape_count (&updates->shape) != n_updates * length)
    return det_call_malformed (call);

  gfloat *values = det_call_allocate (call, 0, &input->shape);
  if (!values ||
      !det_onnx_spend (call->budget, n_updates * (depth + length), call->error))
    return FALSE;
  append_values (values, input->values, det_onnx_shape_count (&input->shape));
  for (gint64 i = 0; i < n_updates; i++) {
    gint64 place = 0, index;

    for (gint axis = 0; axis < depth; axis++) {
      if (!resolve_index (call, indices->values[i * depth + axis],
              input->shape.dims[axis], &index))
        return FALSE;
      place = place * input->shape.dims[axis] + index;
    }
    append_values (
        values + place * length, updates->values + i * length, length);
  }
  return TRUE;
}
