/* Scores windows of any geometry with OpenCV's own arithmetic. */

#pragma once

#include "cpu/hog/hog-routines.h"
#include "cpu/hog/hog-tile.h"

typedef struct {
  DetHogShape shape;
  DetHogPixel *pixels;
  const gfloat *weights;
  DetHogRoutines routines;
} DetHogExactModel;

/* A worker's blocks for one row of windows, made when a window first needs
 * them. A new row of blocks replaces the one that the windows have left. */
typedef struct {
  DetScratch blocks, votes;
  DetScratch rows; /* for each block, which row of the tile it holds */
  gint columns;
} DetHogExactCache;

/* @model outlives it. */
void det_hog_exact_model_init (DetHogExactModel *self,
    const DetWindowModel *model, DetHogRoutines routines);
void det_hog_exact_model_clear (DetHogExactModel *self);

/* Empties the cache for a new tile. */
void det_hog_exact_cache_reset (DetHogExactCache *cache,
    const DetHogExactModel *model, const DetHogTile *tile);
void det_hog_exact_cache_clear (DetHogExactCache *cache);

/* Adds the hits among @count windows of a @row, from column @first on. */
void det_hog_exact_scan (const DetHogExactModel *model, DetHogExactCache *cache,
    const DetHogTile *tile, gint row, gint first, gint count);
