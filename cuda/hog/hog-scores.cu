/* Scores the standard geometry's windows in two steps: all of them in half
 * precision on the tensor cores, and then in floats the few that may be hits.
 */

#include "cuda/hog/hog-arguments.h"
#include "cuda/tensor-cores.cuh"

namespace
{

constexpr int BINS = DET_HOG_BINS, CELLS = 4;
constexpr int ROWS = DET_HOG_SCORE_TILE_ROWS,
              COLUMNS = DET_HOG_SCORE_TILE_COLUMNS;
constexpr int WARPS = DET_HOG_SCORE_THREADS / DET_WARP;
/* Four lanes share this many windows side by side. */
constexpr int RUN = COLUMNS / 8;
/* Of a window's columns, taken at a time. */
constexpr int PLACES = 7;
/* With sum_index(), a warp's additions fall into different banks. */
constexpr int SUMS_PITCH = COLUMNS + 4;

__device__ int
sum_index (int run, int window)
{
  return window * 8 + run / 2 + run % 2 * 4;
}

struct CellBins {
  uint4 first_bins;
  uint32_t last_bin;
};

__device__ CellBins
load_weights (const DetHogWeightColumn &column, int row, int cell)
{
  return { __ldg ((const uint4 *) column.first_bins[row][cell]),
    __ldg ((const uint32_t *) column.last_bin[row][cell]) };
}

/* Multiplies one row of blocks with 16 rows of weights: each product belongs to
 * a window that starts that many rows further up. A block is loaded once for
 * all the places that it has in a run of windows. */
__device__ void
multiply_row (const FastBlocks &blocks, int first_block, int last_block,
    const DetHogWeightColumn *weights, int n_places, float (&upper)[RUN][2],
    float (&lower)[RUN][2])
{
  int run = threadIdx.x % DET_WARP / CELLS, cell = threadIdx.x % CELLS;
  CellBins values[RUN + PLACES - 1];

#pragma unroll
  for (int i = 0; i < RUN + PLACES - 1; i++) {
    int index = CELLS * min (first_block + RUN * run + i, last_block) + cell;

    values[i] = { __ldg (blocks.first_bins + index),
      __ldg (blocks.last_bin + index) };
  }
#pragma unroll
  for (int place = 0; place < PLACES; place++) {
    if (place >= n_places)
      break;

    CellBins a = load_weights (weights[place], run, cell),
             b = load_weights (weights[place], run + 8, cell);

#pragma unroll
    for (int i = 0; i < RUN; i++) {
      const CellBins &own = values[i + place];

      multiply_add (upper[i], lower[i], { a.first_bins.x, a.first_bins.y },
          { b.first_bins.x, b.first_bins.y },
          uint2{ own.first_bins.x, own.first_bins.y });
      multiply_add (upper[i], lower[i], { a.first_bins.z, a.first_bins.w },
          { b.first_bins.z, b.first_bins.w },
          uint2{ own.first_bins.z, own.first_bins.w });
      multiply_add (upper[i], lower[i], a.last_bin, b.last_bin, own.last_bin);
    }
  }
}

/* Integers add up the same in any order. */
__device__ void
add_products (int *row_sums, const float (&products)[RUN][2])
{
#pragma unroll
  for (int i = 0; i < RUN; i++) {
#pragma unroll
    for (int k = 0; k < 2; k++)
      atomicAdd (row_sums + sum_index (threadIdx.x % CELLS * 2 + k, i),
          __float2int_rn (products[i][k]));
  }
}

__device__ void
add_windows (const DetHogArguments &args, const DetHogJob &job, int2 first,
    int n_rows, int (*sums)[SUMS_PITCH])
{
  const DetSize window = args.shape.window_blocks;
  const FastBlocks blocks (args, job);
  const DetHogWeightColumn *weights = args.fast.weights;
  int own_row = threadIdx.x % DET_WARP / CELLS, width = job.blocks.width;

  for (int top = 0; top < window.height;
       top += DET_HOG_WEIGHT_ROWS, weights += window.width) {
    int height = min (window.height - top, DET_HOG_WEIGHT_ROWS);

    for (int row = threadIdx.x / DET_WARP; row < n_rows + height - 1;
         row += WARPS) {
      int row_start = (first.y + top + row) * width;
      float products[2][RUN][2] = {};

      for (int x = 0; x < window.width; x += PLACES)
        multiply_row (blocks, row_start + first.x + x, row_start + width - 1,
            weights + x, window.width - x, products[0], products[1]);
#pragma unroll
      for (int half = 0; half < 2; half++) {
        int above = own_row + 8 * half;

        if (above < height && above <= row && row - above < n_rows)
          add_products (sums[row - above], products[half]);
      }
    }
  }
}

/* This thread's part of a window's score. */
__device__ float
score_cells (const DetHogArguments &args, const DetHit &window)
{
  const DetHogJob &job = args.jobs[window.level];
  const FastBlocks blocks (args, job);
  const DetSize size = args.shape.window_blocks;
  int corner = (window.y - job.patch.y) / DET_HOG_CELL * job.blocks.width +
      (window.x - job.patch.x) / DET_HOG_CELL;
  float score = 0;

#pragma unroll 4
  for (int i = threadIdx.x; i < CELLS * size.width * size.height;
       i += DET_HOG_RESCORE_THREADS) {
    int column = i / CELLS / size.height, row = i / CELLS % size.height;
    float values[BINS];

    blocks.load (
        CELLS * (corner + row * job.blocks.width + column) + i % CELLS, values);
#pragma unroll
    for (int bin = 0; bin < BINS; bin++)
      score = fmaf (values[bin], __ldg (args.weights + BINS * i + bin), score);
  }
  return score;
}

} // namespace

