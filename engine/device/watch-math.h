/* What the back ends' watchers agree on. */

#pragma once

#include "engine/base/plain.h"

/* In gray values, between a cell's mean and what that was at its last change.
 * So noise evens out, and a slow drift counts. */
#define DET_LEAST_CHANGE 12

#define DET_NEW_GRID (-1)

/* Cells from `first` up to `end`, along one axis. */
typedef struct {
  int32_t first, end;
} DetCellSpan;

/* Tiles of windows, row by row. A tile is due when it is new, or when enough
 * changes of its cells have added up since it last was. */
typedef struct {
  int32_t first_tile; /* among those of all grids */
  int32_t previous_tile; /* the same in the look before, or DET_NEW_GRID */
  DetSize tiles;
  DetSize windows; /* in a tile; the last of a row or column may have fewer */
  DetSize all_windows;
  int32_t first_span; /* one for each column of tiles, then for each row */
  int32_t enough;
} DetWatchedGrid;

/* Changes that are enough only together with @earlier ones wait for an even
 * look. Such tiles are then due together, and share the work along their edges.
 */
DET_SHARED bool
det_tile_is_due (const DetWatchedGrid *grid, int32_t changes, int32_t earlier,
    bool is_odd_look)
{
  return changes + (is_odd_look ? 0 : earlier) >= grid->enough;
}

DET_SHARED int32_t
det_count_tile_windows (const DetWatchedGrid *grid, int32_t x, int32_t y)
{
  DetSize own = { grid->all_windows.width - x * grid->windows.width,
    grid->all_windows.height - y * grid->windows.height };

  return (own.width < grid->windows.width ? own.width : grid->windows.width) *
      (own.height < grid->windows.height ? own.height : grid->windows.height);
}

DET_SHARED int32_t
det_watched_tile (const DetWatchedGrid *grid, int32_t column, int32_t row)
{
  return grid->first_tile +
      (uint32_t) row / grid->windows.height * grid->tiles.width +
      (uint32_t) column / grid->windows.width;
}
