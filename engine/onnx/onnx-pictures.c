#include "engine/onnx/onnx-pictures.h"

#include "engine/onnx/onnx-geometry.h"

/* Allows for constants that were rounded to 16 bits. */
#define HARD_SIGMOID_TOLERANCE 1e-4f

void
det_call_set_picture (const DetOnnxCall *call, gint index,
    const DetOperand *like, const DetView *view)
{
  const gint64 *dims = like->shape.dims;
  gint old_stride = det_view_stride (&like->view);
  gint stride = det_view_stride (view);

  *call->outputs[index] = (DetOperand){ .kind = DET_OPERAND_PICTURE,
    .shape = { 4,
        { dims[0], det_view_channels (view), dims[2] * old_stride / stride,
            dims[3] * old_stride / stride } },
    .view = *view };
}

/* Adds a layer that keeps the channels of @input, and outputs it. */
static DetLayer *
add_layer (
    DetOnnxCall *call, DetStepKind kind, const DetOperand *input, gint zoom)
{
  DetLayer *layer = det_layer_graph_add (call->graph, kind, &input->view,
      det_view_channels (&input->view), det_view_stride (&input->view) / zoom);
  DetView view = det_view_of (layer->output);

  layer->step.combine.zoom = zoom;
  det_call_set_picture (call, 0, input, &view);
  return layer;
}

static gboolean
activate (DetOnnxCall *call, const DetOperand *input, DetActivationKind kind,
    gfloat slope)
{
  add_layer (call, DET_STEP_COMBINE, input, 1)->step.combine.activation =
      (DetActivation){ kind, slope };
  return TRUE;
}

gboolean
det_layer_activate (DetOnnxCall *call)
{
  const DetOperand *input = call->inputs[0];
  gfloat slope = det_call_float (call, "alpha", 0.01f);

  if (det_call_is (call, "Relu"))
    return activate (call, input, DET_ACTIVATION_RELU, 0);
  if (det_call_is (call, "Sigmoid"))
    return activate (call, input, DET_ACTIVATION_SIGMOID, 0);
  if (det_call_is (call, "HardSwish"))
    return activate (call, input, DET_ACTIVATION_HARD_SWISH, 0);
  if (!(slope >= 0 && slope <= 1))
    return det_call_unsupported (call, "an alpha outside 0 to 1");
  return activate (call, input, DET_ACTIVATION_LEAKY_RELU, slope);
}

gboolean
det_layer_hard_sigmoid (DetOnnxCall *call)
{
  if (!(fabsf (det_call_float (call, "alpha", 0.2f) - 1 / 6.0f) <
          HARD_SIGMOID_TOLERANCE) ||
      det_call_float (call, "beta", 0.5f) != 0.5f)
    return det_call_unsupported (call, "an alpha or beta unlike HardSwish's");
  *call->outputs[0] = *call->inputs[0];
  call->outputs[0]->kind = DET_OPERAND_GATE;
  return TRUE;
}

/* A factor and an offset for each channel, which fusion folds into a
 * convolution before it. */
static DetLayerFilter *
add_scale (DetOnnxCall *call, const DetOperand *input)
{
  DetLayerFilter *filter =
      &add_layer (call, DET_STEP_DEPTHWISE, input, 1)->depthwise;

  *filter = (DetLayerFilter){ .size = 1,
    .stride = 1,
    .inputs = 1,
    .outputs = det_view_channels (&input->view) };
  return det_layer_graph_allocate (call->graph, filter, call->error) ? filter
                                                                     : NULL;
}

gboolean
det_layer_normalise (DetOnnxCall *call)
{
  const DetOperand *input = call->inputs[0];
  gfloat epsilon = det_call_float (call, "epsilon", 1e-5f);

  if (det_call_int (call, "training_mode", 0))
    return det_call_unsupported (call, "training_mode");
  for (gint i = 1; i < 5; i++) {
    if (!det_call_constant (call, i))
      return FALSE;
    if (det_onnx_shape_count (&call->inputs[i]->shape) != input->shape.dims[1])
      return det_call_malformed (call);
  }

  const gfloat *scale = call->inputs[1]->values;
  const gfloat *offset = call->inputs[2]->values;
  const gfloat *mean = call->inputs[3]->values;
  const gfloat *variance = call->inputs[4]->values;
  DetLayerFilter *filter = add_scale (call, input);
  for (gint i = 0; filter && i < filter->outputs; i++) {
    filter->weights[i] = scale[i] / sqrtf (variance[i] + epsilon);
    filter->bias[i] = offset[i] - mean[i] * filter->weights[i];
  }
  return filter != NULL;
}

