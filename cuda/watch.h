/* The arguments of the watcher's kernels. */

#pragma once

#include "cuda/warp.h"
#include "engine/device/watch-math.h"

extern const uint8_t det_watch_fatbin[];

#define DET_WATCH_THREADS 256

typedef struct {
  DetPlane gray;
  int32_t cell;
  DetSize cells;
  bool afresh, is_odd;
  uint8_t *reference; /* each cell's mean at its last change */
  /* For each row of cells, how many have changed to the left of each edge. */
  uint16_t *row_sums;
  uint32_t *last_change, number; /* of looks */

  const DetWatchedGrid *grids;
  const DetCellSpan *spans;
  int32_t n_grids, n_tiles;
  const int32_t *previous_changes;
  int32_t *changes; /* of each tile, since it was last due */
  uint8_t *due;
  /* On the host. For each block of tiles: how many windows are due, and if
   * there are any, a copy of its part of `due`. */
  uint32_t *host_counts;
  uint8_t *host_due;
} DetWatchArguments;

/* Which windows of a patch are to be scanned. */
typedef struct {
  DetWatchedGrid grid;
  int32_t first_row; /* of the grid, if the patch is only a band of it */
} DetDueWindows;

#ifdef __CUDACC__

/* Without @tiles, every window is. */
__device__ inline bool
is_due (const uint8_t *tiles, const DetDueWindows &windows, int column, int row)
{
  return !tiles ||
      tiles[det_watched_tile (&windows.grid, column, windows.first_row + row)];
}

/* Whether any window from @first to @last is, columns and rows of the patch.
 * All threads of a block call this together. */
__device__ inline bool
any_is_due (
    const uint8_t *tiles, const DetDueWindows &windows, int2 first, int2 last)
{
  const DetWatchedGrid &grid = windows.grid;
  int left = first.x / grid.windows.width, right = last.x / grid.windows.width;
  int top = (windows.first_row + first.y) / grid.windows.height,
      bottom = (windows.first_row + last.y) / grid.windows.height;
  int across = right - left + 1;
  bool found = false;

  for (int i = threadIdx.x; i < across * (bottom - top + 1); i += blockDim.x)
    found |= tiles[grid.first_tile + (top + i / across) * grid.tiles.width +
        left + i % across];
  return __syncthreads_or (found);
}

#endif
