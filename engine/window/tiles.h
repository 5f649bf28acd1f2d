/* Cuts a patch into small tiles of windows, and covers a choice of those with a
 * few patches. Masks and the motion gate save their work this way. */

#pragma once

#include "engine/window/scanner.h"

/* Lengths are in frame pixels. */
typedef struct {
  gint n_tiles, n_windows, windows_per_tile;
  gdouble origin; /* where the first window begins */
  gdouble pitch; /* from one window to the next */
  gdouble window;
} DetTileAxis;

typedef struct {
  DetPatch patch;
  DetTileAxis x, y;
} DetTiling;

DetTiling det_tiling_of (
    const DetPlan *plan, const DetPatch *patch, DetSize window, DetSize frame);

/* Where a tile's first window begins. */
static inline gdouble
det_tile_first (const DetTileAxis *axis, gint tile)
{
  return axis->origin + axis->pitch * (tile * axis->windows_per_tile);
}

/* Where its last window begins. */
static inline gdouble
det_tile_last (const DetTileAxis *axis, gint tile)
{
  gint end = MIN ((tile + 1) * axis->windows_per_tile, axis->n_windows);

  return axis->origin + axis->pitch * (end - 1);
}

/* The work of scanning @patch, in any unit. */
typedef gint64 (*DetPatchCost) (const DetPatch *patch, DetSize window);

/* The pixels that a back end reads for it. */
gint64 det_patch_pixels (const DetPatch *patch, DetSize window);

/* Holds the working memory. */
typedef struct DetCover DetCover;

DetCover *det_cover_new (DetSize window, DetPatchCost cost);
void det_cover_free (DetCover *cover);

/* Returns a 0 for each tile, row by row. Set those that are wanted to 1. */
guint8 *det_cover_begin (DetCover *cover, const DetTiling *tiling);

/* Appends patches that hold each wanted tile once, and others too where that
 * costs less. */
void det_cover_finish (DetCover *cover, GArray *patches);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DetCover, det_cover_free)
