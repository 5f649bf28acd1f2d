/* One thread's piece of a HOG scan: its windows, their pixels and their hits.
 */

#pragma once

#include "cpu/scratch.h"
#include "cpu/window/levels.h"

typedef struct {
  DetPatch windows;
  const DetCellSpan *wanted; /* of each row, the columns that matter; or NULL */
  gdouble threshold;
  DetCpuLevels *levels;
  DetSize level_size;
  guint worker;
  DetScratch *pixels;
  GArray *hits; /* DetHit */
} DetHogTile;

/* The pixels of @box, which counts from the first window's corner, and of a rim
 * of one around it, mirrored where they leave the level. Rows may be read for
 * @slack more bytes. They are valid until the next call. */
DetPlane det_hog_tile_read (const DetHogTile *tile, DetBox box, gint slack);

void det_hog_tile_add_hit (
    const DetHogTile *tile, gint column, gint row, gfloat score);
