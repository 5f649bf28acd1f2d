#include "engine/onnx/onnx-node.h"

gboolean
det_call_is (const DetOnnxCall *call, const gchar *op_type)
{
  return g_str_equal (call->node->op_type, op_type);
}

gboolean
det_call_unsupported (const DetOnnxCall *call, const gchar *what)
{
  return det_onnx_unsupported (call->error, "%s with %s (at \"%s\")",
      call->node->op_type, what, det_onnx_quote (call->node->output[0]).text);
}

gboolean
det_call_malformed (const DetOnnxCall *call)
{
  return det_onnx_damaged (call->error,
      "the inputs and attributes of %s (at \"%s\") do not fit together",
      call->node->op_type, det_onnx_quote (call->node->output[0]).text);
}

const DetOnnxAttribute *
det_call_attribute (const DetOnnxCall *call, const gchar *name)
{
  for (gsize i = 0; i < call->node->n_attribute; i++)
    if (g_str_equal (call->node->attribute[i]->name, name))
      return call->node->attribute[i];
  return NULL;
}

gint64
det_call_int (const DetOnnxCall *call, const gchar *name, gint64 fallback)
{
  const DetOnnxAttribute *attribute = det_call_attribute (call, name);

  return attribute ? det_onnx_to_integer ((gdouble) attribute->i) : fallback;
}

gfloat
det_call_float (const DetOnnxCall *call, const gchar *name, gfloat fallback)
{
  const DetOnnxAttribute *attribute = det_call_attribute (call, name);

  return attribute ? attribute->f : fallback;
}

const gchar *
det_call_string (
    const DetOnnxCall *call, const gchar *name, const gchar *fallback)
{
  const DetOnnxAttribute *attribute = det_call_attribute (call, name);

  return attribute ? attribute->s : fallback;
}

const DetOperand *
det_call_constant (const DetOnnxCall *call, gint index)
{
  const DetOperand *input = call->inputs[index];

  if (!input)
    det_call_malformed (call);
  else if (input->kind != DET_OPERAND_ARRAY || input->is_probed)
    det_call_unsupported (call, "a parameter that depends on the picture");
  else
    return input;
  return NULL;
}

gint64
det_onnx_to_integer (gdouble value)
{
  return value > G_MININT32 ? (gint64) MIN (value, G_MAXINT32) : G_MININT32;
}

gboolean
det_call_list (
    const DetOnnxCall *call, const gchar *name, gint index, DetOnnxList *list)
{
  const DetOnnxAttribute *attribute =
      name ? det_call_attribute (call, name) : NULL;
  const DetOperand *input = NULL;

  if (!attribute && (index < 0 || !call->inputs[index]))
    return TRUE;
  if (!attribute && !(input = det_call_constant (call, index)))
    return FALSE;

  gint64 count = attribute ? (gint64) attribute->n_ints
                           : det_onnx_shape_count (&input->shape);
  if (count > DET_ONNX_MAX_PORTS)
    return det_call_malformed (call);
  list->count = (gint) count;
  for (gint i = 0; i < count; i++)
    list->items[i] = det_onnx_to_integer (
        attribute ? (gdouble) attribute->ints[i] : input->values[i]);
  return TRUE;
}

gboolean
det_call_axis (const DetOnnxCall *call, gint64 given, gint rank, gint *axis)
{
  gboolean fits = given >= -rank && given < rank;

  *axis = fits ? (gint) (given < 0 ? given + rank : given) : 0;
  return fits || det_call_malformed (call);
}

gfloat *
det_call_allocate (
    const DetOnnxCall *call, gint index, const DetOnnxShape *shape)
{
  DetOperand *output = call->outputs[index];

  if (!det_operand_allocate (output, shape, call->budget, call->error))
    return NULL;
  output->is_integer = call->inputs[0] && call->inputs[0]->is_integer;
  for (gint i = 0; i < call->n_inputs; i++)
    output->is_probed |= call->inputs[i] && call->inputs[i]->is_probed;
  return output->values;
}
