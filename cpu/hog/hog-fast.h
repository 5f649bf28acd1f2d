/* Scores windows of the standard geometry with separable sums in float.
 *
 * A tile streams by from top to bottom. Each row of blocks is added to the
 * scores of all the windows that it lies in, and is then dropped.
 */

#pragma once

#include "cpu/hog/hog-routines.h"
#include "cpu/hog/hog-tile.h"

typedef struct {
  DetHogBlockRule rule;
  gfloat *weights; /* row by row of the window */
  gfloat doubt;
  DetHogRoutines routines;
} DetHogFastModel;

/* A worker's memory. */
typedef struct {
  DetScratch state, blocks, scores;
  GArray *doubts; /* DetHogWindow */
} DetHogFastScratch;

/* A window of a tile. */
typedef struct {
  gint column, row;
} DetHogWindow;

void det_hog_fast_model_init (DetHogFastModel *self,
    const DetWindowModel *model, DetHogRoutines routines);
void det_hog_fast_model_clear (DetHogFastModel *self);

void det_hog_fast_scratch_init (DetHogFastScratch *scratch);
void det_hog_fast_scratch_clear (DetHogFastScratch *scratch);

/* A DetPatchCost. */
gint64 det_hog_fast_cost (const DetPatch *patch, DetSize window);

/* Adds the certain hits to the tile, and replaces `doubts` with the windows too
 * close to call, row by row. */
void det_hog_fast_scan (const DetHogFastModel *model,
    DetHogFastScratch *scratch, const DetHogTile *tile);
