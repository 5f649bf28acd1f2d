#include "engine/onnx/onnx-operators.h"

#include <string.h>

#include "engine/onnx/onnx-arithmetic.h"
#include "engine/onnx/onnx-attention.h"
#include "engine/onnx/onnx-constants.h"
#include "engine/onnx/onnx-filters.h"
#include "engine/onnx/onnx-pictures.h"
#include "engine/onnx/onnx-rearrange.h"

typedef enum {
  /* on_arrays takes every kind of operand. */
  TAKES_ANYTHING = 1 << 0,
  /* on_arrays takes a picture's probe values: the tail begins here. */
  BEGINS_TAIL = 1 << 1,
  /* on_pictures takes the network's input too. */
  TAKES_PIXELS = 1 << 2,
  /* The first input may be a constant when another is not. */
  IS_BINARY = 1 << 3,
} OperatorTraits;

struct DetOnnxOperator {
  const gchar *name;
  gsize n_required, max_inputs;
  const gchar *attributes; /* with spaces between them */
  OperatorTraits traits;
  DetOnnxApply on_arrays, on_pictures, on_tokens;
};

#define WINDOW "auto_pad dilations kernel_shape pads strides"

static const DetOnnxOperator operators[] = {
  { "Add", 2, 2, "", IS_BINARY, det_onnx_binary, det_layer_arithmetic, NULL },
  { "BatchNormalization", 5, 5, "epsilon momentum training_mode", 0, NULL,
      det_layer_normalise, NULL },
  { "Cast", 1, 1, "saturate to", TAKES_ANYTHING, det_onnx_cast, NULL, NULL },
  { "Concat", 1, DET_ONNX_MAX_PORTS, "axis", TAKES_PIXELS, det_onnx_concat,
      det_layer_concat, NULL },
  { "Constant", 0, 0, "value value_float value_floats value_int value_ints", 0,
      det_onnx_constant, NULL, NULL },
  { "ConstantOfShape", 1, 1, "value", 0, det_onnx_constant_of_shape, NULL,
      NULL },
  { "Conv", 2, 3, WINDOW " group", TAKES_PIXELS, det_onnx_weigh_channels,
      det_layer_convolve, NULL },
  { "Div", 2, 2, "", IS_BINARY, det_onnx_binary, det_layer_arithmetic,
      det_tokens_scale },
  { "Equal", 2, 2, "", 0, det_onnx_binary, NULL, NULL },
  { "Exp", 1, 1, "", 0, det_onnx_unary, NULL, NULL },
  { "Expand", 2, 2, "", 0, det_onnx_expand, NULL, NULL },
  { "Flatten", 1, 1, "axis", BEGINS_TAIL, det_onnx_reshape, NULL, NULL },
  { "Floor", 1, 1, "", 0, det_onnx_unary, NULL, NULL },
  { "Gather", 2, 2, "axis", 0, det_onnx_gather, NULL, NULL },
  { "HardSigmoid", 1, 1, "alpha beta", 0, NULL, det_layer_hard_sigmoid, NULL },
  { "HardSwish", 1, 1, "", 0, NULL, det_layer_activate, NULL },
  { "Identity", 1, 1, "", TAKES_ANYTHING, det_onnx_identity, NULL, NULL },
  { "LeakyRelu", 1, 1, "alpha", 0, NULL, det_layer_activate, NULL },
  { "MatMul", 2, 2, "", 0, NULL, NULL, det_tokens_multiply },
  { "MaxPool", 1, 1, WINDOW " ceil_mode storage_order", 0, NULL,
      det_layer_max_pool, NULL },
  { "Mul", 2, 2, "", IS_BINARY, det_onnx_binary, det_layer_arithmetic,
      det_tokens_scale },
  { "Pow", 2, 2, "", 0, det_onnx_binary, NULL, NULL },
  { "Range", 3, 3, "", 0, det_onnx_range, NULL, NULL },
  { "Relu", 1, 1, "", 0, NULL, det_layer_activate, NULL },
  { "Reshape", 2, 2, "allowzero", BEGINS_TAIL, det_onnx_reshape, NULL,
      det_tokens_reshape },
  { "Resize", 1, 4,
      "antialias coordinate_transformation_mode cubic_coeff_a exclude_outside "
      "extrapolation_value keep_aspect_ratio_policy mode nearest_mode",
      0, NULL, det_layer_resize, NULL },
  { "ScatterND", 3, 3, "reduction", 0, det_onnx_scatter, NULL, NULL },
  { "Shape", 1, 1, "end start", TAKES_ANYTHING, det_onnx_shape, NULL, NULL },
  { "Sigmoid", 1, 1, "", 0, det_onnx_unary, det_layer_activate, NULL },
  { "Slice", 3, 5, "", TAKES_PIXELS, det_onnx_cut, det_layer_cut,
      det_tokens_cut },
  { "Softmax", 1, 1, "axis", 0, det_onnx_softmax, NULL, det_tokens_softmax },
  { "Split", 1, 2, "axis num_outputs split", 0, det_onnx_cut, det_layer_cut,
      det_tokens_cut },
  { "Sqrt", 1, 1, "", 0, det_onnx_unary, NULL, NULL },
  { "Squeeze", 1, 2, "axes", BEGINS_TAIL, det_onnx_reshape, NULL, NULL },
  { "Sub", 2, 2, "", IS_BINARY, det_onnx_binary, det_layer_arithmetic, NULL },
  { "Transpose", 1, 1, "perm", BEGINS_TAIL, det_onnx_transpose, NULL,
      det_tokens_transpose },
  { "Unsqueeze", 1, 2, "axes", BEGINS_TAIL, det_onnx_reshape, NULL, NULL },
  { "Where", 3, 3, "", 0, det_onnx_where, NULL, NULL },
};

