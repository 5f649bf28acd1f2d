/* Which layers wait for which, and where their features lie in the arena. */

#pragma once

#include "engine/cnn/layers.h"

/* Every buffer grows with the area of the input, so one plan serves all sizes.
 * It counts the values for one cell: a square of the largest stride. */
typedef struct {
  gint64 buffer_start; /* in values for each cell */
  gint pitch, first_channel;
} DetFeaturePlace;

typedef struct {
  gint cell_side; /* in input pixels */
  gint64 arena_per_cell;
  DetFeaturePlace *places; /* by the index of a feature that is written */
  GPtrArray *waits; /* for each layer, a GArray of the gint32 for `after` */
} DetLayerSchedule;

/* Takes a graph that is joined. */
DetLayerSchedule *det_layer_schedule_new (const DetLayerGraph *graph);
void det_layer_schedule_free (DetLayerSchedule *schedule);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DetLayerSchedule, det_layer_schedule_free)
