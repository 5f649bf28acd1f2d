#include "engine/onnx/onnx-attention.h"

#include "engine/onnx/onnx-geometry.h"

static gboolean
refuse (const DetOnnxCall *call)
{
  return det_call_unsupported (call, "attention unlike YOLO11's");
}

static gint
count_heads (const DetOperand *operand)
{
  return (gint) operand->shape.dims[1];
}

/* Of each head in the picture that the tokens are from. */
static gint
all_channels (const DetOperand *tokens)
{
  return det_view_channels (&tokens->view) / count_heads (tokens);
}

/* Of each head in the tokens themselves. */
static gint
own_channels (const DetOperand *tokens)
{
  return (gint) tokens->shape.dims[tokens->tokens.is_transposed ? 3 : 2];
}

static gboolean
picture_to_tokens (DetOnnxCall *call, const DetOnnxShape *shape)
{
  const DetOperand *input = call->inputs[0];
  const gint64 *dims = input->shape.dims;

  if (shape->dims[3] != dims[2] * dims[3])
    return refuse (call);
  *call->outputs[0] = (DetOperand){ .kind = DET_OPERAND_TOKENS,
    .shape = *shape,
    .view = input->view,
    .tokens = { .scale = 1, .height = dims[2] } };
  return TRUE;
}

static gboolean
tokens_to_picture (DetOnnxCall *call, const DetOnnxShape *shape)
{
  const DetOperand *input = call->inputs[0];
  DetOperand *output = call->outputs[0];

  if (input->kind != DET_OPERAND_TOKENS || input->tokens.is_transposed ||
      input->tokens.scale != 1 || shape->dims[2] != input->tokens.height ||
      shape->dims[2] * shape->dims[3] != input->shape.dims[3])
    return refuse (call);
  *output = (DetOperand){ .kind = DET_OPERAND_PICTURE, .shape = *shape };
  for (gint head = 0; head < count_heads (input); head++)
    if (!det_view_append (&output->view, &input->view,
            head * all_channels (input) + input->tokens.first,
            own_channels (input), call->error))
      return FALSE;
  return TRUE;
}

gboolean
det_tokens_reshape (DetOnnxCall *call)
{
  DetOnnxShape shape;

  if (!det_call_reshaped (call, &shape))
    return FALSE;
  if (shape.rank != 4 || shape.dims[0] != call->inputs[0]->shape.dims[0])
    return refuse (call);
  return call->inputs[0]->kind == DET_OPERAND_PICTURE
      ? picture_to_tokens (call, &shape)
      : tokens_to_picture (call, &shape);
}

gboolean
det_tokens_cut (DetOnnxCall *call)
{
  const DetOperand *input = call->inputs[0];
  gint axis = input->tokens.is_transposed ? 3 : 2;

  for (gint i = 0; i < call->n_outputs; i++) {
    DetOnnxCut cut;

    if (!det_call_cut (call, i, &cut))
      return FALSE;
    if (input->kind != DET_OPERAND_TOKENS ||
        !det_onnx_cut_is_range (&cut, &input->shape, axis))
      return refuse (call);
    *call->outputs[i] = *input;
    call->outputs[i]->shape = cut.shape;
    call->outputs[i]->tokens.first += (gint) cut.starts[axis];
  }
  return TRUE;
}

gboolean
det_tokens_transpose (DetOnnxCall *call)
{
  const DetOperand *input = call->inputs[0];
  DetOperand *output = call->outputs[0];
  DetOnnxList axes;

  if (!det_call_permutation (call, &axes))
    return FALSE;
  if (axes.items[0] != 0 || axes.items[1] != 1)
    return refuse (call);
  *output = *input;
  output->shape.dims[2] = input->shape.dims[axes.items[2]];
  output->shape.dims[3] = input->shape.dims[axes.items[3]];
  output->tokens.is_transposed ^= axes.items[2] == 3;
  return TRUE;
}