static gboolean
apply_constant (DetOnnxCall *call, gint constant_index)
{
  const DetOperand *input = call->inputs[!constant_index];
  const DetOperand *constant = det_call_constant (call, constant_index);

  if (!constant)
    return FALSE;

  const DetOnnxShape *shape = &constant->shape;
  gint64 count = det_onnx_shape_count (shape);
  if (shape->rank > 4 ||
      (count != 1 &&
          (shape->rank < 3 || count != input->shape.dims[1] ||
              shape->dims[shape->rank - 3] != count)))
    return det_call_unsupported (call, "a constant that differs by pixel");
  if (det_call_is (call, "Div") && constant_index == 0)
    return det_call_unsupported (call, "a picture as the divisor");

  DetLayerFilter *filter = add_scale (call, input);
  for (gint i = 0; filter && i < filter->outputs; i++) {
    gfloat value = constant->values[count == 1 ? 0 : i];

    if (det_call_is (call, "Mul") || det_call_is (call, "Div")) {
      filter->weights[i] = det_call_is (call, "Mul") ? value : 1 / value;
    } else {
      gfloat sign = det_call_is (call, "Sub") ? -1 : 1;

      filter->weights[i] = constant_index ? 1 : sign;
      filter->bias[i] = constant_index ? sign * value : value;
    }
  }
  return filter != NULL;
}

/* The activation that @input times @gate is, if any. */
static DetActivationKind
gated_activation (const DetOperand *input, const DetOperand *gate)
{
  const DetFeature *feature = det_view_whole_feature (&gate->view);

  if (input->kind != DET_OPERAND_PICTURE)
    return DET_ACTIVATION_NONE;
  if (gate->kind == DET_OPERAND_GATE)
    return det_view_equal (&input->view, &gate->view)
        ? DET_ACTIVATION_HARD_SWISH
        : DET_ACTIVATION_NONE;
  return feature &&
          feature->writer->step.combine.activation.kind ==
              DET_ACTIVATION_SIGMOID &&
          det_view_equal (&input->view, &feature->writer->input)
      ? DET_ACTIVATION_SILU
      : DET_ACTIVATION_NONE;
}

gboolean
det_layer_arithmetic (DetOnnxCall *call)
{
  const DetOperand *a = call->inputs[0], *b = call->inputs[1];
  gboolean multiply = det_call_is (call, "Mul");

  for (gint i = 0; multiply && i < 2; i++) {
    DetActivationKind kind =
        gated_activation (call->inputs[i], call->inputs[!i]);

    if (kind != DET_ACTIVATION_NONE)
      return activate (call, call->inputs[i], kind, 0);
  }
  if (a->kind == DET_OPERAND_GATE || b->kind == DET_OPERAND_GATE)
    return det_call_unsupported (call, "a HardSigmoid of another tensor");
  if (a->kind == DET_OPERAND_ARRAY || b->kind == DET_OPERAND_ARRAY)
    return apply_constant (call, b->kind == DET_OPERAND_ARRAY);
  if (!multiply && !det_call_is (call, "Add"))
    return det_call_unsupported (call, "two pictures");
  if (!det_onnx_shape_equal (&a->shape, &b->shape))
    return det_call_unsupported (call, "pictures of different shapes");

  DetLayer *layer = add_layer (call, DET_STEP_COMBINE, a, 1);
  layer->addend = b->view;
  layer->step.combine.multiply = multiply;
  return TRUE;
}

/* Whether Resize makes @zoom copies of each pixel. */
static gboolean
repeats_pixels (const DetOnnxCall *call, gint zoom)
{
  const gchar *transform =
      det_call_string (call, "coordinate_transformation_mode", "half_pixel");
  const gchar *rounding =
      det_call_string (call, "nearest_mode", "round_prefer_floor");

  if (g_str_equal (transform, "asymmetric"))
    return g_str_equal (rounding, "floor") ||
        (zoom == 2 && g_str_equal (rounding, "round_prefer_floor"));
  return (g_str_equal (transform, "half_pixel") ||
             g_str_equal (transform, "pytorch_half_pixel")) &&
      g_str_has_prefix (rounding, "round_prefer_");
}

