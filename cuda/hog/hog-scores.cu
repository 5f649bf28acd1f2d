/* Correlates the standard geometry's blocks with the SVM.
 *
 * A block of threads scores a tile of windows, each warp adding up some bins. A
 * lane reads one column of blocks, once, through a ring of registers. It keeps
 * a sum for every place that this column has in a window, and for several
 * windows below each other, so that one load feeds over two hundred
 * multiply-adds.
 */

#include "cuda/hog/hog-arguments.h"

namespace
{

constexpr int BINS = DET_HOG_BINS, ROWS = DET_HOG_SCORE_TILE_ROWS;
constexpr int PLACES = DET_HOG_SCORE_PLACES;
constexpr int WARPS = DET_HOG_SCORE_THREADS / DET_WARP;

__device__ void
add_column (const float4 *blocks, int row_pitch, int last_row,
    const float4 *weights, int height, float (&sums)[PLACES][ROWS])
{
  float4 ring[ROWS];

#pragma unroll
  for (int i = 0; i < ROWS; i++)
    ring[i] = __ldcg (blocks + min (i, last_row) * row_pitch);

#pragma unroll 1
  for (int y = 0; y < height; y++, weights += PLACES) {
    float4 next = __ldcg (blocks + min (y + ROWS, last_row) * row_pitch);

#pragma unroll
    for (int place = 0; place < PLACES; place++) {
      float4 weight = __ldg (weights + place);

#pragma unroll
      for (int i = 0; i < ROWS; i++)
        sums[place][i] = add_dot (sums[place][i], ring[i], weight);
    }
#pragma unroll
    for (int i = 0; i < ROWS; i++)
      ring[i] = i + 1 < ROWS ? ring[i + 1] : next;
  }
}

} // namespace

extern "C" __global__ void
__launch_bounds__ (DET_HOG_SCORE_THREADS, 5)
    score_windows (const __grid_constant__ DetHogArguments args)
{
  __shared__ float warp_sums[WARPS][ROWS][DET_WARP];

  int job_index = find_hog_job (args, &DetHogJob::first_score_tile);
  const DetHogJob &job = args.jobs[job_index];
  const DetSize window = args.shape.window_blocks, grid = job.blocks;
  int columns = grid.width - window.width + 1,
      rows = grid.height - window.height + 1;
  int tile = blockIdx.x - job.first_score_tile,
      across = det_divide_up (columns, DET_HOG_SCORE_TILE_COLUMNS);
  int lane = threadIdx.x % DET_WARP, warp = threadIdx.x / DET_WARP;
  int column = tile % across * DET_HOG_SCORE_TILE_COLUMNS + lane,
      first_row = tile / across * ROWS;

  const float4 *blocks = (const float4 *) (args.blocks + job.first_value) +
      first_row * BINS * grid.width;
  float sums[PLACES][ROWS] = {};

  for (int bin = warp; bin < BINS; bin += WARPS) {
    for (int x = 0; x < window.width; x += PLACES)
      add_column (blocks + bin * grid.width + min (column + x, grid.width - 1),
          BINS * grid.width, grid.height - 1 - first_row,
          (const float4 *) args.fast.weights +
              det_hog_fast_weights_index (window, x, 0, bin),
          window.height, sums);
  }

#pragma unroll
  for (int i = 0; i < ROWS; i++) {
#pragma unroll
    for (int place = 1; place < PLACES; place++)
      sums[0][i] += __shfl_down_sync (ALL_LANES, sums[place][i], place);
    warp_sums[warp][i][lane] = sums[0][i];
  }
  __syncthreads ();

  if (column >= columns || lane >= DET_HOG_SCORE_TILE_COLUMNS)
    return;
  for (int i = warp; i < min (ROWS, rows - first_row); i += WARPS) {
    int x = column * DET_HOG_CELL, y = (first_row + i) * DET_HOG_CELL;
    float score = args.shape.bias;

#pragma unroll
    for (int k = 0; k < WARPS; k++)
      score += warp_sums[k][i][lane];
    if (score >= args.fast.miss_below && x % job.patch.step_x == 0 &&
        y % job.patch.step_y == 0)
      append_candidate (args.output,
          { job_index, job.patch.x + x, job.patch.y + y,
              score > args.fast.hit_above ? score : DET_HOG_UNDECIDED });
  }
}