gboolean
det_onnx_check_purpose (const DetOnnxGraph *graph, GError **error)
{
  for (gsize i = 0; i < graph->n_node; i++) {
    const gchar *name = graph->node[i]->op_type;

    if (strstr (name, "uantizeLinear") || g_str_has_prefix (name, "QLinear") ||
        g_str_has_suffix (name, "Integer"))
      return det_onnx_unsupported (error,
          "a quantised model (with the operator %s)",
          det_onnx_quote (name).text);
    if (g_str_equal (name, "NonMaxSuppression") || g_str_equal (name, "TopK"))
      return det_onnx_unsupported (error,
          "a network that picks its boxes itself (with the operator %s)", name);
  }
  return TRUE;
}

static gboolean
has_word (const gchar *words, const gchar *word)
{
  while (*words) {
    gsize length = strcspn (words, " ");

    if (strncmp (words, word, length) == 0 && !word[length])
      return TRUE;
    words += length + (words[length] == ' ');
  }
  return FALSE;
}

static gboolean
check_node (
    const DetOnnxOperator *self, const DetOnnxNode *node, GError **error)
{
  gboolean fits = node->n_input >= self->n_required &&
      node->n_input <= self->max_inputs && node->n_output > 0;

  for (gsize i = 0; fits && i < self->n_required; i++)
    fits = node->input[i][0] != '\0';
  if (!fits)
    return det_onnx_damaged (
        error, "a %s has the wrong number of inputs or outputs", self->name);
  if (node->n_output > 1 && !g_str_equal (self->name, "Split"))
    return det_onnx_unsupported (error, "a second output of %s", self->name);
  for (gsize i = 0; i < node->n_attribute; i++)
    if (!has_word (self->attributes, node->attribute[i]->name))
      return det_onnx_unsupported (error, "the attribute \"%s\" of %s",
          det_onnx_quote (node->attribute[i]->name).text, self->name);
  return TRUE;
}

const DetOnnxOperator *
det_onnx_operator_find (const DetOnnxNode *node, GError **error)
{
  if (!det_onnx_is_standard_domain (node->domain)) {
    det_onnx_unsupported (error, "the operator %s of %s",
        det_onnx_quote (node->op_type).text,
        det_onnx_quote (node->domain).text);
    return NULL;
  }
  for (gsize i = 0; i < G_N_ELEMENTS (operators); i++)
    if (g_str_equal (operators[i].name, node->op_type))
      return check_node (&operators[i], node, error) ? &operators[i] : NULL;
  det_onnx_unsupported (
      error, "the operator %s", det_onnx_quote (node->op_type).text);
  return NULL;
}

static gboolean
begin_tail (const DetOnnxOperator *self, DetOnnxCall *call, DetOnnxProbe *probe)
{
  g_auto (DetOperand) array = { 0 };
  DetOnnxCall on_probe = *call;

  on_probe.inputs[0] = &array;
  return det_onnx_probe_picture (probe, call->inputs[0], call->node->input[0],
             &array, call->budget, call->error) &&
      self->on_arrays (&on_probe);
}

gboolean
det_onnx_operator_apply (const DetOnnxOperator *self, DetOnnxCall *call,
    DetOnnxProbe *probe, gboolean feeds_attention)
{
  const guint tokens = DET_OPERAND_TOKENS | DET_OPERAND_SCORES;
  guint pictures = DET_OPERAND_PICTURE, kinds = 0;

  for (gint i = 0; i < call->n_inputs; i++)
    if (call->inputs[i] && call->inputs[i]->kind != DET_OPERAND_ARRAY)
      kinds |= call->inputs[i]->kind;
  if (!kinds || self->traits & TAKES_ANYTHING)
    return self->on_arrays
        ? self->on_arrays (call)
        : det_call_unsupported (call, "an input that is not a picture");
  if (!(self->traits & IS_BINARY) &&
      (!call->inputs[0] || call->inputs[0]->kind == DET_OPERAND_ARRAY))
    return det_call_unsupported (call, "a picture and another tensor");

  if (self->traits & TAKES_PIXELS)
    pictures |= DET_OPERAND_PIXELS;
  if (self->traits & IS_BINARY)
    pictures |= DET_OPERAND_GATE;
  if (self->on_pictures && !(kinds & ~pictures))
    return self->on_pictures (call);
  if (self->on_tokens && !(kinds & ~tokens))
    return self->on_tokens (call);
  if (self->traits & BEGINS_TAIL && kinds == DET_OPERAND_PICTURE)
    return feeds_attention && det_call_is (call, "Reshape")
        ? det_tokens_reshape (call)
        : begin_tail (self, call, probe);

  return det_call_unsupported (call,
      kinds & DET_OPERAND_PIXELS     ? "the network's input"
          : kinds & DET_OPERAND_GATE ? "the result of a HardSigmoid"
          : kinds & tokens           ? "attention unlike YOLO11's"
                                     : "a picture");
}