extern "C" __global__ void
__launch_bounds__ (DET_HOG_SCORE_THREADS, 2)
    score_windows (const __grid_constant__ DetHogArguments args)
{
  __shared__ int sums[ROWS][SUMS_PITCH];

  int job_index = find_hog_job (args, &DetHogJob::first_score_tile);
  const DetHogJob &job = args.jobs[job_index];
  const DetPatch patch = job.patch;
  int columns = job.blocks.width - args.shape.window_blocks.width + 1,
      rows = job.blocks.height - args.shape.window_blocks.height + 1;
  int tile = blockIdx.x - job.first_score_tile,
      across = det_divide_up (columns, COLUMNS);
  int2 first = { tile % across * COLUMNS, tile / across * ROWS };
  int n_columns = min (columns - first.x, COLUMNS),
      n_rows = min (rows - first.y, ROWS);

  if (!any_window_is_due (
          args, job, first, { first.x + n_columns - 1, first.y + n_rows - 1 }))
    return;
  for (int i = threadIdx.x; i < ROWS * SUMS_PITCH; i += DET_HOG_SCORE_THREADS)
    sums[0][i] = 0;
  __syncthreads ();
  add_windows (args, job, first, n_rows, sums);
  __syncthreads ();

  for (int i = threadIdx.x; i < n_rows * COLUMNS; i += DET_HOG_SCORE_THREADS) {
    int column = i % COLUMNS, row = i / COLUMNS;
    int x = (first.x + column) * DET_HOG_CELL,
        y = (first.y + row) * DET_HOG_CELL;

    if (column < n_columns &&
        sums[row][sum_index (column / RUN, column % RUN)] >=
            args.fast.least_sum &&
        x % patch.step_x == 0 && y % patch.step_y == 0 &&
        is_due (args.due, job.due, x / patch.step_x, y / patch.step_y))
      append_candidate (
          args.output, { job_index, patch.x + x, patch.y + y, 0 });
  }
}

/* A block of threads for each candidate. */
extern "C" __global__ void
__launch_bounds__ (DET_HOG_RESCORE_THREADS)
    rescore_candidates (const __grid_constant__ DetHogArguments args)
{
  __shared__ float warp_scores[DET_HOG_RESCORE_THREADS / DET_WARP];
  uint32_t count = count_candidates (args.output);

  for (uint32_t i = blockIdx.x; i < count; i += gridDim.x) {
    DetHit &candidate = args.output.candidates->hits[i];

    if (!is_in_batch (args, candidate))
      continue;

    float score = score_cells (args, candidate);

    for (int distance = DET_WARP / 2; distance > 0; distance /= 2)
      score += __shfl_xor_sync (ALL_LANES, score, distance);
    if (threadIdx.x % DET_WARP == 0)
      warp_scores[threadIdx.x / DET_WARP] = score;
    __syncthreads ();
    if (threadIdx.x == 0) {
      score = args.shape.bias;
      for (float part : warp_scores)
        score += part;
      candidate.score = score > args.fast.hit_above ? score
          : score < args.fast.miss_below            ? DET_HOG_MISSED
                                                    : DET_HOG_UNDECIDED;
    }
    __syncthreads ();
  }
}
