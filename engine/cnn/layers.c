#include "engine/cnn/layers.h"

DetView
det_view_of (DetFeature *feature)
{
  return (DetView){ 1, { { feature, 0, feature->channels } } };
}

gint
det_view_channels (const DetView *view)
{
  gint channels = 0;

  for (gint i = 0; i < view->n_spans; i++)
    channels += view->spans[i].count;
  return channels;
}

gint
det_view_stride (const DetView *view)
{
  return view->spans[0].feature->stride;
}

gboolean
det_view_equal (const DetView *a, const DetView *b)
{
  if (a->n_spans != b->n_spans)
    return FALSE;
  for (gint i = 0; i < a->n_spans; i++)
    if (a->spans[i].feature != b->spans[i].feature ||
        a->spans[i].first != b->spans[i].first ||
        a->spans[i].count != b->spans[i].count)
      return FALSE;
  return TRUE;
}

DetFeature *
det_view_whole_feature (const DetView *view)
{
  const DetSpan *span = &view->spans[0];

  return view->n_spans == 1 && span->count == span->feature->channels
      ? span->feature
      : NULL;
}

static gboolean
append_span (DetView *view, DetSpan span, GError **error)
{
  DetSpan *last = view->n_spans ? &view->spans[view->n_spans - 1] : NULL;

  if (last && last->feature == span.feature &&
      last->first + last->count == span.first) {
    last->count += span.count;
  } else if (view->n_spans < DET_MAX_SPANS) {
    view->spans[view->n_spans++] = span;
  } else {
    g_set_error (error, DET_ERROR, DET_ERROR_LIMIT,
        "the network concatenates more than %d tensors", DET_MAX_SPANS);
    return FALSE;
  }
  return TRUE;
}

gboolean
det_view_append (
    DetView *view, const DetView *from, gint first, gint count, GError **error)
{
  for (gint i = 0, start = 0; i < from->n_spans; i++) {
    DetSpan span = from->spans[i];
    gint low = MAX (first - start, 0);
    gint high = MIN (first + count - start, span.count);

    if (low < high &&
        !append_span (view,
            (DetSpan){ span.feature, span.first + low, high - low }, error))
      return FALSE;
    start += span.count;
  }
  return det_check_channel_count (det_view_channels (view), error);
}

DetHeadPart *
det_heads_part (DetHeads *heads, gint index)
{
  if (index / 4 >= heads->n_heads)
    return NULL;

  DetHead *head = &heads->heads[index / 4];
  DetHeadPart *parts[] = { &head->box, &head->objectness, &head->classes,
    &head->landmarks };
  return parts[index % 4];
}

gsize
det_layer_filter_row (const DetLayerFilter *filter)
{
  return (gsize) filter->inputs * filter->size * filter->size;
}

void
det_layer_free (DetLayer *layer)
{
  g_free (layer->dense.weights);
  g_free (layer->dense.bias);
  g_free (layer->depthwise.weights);
  g_free (layer->depthwise.bias);
  g_free (layer);
}

DetLayerGraph *
det_layer_graph_new (void)
{
  DetLayerGraph *graph = g_new0 (DetLayerGraph, 1);

  graph->layers =
      g_ptr_array_new_with_free_func ((GDestroyNotify) det_layer_free);
  graph->features = g_ptr_array_new_with_free_func (g_free);
  return graph;
}

void
det_layer_graph_free (DetLayerGraph *graph)
{
  g_ptr_array_unref (graph->layers);
  g_ptr_array_unref (graph->features);
  g_free (graph);
}

DetLayer *
det_layer_graph_add (DetLayerGraph *graph, DetStepKind kind,
    const DetView *input, gint channels, gint stride)
{
  DetLayer *layer = g_new0 (DetLayer, 1);

  layer->step.kind = kind;
  layer->step.combine.zoom = 1;
  if (input)
    layer->input = *input;
  layer->output = g_new (DetFeature, 1);
  *layer->output = (DetFeature){ .index = graph->features->len,
    .channels = channels,
    .stride = stride,
    .writer = layer };
  g_ptr_array_add (graph->features, layer->output);
  g_ptr_array_add (graph->layers, layer);
  return layer;
}

gboolean
det_layer_graph_allocate (
    DetLayerGraph *graph, DetLayerFilter *filter, GError **error)
{
  gsize n_weights = filter->outputs * det_layer_filter_row (filter);

  if (!det_count_parameters (
          &graph->n_parameters, n_weights + filter->outputs, error))
    return FALSE;
  filter->weights = g_new0 (gfloat, n_weights);
  filter->bias = g_new0 (gfloat, filter->outputs);
  return TRUE;
}

static void
count_reader (const DetView *view)
{
  for (gint i = 0; i < view->n_spans; i++)
    view->spans[i].feature->n_readers++;
}

/* Fusion leaves a layer with outputs that another one writes now. */
static gboolean
is_needed (const DetLayer *layer, const DetFeature *output)
{
  return output && output->writer == layer && output->n_readers > 0;
}

void
det_layer_graph_prune (DetLayerGraph *graph)
{
  const DetHeadPart *part;
  gsize n_layers;
  g_autofree DetLayer **layers =
      (DetLayer **) g_ptr_array_steal (graph->layers, &n_layers);

  for (guint i = 0; i < graph->features->len; i++)
    ((DetFeature *) graph->features->pdata[i])->n_readers = 0;
  for (gint i = 0; (part = det_heads_part (&graph->heads, i)); i++) {
    if (part->tensor != DET_NO_TENSOR) {
      DetFeature *feature = graph->features->pdata[part->tensor];

      feature->is_head = TRUE;
      feature->n_readers++;
    }
  }

  for (gsize i = n_layers; i-- > 0;) {
    if (is_needed (layers[i], layers[i]->output) ||
        is_needed (layers[i], layers[i]->second_output)) {
      count_reader (&layers[i]->input);
      count_reader (&layers[i]->addend);
    } else {
      g_clear_pointer (&layers[i], det_layer_free);
    }
  }
  for (gsize i = 0; i < n_layers; i++)
    if (layers[i])
      g_ptr_array_add (graph->layers, layers[i]);
}

gboolean
det_count_parameters (gsize *total, gsize count, GError **error)
{
  *total += count;
  if (*total > DET_MAX_PARAMETERS)
    g_set_error (error, DET_ERROR, DET_ERROR_LIMIT,
        "the network has more than %d million parameters",
        DET_MAX_PARAMETERS / 1000000);
  return *total <= DET_MAX_PARAMETERS;
}

gboolean
det_check_step_count (guint n_steps, GError **error)
{
  if (n_steps > DET_MAX_STEPS)
    g_set_error (error, DET_ERROR, DET_ERROR_LIMIT,
        "the network has more than %d layers, even when they are fused",
        DET_MAX_STEPS);
  return n_steps <= DET_MAX_STEPS;
}

gboolean
det_check_channel_count (gint64 channels, GError **error)
{
  if (channels > DET_MAX_CHANNELS)
    g_set_error (error, DET_ERROR, DET_ERROR_LIMIT,
        "the network has a tensor of more than %d channels", DET_MAX_CHANNELS);
  return channels <= DET_MAX_CHANNELS;
}
