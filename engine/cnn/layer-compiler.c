#include "engine/cnn/layer-compiler.h"

#include <float.h>
#include <string.h>

#include "engine/cnn/compiled-network.h"
#include "engine/cnn/layer-fusion.h"
#include "engine/cnn/layer-joins.h"
#include "engine/cnn/layer-schedule.h"

#define LARGEST_HALF 65504.0f

typedef struct {
  DetCompiledNetwork *network;
  const DetLayerSchedule *schedule;
  gsize n_parameters; /* with those that only fill up */
  gdouble work_per_pixel;
} LayerCompiler;

static gpointer
keep (LayerCompiler *self, gpointer block)
{
  g_ptr_array_add (self->network->blocks, block);
  return block;
}

static gint
widened_channels (const DetView *view)
{
  gint channels = 0;

  for (gint i = 0; i < view->n_spans; i++)
    channels += det_span_widen (view->spans[i]).count;
  return channels;
}

static gint32
tensor_of_view (LayerCompiler *self, const DetView *view)
{
  GArray *tensors = self->network->tensors;

  if (!view->n_spans)
    return DET_NO_TENSOR;

  DetSpan first = det_span_widen (view->spans[0]);
  const DetFeaturePlace *place = &self->schedule->places[first.feature->index];
  DetTensorPlan plan = { place->buffer_start,
    place->first_channel + first.first, widened_channels (view), place->pitch,
    first.feature->stride };

  for (guint i = 0; i < tensors->len; i++)
    if (!memcmp (
            &g_array_index (tensors, DetTensorPlan, i), &plan, sizeof plan))
      return i;
  g_array_append_val (tensors, plan);
  return tensors->len - 1;
}

static gint32
tensor_of_feature (LayerCompiler *self, DetFeature *feature)
{
  if (!feature)
    return DET_NO_TENSOR;

  DetView view = det_view_of (feature);
  return tensor_of_view (self, &view);
}

/* Flushes subnormal values, which slow a CPU. */
static gboolean
settle_values (gfloat *values, gsize count, GError **error)
{
  for (gsize i = 0; i < count; i++) {
    if (!(fabsf (values[i]) <= LARGEST_HALF)) {
      g_set_error (error, DET_ERROR, DET_ERROR_FORMAT,
          "the network has a weight of %g, which 16-bit floats cannot hold",
          values[i]);
      return FALSE;
    }
    if (fabsf (values[i]) < FLT_MIN)
      values[i] = 0;
  }
  return TRUE;
}

/* Where a filter's weights go among those of a step. */
typedef struct {
  gint inputs, outputs; /* with the channels that only fill up */
  gint n_first, gap; /* outputs before a second tensor's, and their filling */
  gboolean is_depthwise;
  gint input_places[DET_MAX_CHANNELS];
} WeightLayout;

static gboolean
emit_filter (LayerCompiler *self, DetLayerFilter *from,
    const WeightLayout *layout, DetFilter *filter, GError **error)
{
  gsize taps = (gsize) from->size * from->size;
  gsize row = layout->is_depthwise ? taps : taps * layout->inputs;
  gsize n_weights = row * layout->outputs;
  gsize tap_step = layout->is_depthwise ? layout->outputs : layout->inputs;
  const gfloat *weight = from->weights;

  if (!det_count_parameters (
          &self->n_parameters, n_weights + layout->outputs, error))
    return FALSE;

  gfloat *weights = keep (self, g_new0 (gfloat, n_weights));
  gfloat *bias = keep (self, g_new0 (gfloat, layout->outputs));
  for (gint i = 0; i < from->outputs; i++) {
    gsize output = i < layout->n_first ? i : i + layout->gap;
    gfloat *start = weights + (layout->is_depthwise ? output : output * row);

    bias[output] = from->bias[i];
    for (gint j = 0; j < from->inputs; j++)
      for (gsize tap = 0; tap < taps; tap++)
        start[tap * tap_step + layout->input_places[j]] = *weight++;
  }
  g_clear_pointer (&from->weights, g_free);
  *filter = (DetFilter){ from->size, from->stride, from->padding,
    layout->inputs, layout->outputs, from->activation, weights, bias };
  return settle_values (weights, n_weights, error) &&
      settle_values (bias, layout->outputs, error);
}

