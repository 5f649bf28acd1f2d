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
      : stride (pixels.stride), width (pixels.width)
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
  int stride, width, left;
};

/* Running sums of a strip's columns, and where they are stored next. */
class ColumnSums
{
public:
  uint32_t sums[4] = {};

  __device__
  ColumnSums (const Strip &strip, uint32_t *row)
      : strip (strip)
  {
#pragma unroll
    for (int i = 0; i < 4; i++)
      places[i] = strip.place (row, i);
  }

  __device__ void
  add_row (int y)
  {
    uint32_t word = strip.word (y);

#pragma unroll
    for (int i = 0; i < 4; i++)
      sums[i] = __dp4a (word, 1u << 8 * strip.byte_of (i), sums[i]);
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
  uint32_t *places[4];
};

/* Sums down the columns. Each team of warps takes a band of rows, so that few
 * loads wait for each other: it adds up its band, learns the sums of the bands
 * above, and goes through it again.
 *
 * For Haar, half of the teams sum squares instead. Those are needed over one
 * height only, so a sliding sum gives them in a third of the memory that their
 * integral would take. */
__device__ inline void
sum_down_columns (uint32_t *memory, const DetTileShape &shape,
    const DetDeviceCascade &cascade, const TilePixels &pixels)
{
  int team_size =
      det_divide_up (shape.width + cascade.window.width + 2, 4 * DET_WARP) *
      DET_WARP;
  int n_teams = shape.threads / team_size,
      n_bands = cascade.is_lbp ? n_teams : (n_teams + 1) / 2;
  int team = threadIdx.x / team_size, inner_height = cascade.window.height - 2;
  bool does_squares = team >= n_bands;
  const Strip strip (pixels, threadIdx.x % team_size);
  uint4 *totals = (uint4 *) (memory + shape.queues) + threadIdx.x % team_size;

  /* Rows are counted in pairs, as are those of windows. */
  int n_pairs = does_squares ? pixels.window_rows : pixels.height / 2;
  int in_band = det_divide_up (
      n_pairs, does_squares ? max (n_teams - n_bands, 1) : n_bands);
  int first = min ((does_squares ? team - n_bands : team) * in_band, n_pairs);
  int end = min (first + in_band, n_pairs);
  bool is_busy = strip.exists () && first < end && team < n_teams;
  ColumnSums columns (
      strip, memory + (does_squares ? shape.norms : 0) + first * shape.pitch);

  if (is_busy && does_squares) {
#pragma unroll 6
    for (int y = 1; y <= inner_height; y += 2)
      columns.add_squares<1> (strip.word (2 * first + y),
          y < inner_height ? strip.word (2 * first + y + 1) : 0);
  } else if (is_busy) {
#pragma unroll 8
    for (int y = 2 * first; y < 2 * end; y++)
      columns.add_row (y);
    totals[team * team_size] = { columns.sums[0], columns.sums[1],
      columns.sums[2], columns.sums[3] };
  }
  __syncthreads ();

  if (is_busy && does_squares) {
    columns.store (0, 1);
#pragma unroll 2
    for (int y = 2 * first + 1; y < 2 * end - 1; y += 2) {
      columns.add_squares<1> (
          strip.word (y + inner_height), strip.word (y + inner_height + 1));
      columns.add_squares<-1> (strip.word (y), strip.word (y + 1));
      columns.move (shape.pitch);
      columns.store (0, 1);
    }
  } else if (is_busy) {
    uint4 above = {};

#pragma unroll 4
    for (int i = 0; i < team; i++) {
      uint4 band = totals[i * team_size];

      above = { above.x + band.x, above.y + band.y, above.z + band.z,
        above.w + band.w };
    }
    memcpy (columns.sums, &above, sizeof above);
    if (team == 0)
      columns.store (0);
#pragma unroll 3
    for (int y = 2 * first; y < 2 * end; y += 2) {
      columns.add_row (y);
      columns.store (shape.odd_rows);
      columns.add_row (y + 1);
      columns.move (shape.pitch);
      columns.store (0);
    }
    if (2 * end + 1 == pixels.height) {
      columns.add_row (2 * end);
      columns.store (shape.odd_rows);
    }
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

  for (int start = threadIdx.x; start <= last; start += shape.threads) {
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
  sum_down_columns (memory, shape, cascade, pixels);

  for (int row = threadIdx.x * shape.pitch; row < shape.tilted;
       row += shape.threads * shape.pitch) {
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
