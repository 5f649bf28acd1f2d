/* A frame's pixels: conversions, luma, resized levels, and the means of cells.
 */

#include "cuda/pixels.h"

#include "engine/device/resize.h"

namespace
{

constexpr int WIDTH = DET_PIXELS_TILE_WIDTH, HEIGHT = DET_PIXELS_TILE_HEIGHT;

__device__ int2
tile_corner (const DetPlane &plane, int tile)
{
  int across = det_divide_up (plane.width, WIDTH);

  return make_int2 (tile % across * WIDTH, tile / across * HEIGHT);
}

/* Makes two neighbouring columns with @blend, which takes a source row and
 * gives both of its values. Stores cannot pass loads, so they come in runs. */
template <int RUN, typename Blend>
__device__ void
resize_columns (
    const DetResizeJob &job, int2 top, const DetTap *taps, Blend blend)
{
  const DetPlane &output = job.output;
  uint8_t *first = output.data + top.y * output.stride + top.x;
  int height = min (output.height - top.y, HEIGHT);

  for (int y = 0; y < height; y += RUN) {
    uint16_t values[RUN];

#pragma unroll
    for (int i = 0; i < RUN; i++) {
      DetTap tap = taps[y + i];
      uint2 upper = blend (tap.index),
            lower = blend (tap.index + (job.source.height > 1));

      /* The third bytes are det_resize_round(). */
      values[i] =
          __byte_perm (det_resize_blend (upper.x, lower.x, tap.weight) + 32768,
              det_resize_blend (upper.y, lower.y, tap.weight) + 32768, 0x62);
    }
#pragma unroll
    for (int i = 0; i < RUN; i++) {
      if (y + i < height)
        *(uint16_t *) (first +
            (uint32_t) (y + i) * (uint64_t) (uint32_t) output.stride) =
            values[i];
    }
  }
}

/* The same, with a next pixel that exists unless there is only one. */
__device__ DetTap
inner_tap (double ratio, int position, int length)
{
  DetTap tap = det_resize_tap (ratio, position, length);

  return tap.index + 1 < length || length == 1 ? tap
                                               : DetTap{ tap.index - 1, 256 };
}

__device__ const uint8_t *
row_after (const uint8_t *pixel, int row, int stride)
{
  return pixel + (uint64_t) (uint32_t) row * (uint32_t) stride;
}

} // namespace

extern "C" __global__ void
__launch_bounds__ (WIDTH) convert_luma (const DetLumaArguments args)
{
  const DetPlane &gray = args.gray;
  int2 top = tile_corner (gray, blockIdx.x);
  uint8_t values[HEIGHT];

  top.x += threadIdx.x;
  if (top.x >= gray.width)
    return;

    /* Loads cannot pass a store that may alias them, so all come first. */
#pragma unroll
  for (int i = 0; i < HEIGHT; i++) {
    int y = min (top.y + i, gray.height - 1);

    values[i] = det_luma_at (
        &args.format, args.pixels + (ptrdiff_t) y * args.stride, top.x);
  }
#pragma unroll
  for (int i = 0; i < HEIGHT; i++) {
    if (top.y + i < gray.height)
      gray.data[(top.y + i) * gray.stride + top.x] = values[i];
  }
}

/* The bounds leave registers for a whole run's loads. */
extern "C" __global__ void
__launch_bounds__ (DET_RESIZE_THREADS, 12)
    resize_planes (const DetResizeArguments args)
{
  __shared__ __align__ (16) DetTap rows[HEIGHT];

  /* The smallest levels' reads lie furthest apart, so they take longest. */
  int block = gridDim.x - 1 - blockIdx.x;
  const DetResizeJob job = args.jobs[find_job (
      args.jobs, args.n_jobs, &DetResizeJob::first_block, block)];
  const DetPlane &source = job.source;
  int2 top = tile_corner (job.output, block - job.first_block);

  if (threadIdx.x < HEIGHT)
    rows[threadIdx.x] =
        inner_tap (job.ratio_y, top.y + threadIdx.x, source.height);
  __syncthreads ();
  top.x += 2 * threadIdx.x;
  if (top.x >= job.output.width)
    return;

  DetTap left = inner_tap (job.ratio_x, top.x, source.width),
         right = inner_tap (job.ratio_x, top.x + 1, source.width);
  const uint8_t *pixel = source.data + left.index;
  int apart = right.index - left.index;

  if (job.ratio_x >= 3 || source.stride % 4 != 0 || source.width < 8) {
    int next = source.width > 1;

    resize_columns<8> (job, top, rows, [&] (int y) {
      const uint8_t *at = row_after (pixel, y, source.stride);

      return make_uint2 (
          det_resize_blend (__ldg (at), __ldg (at + next), left.weight),
          det_resize_blend (
              __ldg (at + apart), __ldg (at + apart + next), right.weight));
    });
    return;
  }

  /* Mostly, all four pixels of a row lie in two aligned words. */
  int lead = (uintptr_t) pixel % 4;

  if (left.index - lead + 4 >= source.width)
    lead += 4;

  uint32_t bytes = 0x1010 + 0x1111 * lead + 0x1100 * apart;
  uint2 weights = { 256u + 0xffffu * left.weight,
    256u + 0xffffu * right.weight };

  resize_columns<16> (job, top, rows, [&] (int y) {
    auto *words = (const uint32_t *) row_after (pixel - lead, y, source.stride);
    uint32_t four = __byte_perm (__ldg (words), __ldg (words + 1), bytes);

    return make_uint2 (
        __dp2a_lo (weights.x, four, 0u), __dp2a_hi (weights.y, four, 0u));
  });
}

/* In a square, the columns of a turned picture stay in the cache. */
extern "C" __global__ void
__launch_bounds__ (DET_CONVERSION_THREADS)
    convert_samples (const __grid_constant__ DetConversionArguments args)
{
  constexpr int SIDE = DET_CONVERSION_TILE,
                ROWS = DET_CONVERSION_THREADS / SIDE;
  int across = det_divide_up (args.to[0].width, SIDE);
  int x = blockIdx.x % across * SIDE + threadIdx.x % SIDE,
      top = blockIdx.x / across * SIDE;

  for (int i = 0; i < args.n_components; i++) {
    const DetSamples &from = args.from[i], &to = args.to[i];

    for (int y = top + threadIdx.x / SIDE;
         y < min (top + SIDE, to.height) && x < to.width; y += ROWS)
      det_sample_set (&to, det_samples_at (&to, x, y),
          det_sample_map (&args.maps[i],
              det_sample_get (&from, det_samples_at (&from, x, y))));
  }
}

extern "C" __global__ void
average_cells (const DetCellArguments args)
{
  int index = blockIdx.x * blockDim.x + threadIdx.x;
  int column = index % args.means.width, row = index / args.means.width;

  if (row < args.means.height)
    args.means.data[row * args.means.stride + column] =
        cell_mean (args.gray, args.cell, column, row);
}
