#include "engine/onnx/onnx-operand.h"

#include <string.h>

gint64
det_onnx_shape_product (const DetOnnxShape *shape, gint first, gint end)
{
  gint64 product = 1;

  for (gint i = first; i < end; i++)
    product *= shape->dims[i];
  return product;
}

gint64
det_onnx_shape_count (const DetOnnxShape *shape)
{
  return det_onnx_shape_product (shape, 0, shape->rank);
}

gboolean
det_onnx_shape_equal (const DetOnnxShape *a, const DetOnnxShape *b)
{
  return a->rank == b->rank &&
      !memcmp (a->dims, b->dims, a->rank * sizeof a->dims[0]);
}

gchar *
det_onnx_shape_to_string (const DetOnnxShape *shape)
{
  GString *text = g_string_new (shape->rank ? "" : "1");

  for (gint i = 0; i < shape->rank; i++)
    g_string_append_printf (
        text, "%s%" G_GINT64_FORMAT, i ? "x" : "", shape->dims[i]);
  return g_string_free (text, FALSE);
}

gboolean
det_onnx_spend (gint64 *budget, gint64 count, GError **error)
{
  *budget -= count;
  if (*budget < 0)
    g_set_error (error, DET_ERROR, DET_ERROR_LIMIT,
        "the network's constants and decoding take more than %d million "
        "values; export it for a smaller size or batch",
        DET_ONNX_MAX_COMPUTED / 1000000);
  return *budget >= 0;
}

gboolean
det_operand_allocate (DetOperand *array, const DetOnnxShape *shape,
    gint64 *budget, GError **error)
{
  /* An empty axis counts as 1, since loops still run over the others. */
  gdouble extent = 1;

  for (gint i = 0; i < shape->rank; i++) {
    if (shape->dims[i] < 0) {
      g_set_error (error, DET_ERROR, DET_ERROR_FORMAT,
          "the network has a tensor of negative size");
      return FALSE;
    }
    extent *= (gdouble) MAX (shape->dims[i], 1);
  }
  if (extent > DET_ONNX_MAX_ARRAY) {
    g_set_error (error, DET_ERROR, DET_ERROR_LIMIT,
        "the network has a constant or an output of more than %d million "
        "values",
        DET_ONNX_MAX_ARRAY / 1000000);
    return FALSE;
  }
  if (budget && !det_onnx_spend (budget, (gint64) extent, error))
    return FALSE;
  array->kind = DET_OPERAND_ARRAY;
  array->shape = *shape;
  array->values =
      g_rc_box_alloc (MAX (det_onnx_shape_count (shape), 1) * sizeof (gfloat));
  return TRUE;
}

void
det_operand_copy (DetOperand *to, const DetOperand *from)
{
  *to = *from;
  if (to->values)
    g_rc_box_acquire (to->values);
}

void
det_operand_clear (DetOperand *operand)
{
  g_clear_pointer (&operand->values, g_rc_box_release);
}

void
det_onnx_copy_strided (gfloat *to, const gfloat *from,
    const DetOnnxShape *shape, const gint64 *steps)
{
  gint last = shape->rank - 1;
  gint64 length = last < 0 ? 1 : shape->dims[last];
  gint64 step = last < 0 ? 0 : steps[last];
  gint64 position[DET_ONNX_MAX_RANK] = { 0 }, start = 0;

  for (gint64 left = det_onnx_shape_count (shape); left > 0; left -= length) {
    for (gint64 i = 0; i < length; i++)
      *to++ = from[start + i * step];
    for (gint axis = last - 1; axis >= 0; axis--) {
      start += steps[axis];
      if (++position[axis] < shape->dims[axis])
        break;
      start -= steps[axis] * position[axis];
      position[axis] = 0;
    }
  }
}
