/* What the HOG kernels and their host code agree on. */

#pragma once

#include "cuda/window/hit-list.h"
#include "engine/hog/hog-math.h"

extern const uint8_t det_hog_blocks_fatbin[], det_hog_scores_fatbin[];
extern const uint8_t det_hog_exact_fatbin[], det_hog_confirm_fatbin[];

/* The fast kernels' tiles: of blocks, and of windows. */
#define DET_HOG_BLOCK_THREADS 128
#define DET_HOG_BLOCK_TILE_COLUMNS (DET_HOG_BLOCK_THREADS / DET_HOG_CELL - 1)
#define DET_HOG_BLOCK_TILE_ROWS 15
#define DET_HOG_SCORE_THREADS (3 * DET_WARP)
#define DET_HOG_SCORE_TILE_ROWS 8
#define DET_HOG_SCORE_PLACES 7 /* of a window's columns at a time */
#define DET_HOG_SCORE_TILE_COLUMNS (DET_WARP - DET_HOG_SCORE_PLACES + 1)

/* The exact kernels take a thread a block or window, this many to a tile. */
#define DET_HOG_EXACT_THREADS DET_HOG_BLOCK_THREADS

#define DET_HOG_CONFIRM_THREADS (DET_HOG_BLOCK * DET_HOG_BLOCK)

/* The score of a candidate that is too close to the threshold to call. */
#define DET_HOG_UNDECIDED NAN

/* One patch, and the grid of blocks under its windows. The exact kernels keep a
 * block's values together. The fast ones order them by row, bin, column and
 * cell, so that a warp reads and writes them in one piece. */
typedef struct {
  DetPlane level;
  DetPatch patch;
  DetSize blocks;
  int32_t first_block_tile, first_score_tile; /* in its batch */
  int64_t first_value;
} DetHogJob;

/* Where a block's four weights for one bin lie, in fours. The window is filled
 * up with zeros to whole groups of places. */
DET_SHARED int32_t
det_hog_fast_weights_index (
    DetSize window, int32_t column, int32_t row, int32_t bin)
{
  return ((column / DET_HOG_SCORE_PLACES * DET_HOG_BINS + bin) * window.height +
             row) *
      DET_HOG_SCORE_PLACES +
      column % DET_HOG_SCORE_PLACES;
}

typedef struct {
  const float *weights;
  DetHogAxisWeights axis_weights;
  float arctangent[4], quarter_turn; /* in bins */
  float miss_below, hit_above;
} DetHogKernelModel;

typedef struct {
  DetHogShape shape;
  const DetHogPixel *pixels;
  const float *weights;
  double threshold;
  DetHogKernelModel fast;

  const DetHogJob *jobs;
  int32_t first_job, n_jobs; /* of this batch */
  float *blocks;
  DetHitOutput output;
} DetHogArguments;

#ifdef __CUDACC__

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

__device__ inline float
add_dot (float sum, float4 a, float4 b)
{
  return fmaf (
      a.w, b.w, fmaf (a.z, b.z, fmaf (a.y, b.y, fmaf (a.x, b.x, sum))));
}

#endif
