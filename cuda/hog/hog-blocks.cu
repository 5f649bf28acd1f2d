/* Normalised block histograms for the standard geometry, in one pass over the
 * pixels, with no atomics and no indexed bins.
 *
 * A pixel's weight is an x factor times a y factor. Each thread walks down a
 * column and sums its votes with the y factors in registers; after every eight
 * rows, four threads a block add up those columns with the x factors.
 */

#include "cuda/hog/hog-arguments.h"

namespace
{

constexpr int CELL = DET_HOG_CELL, BINS = DET_HOG_BINS;
constexpr int THREADS = DET_HOG_BLOCK_THREADS;
constexpr int PIXEL_ROWS = (DET_HOG_BLOCK_TILE_ROWS + 2) * CELL + 2;
/* Puts the upper and the lower cells' sums into different banks. */
constexpr int COLUMNS_PITCH = THREADS + 16;

/* Entry k sums the votes for bin k and all above it, which is one saturating
 * add a bin. Entry BINS is bin 0 again, come round the circle. */
struct Votes {
  float from_bin[BINS + 1];

  __device__ void
  add (const float (&shares)[BINS + 1], float weight)
  {
#pragma unroll
    for (int k = 0; k <= BINS; k++)
      from_bin[k] = fmaf (shares[k], weight, from_bin[k]);
  }

  __device__ float
  bin (int k) const
  {
    return from_bin[k] - from_bin[k + 1] + (k == 0 ? from_bin[BINS] : -0.0f);
  }
};

__device__ float
rough_root (float value)
{
  asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(value));
  return value;
}

__device__ float
rough_inverse (float value)
{
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(value));
  return value;
}

__device__ float
add_dot (float sum, float4 a, float4 b)
{
  return fmaf (
      a.w, b.w, fmaf (a.z, b.z, fmaf (a.y, b.y, fmaf (a.x, b.x, sum))));
}

/* OpenCV's polynomial arctangent, scaled so that bin k's centre is at k. */
__device__ float
position_among_bins (const DetHogKernelModel &model, float dx, float dy)
{
  float across = fabsf (dx), down = fabsf (dy);
  float t = fminf (across, down) *
      rough_inverse (fmaxf (across, down) + DET_HOG_ATAN_GUARD),
        q = t * t;
  const float *c = model.arctangent;
  float angle = t * fmaf (fmaf (fmaf (q, c[3], c[2]), q, c[1]), q, c[0]);

  if (across < down)
    angle = model.quarter_turn - angle;
  if (dx < 0)
    angle = 2 * model.quarter_turn - angle;
  if (dy < 0)
    angle = BINS - angle;
  return angle + (angle < 0.5f ? BINS - 0.5f : -0.5f);
}

/* Of a block's 36 values, of which each of four neighbouring lanes has nine. */
__device__ float
block_length (const float (&cell)[BINS])
{
  float squares = 0;

#pragma unroll
  for (float value : cell)
    squares = fmaf (value, value, squares);
  squares += __shfl_xor_sync (ALL_LANES, squares, 1);
  squares += __shfl_xor_sync (ALL_LANES, squares, 2);
  return rough_root (squares);
}

/* One cell of a block, from the twelve columns that vote for it. */
__device__ void
finish_cell (const DetHogArguments &args, const float (*columns)[COLUMNS_PITCH],
    int block, int cell_x, float (&cell)[BINS])
{
  const DetHogKernelModel &model = args.fast;
  float weights[12];

#pragma unroll
  for (int i = 0; i < 12; i++)
    weights[i] =
        cell_x ? model.axis_weights.of[1][4 + i] : model.axis_weights.of[0][i];

#pragma unroll
  for (int bin = 0; bin < BINS; bin++) {
    const float4 *sums =
        (const float4 *) &columns[bin][block * CELL + cell_x * 4];

    cell[bin] = 0;
#pragma unroll
    for (int i = 0; i < 3; i++)
      cell[bin] = add_dot (cell[bin], sums[i],
          { weights[4 * i], weights[4 * i + 1], weights[4 * i + 2],
              weights[4 * i + 3] });
  }

  float scale = rough_inverse (
      block_length (cell) + DET_HOG_FIRST_NORM_GUARD * DET_HOG_BLOCK_VALUES);
#pragma unroll
  for (float &value : cell)
    value = fminf (value * scale, args.shape.clip);

  scale = rough_inverse (block_length (cell) + DET_HOG_SECOND_NORM_GUARD);
#pragma unroll
  for (float &value : cell)
    value *= scale;
}

} // namespace

