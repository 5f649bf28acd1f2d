/* Finds which hits belong together: those whose edges are all close. */

#pragma once

#include <glib.h>

#include "engine/base/plain.h"

typedef struct {
  DetBox box;
  gfloat score; /* the best of its hits */
  guint neighbors; /* how many hits it stands for */
} DetGroup;

/* Working memory. */
typedef struct {
  GArray *rows, *layers;
} DetNeighborIndex;

void det_neighbor_index_init (DetNeighborIndex *index);
void det_neighbor_index_clear (DetNeighborIndex *index);

/* Gives each box a leader: an earlier box of its group, or else itself. The
 * boxes are in the order that det_grouper_run() takes. */
void det_join_neighbors (DetNeighborIndex *index, const DetGroup *boxes,
    guint n_boxes, guint *leaders);
