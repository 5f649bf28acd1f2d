#include "engine/onnx/onnx-constants.h"

#include <float.h>
#include <string.h>

#include "engine/onnx/onnx-geometry.h"

#define LOCATION_EXTERNAL 1

static gfloat
half_to_float (guint32 bits)
{
  guint32 exponent = bits >> 10 & 31, fraction = bits & 1023;
  gfloat magnitude = exponent == 31 ? (fraction ? NAN : INFINITY)
      : exponent
      ? (gfloat) (fraction + 1024) * (gfloat) (1u << exponent) * 0x1p-25f
      : (gfloat) fraction * 0x1p-24f;

  return bits & 0x8000 ? -magnitude : magnitude;
}

/* 0 for a type that is not read. */
static gsize
size_of_type (DetOnnxType type)
{
  switch (type) {
    case DET_ONNX_BOOL:
      return 1;
    case DET_ONNX_FLOAT16:
      return 2;
    case DET_ONNX_FLOAT:
    case DET_ONNX_INT32:
      return 4;
    case DET_ONNX_DOUBLE:
    case DET_ONNX_INT64:
      return 8;
    default:
      return 0;
  }
}

static gfloat
raw_value (DetOnnxType type, const guint8 *bytes)
{
  union {
    guint32 bits32;
    guint64 bits64;
    gfloat single;
    gdouble wide;
  } value;

  switch (type) {
    case DET_ONNX_BOOL:
      return bytes[0] != 0;
    case DET_ONNX_FLOAT16:
      return half_to_float (bytes[0] | bytes[1] << 8);
    case DET_ONNX_FLOAT:
    case DET_ONNX_INT32:
      memcpy (&value.bits32, bytes, sizeof value.bits32);
      value.bits32 = GUINT32_FROM_LE (value.bits32);
      return type == DET_ONNX_FLOAT ? value.single
                                    : (gfloat) (gint32) value.bits32;
    default:
      memcpy (&value.bits64, bytes, sizeof value.bits64);
      value.bits64 = GUINT64_FROM_LE (value.bits64);
      return type == DET_ONNX_DOUBLE ? (gfloat) value.wide
                                     : (gfloat) (gint64) value.bits64;
  }
}

static gsize
count_typed (const DetOnnxTensor *tensor)
{
  switch (tensor->data_type) {
    case DET_ONNX_FLOAT:
      return tensor->n_float_data;
    case DET_ONNX_DOUBLE:
      return tensor->n_double_data;
    case DET_ONNX_INT64:
      return tensor->n_int64_data;
    default:
      return tensor->n_int32_data;
  }
}

static gfloat
typed_value (const DetOnnxTensor *tensor, gsize index)
{
  switch (tensor->data_type) {
    case DET_ONNX_FLOAT:
      return tensor->float_data[index];
    case DET_ONNX_DOUBLE:
      return (gfloat) tensor->double_data[index];
    case DET_ONNX_INT64:
      return (gfloat) tensor->int64_data[index];
    case DET_ONNX_FLOAT16:
      return half_to_float (tensor->int32_data[index]);
    default:
      return (gfloat) tensor->int32_data[index];
  }
}

gboolean
det_onnx_read_tensor (
    const DetOnnxTensor *tensor, DetOperand *array, GError **error)
{
  DetOnnxQuote name = det_onnx_quote (tensor->name);
  DetOnnxType type = tensor->data_type;
  gsize size = size_of_type (type), raw_size = tensor->raw_data.len;
  DetOnnxShape shape = { 0 };
  gdouble declared = 1;

  if (tensor->data_location == LOCATION_EXTERNAL)
    return det_onnx_unsupported (
        error, "external data (of the tensor \"%s\")", name.text);
  if (type == DET_ONNX_INT8 || type == DET_ONNX_UINT8)
    return det_onnx_unsupported (
        error, "a quantised model (with the 8-bit tensor \"%s\")", name.text);
  if (!size || tensor->n_dims > DET_ONNX_MAX_RANK)
    return det_onnx_unsupported (error,
        "the tensor \"%s\", of data type %d and rank %zu,", name.text,
        tensor->data_type, tensor->n_dims);

  for (; (gsize) shape.rank < tensor->n_dims; shape.rank++) {
    shape.dims[shape.rank] = tensor->dims[shape.rank];
    declared *= (gdouble) tensor->dims[shape.rank];
  }
  gsize count = raw_size ? raw_size / size : count_typed (tensor);
  if (declared != (gdouble) count || raw_size % size)
    return det_onnx_damaged (error,
        "the tensor \"%s\" has not as many values as its shape", name.text);
  if (!det_operand_allocate (array, &shape, NULL, error))
    return FALSE;

  array->is_integer =
      type == DET_ONNX_INT32 || type == DET_ONNX_INT64 || type == DET_ONNX_BOOL;
  for (gsize i = 0; i < count; i++) {
    gfloat value = raw_size ? raw_value (type, tensor->raw_data.data + i * size)
                            : typed_value (tensor, i);

    if (!isfinite (value)) {
      g_set_error (error, DET_ERROR, DET_ERROR_FORMAT,
          "the tensor \"%s\" holds NaN or infinity; its training or its "
          "conversion to 16 bits went wrong",
          name.text);
      return FALSE;
    }
    array->values[i] = fabsf (value) < FLT_MIN ? 0 : value;
  }
  return TRUE;
}

