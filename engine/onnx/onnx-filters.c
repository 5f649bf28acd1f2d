#include "engine/onnx/onnx-filters.h"

#include <string.h>

#include "engine/onnx/onnx-pictures.h"

/* The one value that all @count items of an attribute have. */
static gboolean
read_uniform (
    const DetOnnxCall *call, const gchar *name, gint count, gint64 *value)
{
  DetOnnxList list = { 0 };

  if (!det_call_list (call, name, -1, &list))
    return FALSE;
  if (list.count && list.count != count)
    return det_call_malformed (call);
  for (gint i = 0; i < list.count; i++) {
    if (list.items[i] != list.items[0]) {
      g_autofree gchar *what = g_strconcat ("uneven ", name, NULL);

      return det_call_unsupported (call, what);
    }
    *value = list.items[i];
  }
  return TRUE;
}

/* Takes only a window that divides every size of picture by its stride, so that
 * the steps suit any size of input. */
static gboolean
read_window (const DetOnnxCall *call, gint64 size, gint max_size,
    gint input_stride, DetLayerFilter *window)
{
  const DetOnnxShape *shape = &call->inputs[0]->shape;
  const gchar *auto_pad = det_call_string (call, "auto_pad", "NOTSET");
  gint64 stride = 1, padding = 0, dilation = 1;

  if (!read_uniform (call, "strides", 2, &stride) ||
      !read_uniform (call, "pads", 4, &padding) ||
      !read_uniform (call, "dilations", 2, &dilation))
    return FALSE;
  if (size < 1 || size > max_size)
    return det_call_unsupported (call, "a kernel_shape of this size");
  if (dilation != 1)
    return det_call_unsupported (call, "dilations");
  if (stride != 1 && stride != 2)
    return det_call_unsupported (call, "strides other than 1 or 2");
  if (g_str_has_prefix (auto_pad, "SAME_")) {
    if (size > stride && (size - stride) % 2)
      return det_call_unsupported (call, "an uneven auto_pad");
    padding = MAX (size - stride, 0) / 2;
  }

  gint64 spare = 2 * padding - size + stride;
  if (spare < 0 || spare >= stride ||
      (spare && det_call_int (call, "ceil_mode", 0)))
    return det_call_unsupported (
        call, "pads or a ceil_mode that shrink or grow the picture");
  if (shape->dims[2] % stride || shape->dims[3] % stride)
    return det_call_unsupported (call, "a stride of 2 on an odd size");
  if (input_stride * stride > DET_MAX_FEATURE_STRIDE)
    return det_call_unsupported (call,
        "a total stride of more than " G_STRINGIFY (DET_MAX_FEATURE_STRIDE));
  window->size = (gint) size;
  window->stride = (gint) stride;
  window->padding = (gint) padding;
  return TRUE;
}

gboolean
det_layer_max_pool (DetOnnxCall *call)
{
  const DetOperand *input = call->inputs[0];
  gint stride = det_view_stride (&input->view);
  DetLayerFilter window = { 0 };
  gint64 size = 0;

  if (!read_uniform (call, "kernel_shape", 2, &size) ||
      !read_window (call, size, DET_MAX_POOL_SIZE, stride, &window))
    return FALSE;

  gint channels = det_view_channels (&input->view);
  DetLayer *layer = det_layer_graph_add (call->graph, DET_STEP_MAX_POOL,
      &input->view, channels, stride * window.stride);
  DetView view = det_view_of (layer->output);
  layer->step.pool = (DetFilter){ .size = window.size,
    .stride = window.stride,
    .padding = window.padding,
    .inputs = det_pad_channels (channels),
    .outputs = det_pad_channels (channels) };
  det_call_set_picture (call, 0, input, &view);
  return TRUE;
}

/* A convolution of every second pixel is one of twice the size and stride. */
static void
spread_stem_weights (const DetOperandPixels *pixels, const DetOperand *weights,
    DetLayerFilter *filter)
{
  gint step = pixels->steps[0], size = filter->size / step;
  const gfloat *weight = weights->values;

  for (gint output = 0; output < filter->outputs; output++) {
    for (gint input = 0; input < 3 * pixels->n_phases; input++) {
      const gint *phase = pixels->phases[input / 3];
      gfloat *plane = filter->weights +
          (gsize) (output * 3 + input % 3) * filter->size * filter->size;

      for (gint y = phase[0]; y < size * step; y += step)
        for (gint x = phase[1]; x < size * step; x += step)
          plane[y * filter->size + x] += *weight++;
    }
  }
}

