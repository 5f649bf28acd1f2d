/* The piece of a patch that one worker scans at a time. */

#pragma once

#include "cpu/window/levels.h"
#include "engine/cascade/cascade-model.h"

/* A row of windows is one 64-bit mask, and a tile's integrals fit the cache. */
#define DET_TILE_COLUMNS 64
#define DET_TILE_HEIGHT 128 /* in pixels, so half as many rows at step 2 */

typedef struct {
  DetPatch windows;
  gint32 columns_before; /* in its patch, for the skip rule */
} DetCascadeTile;

/* Some of a tile's windows. Bit 0 is the leftmost. */
typedef struct {
  guint64 rows[DET_TILE_HEIGHT];
} DetWindowSet;

/* The pixels that a grid of windows covers. */
static inline DetBox
det_windows_extent (const DetPatch *windows, DetSize window)
{
  return (DetBox){ windows->x, windows->y,
    (windows->columns - 1) * windows->step_x + window.width,
    (windows->rows - 1) * windows->step_y + window.height };
}