gboolean
det_onnx_constant (DetOnnxCall *call)
{
  if (call->node->n_attribute != 1)
    return det_call_malformed (call);

  DetOnnxAttribute *value = call->node->attribute[0];
  if (value->n_t == 1)
    return det_onnx_read_tensor (value->t[0], call->outputs[0], call->error);
  if (g_str_equal (value->name, "value"))
    return det_call_malformed (call);

  /* What is left is value_int, value_float or their plurals. */
  gboolean is_list = g_str_has_suffix (value->name, "s");
  gboolean is_integer = g_str_has_prefix (value->name, "value_int");
  int64_t count = !is_list ? 1 : is_integer ? value->n_ints : value->n_floats;
  DetOnnxTensor tensor = { .name = call->node->output[0],
    .n_dims = is_list,
    .dims = &count,
    .data_type = is_integer ? DET_ONNX_INT64 : DET_ONNX_FLOAT,
    .n_int64_data = count,
    .int64_data = is_list ? value->ints : &value->i,
    .n_float_data = count,
    .float_data = is_list ? value->floats : &value->f };
  return det_onnx_read_tensor (&tensor, call->outputs[0], call->error);
}

gboolean
det_onnx_constant_of_shape (DetOnnxCall *call)
{
  const DetOnnxAttribute *attribute = det_call_attribute (call, "value");
  g_auto (DetOperand) given = { 0 };
  DetOnnxShape shape;
  gfloat *values;

  if (attribute && attribute->n_t == 1 &&
      !det_onnx_read_tensor (attribute->t[0], &given, call->error))
    return FALSE;
  if (attribute && (!given.values || det_onnx_shape_count (&given.shape) != 1))
    return det_call_malformed (call);
  if (!det_call_shape_input (call, 0, &shape) ||
      !(values = det_call_allocate (call, 0, &shape)))
    return FALSE;

  gfloat value = given.values ? given.values[0] : 0;
  call->outputs[0]->is_integer = given.is_integer;
  for (gint64 i = det_onnx_shape_count (&shape); i-- > 0;)
    values[i] = value;
  return TRUE;
}

gboolean
det_onnx_range (DetOnnxCall *call)
{
  gdouble given[3];

  for (gint i = 0; i < 3; i++) {
    const DetOperand *input = det_call_constant (call, i);

    if (!input)
      return FALSE;
    if (det_onnx_shape_count (&input->shape) != 1)
      return det_call_malformed (call);
    given[i] = input->values[0];
  }

  gdouble start = given[0], limit = given[1], step = given[2];
  if (step == 0)
    return det_call_malformed (call);

  DetOnnxShape shape = { 1,
    { det_onnx_to_integer (fmax (ceil ((limit - start) / step), 0)) } };
  gfloat *values = det_call_allocate (call, 0, &shape);
  for (gint64 i = 0; values && i < shape.dims[0]; i++)
    values[i] = (gfloat) (start + (gdouble) i * step);
  return values != NULL;
}

gboolean
det_onnx_shape (DetOnnxCall *call)
{
  const DetOnnxShape *of = &call->inputs[0]->shape;
  gint64 start = det_call_int (call, "start", 0);
  gint64 end = det_call_int (call, "end", of->rank);

  start = CLAMP (start < 0 ? start + of->rank : start, 0, of->rank);
  end = CLAMP (end < 0 ? end + of->rank : end, start, of->rank);

  DetOnnxShape shape = { 1, { end - start } };
  DetOperand *output = call->outputs[0];
  if (!det_operand_allocate (output, &shape, call->budget, call->error))
    return FALSE;
  output->is_integer = TRUE;
  for (gint64 i = start; i < end; i++)
    output->values[i - start] = (gfloat) of->dims[i];
  return TRUE;
}
