#include "engine/onnx/onnx-geometry.h"

static gboolean
refuse_rank (const DetOnnxCall *call)
{
  return det_call_unsupported (
      call, "more than " G_STRINGIFY (DET_ONNX_MAX_RANK) " axes");
}

static void
slice_axis (DetOnnxCut *cut, gint axis, gint64 start, gint64 end, gint64 step)
{
  gint64 length = cut->shape.dims[axis];
  gint64 back = step < 0;

  start = CLAMP (start < 0 ? start + length : start, 0, length - back);
  end = CLAMP (end < 0 ? end + length : end, -back, length - back);

  gint64 distance = back ? start - end : end - start;
  gint64 count =
      length && distance > 0 ? (distance + ABS (step) - 1) / ABS (step) : 0;
  cut->shape.dims[axis] = count;
  cut->starts[axis] = count ? start : 0;
  cut->steps[axis] = step;
}

static gboolean
cut_slice (const DetOnnxCall *call, DetOnnxCut *cut)
{
  DetOnnxList starts = { 0 }, ends = { 0 }, axes, steps;
  guint seen = 0;
  gint axis;

  if (!det_call_list (call, NULL, 1, &starts) ||
      !det_call_list (call, NULL, 2, &ends))
    return FALSE;
  axes.count = steps.count = starts.count;
  for (gint i = 0; i < starts.count; i++) {
    axes.items[i] = i;
    steps.items[i] = 1;
  }
  if (!det_call_list (call, NULL, 3, &axes) ||
      !det_call_list (call, NULL, 4, &steps))
    return FALSE;
  if (ends.count != starts.count || axes.count != starts.count ||
      steps.count != starts.count)
    return det_call_malformed (call);

  for (gint i = 0; i < starts.count; i++) {
    if (!det_call_axis (call, axes.items[i], cut->shape.rank, &axis))
      return FALSE;
    if (steps.items[i] == 0 || seen & 1u << axis)
      return det_call_malformed (call);
    seen |= 1u << axis;
    slice_axis (cut, axis, starts.items[i], ends.items[i], steps.items[i]);
  }
  return TRUE;
}

static gboolean
cut_split (const DetOnnxCall *call, gint output, DetOnnxCut *cut)
{
  DetOnnxList sizes = { .count = call->n_outputs };
  gint64 total = 0;
  gint axis;

  if (!det_call_axis (
          call, det_call_int (call, "axis", 0), cut->shape.rank, &axis))
    return FALSE;

  gint64 length = cut->shape.dims[axis];
  gint64 share = (length + sizes.count - 1) / sizes.count;
  for (gint i = 0; i < sizes.count; i++)
    sizes.items[i] = MIN (share, length - i * share);
  if (!det_call_list (call, "split", 1, &sizes))
    return FALSE;

  for (gint i = 0; i < sizes.count; i++) {
    if (sizes.items[i] < 0)
      return det_call_malformed (call);
    if (i == output)
      slice_axis (cut, axis, total, total + sizes.items[i], 1);
    total += sizes.items[i];
  }
  return (sizes.count == call->n_outputs && total == length) ||
      det_call_malformed (call);
}

gboolean
det_call_cut (const DetOnnxCall *call, gint output, DetOnnxCut *cut)
{
  *cut = (DetOnnxCut){ .shape = call->inputs[0]->shape };
  for (gint i = 0; i < DET_ONNX_MAX_RANK; i++)
    cut->steps[i] = 1;
  return det_call_is (call, "Split") ? cut_split (call, output, cut)
                                     : cut_slice (call, cut);
}

gboolean
det_onnx_cut_is_range (const DetOnnxCut *cut, const DetOnnxShape *of, gint axis)
{
  for (gint i = 0; i < of->rank; i++)
    if (cut->steps[i] != 1 || (i != axis && cut->shape.dims[i] != of->dims[i]))
      return FALSE;
  return cut->shape.dims[axis] > 0;
}

gboolean
det_call_shape_input (const DetOnnxCall *call, gint index, DetOnnxShape *shape)
{
  DetOnnxList list = { 0 };

  *shape = (DetOnnxShape){ 0 };
  if (!det_call_list (call, NULL, index, &list))
    return FALSE;
  if (list.count > DET_ONNX_MAX_RANK)
    return refuse_rank (call);
  for (; shape->rank < list.count; shape->rank++)
    shape->dims[shape->rank] = list.items[shape->rank];
  return TRUE;
}

static gboolean
reshape (const DetOnnxCall *call, const DetOnnxShape *from, DetOnnxShape *shape)
{
  gint64 count = det_onnx_shape_count (from), *open = NULL;
  gdouble extent = 1;

  if (!det_call_shape_input (call, 1, shape))
    return FALSE;
  for (gint i = 0; i < shape->rank; i++) {
    gint64 *dim = &shape->dims[i];

    if (*dim == 0 && i < from->rank && !det_call_int (call, "allowzero", 0))
      *dim = from->dims[i];
    if (*dim == -1 && !open) {
      open = dim;
      *open = 1;
    }
    if (*dim < 0)
      return det_call_malformed (call);
    extent *= (gdouble) MAX (*dim, 1);
  }
  /* Before any product that could overflow. */
  if (extent > (gdouble) MAX (count, DET_ONNX_MAX_ARRAY))
    return det_call_malformed (call);
  if (open)
    *open = MAX (count / MAX (det_onnx_shape_count (shape), 1), count > 0);
  return det_onnx_shape_count (shape) == count || det_call_malformed (call);
}

