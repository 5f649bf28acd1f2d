/* Dense convolutions. A warp makes one group of outputs for a tile or two of
 * pixels, on its own. Most layers are so small that their time is the latency
 * of their loads, so those are issued in batches. */

#include "cuda/cnn/fragments.cuh"

namespace
{

__device__ int
warp_in_grid ()
{
  return (blockIdx.x * DET_CNN_THREADS + threadIdx.x) / DET_WARP;
}

/* Bytes become halves without arithmetic on integers: 0x64NN is 1024 + NN. */
__device__ Halves<DET_INPUT_CHANNELS>
halves_of_bytes (uint32_t bytes)
{
  Halves<DET_INPUT_CHANNELS> halves;

#pragma unroll
  for (int i = 0; i < 2; i++) {
    uint32_t biased = __byte_perm (bytes, 0x64, i ? 0x4342 : 0x4140);

    halves.pairs[i] =
        __hsub2 (reinterpret_cast<__half2 &> (biased), __float2half2_rn (1024));
  }
  return halves;
}

/* A pixel of the picture is four channels, so each lane takes a tap of its own.
 * SIZE is the filter's, or 0 for any. */
template <int OUT, int SIZE>
__device__ void
stem (const DetStepArguments &step)
{
  constexpr int PIXELS = DET_STEM_TILES * DET_MMA_PIXELS;
  const DetPackedFilter &filter = step.dense;
  const uint32_t *picture =
      reinterpret_cast<const uint32_t *> (step.input.data);
  int size = SIZE ? SIZE : filter.size,
      rounds = det_divide_up (size * size, LANES_PER_PIXEL);
  int groups = det_divide_up (filter.outputs, LANES_PER_PIXEL * OUT);
  int per_row = det_divide_up (step.output.width, PIXELS);
  int y = warp_in_grid () / per_row,
      first_x = warp_in_grid () % per_row * PIXELS;

  wait_for_earlier_steps ();
  if (y >= step.output.height)
    return;

  for (int group = 0; group < groups; group++) {
    Sums<OUT> sums[DET_STEM_TILES];

    for (auto &tile : sums)
      tile.start (filter.bias, group);
#pragma unroll 3
    for (int round = 0; round < rounds; round++) {
      /* Taps past the last have no weight. */
      int tap = round * LANES_PER_PIXEL + threadIdx.x % LANES_PER_PIXEL;
      int source_y = y * filter.stride - filter.padding + tap / size;
      int source_x = (first_x + lane_pixel ()) * filter.stride -
          filter.padding + tap % size;
      Weights<DET_INPUT_CHANNELS, OUT> weights, rest;

      weights.load (filter.weights, group * rounds + round);
      rest.load (
          filter.weights, (groups + group) * rounds + round, filter.parts > 1);
#pragma unroll
      for (auto &tile : sums) {
        Halves<DET_INPUT_CHANNELS> pixels[2];

#pragma unroll
        for (auto &pixel : pixels) {
          pixel = halves_of_bytes (is_inside (step.input, source_x, source_y)
                  ? picture[source_y * step.input.width + source_x]
                  : 0);
          source_x += HALF_TILE * filter.stride;
        }
        tile.add (pixels, weights);
        tile.add (pixels, rest);
      }
    }

    int row = y * step.output.width;
#pragma unroll
    for (int i = 0; i < DET_STEM_TILES; i++)
      finish_tile (step, sums[i], row + first_x + i * DET_MMA_PIXELS,
          row + step.output.width, group);
  }
}

/* Goes through a filter's groups of inputs, tap by tap. */
struct TapCursor {
  int group = 0, x = 0, y = 0;

