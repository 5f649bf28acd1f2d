/* Builds a tile's own integral images. Only differences of their entries are
 * ever used, so they need not agree with any other tile's, and none is written
 * to global memory. */

#pragma once

#include "cuda/cascade/windows.cuh"

struct TilePixels {
  const uint8_t *data; /* its stride is a multiple of 4 */
  int stride, width, height;
  int window_rows, step;
};

__device__ inline int
row_offset (const DetTileShape &shape, int y)
{
  return (y >> 1) * shape.pitch + (y & 1) * shape.odd_rows;
}

/* The four columns of pixels that a thread reads as aligned words. Each eighth
 * of a warp starts with another of them, so its stores hit all banks. */
class Strip
{
public:
  __device__
  Strip (const TilePixels &pixels, int index)
      : stride (pixels.stride), width (pixels.width),
        last_row (pixels.height - 1)
  {
    int lead = (uintptr_t) pixels.data % 4;

    top = (const uint32_t *) (pixels.data - lead) + index;
    left = 4 * index - lead;
  }

  __device__ bool
  exists () const
  {
    return left < width;
  }

  __device__ uint32_t
  word (int y) const
  {
    return __ldg ((const uint32_t *) ((const char *) top +
        (uint64_t) (uint32_t) y * (uint32_t) stride));
  }

  /* Of the row @y and the next. The last row stands for those below it. */
  __device__ uint2
  two_words (int y) const
  {
    return { word (min (y, last_row)), word (min (y + 1, last_row)) };
  }

  __device__ int
  byte_of (int i) const
  {
    return (i + threadIdx.x / 8) % 4;
  }

  __device__ bool
  is_inside (int i) const
  {
    return (uint32_t) (left + byte_of (i)) < (uint32_t) width;
  }

  /* A column's sum goes one word to its right. */
  __device__ uint32_t *
  place (uint32_t *row, int i) const
  {
    return row + left + byte_of (i) + 1;
  }

private:
  const uint32_t *top;
  int stride, width, last_row, left;
};

/* Running sums of a strip's columns, and where they are stored next. */
class ColumnSums
{
public:
  __device__
  ColumnSums (const Strip &strip, uint32_t *row)
      : strip (strip)
  {
#pragma unroll
    for (int i = 0; i < 4; i++)
      places[i] = strip.place (row, i);
  }

  /* Adds a row, or takes it off. */
  template <int SIGN>
  __device__ void
  add (uint32_t word)
  {
#pragma unroll
    for (int i = 0; i < 4; i++)
      asm("dp4a.u32.s32 %0, %1, %2, %0;"
          : "+r"(sums[i])
          : "r"(word), "r"((uint32_t) (uint8_t) SIGN << 8 * strip.byte_of (i)));
  }

  /* Adds twice the squares of two rows, or takes them off. */
  template <int SIGN>
  __device__ void
  add_squares (uint32_t upper, uint32_t lower)
  {
#pragma unroll
    for (int i = 0; i < 4; i++) {
      uint32_t twice =
          __byte_perm (upper, lower, 0x4040 + 0x1111 * strip.byte_of (i));

      sums[i] = SIGN > 0 ? __dp4a (twice, twice, sums[i])
                         : sums[i] - __dp4a (twice, twice, 0u);
    }
  }

  __device__ void
  store (int offset, int shift = 0) const
  {
#pragma unroll
    for (int i = 0; i < 4; i++) {
      if (strip.is_inside (i))
        places[i][offset] = sums[i] >> shift;
    }
  }

  __device__ void
  move (int words)
  {
#pragma unroll
    for (uint32_t *&place : places)
      place += words;
  }

private:
  const Strip &strip;
  uint32_t sums[4] = {};
  uint32_t *places[4];
};

/* Has @use take what @load gives for 0 to @count - 1, which is asked for AHEAD
 * turns earlier. So @load must stay in bounds beyond that. */
template <int AHEAD, typename Load, typename Use>
__device__ inline void
read_ahead (int count, Load load, Use use)
{
  decltype (load (0)) loaded[AHEAD];
  int first = 0;

#pragma unroll
  for (int i = 0; i < AHEAD; i++)
    loaded[i] = load (i);
#pragma unroll 1
  for (; first + AHEAD < count; first += AHEAD) {
#pragma unroll
    for (int i = 0; i < AHEAD; i++) {
      use (loaded[i]);
      loaded[i] = load (first + AHEAD + i);
    }
  }
#pragma unroll
  for (int i = 0; i < AHEAD && first + i < count; i++)
    use (loaded[i]);
}

/* The columns' sums start from 0 in the middle row. So one warp can go down
 * from there and one up, and neither needs the other's total. */
template <int DIRECTION>
__device__ inline void
sum_half_of_columns (
    uint32_t *memory, const DetTileShape &shape, const Strip &strip, int height)
{
  int middle = height / 4;
  ColumnSums columns (strip, memory + middle * shape.pitch);

  if (DIRECTION > 0)
    columns.store (0);
  read_ahead<8> (
      DIRECTION > 0 ? height / 2 - middle : middle,
      [&] (int i) {
        int y = 2 * (middle + DIRECTION * i);

        return DIRECTION > 0
            ? strip.two_words (y)
            : uint2{ strip.word (max (y - 1, 0)), strip.word (max (y - 2, 0)) };
      },
      [&] (uint2 rows) {
        columns.add<DIRECTION> (rows.x);
        columns.store (shape.odd_rows - (DIRECTION < 0 ? shape.pitch : 0));
        columns.add<DIRECTION> (rows.y);
        columns.move (DIRECTION * shape.pitch);
        columns.store (0);
      });
  if (DIRECTION > 0 && height % 2 != 0) {
    columns.add<1> (strip.word (height - 1));
    columns.store (shape.odd_rows);
  }
}

