#include "engine/cnn/layer-fusion.h"

#include <string.h>

/* A rule changes layers in place. What it leaves unread is pruned later. */
typedef void (*FusionRule) (DetLayer *layer);

/* The layer of @kind whose result is @view, if nothing else reads that. */
static DetLayer *
private_writer (const DetView *view, DetStepKind kind)
{
  const DetFeature *feature = det_view_whole_feature (view);

  return feature && feature->n_readers == 1 &&
          feature->writer->step.kind == kind
      ? feature->writer
      : NULL;
}

static void
hand_over_output (const DetLayer *from, DetLayer *to)
{
  to->output = from->output;
  to->output->writer = to;
}

static DetLayerFilter
steal_filter (DetLayerFilter *filter)
{
  DetLayerFilter stolen = *filter;

  *filter = (DetLayerFilter){ 0 };
  return stolen;
}

static gboolean
has_shape (const DetLayerFilter *filter, gint size, gint stride)
{
  return filter->size == size && filter->stride == stride;
}

static gboolean
is_plain_sum (const DetLayer *layer)
{
  return layer->step.kind == DET_STEP_COMBINE && layer->addend.n_spans &&
      !layer->step.combine.multiply &&
      layer->step.combine.activation.kind == DET_ACTIVATION_NONE;
}

/* The convolution with no activation that only @layer reads. */
static DetLayer *
linear_writer (const DetLayer *layer, DetLayerFilter **filter)
{
  static const DetStepKind kinds[] = { DET_STEP_STEM, DET_STEP_DENSE,
    DET_STEP_DEPTHWISE };

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++) {
    DetLayer *writer = private_writer (&layer->input, kinds[i]);

    if (writer) {
      *filter =
          kinds[i] == DET_STEP_DEPTHWISE ? &writer->depthwise : &writer->dense;
      return (*filter)->activation.kind == DET_ACTIVATION_NONE ? writer : NULL;
    }
  }
  return NULL;
}

/* A batch normalisation is a depthwise filter of one pixel. */
static void
fold_scale (DetLayer *layer)
{
  const DetLayerFilter *scale = &layer->depthwise;
  DetLayerFilter *filter;
  DetLayer *writer;

  if (!has_shape (scale, 1, 1) || !(writer = linear_writer (layer, &filter)))
    return;

  gsize row = det_layer_filter_row (filter);
  for (gint i = 0; i < filter->outputs; i++) {
    for (gsize j = 0; j < row; j++)
      filter->weights[i * row + j] *= scale->weights[i];
    filter->bias[i] = filter->bias[i] * scale->weights[i] + scale->bias[i];
  }
  hand_over_output (layer, writer);
}

static void
fold_activation (DetLayer *layer)
{
  DetActivation activation = layer->step.combine.activation;
  DetLayerFilter *filter;
  DetLayer *writer;

  if (activation.kind == DET_ACTIVATION_NONE)
    return;
  if ((writer = linear_writer (layer, &filter))) {
    filter->activation = activation;
    hand_over_output (layer, writer);
  } else if ((writer = private_writer (&layer->input, DET_STEP_COMBINE)) &&
      writer->step.combine.activation.kind == DET_ACTIVATION_NONE) {
    writer->step.combine.activation = activation;
    hand_over_output (layer, writer);
  }
}

static void
swap_operands (DetLayer *layer)
{
  DetView input = layer->input;

  layer->input = layer->addend;
  layer->addend = input;
}

static void
fuse_zoom (DetLayer *layer)
{
  if (layer->step.kind != DET_STEP_COMBINE || !layer->addend.n_spans)
    return;
  for (gint side = 0; side < 2; side++, swap_operands (layer)) {
    const DetLayer *zoom = private_writer (&layer->input, DET_STEP_COMBINE);

    if (zoom && !zoom->addend.n_spans &&
        zoom->step.combine.activation.kind == DET_ACTIVATION_NONE) {
      layer->input = zoom->input;
      layer->step.combine.zoom = zoom->step.combine.zoom;
      return;
    }
  }
}

static void
fuse_point_depth (DetLayer *layer)
{
  DetLayer *point = private_writer (&layer->input, DET_STEP_DENSE);

  if (layer->step.kind != DET_STEP_DEPTHWISE ||
      !has_shape (&layer->depthwise, 3, 1) || !point ||
      !has_shape (&point->dense, 1, 1) ||
      point->dense.activation.kind != DET_ACTIVATION_NONE ||
      MAX (point->dense.inputs, point->dense.outputs) >
          DET_MAX_POINT_DEPTH_CHANNELS)
    return;
  layer->step.kind = DET_STEP_POINT_DEPTH;
  layer->dense = steal_filter (&point->dense);
  layer->input = point->input;

  const DetLayer *sum = private_writer (&layer->input, DET_STEP_COMBINE);
  if (sum && is_plain_sum (sum) && sum->step.combine.zoom == 2) {
    layer->input = sum->addend;
    layer->addend = sum->input;
  }
}

static void
fuse_pool (DetLayer *layer)
{
  DetFeature *feature = det_view_whole_feature (&layer->input);

  if (layer->step.kind != DET_STEP_MAX_POOL || layer->step.pool.size != 2 ||
      !feature)
    return;

  DetLayer *writer = feature->writer;
  if (writer->step.kind != DET_STEP_POINT_DEPTH || writer->second_output)
    return;
  writer->second_output = layer->output;
  writer->second_output->writer = writer;
  if (feature->n_readers == 1)
    writer->output = NULL;
}

