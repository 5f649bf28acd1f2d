#include "cpu/window/due-patches.h"

#include "engine/window/plan.h"

void
det_cover_due_windows (
    DetCover *cover, const DetScan *scan, DetSize window, GArray *patches)
{
  const DetLook *look = scan->look;
  DetSize frame = { scan->frame->gray.width, scan->frame->gray.height };

  g_array_set_size (patches, 0);
  for (gint i = 0; i < look->n_grids && look->n_due > 0; i++) {
    const DetWatchedGrid *grid = &look->grids[i];
    DetTiling tiling = det_tiling_of (scan->plan,
        &g_array_index (scan->plan->patches, DetPatch, i), window, frame);

    memcpy (det_cover_begin (cover, &tiling), look->due + grid->first_tile,
        (gsize) grid->tiles.width * grid->tiles.height);
    det_cover_finish (cover, patches);
  }
}

static DetWindowPlace
place_of_corner (const DetScan *scan, const DetPatch *windows)
{
  return det_plan_find_window (
      scan->plan, &(DetHit){ windows->level, windows->x, windows->y, 0 });
}

static DetSize
windows_in_tile (const DetScan *scan, DetWindowPlace place)
{
  return scan->look->grids[place.patch].windows;
}

static const guint8 *
row_of_tiles (const DetScan *scan, DetWindowPlace place)
{
  return scan->look->due +
      det_watched_tile (&scan->look->grids[place.patch], 0, place.row);
}

gint
det_count_due_before (const DetScan *scan, const DetHit *hit)
{
  DetWindowPlace place = det_plan_find_window (scan->plan, hit);
  const guint8 *due = row_of_tiles (scan, place);
  gint width = windows_in_tile (scan, place).width, tile = place.column / width;

  while (tile > 0 && due[tile - 1])
    tile--;
  return place.column - tile * width;
}

static guint64
due_bits_from (const DetScan *scan, DetWindowPlace place, gint n_columns)
{
  gint width = windows_in_tile (scan, place).width;
  const guint8 *due = row_of_tiles (scan, place) + place.column / width;
  guint64 bits = 0;

  /* Each tile decides all bits from its own on. */
  for (gint x = -(place.column % width); x < n_columns; x += width) {
    guint64 rest = G_MAXUINT64 << MAX (x, 0);

    bits = *due++ ? bits | rest : bits & ~rest;
  }
  return bits;
}

void
det_keep_due_windows (
    const DetScan *scan, const DetPatch *windows, guint64 *rows)
{
  DetWindowPlace place = place_of_corner (scan, windows);
  guint64 bits = 0;

  for (gint i = 0; i < windows->rows; i++, place.row++) {
    if (i == 0 || place.row % windows_in_tile (scan, place).height == 0)
      bits = due_bits_from (scan, place, windows->columns);
    rows[i] &= bits;
  }
}

static DetCellSpan
due_span_from (const DetScan *scan, DetWindowPlace place, gint n_columns)
{
  const guint8 *due = row_of_tiles (scan, place);
  gint width = windows_in_tile (scan, place).width;
  gint first = place.column / width,
       last = (place.column + n_columns - 1) / width;

  while (first <= last && !due[first])
    first++;
  if (first > last)
    return (DetCellSpan){ n_columns, 0 };
  while (!due[last])
    last--;
  return (DetCellSpan){ MAX (first * width - place.column, 0),
    MIN ((last + 1) * width - place.column, n_columns) };
}

void
det_find_due_columns (
    const DetScan *scan, const DetPatch *windows, DetCellSpan *rows)
{
  DetWindowPlace place = place_of_corner (scan, windows);

  for (gint i = 0; i < windows->rows; i++, place.row++)
    rows[i] = due_span_from (scan, place, windows->columns);
}
