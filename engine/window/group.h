/* Merges overlapping hits into one box for each object, as OpenCV does, in time
 * that grows with the number of hits and not with its square. */

#pragma once

#include "engine/window/neighbors.h"
#include "engine/window/window-model.h"

/* Holds the working memory. */
typedef struct DetGrouper DetGrouper;

DetGrouper *det_grouper_new (DetPrecision precision);
void det_grouper_free (DetGrouper *grouper);

/* Replaces @boxes, a DetGroup for each hit, with the groups of more than
 * @min_neighbors hits, in the order of their first hits; 0 leaves them as they
 * are. No box is narrower or lower than the one before it. Boxes of one size
 * should be sorted by y, then x: any other order is just slower. */
void det_grouper_run (DetGrouper *grouper, GArray *boxes, guint min_neighbors);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DetGrouper, det_grouper_free)