static DetLayerFilter *
add_stem (DetOnnxCall *call, const DetOperand *weights, DetLayerFilter filter)
{
  const DetOperand *input = call->inputs[0];
  const gint64 *dims = input->shape.dims;
  gint step = input->pixels.steps[0];

  if (step != input->pixels.steps[1] || filter.stride * step > 2 ||
      filter.size * step > DET_MAX_FILTER_SIZE) {
    det_call_unsupported (call, "this window on a sliced input");
    return NULL;
  }

  DetLayer *layer = det_layer_graph_add (
      call->graph, DET_STEP_STEM, NULL, filter.outputs, filter.stride * step);
  layer->dense = (DetLayerFilter){ .size = filter.size * step,
    .stride = filter.stride * step,
    .padding = filter.padding * step,
    .inputs = 3,
    .outputs = filter.outputs };
  if (!det_layer_graph_allocate (call->graph, &layer->dense, call->error))
    return NULL;
  spread_stem_weights (&input->pixels, weights, &layer->dense);
  *call->outputs[0] = (DetOperand){ .kind = DET_OPERAND_PICTURE,
    .shape = { 4,
        { dims[0], filter.outputs, dims[2] / filter.stride,
            dims[3] / filter.stride } },
    .view = det_view_of (layer->output) };
  return &layer->dense;
}

static DetLayerFilter *
add_convolution (DetOnnxCall *call, const DetOperand *weights,
    DetLayerFilter filter, gboolean is_depthwise)
{
  const DetOperand *input = call->inputs[0];
  DetLayer *layer = det_layer_graph_add (call->graph,
      is_depthwise ? DET_STEP_DEPTHWISE : DET_STEP_DENSE, &input->view,
      filter.outputs, det_view_stride (&input->view) * filter.stride);
  DetLayerFilter *own = is_depthwise ? &layer->depthwise : &layer->dense;
  DetView view = det_view_of (layer->output);

  *own = filter;
  if (!det_layer_graph_allocate (call->graph, own, call->error))
    return NULL;
  memcpy (own->weights, weights->values,
      own->outputs * det_layer_filter_row (own) * sizeof (gfloat));
  det_call_set_picture (call, 0, input, &view);
  return own;
}

gboolean
det_layer_convolve (DetOnnxCall *call)
{
  const DetOperand *input = call->inputs[0], *bias = call->inputs[2];
  const DetOperand *weights = det_call_constant (call, 1);
  gboolean is_stem = input->kind == DET_OPERAND_PIXELS;
  gint64 groups = det_call_int (call, "group", 1);
  DetLayerFilter filter = { .stride = 1 };

  if (!weights || (bias && !det_call_constant (call, 2)))
    return FALSE;

  const gint64 *dims = weights->shape.dims;
  if (weights->shape.rank != 4 || dims[0] < 1 ||
      dims[1] * groups != input->shape.dims[1] ||
      (bias && det_onnx_shape_count (&bias->shape) != dims[0]))
    return det_call_malformed (call);

  gboolean is_depthwise = !is_stem && dims[1] == 1 && dims[0] == groups;
  if (groups != 1 && !is_depthwise)
    return det_call_unsupported (call, "a group that is not depthwise");
  if (dims[2] != dims[3])
    return det_call_unsupported (call, "a kernel_shape that is not square");
  if (!det_check_channel_count (dims[0], call->error) ||
      !read_window (call, dims[2], DET_MAX_FILTER_SIZE,
          is_stem ? 1 : det_view_stride (&input->view), &filter))
    return FALSE;
  filter.outputs = (gint) dims[0];
  filter.inputs = (gint) dims[1];

  DetLayerFilter *added = is_stem
      ? add_stem (call, weights, filter)
      : add_convolution (call, weights, filter, is_depthwise);
  if (added && bias)
    memcpy (added->bias, bias->values, added->outputs * sizeof (gfloat));
  return added != NULL;
}
