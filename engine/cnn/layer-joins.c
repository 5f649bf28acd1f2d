#include "engine/cnn/layer-joins.h"

DetSpan
det_span_widen (DetSpan span)
{
  gint first = span.first - span.first % DET_CHANNEL_GROUP;

  return (DetSpan){ span.feature, first,
    det_pad_channels (span.first + span.count) - first };
}

static gboolean
begins_feature (DetSpan span)
{
  return det_span_widen (span).first == 0;
}

static gboolean
ends_feature (DetSpan span)
{
  return det_pad_channels (span.first + span.count) ==
      det_pad_channels (span.feature->channels);
}

static gboolean
is_joined (const DetView *view)
{
  for (gint i = 1; i < view->n_spans; i++)
    if (view->spans[i - 1].feature->next != view->spans[i].feature ||
        !ends_feature (view->spans[i - 1]) || !begins_feature (view->spans[i]))
      return FALSE;
  return TRUE;
}

/* Whether span @index can stay where it is, given that those before it are
 * joined. */
static gboolean
can_link (const DetView *view, gint index)
{
  DetSpan span = view->spans[index];

  if (index < view->n_spans - 1 && (span.feature->next || !ends_feature (span)))
    return FALSE;
  if (index == 0)
    return TRUE;
  if (span.feature->previous || !begins_feature (span))
    return FALSE;
  for (const DetFeature *f = span.feature; f; f = f->next)
    if (f == view->spans[index - 1].feature)
      return FALSE;
  return TRUE;
}

static DetSpan
copy_span (DetLayerGraph *graph, DetSpan span)
{
  DetView wide = { 1, { det_span_widen (span) } };
  DetLayer *copy = det_layer_graph_add (graph, DET_STEP_COMBINE, &wide,
      wide.spans[0].count, span.feature->stride);

  return (DetSpan){ copy->output, span.first % DET_CHANNEL_GROUP, span.count };
}

static void
join_view (DetLayerGraph *graph, DetView *view)
{
  if (is_joined (view))
    return;
  for (gint i = 0; i < view->n_spans; i++) {
    if (!can_link (view, i))
      view->spans[i] = copy_span (graph, view->spans[i]);
    if (i > 0) {
      view->spans[i].feature->previous = view->spans[i - 1].feature;
      view->spans[i - 1].feature->next = view->spans[i].feature;
    }
  }
}

static gboolean
has_gaps (const DetView *view)
{
  for (gint i = 0; i < view->n_spans; i++)
    if (view->spans[i].first % DET_CHANNEL_GROUP ||
        (i < view->n_spans - 1 && view->spans[i].count % DET_CHANNEL_GROUP))
      return TRUE;
  return FALSE;
}

/* Whether @view is several pieces of one feature, as attention's values are. */
static gboolean
is_selection (const DetView *view)
{
  for (gint i = 1; i < view->n_spans; i++)
    if (view->spans[i].feature != view->spans[0].feature)
      return FALSE;
  return view->n_spans > 1;
}

/* A 1x1 convolution with weights of 0 and 1 moves channels anywhere. */
static gboolean
gather_view (DetLayerGraph *graph, DetView *view, GError **error)
{
  gint channels = det_view_channels (view);
  gboolean selects = is_selection (view);
  DetView source = selects ? det_view_of (view->spans[0].feature) : *view;

  join_view (graph, &source);

  DetLayer *layer = det_layer_graph_add (
      graph, DET_STEP_DENSE, &source, channels, det_view_stride (view));
  layer->dense = (DetLayerFilter){ .size = 1,
    .stride = 1,
    .inputs = det_view_channels (&source),
    .outputs = channels };
  if (!det_layer_graph_allocate (graph, &layer->dense, error))
    return FALSE;
  for (gint i = 0, output = 0; i < view->n_spans; i++)
    for (gint j = 0; j < view->spans[i].count; j++, output++)
      layer->dense.weights[output * layer->dense.inputs +
          (selects ? view->spans[i].first + j : output)] = 1;
  *view = det_view_of (layer->output);
  return TRUE;
}

static gboolean
join_without_gaps (DetLayerGraph *graph, DetView *view, GError **error)
{
  if (has_gaps (view) || is_selection (view))
    return gather_view (graph, view, error);
  join_view (graph, view);
  return TRUE;
}

static gboolean
join_layer (DetLayerGraph *graph, DetLayer *layer, GError **error)
{
  if (layer->step.kind == DET_STEP_DENSE)
    join_view (graph, &layer->input);
  else if (!join_without_gaps (graph, &layer->input, error))
    return FALSE;
  return join_without_gaps (graph, &layer->addend, error) &&
      det_check_step_count (graph->layers->len + 1, error);
}

gboolean
det_layers_join (DetLayerGraph *graph, GError **error)
{
  gboolean ok = TRUE;
  gsize n_layers;
  g_autofree DetLayer **layers =
      (DetLayer **) g_ptr_array_steal (graph->layers, &n_layers);

  /* Each layer goes back in after the copies that it needs. */
  for (gsize i = 0; i < n_layers; i++) {
    ok = ok && join_layer (graph, layers[i], error);
    g_ptr_array_add (graph->layers, layers[i]);
  }
  return ok;
}
