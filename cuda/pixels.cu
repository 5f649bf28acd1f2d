/* Gray planes: luma from a picture, resized levels, and the means of cells. */

#include "cuda/pixels.h"

#include "engine/device/resize.h"

namespace
{

constexpr int WIDTH = DET_PIXELS_TILE_WIDTH, HEIGHT = DET_PIXELS_TILE_HEIGHT;

/* The top of this thread's column. */
__device__ int2
column_in_tile (const DetPlane &plane, int tile)
{
  int across = det_divide_up (plane.width, WIDTH);

  return make_int2 (
      tile % across * WIDTH + threadIdx.x, tile / across * HEIGHT);
}

/* Each of @rows has the offsets of two source rows, and their weights. */
template <int NEXT>
__device__ void
resize_column (const uint8_t *source, uint32_t weight, const uint4 *rows,
    uint8_t *output, int stride, int height)
{
  uint8_t values[HEIGHT];

#pragma unroll
  for (int i = 0; i < HEIGHT; i++) {
    const uint8_t *upper = source + rows[i].x, *lower = source + rows[i].y;

    values[i] = det_resize_round (rows[i].z *
            det_resize_blend (__ldg (upper), __ldg (upper + NEXT), weight) +
        rows[i].w *
            det_resize_blend (__ldg (lower), __ldg (lower + NEXT), weight));
  }
#pragma unroll
  for (int i = 0; i < HEIGHT; i++, output += stride) {
    if (i < height)
      *output = values[i];
  }
}

} // namespace

extern "C" __global__ void
__launch_bounds__ (WIDTH) convert_luma (const DetLumaArguments args)
{
  const DetPlane &gray = args.gray;
  int2 top = column_in_tile (gray, blockIdx.x);
  uint8_t values[HEIGHT];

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

extern "C" __global__ void
__launch_bounds__ (WIDTH) resize_planes (const DetResizeArguments args)
{
  __shared__ uint4 rows[HEIGHT];
  const DetResizeJob job = args.jobs[find_job (
      args.jobs, args.n_jobs, &DetResizeJob::first_block, blockIdx.x)];
  const DetPlane &source = job.source, &output = job.output;
  int2 top = column_in_tile (output, blockIdx.x - job.first_block);

  if (threadIdx.x < HEIGHT) {
    DetTap tap =
        det_resize_tap (job.ratio_y, top.y + threadIdx.x, source.height);

    rows[threadIdx.x] = make_uint4 (tap.index * source.stride,
        (tap.index + (tap.weight != 0)) * source.stride, 256 - tap.weight,
        tap.weight);
  }
  __syncthreads ();
  if (top.x >= output.width)
    return;

  DetTap tap = det_resize_tap (job.ratio_x, top.x, source.width);
  uint8_t *column = output.data + top.y * output.stride + top.x;

  /* With both pixels side by side, two loads share one address. */
  if (source.width > 1) {
    tap = tap.index + 1 < source.width ? tap : DetTap{ tap.index - 1, 256 };
    resize_column<1> (source.data + tap.index, tap.weight, rows, column,
        output.stride, output.height - top.y);
  } else {
    resize_column<0> (
        source.data, 0, rows, column, output.stride, output.height - top.y);
  }
}

extern "C" __global__ void
average_cells (const DetCellArguments args)
{
  int index = blockIdx.x * blockDim.x + threadIdx.x;
  int column = index % args.means.width, row = index / args.means.width;

  if (row >= args.means.height)
    return;

  int left = column * args.cell,
      width = min (args.cell, args.gray.width - left);
  int top = row * args.cell, height = min (args.cell, args.gray.height - top);
  int sum = 0, area = width * height;

  for (int y = top; y < top + height; y++) {
    for (int x = left; x < left + width; x++)
      sum += args.gray.data[y * args.gray.stride + x];
  }
  args.means.data[row * args.means.stride + column] = (sum + area / 2) / area;
}