/* Gives a bit for each of @axes. */
static gboolean
mark_axes (
    const DetOnnxCall *call, const DetOnnxList *axes, gint rank, guint *marks)
{
  gint axis;

  *marks = 0;
  for (gint i = 0; i < axes->count; i++) {
    if (!det_call_axis (call, axes->items[i], rank, &axis))
      return FALSE;
    if (*marks & 1u << axis)
      return det_call_malformed (call);
    *marks |= 1u << axis;
  }
  return TRUE;
}

static gboolean
squeeze (const DetOnnxCall *call, const DetOnnxShape *from, DetOnnxShape *shape)
{
  DetOnnxList axes = { 0 };
  guint marks;

  if (!det_call_list (call, "axes", 1, &axes) ||
      !mark_axes (call, &axes, from->rank, &marks))
    return FALSE;
  for (gint i = 0; i < from->rank; i++) {
    if (marks ? !(marks & 1u << i) : from->dims[i] != 1)
      shape->dims[shape->rank++] = from->dims[i];
    else if (from->dims[i] != 1)
      return det_call_malformed (call);
  }
  return TRUE;
}

static gboolean
unsqueeze (
    const DetOnnxCall *call, const DetOnnxShape *from, DetOnnxShape *shape)
{
  DetOnnxList axes = { 0 };
  guint marks;

  if (!det_call_list (call, "axes", 1, &axes))
    return FALSE;
  if (from->rank + axes.count > DET_ONNX_MAX_RANK)
    return refuse_rank (call);
  shape->rank = from->rank + axes.count;
  if (!mark_axes (call, &axes, shape->rank, &marks))
    return FALSE;
  for (gint i = 0, next = 0; i < shape->rank; i++)
    shape->dims[i] = marks & 1u << i ? 1 : from->dims[next++];
  return TRUE;
}

static gboolean
flatten (const DetOnnxCall *call, const DetOnnxShape *from, DetOnnxShape *shape)
{
  gint64 given = det_call_int (call, "axis", 1);
  gint axis = from->rank;

  if (given != axis && !det_call_axis (call, given, from->rank, &axis))
    return FALSE;
  *shape = (DetOnnxShape){ 2,
    { det_onnx_shape_product (from, 0, axis),
        det_onnx_shape_product (from, axis, from->rank) } };
  return TRUE;
}

gboolean
det_call_reshaped (const DetOnnxCall *call, DetOnnxShape *shape)
{
  const DetOnnxShape *from = &call->inputs[0]->shape;

  *shape = (DetOnnxShape){ 0 };
  if (det_call_is (call, "Squeeze"))
    return squeeze (call, from, shape);
  if (det_call_is (call, "Unsqueeze"))
    return unsqueeze (call, from, shape);
  if (det_call_is (call, "Flatten"))
    return flatten (call, from, shape);
  return reshape (call, from, shape);
}

gboolean
det_call_permutation (const DetOnnxCall *call, DetOnnxList *axes)
{
  gint rank = call->inputs[0]->shape.rank;
  guint marks;

  *axes = (DetOnnxList){ .count = rank };
  for (gint i = 0; i < rank; i++)
    axes->items[i] = rank - 1 - i;
  if (!det_call_list (call, "perm", -1, axes) ||
      !mark_axes (call, axes, rank, &marks))
    return FALSE;
  for (gint i = 0; i < axes->count; i++)
    if (axes->items[i] < 0)
      axes->items[i] += rank;
  return axes->count == rank || det_call_malformed (call);
}

gboolean
det_call_concatenated (const DetOnnxCall *call, DetOnnxShape *shape, gint *axis)
{
  *shape = call->inputs[0]->shape;
  if (!det_call_axis (call, det_call_int (call, "axis", 0), shape->rank, axis))
    return FALSE;
  for (gint i = 1; i < call->n_inputs; i++) {
    if (!call->inputs[i])
      return det_call_malformed (call);

    DetOnnxShape other = call->inputs[i]->shape;
    shape->dims[*axis] += other.dims[*axis];
    other.dims[*axis] = shape->dims[*axis];
    if (!det_onnx_shape_equal (shape, &other))
      return det_call_malformed (call);
  }
  return TRUE;
}

gboolean
det_call_broadcast (
    const DetOnnxCall *call, DetOnnxShape *shape, const DetOnnxShape *other)
{
  DetOnnxShape first = *shape;

  shape->rank = MAX (first.rank, other->rank);
  for (gint i = 1; i <= shape->rank; i++) {
    gint64 a = i <= first.rank ? first.dims[first.rank - i] : 1;
    gint64 b = i <= other->rank ? other->dims[other->rank - i] : 1;

    if (a != b && a != 1 && b != 1)
      return det_call_malformed (call);
    shape->dims[shape->rank - i] = a == 1 ? b : a;
  }
  return TRUE;
}