  __device__ void
  advance (int groups, int size)
  {
    if (++group < groups)
      return;
    group = 0;
    if (++x < size)
      return;
    x = 0;
    y++;
  }
};

template <int TILES, bool POINTWISE>
__device__ void
dense (const DetStepArguments &step)
{
  constexpr int BATCH = 4 / TILES;
  const DetPackedFilter &filter = step.dense;
  const DetHalfTensor &input = step.input;
  int input_groups = det_divide_up (input.channels, DET_WIDE_CHANNELS);
  int output_groups = det_divide_up (filter.outputs, DET_WIDE_CHANNELS);
  int rounds = filter.size * filter.size * input_groups;
  int n_pixels = step.output.width * step.output.height;
  int group = warp_in_grid () % output_groups;
  int first = warp_in_grid () / output_groups * TILES * DET_MMA_PIXELS;
  int2 corners[TILES][2];
  Sums<8> sums[TILES];

#pragma unroll
  for (int i = 0; i < 2 * TILES; i++) {
    int pixel = min (first + i * HALF_TILE + lane_pixel (), n_pixels - 1);

    /* For a pointwise filter, the picture might as well be one long row. */
    corners[i / 2][i % 2] = POINTWISE
        ? make_int2 (pixel, 0)
        : make_int2 (pixel % step.output.width * filter.stride - filter.padding,
              pixel / step.output.width * filter.stride - filter.padding);
  }
  for (auto &tile : sums)
    tile.start (filter.bias, group);

  Weights<8, 8> weights[BATCH];
  auto load_weights = [&] (int part, int round) {
#pragma unroll
    for (int i = 0; i < BATCH; i++)
      weights[i].load (filter.weights,
          (part * output_groups + group) * rounds + round + i,
          round + i < rounds);
  };

  load_weights (0, 0);
  if (filter.parts > 1)
    prefetch (filter.weights +
            (size_t) (output_groups + group) * rounds * GROUP_WEIGHTS,
        min (rounds, BATCH) * GROUP_WEIGHTS, lane_index (), DET_WARP);
  wait_for_earlier_steps ();
  if (first >= n_pixels)
    return;

  TapCursor tap;
  for (int round = 0; round < rounds; round += BATCH) {
    Halves<8> pixels[BATCH][TILES][2];

#pragma unroll
    for (int i = 0; i < BATCH; i++) {
      int channel = lane_channel<8> (POINTWISE ? round + i : tap.group);

#pragma unroll
      for (int j = 0; j < 2 * TILES; j++) {
        int x = corners[j / 2][j % 2].x + tap.x,
            y = corners[j / 2][j % 2].y + tap.y;

        pixels[i][j / 2][j % 2] = load_halves<8> (
            address_of (input, y * input.width + x, channel),
            channel < input.channels &&
                (POINTWISE || (round + i < rounds && is_inside (input, x, y))));
      }
      if (!POINTWISE)
        tap.advance (input_groups, filter.size);
    }

    for (int part = 0; part < filter.parts; part++) {
      if (part > 0 || round > 0)
        load_weights (part, round);
#pragma unroll
      for (int i = 0; i < BATCH; i++)
        if (round + i < rounds)
#pragma unroll
          for (int j = 0; j < TILES; j++)
            sums[j].add (pixels[i][j], weights[i]);
    }
  }

#pragma unroll
  for (int i = 0; i < TILES; i++)
    finish_tile (step, sums[i], first + i * DET_MMA_PIXELS, n_pixels, group);
}

} // namespace

#define KERNEL(name, ...) \
  extern "C" __global__ void __launch_bounds__ (DET_CNN_THREADS) \
      name (const DetStepArguments step) \
  { \
    __VA_ARGS__ (step); \
  }

/* By the channels in a group of outputs, and the size of the filter. */
KERNEL (stem_16_3, stem<4, 3>)
KERNEL (stem_16_6, stem<4, 6>)
KERNEL (stem_16_0, stem<4, 0>)
KERNEL (stem_32_3, stem<8, 3>)
KERNEL (stem_32_6, stem<8, 6>)
KERNEL (stem_32_0, stem<8, 0>)

/* By the tiles of a warp. */
KERNEL (pointwise_1, dense<1, true>)
KERNEL (pointwise_2, dense<2, true>)
KERNEL (dense_1, dense<1, false>)
KERNEL (dense_2, dense<2, false>)