/* For the rows of windows from @first to @end. Squares are needed over one
 * @height only, so a sliding sum gives them in a third of the memory that their
 * integral would take. */
__device__ inline void
sum_squares_in_columns (uint32_t *memory, const DetTileShape &shape,
    const Strip &strip, int height, int first, int end)
{
  ColumnSums columns (strip, memory + shape.norms + first * shape.pitch);
  int top = 2 * first + 1, bottom = top + height;

  read_ahead<11> (
      height / 2, [&] (int i) { return strip.two_words (top + 2 * i); },
      [&] (uint2 rows) { columns.add_squares<1> (rows.x, rows.y); });
  if (height % 2 != 0)
    columns.add_squares<1> (strip.word (bottom - 1), 0);
  columns.store (0, 1);

  read_ahead<4> (
      end - first - 1,
      [&] (int i) {
        uint2 coming = strip.two_words (bottom + 2 * i),
              going = strip.two_words (top + 2 * i);

        return uint4{ coming.x, coming.y, going.x, going.y };
      },
      [&] (uint4 rows) {
        columns.add_squares<1> (rows.x, rows.y);
        columns.add_squares<-1> (rows.z, rows.w);
        columns.move (shape.pitch);
        columns.store (0, 1);
      });
}

/* Ends with a barrier. More warps would be no faster, as each that sums squares
 * must start with a whole window's. */
__device__ inline void
sum_along_columns (uint32_t *memory, const DetTileShape &shape,
    const DetDeviceCascade &cascade, const TilePixels &pixels)
{
  /* A task takes up to two warps side by side, or in a wide tile four. */
  bool is_wide = shape.width + cascade.window.width + 2 > 2 * 4 * DET_WARP;
  int n_bands = is_wide ? 2 : 4, warp = warp_index ();
  int task = warp & (2 * n_bands - 1), across = warp >> (is_wide ? 2 : 3);
  int in_band = (pixels.window_rows + n_bands - 1) >> (is_wide ? 1 : 2);
  int first = task * in_band, end = min (first + in_band, pixels.window_rows);
  const Strip strip (pixels, across * DET_WARP + threadIdx.x % DET_WARP);

  if (strip.exists ()) {
    if (task == n_bands)
      sum_half_of_columns<1> (memory, shape, strip, pixels.height);
    else if (task == n_bands + 1)
      sum_half_of_columns<-1> (memory, shape, strip, pixels.height);
    else if (!cascade.is_lbp && first < end)
      sum_squares_in_columns (
          memory, shape, strip, cascade.window.height - 2, first, end);
  }
  __syncthreads ();
}

/* Each sum is stored with @next_weight times the one STEP after it. Sums past
 * the last pixel stay as that one's. */
template <int STEP>
__device__ inline void
sum_along_row (uint32_t *row, int width, uint32_t next_weight)
{
  uint32_t own = 0, next = 0, last = STEP == 2 ? row[1] : 0;

#pragma unroll 8
  for (int x = 0; x <= width - STEP; x++) {
    next = last + row[x + STEP];
    row[x] = own + next_weight * next;
    own = STEP == 2 ? last : next;
    last = next;
  }
#pragma unroll
  for (int i = 1 - STEP; i <= STEP; i++, own = last)
    row[width + i] = own + next_weight * last;
}

/* The tilted integral is the rows' prefix sums added up along one diagonal,
 * less those along the other. A thread's diagonal wraps round the tile: what it
 * carries over is constant along the next one, and cancels in every feature. */
template <int DIRECTION>
__device__ inline void
sum_along_diagonals (
    uint32_t *memory, const DetTileShape &shape, const TilePixels &pixels)
{
  int last = pixels.width + pixels.step;

  for (int start = threadIdx.x; start <= last; start += DET_TILE_THREADS) {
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
      x = x < 0 ? last : x > last ? 0 : x;
    }
  }
  __syncthreads ();
}

/* Leaves the rows of norms as prefix sums of squares. Ends with a barrier. */
__device__ inline void
build_integrals (uint32_t *memory, const DetTileShape &shape,
    const DetDeviceCascade &cascade, const TilePixels &pixels)
{
  sum_along_columns (memory, shape, cascade, pixels);

  for (int row = threadIdx.x * shape.pitch; row < shape.tilted;
       row += DET_TILE_THREADS * shape.pitch) {
    uint32_t next_weight = row < shape.norms ? 1 << 16 : 0;

    if (pixels.step == 1)
      sum_along_row<1> (memory + row, pixels.width, next_weight);
    else
      sum_along_row<2> (memory + row, pixels.width, next_weight);
  }
  __syncthreads ();

  if (cascade.has_tilted) {
    sum_along_diagonals<-1> (memory, shape, pixels);
    sum_along_diagonals<1> (memory, shape, pixels);
  }
}
