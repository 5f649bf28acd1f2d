/* A network on its way from a file to steps: layers that read and write
 * features, with the channels and weights that the file gave them. */

#pragma once

#include "engine/base/error.h"
#include "engine/cnn/heads.h"

#define DET_MAX_PARAMETERS 150000000
#define DET_MAX_STEPS 1024
/* Multiply-adds for each pixel of the input: of convolutions, and of attention.
 */
#define DET_MAX_WORK_PER_PIXEL 1000000
#define DET_MAX_FEATURE_STRIDE 128
#define DET_MAX_SPANS 32

typedef struct DetLayer DetLayer;
typedef struct DetFeature DetFeature;

/* What a layer writes. Its size is the input's, divided by its stride. */
struct DetFeature {
  gint index; /* in its graph */
  gint channels, stride;
  DetLayer *writer;
  guint n_readers; /* spans of layers, and parts of heads */
  gboolean is_head;
  DetFeature *previous, *next; /* its neighbours in one buffer */
};

typedef struct {
  DetFeature *feature;
  gint first, count; /* channels */
} DetSpan;

/* What a layer reads: channels of features of one stride. Concatenating and
 * splitting only make other views. */
typedef struct {
  gint n_spans; /* 0 for an absent view */
  DetSpan spans[DET_MAX_SPANS];
} DetView;

typedef struct {
  gint size, stride, padding;
  gint inputs; /* of each output, so 1 for a depthwise filter */
  gint outputs;
  DetActivation activation;
  gfloat *weights; /* [output][input][y][x] */
  gfloat *bias;
} DetLayerFilter;

/* The fields mean what those of a DetStep do. */
struct DetLayer {
  DetStep step; /* its kind, pool, combine and attention */
  DetView input, addend;
  DetFeature *output, *second_output;
  DetLayerFilter dense, depthwise;
};

typedef struct {
  GPtrArray *layers; /* each after the writers of what it reads */
  GPtrArray *features;
  gsize n_parameters;
  DetHeads heads; /* whose parts name features, not tensors */
} DetLayerGraph;

static inline gint
det_pad_channels (gint channels)
{
  return det_divide_up (channels, DET_CHANNEL_GROUP) * DET_CHANNEL_GROUP;
}

DetView det_view_of (DetFeature *feature);
gint det_view_channels (const DetView *view);
gint det_view_stride (const DetView *view);
gboolean det_view_equal (const DetView *a, const DetView *b);
/* The feature of which @view is all, or NULL. */
DetFeature *det_view_whole_feature (const DetView *view);
/* Appends @count channels of @from, from @first on. */
gboolean det_view_append (
    DetView *view, const DetView *from, gint first, gint count, GError **error);

/* The parts of all heads in turn, absent ones too; NULL after the last. */
DetHeadPart *det_heads_part (DetHeads *heads, gint index);

/* The number of one output's weights. */
gsize det_layer_filter_row (const DetLayerFilter *filter);
void det_layer_free (DetLayer *layer);

DetLayerGraph *det_layer_graph_new (void);
void det_layer_graph_free (DetLayerGraph *graph);
/* Appends a layer with a new output. A stem has no @input. */
DetLayer *det_layer_graph_add (DetLayerGraph *graph, DetStepKind kind,
    const DetView *input, gint channels, gint stride);
/* Gives @filter, whose sizes are set, weights and a bias of 0. */
gboolean det_layer_graph_allocate (
    DetLayerGraph *graph, DetLayerFilter *filter, GError **error);
/* Drops the layers that no head depends on, and counts the readers. */
void det_layer_graph_prune (DetLayerGraph *graph);

/* Adds @count to @total, and fails if that is past DET_MAX_PARAMETERS. */
gboolean det_count_parameters (gsize *total, gsize count, GError **error);
gboolean det_check_step_count (guint n_steps, GError **error);
gboolean det_check_channel_count (gint64 channels, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DetLayerGraph, det_layer_graph_free)
