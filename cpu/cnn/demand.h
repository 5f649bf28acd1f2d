/* One part of a head, such as its objectness, rules out nearly every cell. The
 * steps that only lead to its other parts need not be run for those. */

#pragma once

#include "engine/cnn/network.h"

#define DET_EVERYWHERE (-1)

/* Where a step's output is needed. */
typedef struct {
  gint head; /* whose open cells say so, or DET_EVERYWHERE */
  gint margin; /* in cells around those */
} DetDemand;

/* One for each step. No step that is needed everywhere waits for another kind.
 */
DetDemand *det_demands_new (const DetNetwork *network);

/* The cells of a head that were not ruled out. */
typedef struct {
  DetSize size;
  GArray *sums; /* their integral image */
} DetOpenCells;

/* Whether an open cell is within @margin of the one at @x, @y. */
gboolean det_open_cells_near (
    const DetOpenCells *cells, gint x, gint y, gint margin);
