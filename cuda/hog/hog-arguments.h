/* What the HOG kernels and their host code agree on. */

#pragma once

#include "cuda/watch.h"
#include "cuda/window/hit-list.h"
#include "engine/hog/hog-math.h"

extern const uint8_t det_hog_blocks_fatbin[], det_hog_scores_fatbin[];
extern const uint8_t det_hog_exact_fatbin[], det_hog_confirm_fatbin[];

/* The fast kernels' tiles: of blocks, and of windows. */
#define DET_HOG_BLOCK_THREADS 128
#define DET_HOG_BLOCK_TILE_COLUMNS (DET_HOG_BLOCK_THREADS / DET_HOG_CELL - 1)
#define DET_HOG_BLOCK_TILE_ROWS 15
#define DET_HOG_SCORE_THREADS 256
#define DET_HOG_SCORE_TILE_COLUMNS 40
#define DET_HOG_SCORE_TILE_ROWS 42
/* How many of a window's rows of blocks the tensor cores take at a time. */
#define DET_HOG_WEIGHT_ROWS 16
#define DET_HOG_RESCORE_THREADS 128

/* The exact kernels take a thread a block or window, this many to a tile. */
#define DET_HOG_EXACT_THREADS DET_HOG_BLOCK_THREADS

#define DET_HOG_CONFIRM_THREADS (DET_HOG_BLOCK * DET_HOG_BLOCK)

/* The score of a candidate that is too close to the threshold to call. */
#define DET_HOG_UNDECIDED NAN
/* Of one that has turned out to be no hit. */
#define DET_HOG_MISSED (-INFINITY)

/* One patch, and the grid of blocks under its windows. The exact kernels keep a
 * block's values together as floats; see FastBlocks for the others. */
typedef struct {
  DetPlane level;
  DetPatch patch;
  DetSize blocks;
  DetDueWindows due;
  int32_t first_block_tile, first_score_tile; /* in its batch */
  int64_t first_value;
} DetHogJob;

/* A column of weights for the tensor cores, by row and cell, in halves. */
typedef struct __attribute__ ((aligned (16))) {
  uint16_t first_bins[DET_HOG_WEIGHT_ROWS][4][DET_HOG_BINS - 1];
  uint16_t last_bin[DET_HOG_WEIGHT_ROWS][4][2]; /* and 0 */
} DetHogWeightColumn;

typedef struct {
  const DetHogWeightColumn *weights; /* row by row; zeros fill the last */
  DetHogAxisWeights axis_weights;
  float arctangent[4], quarter_turn; /* in bins */
  float miss_below, hit_above;
  int32_t least_sum; /* of a candidate, in the units of `weights` */
} DetHogKernelModel;

typedef struct {
  DetHogShape shape;
  const DetHogPixel *pixels;
  const float *weights;
  double threshold;
  DetHogKernelModel fast;

  const DetHogJob *jobs;
  int32_t first_job, n_jobs; /* of this batch */
  int64_t is_last_batch;
  const uint8_t *due; /* for each watched tile, or NULL */
  float *blocks;
  DetHitOutput output;
} DetHogArguments;

#ifdef __CUDACC__

#include <cuda_fp16.h>

/* A job's values, by row, column and cell, as the tensor cores take them. Each
 * is a half, and another for what its rounding lost. Only the few candidates
 * need those, so they lie apart. */
struct FastBlocks {
  uint4 *first_bins, *first_bins_lost;
  uint32_t *last_bin; /* with what it lost */

  __device__
  FastBlocks (const DetHogArguments &args, const DetHogJob &job)
  {
    int n_cells = 4 * job.blocks.width * job.blocks.height;

    first_bins = (uint4 *) (args.blocks + job.first_value);
    first_bins_lost = first_bins + n_cells;
    last_bin = (uint32_t *) (first_bins_lost + n_cells);
  }

  __device__ void
  store (int cell, const float (&values)[DET_HOG_BINS]) const
  {
    __align__ (16) __half2 rounded[4], lost[4];
    __half last = __float2half_rn (values[8]);
    __half2 with_lost = { last,
      __float2half_rn (values[8] - __half2float (last)) };

#pragma unroll
    for (int i = 0; i < 4; i++) {
      rounded[i] = __floats2half2_rn (values[2 * i], values[2 * i + 1]);
      lost[i] = __floats2half2_rn (values[2 * i] - __low2float (rounded[i]),
          values[2 * i + 1] - __high2float (rounded[i]));
    }
    first_bins[cell] = *(uint4 *) rounded;
    __stcs (first_bins_lost + cell, *(uint4 *) lost);
    last_bin[cell] = *(uint32_t *) &with_lost;
  }

  __device__ void
  load (int cell, float (&values)[DET_HOG_BINS]) const
  {
    __align__ (16) __half rounded[8], lost[8], last[2];

    *(uint4 *) rounded = first_bins[cell];
    *(uint4 *) lost = first_bins_lost[cell];
    *(uint32_t *) last = last_bin[cell];
#pragma unroll
    for (int i = 0; i < 8; i++)
      values[i] = __half2float (rounded[i]) + __half2float (lost[i]);
    values[8] = __half2float (last[0]) + __half2float (last[1]);
  }
};

/* Whether any due window has its first block from @first to @last. */
__device__ inline bool
any_window_is_due (
    const DetHogArguments &args, const DetHogJob &job, int2 first, int2 last)
{
  if (!args.due)
    return true;

  int across = job.patch.step_x / args.shape.block_stride.width,
      down = job.patch.step_y / args.shape.block_stride.height;

  return any_is_due (args.due, job.due,
      { max (first.x, 0) / across, max (first.y, 0) / down },
      { min (last.x / across, job.patch.columns - 1),
          min (last.y / down, job.patch.rows - 1) });
}

__device__ inline bool
is_in_batch (const DetHogArguments &args, const DetHit &candidate)
{
  return candidate.level >= args.first_job &&
      candidate.level < args.first_job + args.n_jobs;
}

/* The job of this block of threads. */
__device__ inline int
find_hog_job (const DetHogArguments &args, int32_t DetHogJob::*first_tile)
{
  return args.first_job +
      find_job (
          args.jobs + args.first_job, args.n_jobs, first_tile, blockIdx.x);
}

/* In the exact kernels' order, the block at a pixel offset from the patch. */
__device__ inline float *
exact_block_at (const DetHogArguments &args, const DetHogJob &job, int x, int y)
{
  const DetHogShape &shape = args.shape;
  int64_t index = y / shape.block_stride.height * job.blocks.width +
      x / shape.block_stride.width;

  return args.blocks + job.first_value + index * shape.block_values;
}

#endif