gboolean
det_layer_resize (DetOnnxCall *call)
{
  const DetOperand *input = call->inputs[0];
  gboolean has_sizes = call->inputs[3] != NULL;
  const DetOperand *given = det_call_constant (call, has_sizes ? 3 : 2);
  gfloat scales[4];

  if (!given)
    return FALSE;
  if (det_onnx_shape_count (&given->shape) != 4)
    return det_call_malformed (call);
  for (gint i = 0; i < 4; i++)
    scales[i] =
        given->values[i] / (gfloat) (has_sizes ? input->shape.dims[i] : 1);

  gfloat zoom = scales[2];
  if (!g_str_equal (det_call_string (call, "mode", "nearest"), "nearest"))
    return det_call_unsupported (call, "a mode other than nearest");
  if (scales[0] != 1 || scales[1] != 1 || scales[3] != zoom ||
      (zoom != 2 && zoom != 4 && zoom != 8) ||
      (gint) zoom > det_view_stride (&input->view))
    return det_call_unsupported (
        call, "a scale other than 2, 4 or 8, up to the input's size");
  if (!repeats_pixels (call, (gint) zoom))
    return det_call_unsupported (
        call, "this coordinate_transformation_mode and nearest_mode");
  add_layer (call, DET_STEP_COMBINE, input, (gint) zoom);
  return TRUE;
}

/* YOLOX and early YOLOv5 begin by stacking the pixels of each 2x2 square. */
static gboolean
cut_pixels (DetOnnxCall *call, const DetOnnxCut *cut, DetOperand *output)
{
  const DetOnnxShape *shape = &call->inputs[0]->shape;

  *output = *call->inputs[0];
  output->shape = cut->shape;
  for (gint axis = 0; axis < 4; axis++) {
    if (cut->steps[axis] == 1 && cut->shape.dims[axis] == shape->dims[axis])
      continue;
    if (axis < 2 || cut->steps[axis] != 2 || cut->starts[axis] > 1 ||
        cut->shape.dims[axis] * 2 != shape->dims[axis] ||
        output->pixels.n_phases != 1 || output->pixels.steps[axis - 2] != 1)
      return det_call_unsupported (
          call, "a part of the input other than every second pixel");
    output->pixels.steps[axis - 2] = 2;
    output->pixels.phases[0][axis - 2] = (gint) cut->starts[axis];
  }
  return TRUE;
}

static gboolean
concat_pixels (DetOnnxCall *call, const DetOnnxShape *shape)
{
  DetOperandPixels *pixels = &call->outputs[0]->pixels;

  *call->outputs[0] = *call->inputs[0];
  call->outputs[0]->shape = *shape;
  for (gint i = 1; i < call->n_inputs; i++) {
    const DetOperandPixels *more = &call->inputs[i]->pixels;

    for (gint j = 0; j < more->n_phases; j++, pixels->n_phases++) {
      if (pixels->n_phases == G_N_ELEMENTS (pixels->phases))
        return det_call_unsupported (call, "over four parts of the input");
      pixels->phases[pixels->n_phases][0] = more->phases[j][0];
      pixels->phases[pixels->n_phases][1] = more->phases[j][1];
    }
  }
  return TRUE;
}

gboolean
det_layer_cut (DetOnnxCall *call)
{
  const DetOperand *input = call->inputs[0];

  for (gint i = 0; i < call->n_outputs; i++) {
    DetView view = { 0 };
    DetOnnxCut cut;

    if (!det_call_cut (call, i, &cut))
      return FALSE;
    if (input->kind == DET_OPERAND_PIXELS) {
      if (!cut_pixels (call, &cut, call->outputs[i]))
        return FALSE;
      continue;
    }
    if (!det_onnx_cut_is_range (&cut, &input->shape, 1))
      return det_call_unsupported (
          call, "a part of a picture other than a range of channels");
    if (!det_view_append (&view, &input->view, (gint) cut.starts[1],
            (gint) cut.shape.dims[1], call->error))
      return FALSE;
    det_call_set_picture (call, i, input, &view);
  }
  return TRUE;
}

gboolean
det_layer_concat (DetOnnxCall *call)
{
  DetView view = { 0 };
  DetOnnxShape shape;
  gint axis;

  if (!det_call_concatenated (call, &shape, &axis))
    return FALSE;
  if (axis != 1)
    return det_call_unsupported (call, "pictures that are put side by side");
  for (gint i = 1; i < call->n_inputs; i++)
    if (call->inputs[i]->kind != call->inputs[0]->kind)
      return det_call_unsupported (call, "a picture and another tensor");
  if (call->inputs[0]->kind == DET_OPERAND_PIXELS)
    return concat_pixels (call, &shape);

  for (gint i = 0; i < call->n_inputs; i++)
    if (!det_view_append (&view, &call->inputs[i]->view, 0,
            (gint) call->inputs[i]->shape.dims[1], call->error))
      return FALSE;
  det_call_set_picture (call, 0, call->inputs[0], &view);
  return TRUE;
}
