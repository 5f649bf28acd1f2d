/* The watcher: which cells have changed, and which tiles are due for that. */

#include "cuda/watch.h"

#include "cuda/pixels.h"

namespace
{

constexpr int THREADS = DET_WATCH_THREADS;

__device__ bool
follow_cell (const DetWatchArguments &args, int column, int row)
{
  uint8_t &reference = args.reference[row * args.cells.width + column];
  int mean = cell_mean (args.gray, args.cell, column, row);
  bool changed = !args.afresh && abs (mean - reference) >= DET_LEAST_CHANGE;

  if (changed || args.afresh)
    reference = mean;
  return changed;
}

__device__ const DetWatchedGrid &
grid_of_tile (const DetWatchArguments &args, int tile)
{
  int low = 0, high = args.n_grids - 1;

  while (low < high) {
    int middle = (low + high + 1) / 2;

    if (args.grids[middle].first_tile <= tile)
      low = middle;
    else
      high = middle - 1;
  }
  return args.grids[low];
}

__device__ int
count_changes (
    const DetWatchArguments &args, const DetWatchedGrid &grid, int tile)
{
  const DetCellSpan *spans = args.spans + grid.first_span;
  DetCellSpan columns = spans[tile % grid.tiles.width],
              rows = spans[grid.tiles.width + tile / grid.tiles.width];
  int count = 0;

#pragma unroll 16
  for (int y = rows.first; y < rows.end; y++) {
    const uint16_t *sums = args.row_sums + y * (args.cells.width + 1);

    count += __ldg (sums + columns.end) - __ldg (sums + columns.first);
  }
  return count;
}

} // namespace

/* A block for each row of cells. */
extern "C" __global__ void
__launch_bounds__ (THREADS) mark_changes (const DetWatchArguments args)
{
  __shared__ int warp_counts[THREADS / DET_WARP];
  uint16_t *sums = args.row_sums + blockIdx.x * (args.cells.width + 1);
  int lane = threadIdx.x % DET_WARP, warp = threadIdx.x / DET_WARP, total = 0;

  for (int first = 0; first <= args.cells.width; first += THREADS) {
    int column = first + threadIdx.x;
    uint32_t changed = __ballot_sync (ALL_LANES,
        column < args.cells.width && follow_cell (args, column, blockIdx.x));
    int before = __popc (changed & ((1u << lane) - 1));

    if (lane == 0)
      warp_counts[warp] = __popc (changed);
    __syncthreads ();
    for (int i = 0; i < THREADS / DET_WARP; i++) {
      if (i == warp && column <= args.cells.width)
        sums[column] = total + before;
      total += warp_counts[i];
    }
    __syncthreads ();
  }

  if (threadIdx.x == 0 && (total > 0 || args.afresh))
    *args.last_change = args.number;
}

/* A thread for each tile. */
extern "C" __global__ void
__launch_bounds__ (THREADS)
    book_changes (const __grid_constant__ DetWatchArguments args)
{
  __shared__ int warp_counts[THREADS / DET_WARP];
  int index = blockIdx.x * THREADS + threadIdx.x, n_due = 0;
  bool is_due = false;

  if (index < args.n_tiles) {
    const DetWatchedGrid grid = grid_of_tile (args, index);
    int tile = index - grid.first_tile, latest = grid.enough, earlier = 0;

    if (grid.previous_tile != DET_NEW_GRID) {
      earlier = args.previous_changes[grid.previous_tile + tile];
      latest = *args.last_change == args.number
          ? count_changes (args, grid, tile)
          : 0;
    }
    is_due = det_tile_is_due (&grid, latest, earlier, args.is_odd);
    args.changes[index] = is_due ? 0 : earlier + latest;
    args.due[index] = is_due;
    if (is_due)
      n_due = det_count_tile_windows (
          &grid, tile % grid.tiles.width, tile / grid.tiles.width);
  }

  n_due = warp_sum (n_due);
  if (threadIdx.x % DET_WARP == 0)
    warp_counts[threadIdx.x / DET_WARP] = n_due;
  __syncthreads ();
  n_due = 0;
  for (int count : warp_counts)
    n_due += count;
  if (threadIdx.x == 0)
    args.host_counts[blockIdx.x] = n_due;
  if (n_due > 0)
    args.host_due[index] = is_due;
}
