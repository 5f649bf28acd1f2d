#include "engine/onnx/onnx-arithmetic.h"

#include "engine/onnx/onnx-geometry.h"
#include "engine/onnx/onnx-rearrange.h"

static gboolean
map_values (DetOnnxCall *call, gfloat (*function) (gfloat))
{
  const DetOperand *input = call->inputs[0];
  gfloat *values = det_call_allocate (call, 0, &input->shape);

  for (gint64 i = det_onnx_shape_count (&input->shape); values && i-- > 0;)
    values[i] = function (input->values[i]);
  return values != NULL;
}

gboolean
det_onnx_unary (DetOnnxCall *call)
{
  if (det_call_is (call, "Sigmoid"))
    return map_values (call, det_sigmoid);
  if (det_call_is (call, "Exp"))
    return map_values (call, expf);
  if (det_call_is (call, "Sqrt"))
    return map_values (call, sqrtf);
  return map_values (call, floorf);
}

gboolean
det_onnx_cast (DetOnnxCall *call)
{
  const DetOperand *input = call->inputs[0];
  gint64 type = det_call_int (call, "to", 0);

  if (type == DET_ONNX_FLOAT || type == DET_ONNX_FLOAT16 ||
      type == DET_ONNX_DOUBLE) {
    det_operand_copy (call->outputs[0], input);
    call->outputs[0]->is_integer = FALSE;
    return TRUE;
  }
  if (type != DET_ONNX_INT32 && type != DET_ONNX_INT64)
    return det_call_unsupported (call, "this data type");
  if (!det_call_constant (call, 0) || !map_values (call, truncf))
    return FALSE;
  call->outputs[0]->is_integer = TRUE;
  return TRUE;
}

/* Broadcasts the first @count inputs together, and allocates the output. */
static gfloat *
expand_inputs (DetOnnxCall *call, gint count, DetOperand *const *expanded)
{
  DetOnnxShape shape = { 0 };

  for (gint i = 0; i < count; i++)
    if (!det_call_broadcast (call, &shape, &call->inputs[i]->shape))
      return NULL;
  for (gint i = 0; i < count; i++)
    if (!det_call_expand (call, call->inputs[i], &shape, expanded[i]))
      return NULL;
  return det_call_allocate (call, 0, &shape);
}

static gfloat
add (gfloat a, gfloat b)
{
  return a + b;
}

static gfloat
subtract (gfloat a, gfloat b)
{
  return a - b;
}

static gfloat
multiply (gfloat a, gfloat b)
{
  return a * b;
}

static gfloat
divide (gfloat a, gfloat b)
{
  return a / b;
}

static gfloat
divide_integers (gfloat a, gfloat b)
{
  return (gfloat) trunc ((gdouble) a / b);
}

static gfloat
compare (gfloat a, gfloat b)
{
  return a == b;
}

gboolean
det_onnx_binary (DetOnnxCall *call)
{
  gfloat (*function) (gfloat, gfloat) = compare;
  g_auto (DetOperand) a = { 0 };
  g_auto (DetOperand) b = { 0 };

  if (det_call_is (call, "Add"))
    function = add;
  else if (det_call_is (call, "Sub"))
    function = subtract;
  else if (det_call_is (call, "Mul"))
    function = multiply;
  else if (det_call_is (call, "Div"))
    function = call->inputs[0]->is_integer ? divide_integers : divide;
  else if (det_call_is (call, "Pow"))
    function = powf;
  /* Probe values would never meet the case that a comparison looks for. */
  else if (!det_call_constant (call, 0) || !det_call_constant (call, 1))
    return FALSE;

  gfloat *values = expand_inputs (call, 2, (DetOperand *[]){ &a, &b });
  if (!values)
    return FALSE;
  for (gint64 i = det_onnx_shape_count (&a.shape); i-- > 0;)
    values[i] = function (a.values[i], b.values[i]);
  return TRUE;
}

gboolean
det_onnx_where (DetOnnxCall *call)
{
  g_auto (DetOperand) condition = { 0 };
  g_auto (DetOperand) a = { 0 };
  g_auto (DetOperand) b = { 0 };
  gfloat *values;

  if (!det_call_constant (call, 0) ||
      !(values =
              expand_inputs (call, 3, (DetOperand *[]){ &condition, &a, &b })))
    return FALSE;
  call->outputs[0]->is_integer = a.is_integer;
  for (gint64 i = det_onnx_shape_count (&a.shape); i-- > 0;)
    values[i] = condition.values[i] != 0 ? a.values[i] : b.values[i];
  return TRUE;
}

static void
softmax (gfloat *to, const gfloat *from, gint64 length, gint64 step)
{
  gfloat peak = -INFINITY, total = 0;

  for (gint64 i = 0; i < length; i++)
    peak = MAX (peak, from[i * step]);
  for (gint64 i = 0; i < length; i++) {
    to[i * step] = expf (from[i * step] - peak);
    total += to[i * step];
  }
  for (gint64 i = 0; i < length; i++)
    to[i * step] /= total;
}

gboolean
det_onnx_softmax (DetOnnxCall *call)
{
  const DetOperand *input = call->inputs[0];
  const DetOnnxShape *shape = &input->shape;
  /* Before opset 13 it ran over all the axes from the given one on. */
  gboolean flattens = call->opset < 13;
  gfloat *values;
  gint axis;

  if (!det_call_axis (call, det_call_int (call, "axis", flattens ? 1 : -1),
          shape->rank, &axis) ||
      !(values = det_call_allocate (call, 0, shape)))
    return FALSE;

  gint end = flattens ? shape->rank : axis + 1;
  gint64 length = det_onnx_shape_product (shape, axis, end);
  gint64 step = det_onnx_shape_product (shape, end, shape->rank);
  gint64 count = det_onnx_shape_count (shape);
  for (gint64 start = 0; start < count; start += length * step)
    for (gint64 i = start; i < start + step; i++)
      softmax (values + i, input->values + i, length, step);
  return TRUE;
}

static gboolean
is_all (const DetOnnxCall *call, const gchar *name, gint64 value)
{
  const DetOnnxAttribute *attribute = det_call_attribute (call, name);

  for (gsize i = 0; attribute && i < attribute->n_ints; i++)
    if (attribute->ints[i] != value)
      return FALSE;
  return TRUE;
}

gboolean
det_onnx_weigh_channels (DetOnnxCall *call)
{
  const DetOperand *input = call->inputs[0];
  const DetOperand *weights = det_call_constant (call, 1);
  DetOnnxShape shape = input->shape;
  gint64 channels = shape.dims[1];

  if (!weights)
    return FALSE;
  if (shape.rank != 4 || call->inputs[2] ||
      !det_onnx_shape_equal (
          &weights->shape, &(DetOnnxShape){ 4, { 1, channels, 1, 1 } }) ||
      !is_all (call, "strides", 1) || !is_all (call, "pads", 0))
    return det_call_unsupported (call, "a reshaped or transposed input");

  shape.dims[1] = 1;
  gfloat *values = det_call_allocate (call, 0, &shape);
  if (!values ||
      !det_onnx_spend (
          call->budget, det_onnx_shape_count (&input->shape), call->error))
    return FALSE;

  gint64 area = shape.dims[2] * shape.dims[3];
  for (gint64 i = det_onnx_shape_count (&shape); i-- > 0;) {
    const gfloat *pixel = input->values + i / area * area * channels + i % area;

    values[i] = 0;
    for (gint64 j = 0; j < channels; j++)
      values[i] += weights->values[j] * pixel[j * area];
  }
  return TRUE;
}