static gboolean
emit_dense (LayerCompiler *self, DetLayer *layer, DetStep *step, GError **error)
{
  const DetView *view = &layer->input;
  WeightLayout layout = { .inputs = det_pad_channels (layer->dense.inputs),
    .n_first = layer->dense.outputs };

  for (gint i = 0; i < layer->dense.inputs; i++)
    layout.input_places[i] = i;
  if (step->kind == DET_STEP_STEM) {
    layout.inputs = DET_INPUT_CHANNELS;
  } else if (step->kind == DET_STEP_DENSE) {
    layout.inputs = 0;
    for (gint i = 0, input = 0; i < view->n_spans; i++) {
      for (gint j = 0; j < view->spans[i].count; j++)
        layout.input_places[input++] =
            layout.inputs + view->spans[i].first % DET_CHANNEL_GROUP + j;
      layout.inputs += det_span_widen (view->spans[i]).count;
    }
    layout.n_first = layer->output->channels;
  }
  layout.gap = det_pad_channels (layout.n_first) - layout.n_first;
  layout.outputs = det_pad_channels (layer->dense.outputs + layout.gap);
  return det_check_channel_count (layout.inputs, error) &&
      emit_filter (self, &layer->dense, &layout, &step->dense, error);
}

static gboolean
emit_depthwise (
    LayerCompiler *self, DetLayer *layer, DetStep *step, GError **error)
{
  gint channels = det_pad_channels (layer->depthwise.outputs);
  WeightLayout layout = { channels, channels, channels, .is_depthwise = TRUE };

  return emit_filter (
      self, &layer->depthwise, &layout, &step->depthwise, error);
}

static gboolean
count_work (LayerCompiler *self, const DetLayer *layer, GError **error)
{
  gdouble stride =
      layer->output ? layer->output->stride : det_view_stride (&layer->input);
  gsize weights = layer->dense.outputs * det_layer_filter_row (&layer->dense) +
      layer->depthwise.outputs * det_layer_filter_row (&layer->depthwise);

  self->work_per_pixel += (gdouble) weights / (stride * stride);
  if (self->work_per_pixel > DET_MAX_WORK_PER_PIXEL)
    g_set_error (error, DET_ERROR, DET_ERROR_LIMIT,
        "the network takes more than %d multiply-adds for each pixel",
        DET_MAX_WORK_PER_PIXEL);
  return self->work_per_pixel <= DET_MAX_WORK_PER_PIXEL;
}

static gboolean
emit_step (LayerCompiler *self, DetLayer *layer, guint index, DetStep *step,
    GError **error)
{
  const GArray *waits = self->schedule->waits->pdata[index];

  if (index > 0 && layer->step.kind == DET_STEP_STEM) {
    g_set_error (error, DET_ERROR, DET_ERROR_FORMAT,
        "more than one convolution of the input is not supported; "
        "try GStreamer's onnxinference");
    return FALSE;
  }
  *step = layer->step;
  step->input = tensor_of_view (self, &layer->input);
  step->addend = tensor_of_view (self, &layer->addend);
  step->output = tensor_of_feature (self, layer->output);
  step->second_output = tensor_of_feature (self, layer->second_output);
  step->after =
      keep (self, g_memdup2 (waits->data, waits->len * sizeof (gint32)));
  step->n_after = waits->len;
  return count_work (self, layer, error) &&
      (!layer->dense.weights || emit_dense (self, layer, step, error)) &&
      (!layer->depthwise.weights || emit_depthwise (self, layer, step, error));
}

DetNetwork *
det_layers_compile (DetLayerGraph *graph, GError **error)
{
  if (!det_layers_fuse (graph, error) || !det_layers_join (graph, error))
    return NULL;

  g_autoptr (DetLayerSchedule) schedule = det_layer_schedule_new (graph);
  LayerCompiler self = { det_compiled_network_new (), .schedule = schedule };
  g_autoptr (DetNetwork) network = &self.network->parent;
  DetStep *steps = keep (&self, g_new0 (DetStep, graph->layers->len));
  DetHeadPart *part;

  for (guint i = 0; i < graph->layers->len; i++)
    if (!emit_step (&self, graph->layers->pdata[i], i, &steps[i], error))
      return NULL;
  network->steps = steps;
  network->n_steps = graph->layers->len;
  network->size_multiple = schedule->cell_side;
  self.network->arena_per_cell = schedule->arena_per_cell;
  network->heads = graph->heads;
  for (gint i = 0; (part = det_heads_part (&network->heads, i)); i++)
    if (part->tensor != DET_NO_TENSOR)
      part->tensor =
          tensor_of_feature (&self, graph->features->pdata[part->tensor]);
  return g_steal_pointer (&network);
}
