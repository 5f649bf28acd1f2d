/* Builds a tile's own integral images. Only differences of their entries are
 * ever used, so they need not agree with any other tile's, and none is written
 * to global memory. */

#pragma once

#include "cuda/cascade/cascade-arguments.h"

struct TilePixels {
  const uint8_t *data;
  int stride, width, height;
  int window_rows;
};

__device__ inline int
row_offset (const DetTileShape &shape, int y)
{
  return (y >> 1) * shape.pitch + (y & 1) * shape.odd_rows;
}

__device__ inline void
sum_down_column (uint32_t *memory, const DetTileShape &shape,
    const TilePixels &pixels, int x)
{
  const uint8_t *pixel = pixels.data + x;
  uint32_t *even = memory + x + 1, sum = 0;

  *even = 0;
#pragma unroll 8
  for (int pairs = pixels.height / 2; pairs > 0; pairs--) {
    even[shape.odd_rows] = sum += __ldg (pixel);
    even += shape.pitch;
    *even = sum += __ldg (pixel + pixels.stride);
    pixel += 2 * pixels.stride;
  }
  if (pixels.height & 1)
    even[shape.odd_rows] = sum + __ldg (pixel);
}

__device__ inline uint32_t
square_at (const uint8_t *pixel)
{
  uint32_t value = __ldg (pixel);

  return value * value;
}

/* Squares are needed over one height only, so a sliding sum gives them in a
 * third of the memory that their integral would take. */
__device__ inline void
square_down_column (uint32_t *memory, const DetTileShape &shape,
    const TilePixels &pixels, int x, int inner_height)
{
  int stride = pixels.stride;
  const uint8_t *leaving = pixels.data + x + stride, *entering = leaving;
  uint32_t *output = memory + shape.norms + x + 1, sum = 0;

#pragma unroll 8
  for (int y = 0; y < inner_height; y++, entering += stride)
    sum += square_at (entering);
  *output = sum;

#pragma unroll 4
  for (int row = 1; row < pixels.window_rows; row++) {
    sum += square_at (entering) + square_at (entering + stride) -
        square_at (leaving) - square_at (leaving + stride);
    entering += 2 * stride;
    leaving += 2 * stride;
    *(output += shape.pitch) = sum;
  }
}

__device__ inline void
sum_along_row (uint32_t *row, int width)
{
  uint32_t sum = row[0] = 0;

#pragma unroll 8
  for (int x = 1; x <= width; x++)
    row[x] = sum += row[x];
}

/* The tilted integral is the rows' prefix sums added up along one diagonal,
 * less those along the other. A thread's diagonal wraps round the tile: what it
 * carries over is constant along the next one, and cancels in every feature. */
template <int DIRECTION>
__device__ inline void
sum_along_diagonals (
    uint32_t *memory, const DetTileShape &shape, const TilePixels &pixels)
{
  for (int start = threadIdx.x; start <= pixels.width; start += shape.threads) {
    uint32_t sum = 0;

#pragma unroll 4
    for (int y = 0, x = start; y <= pixels.height; y++) {
      int row = row_offset (shape, y),
          above = row_offset (shape, max (y - 1, 0));
      int prefix = DIRECTION < 0 ? x : max (x - 1, 0);
      uint32_t &entry = memory[shape.tilted + row + x];

      sum += memory[row + prefix] - memory[above + prefix];
      entry = DIRECTION < 0 ? sum : entry - sum;
      x += DIRECTION;
      x = x < 0 ? pixels.width : x > pixels.width ? 0 : x;
    }
  }
  __syncthreads ();
}

/* Leaves the rows of norms as prefix sums of squares. Ends with a barrier. */
__device__ inline void
build_integrals (uint32_t *memory, const DetTileShape &shape,
    const DetDeviceCascade &cascade, const TilePixels &pixels)
{
  int columns = det_divide_up (pixels.width, DET_WARP) * DET_WARP;

  for (int i = threadIdx.x; i < (cascade.is_lbp ? 1 : 2) * columns;
       i += shape.threads) {
    if (i < pixels.width)
      sum_down_column (memory, shape, pixels, i);
    else if (i >= columns && i - columns < pixels.width)
      square_down_column (
          memory, shape, pixels, i - columns, cascade.window.height - 2);
  }
  __syncthreads ();

  for (int row = threadIdx.x * shape.pitch; row < shape.tilted;
       row += shape.threads * shape.pitch)
    sum_along_row (memory + row, pixels.width);
  __syncthreads ();

  if (cascade.has_tilted) {
    sum_along_diagonals<-1> (memory, shape, pixels);
    sum_along_diagonals<1> (memory, shape, pixels);
  }
}