extern "C" __global__ void
__launch_bounds__ (THREADS, 5)
    make_blocks (const __grid_constant__ DetHogArguments args)
{
  __shared__ float gamma[256];
  __shared__ int row_starts[PIXEL_ROWS];
  /* Double-buffered, so that a row of cells needs only one barrier. */
  __shared__ float pixels[2][CELL][THREADS + 2];
  __shared__ __align__ (16) float columns[2][2 * BINS][COLUMNS_PITCH];

  const DetHogKernelModel &model = args.fast;
  const DetHogJob &listed =
      args.jobs[find_hog_job (args, &DetHogJob::first_block_tile)];
  const DetHogJob job = listed;
  int tile = blockIdx.x - job.first_block_tile, thread = threadIdx.x;
  int across = det_divide_up (job.blocks.width, DET_HOG_BLOCK_TILE_COLUMNS);
  int first_column = tile % across * DET_HOG_BLOCK_TILE_COLUMNS;
  int first_row = tile / across * DET_HOG_BLOCK_TILE_ROWS;
  int n_columns =
      min (job.blocks.width - first_column, DET_HOG_BLOCK_TILE_COLUMNS);
  int n_rows = min (job.blocks.height - first_row, DET_HOG_BLOCK_TILE_ROWS);
  int left = job.patch.x + first_column * CELL,
      top = job.patch.y + first_row * CELL;

  if (!any_window_is_due (args, listed,
          { first_column + 1 - args.shape.window_blocks.width,
              first_row + 1 - args.shape.window_blocks.height },
          { first_column + n_columns - 1, first_row + n_rows - 1 }))
    return;

  /* Exact roots, since the arctangent has a step where |dx| equals |dy|. */
  for (int i = thread; i < 256; i += THREADS)
    gamma[i] = det_hog_intensity (i, args.shape.gamma);
  for (int i = thread; i < PIXEL_ROWS; i += THREADS)
    row_starts[i] =
        det_hog_mirror (top - 1 + i, job.level.height) * job.level.stride;
  __syncthreads ();

  /* Sixteen threads also fetch the columns on either side of the tile. */
  bool fetches_rim = thread < 2 * CELL;
  int rim_x = thread < CELL ? -1 : THREADS, rim_y = thread % CELL;
  const uint8_t *rim =
      job.level.data + det_hog_mirror (left + rim_x, job.level.width);
  const uint8_t *column =
      job.level.data + det_hog_mirror (left + thread, job.level.width);
  bool warp_is_needed = thread / DET_WARP * DET_WARP < (n_columns + 1) * CELL;

  /* This column in the current row of cells, with a pixel above and below. */
  float own[CELL + 2];
  own[CELL] = gamma[__ldg (column + row_starts[0])];
  own[CELL + 1] = gamma[__ldg (column + row_starts[1])];

  /* For the blocks that end in this row of cells, and those that start in it.
   */
  Votes ending[2] = {}, starting[2] = {};

  for (int row = -1; row <= n_rows; row++) {
    const int *next_rows = row_starts + (row + 1) * CELL + 1;
    uint8_t next[CELL],
        next_rim = fetches_rim ? __ldg (rim + next_rows[rim_y]) : 0;
    int turn = row & 1;

#pragma unroll
    for (int y = 0; y < CELL; y++)
      next[y] = __ldg (column + next_rows[y + 1]);

    if (row >= 0 && warp_is_needed) {
#pragma unroll
      for (int y = 0; y < CELL; y++) {
        float dx = pixels[turn][y][thread + 2] - pixels[turn][y][thread];
        float dy = own[y + 2] - own[y];
        float magnitude = rough_root (fmaf (dx, dx, dy * dy));
        float position = position_among_bins (model, dx, dy), shares[BINS + 1];

#pragma unroll
        for (int k = 0; k <= BINS; k++)
          shares[k] = k == 0 ? 1 : __saturatef (position - (k - 1));

        starting[0].add (shares, magnitude * model.axis_weights.of[0][y]);
        ending[1].add (shares, magnitude * model.axis_weights.of[1][CELL + y]);
        if (y < CELL / 2)
          ending[0].add (
              shares, magnitude * model.axis_weights.of[0][CELL + y]);
        else
          starting[1].add (shares, magnitude * model.axis_weights.of[1][y]);
      }

#pragma unroll
      for (int cell_y = 0; cell_y < 2; cell_y++) {
#pragma unroll
        for (int bin = 0; bin < BINS; bin++)
          columns[turn][cell_y * BINS + bin][thread] = ending[cell_y].bin (bin);
        ending[cell_y] = starting[cell_y];
        starting[cell_y] = {};
      }
    }

#pragma unroll
    for (int y = 0; y < CELL + 2; y++)
      own[y] = y < 2 ? own[CELL + y] : gamma[next[y - 2]];
#pragma unroll
    for (int y = 0; y < CELL; y++)
      pixels[!turn][y][thread + 1] = own[y + 1];
    if (fetches_rim)
      pixels[!turn][rim_y][rim_x + 1] = gamma[next_rim];
    __syncthreads ();

    /* Half of the warps have enough threads for this, so the halves alternate.
     */
    if (row > 0 && thread / (THREADS / 2) == turn) {
      int block = thread % (THREADS / 2) / 4, cell_index = thread % 4;
      float cell[BINS];

      finish_cell (args, columns[turn] + cell_index % 2 * BINS,
          min (block, n_columns - 1), cell_index / 2, cell);
      if (block < n_columns)
        FastBlocks (args, job).store (4 *
                    ((first_row + row - 1) * job.blocks.width + first_column +
                        block) +
                cell_index,
            cell);
    }
  }
}
