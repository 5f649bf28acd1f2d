#include "cpu/window/due-patches.h"

#include "engine/window/plan.h"

void
det_cover_due_windows (
    DetCover *cover, const DetScan *scan, DetSize window, GArray *patches)
{
  const DetLook *look = scan->look;
  DetSize frame = { scan->frame->gray.width, scan->frame->gray.height };

  g_array_set_size (patches, 0);
  for (gint i = 0; i < look->n_grids && look->any_due; i++) {
    const DetWatchedGrid *grid = &look->grids[i];
    DetTiling tiling = det_tiling_of (scan->plan,
        &g_array_index (scan->plan->patches, DetPatch, i), window, frame);

    memcpy (det_cover_begin (cover, &tiling), look->due + grid->first_tile,
        (gsize) grid->tiles.width * grid->tiles.height);
    det_cover_finish (cover, patches);
  }
}

gint
det_count_due_before (const DetScan *scan, const DetHit *hit)
{
  guint index = det_plan_find_patch (scan->plan, hit);
  const DetPatch *patch = &g_array_index (scan->plan->patches, DetPatch, index);
  const DetWatchedGrid *grid = &scan->look->grids[index];
  gint column = (hit->x - patch->x) / patch->step_x;
  const guint8 *due = scan->look->due +
      det_watched_tile (grid, 0, (hit->y - patch->y) / patch->step_y);
  gint tile = column / grid->windows.width;

  while (tile > 0 && due[tile - 1])
    tile--;
  return column - tile * grid->windows.width;
}