gboolean
det_tokens_scale (DetOnnxCall *call)
{
  gint factor_index = call->inputs[0]->kind != DET_OPERAND_ARRAY;
  const DetOperand *input = call->inputs[!factor_index];
  const DetOperand *factor = det_call_constant (call, factor_index);
  gboolean divides = det_call_is (call, "Div");

  if (!factor)
    return FALSE;
  if (det_onnx_shape_count (&factor->shape) != 1 || factor->shape.rank > 4 ||
      input->tokens.is_normalised || (divides && factor_index == 0))
    return refuse (call);
  *call->outputs[0] = *input;
  call->outputs[0]->tokens.scale *=
      divides ? 1 / factor->values[0] : factor->values[0];
  return TRUE;
}

gboolean
det_tokens_softmax (DetOnnxCall *call)
{
  const DetOperand *input = call->inputs[0];
  gint64 axis = det_call_int (call, "axis", call->opset < 13 ? 1 : -1);

  if (input->kind != DET_OPERAND_SCORES || input->tokens.is_transposed ||
      input->tokens.is_normalised || (axis != -1 && axis != 3))
    return refuse (call);
  *call->outputs[0] = *input;
  call->outputs[0]->tokens.is_normalised = TRUE;
  return TRUE;
}

static gboolean
multiply_keys (
    DetOnnxCall *call, const DetOperand *queries, const DetOperand *keys)
{
  DetOperand *scores = call->outputs[0];
  gint channels = own_channels (queries);

  if (!queries->tokens.is_transposed || keys->tokens.is_transposed ||
      queries->tokens.first != 0 || keys->tokens.first != channels ||
      own_channels (keys) != channels)
    return refuse (call);
  *scores = *keys;
  scores->kind = DET_OPERAND_SCORES;
  scores->shape.dims[2] = scores->shape.dims[3];
  scores->tokens.key_channels = channels;
  scores->tokens.scale *= queries->tokens.scale;
  return TRUE;
}

static gboolean
multiply_values (DetOnnxCall *call, const DetOperand *scores,
    const DetOperand *values, gboolean values_lead)
{
  gint n_keys = scores->tokens.key_channels, n_values = own_channels (values);
  gint heads = count_heads (values);

  if (values->kind != DET_OPERAND_TOKENS || !scores->tokens.is_normalised ||
      scores->tokens.is_transposed != values_lead ||
      values->tokens.is_transposed == values_lead ||
      values->tokens.scale != 1 || values->tokens.first != 2 * n_keys ||
      2 * n_keys + n_values != all_channels (values) ||
      !(scores->tokens.scale > 0 && scores->tokens.scale <= 1))
    return refuse (call);
  if (n_keys % DET_CHANNEL_GROUP || n_values % DET_CHANNEL_GROUP ||
      MAX (n_keys, n_values) > DET_MAX_ATTENTION_CHANNELS)
    return det_call_unsupported (call, "attention heads of this size");

  DetLayer *layer = det_layer_graph_add (call->graph, DET_STEP_ATTENTION,
      &values->view, heads * n_values, det_view_stride (&values->view));
  layer->step.attention.heads = heads;
  layer->step.attention.key_channels = n_keys;
  layer->step.attention.value_channels = n_values;
  layer->step.attention.scale = scores->tokens.scale;
  *call->outputs[0] = *values;
  call->outputs[0]->view = det_view_of (layer->output);
  call->outputs[0]->tokens.first = 0;
  return TRUE;
}

gboolean
det_tokens_multiply (DetOnnxCall *call)
{
  const DetOperand *a = call->inputs[0], *b = call->inputs[1];

  if (!det_view_equal (&a->view, &b->view) ||
      count_heads (a) != count_heads (b))
    return refuse (call);
  if (a->kind == DET_OPERAND_SCORES)
    return multiply_values (call, a, b, FALSE);
  if (b->kind == DET_OPERAND_SCORES)
    return multiply_values (call, b, a, TRUE);
  return multiply_keys (call, a, b);
}