static void
fuse_depth_point (DetLayer *layer)
{
  DetLayer *depth = private_writer (&layer->input, DET_STEP_DEPTHWISE);

  if (layer->step.kind != DET_STEP_DENSE || !has_shape (&layer->dense, 1, 1) ||
      !depth || depth->depthwise.size != 3 ||
      depth->depthwise.inputs > DET_MAX_DEPTH_POINT_CHANNELS)
    return;
  layer->step.kind = DET_STEP_DEPTH_POINT;
  layer->depthwise = steal_filter (&depth->depthwise);
  layer->input = depth->input;
}

/* The convolution moves to the sum's place, where the addend is ready. */
static void
fuse_residual (DetLayer *layer)
{
  if (!is_plain_sum (layer) || layer->step.combine.zoom != 1)
    return;
  for (gint side = 0; side < 2; side++, swap_operands (layer)) {
    DetLayer *writer = private_writer (&layer->input, DET_STEP_DENSE);

    if (!writer)
      writer = private_writer (&layer->input, DET_STEP_DEPTH_POINT);
    if (writer && !writer->addend.n_spans) {
      layer->step.kind = writer->step.kind;
      layer->input = writer->input;
      layer->dense = steal_filter (&writer->dense);
      layer->depthwise = steal_filter (&writer->depthwise);
      return;
    }
  }
}

static void
fold_into_writer (DetLayer *layer)
{
  fold_scale (layer);
  fold_activation (layer);
}

static gboolean
are_alike (const DetLayerFilter *a, const DetLayerFilter *b)
{
  return has_shape (a, b->size, b->stride) &&
      a->activation.kind == b->activation.kind &&
      a->activation.slope == b->activation.slope;
}

static gboolean
can_take_sibling (const DetLayer *layer)
{
  return (layer->step.kind == DET_STEP_DENSE ||
             layer->step.kind == DET_STEP_POINT_DEPTH) &&
      !layer->addend.n_spans && !layer->second_output &&
      layer->output->writer == layer;
}

static gboolean
are_siblings (const DetLayer *a, const DetLayer *b)
{
  return a->step.kind == b->step.kind && can_take_sibling (a) &&
      det_view_equal (&a->input, &b->input) &&
      are_alike (&a->dense, &b->dense) &&
      are_alike (&a->depthwise, &b->depthwise);
}

static void
append_filter (DetLayerFilter *filter, const DetLayerFilter *more)
{
  gsize row = det_layer_filter_row (filter);
  gint outputs = filter->outputs + more->outputs;

  if (!more->weights)
    return;
  filter->weights = g_renew (gfloat, filter->weights, outputs * row);
  filter->bias = g_renew (gfloat, filter->bias, outputs);
  memcpy (filter->weights + filter->outputs * row, more->weights,
      more->outputs * row * sizeof (gfloat));
  memcpy (filter->bias + filter->outputs, more->bias,
      more->outputs * sizeof (gfloat));
  filter->outputs = outputs;
}

static gboolean
only_heads_read (DetHeads *heads, const DetFeature *feature)
{
  const DetHeadPart *part;
  guint n_parts = 0;

  for (gint i = 0; (part = det_heads_part (heads, i)); i++)
    n_parts += part->tensor == feature->index;
  return n_parts == feature->n_readers;
}

/* Heads may begin at any channel, so theirs need no gap between them. */
static void
pack_head (DetHeads *heads, DetFeature *packed, DetFeature *more)
{
  DetHeadPart *part;

  for (gint i = 0; (part = det_heads_part (heads, i)); i++)
    if (part->tensor == more->index)
      *part = (DetHeadPart){ packed->index, packed->channels + part->channel };
  packed->channels += more->channels;
  packed->n_readers += more->n_readers;
  more->writer = NULL;
}

static gboolean
merge_siblings (DetHeads *heads, DetLayer *first, const DetLayer *second)
{
  gboolean is_dense = first->step.kind == DET_STEP_DENSE;

  if (det_pad_channels (first->dense.outputs) + second->dense.outputs >
      (is_dense ? DET_MAX_CHANNELS : DET_MAX_POINT_DEPTH_CHANNELS))
    return FALSE;
  if (only_heads_read (heads, first->output) &&
      only_heads_read (heads, second->output)) {
    pack_head (heads, first->output, second->output);
  } else if (is_dense) {
    first->second_output = second->output;
    first->second_output->writer = first;
  } else {
    return FALSE;
  }
  append_filter (&first->dense, &second->dense);
  append_filter (&first->depthwise, &second->depthwise);
  return TRUE;
}

gboolean
det_layers_fuse (DetLayerGraph *graph, GError **error)
{
  static const FusionRule rules[] = { fold_into_writer, fuse_zoom,
    fuse_point_depth, fuse_pool, fuse_depth_point, fuse_residual };
  GPtrArray *layers = graph->layers;

  det_layer_graph_prune (graph);
  for (gsize i = 0; i < G_N_ELEMENTS (rules); i++) {
    for (guint j = 0; j < layers->len; j++)
      rules[i](layers->pdata[j]);
    det_layer_graph_prune (graph);
  }

  /* From here on every pair of layers is looked at. */
  if (!det_check_step_count (layers->len, error))
    return FALSE;
  for (guint i = 0; i < layers->len; i++) {
    const DetLayer *layer = layers->pdata[i];

    for (guint j = 0; j < i && can_take_sibling (layer); j++)
      if (are_siblings (layers->pdata[j], layer) &&
          merge_siblings (&graph->heads, layers->pdata[j], layer))
        break;
  }
  det_layer_graph_prune (graph);
  return TRUE;
}
