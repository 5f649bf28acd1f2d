/* Depthwise convolutions: alone, and fused with the 1x1 after or before them,
 * so that the tensor between the two never leaves shared memory. */

#include "cuda/cnn/fragments.cuh"

namespace
{

/* Eight channels of one output pixel. SIZE is the filter's, or 0 for any. */
template <int SIZE>
__device__ Floats<8>
depthwise_at (const DetStepArguments &step, int pixel, int channel)
{
  const DetPackedFilter &filter = step.depthwise;
  const DetHalfTensor &input = step.input;
  int size = SIZE ? SIZE : filter.size;
  int left = pixel % step.output.width * filter.stride - filter.padding;
  int top = pixel / step.output.width * filter.stride - filter.padding;
  Floats<8> sums = load_floats<8> (filter.bias + channel);

#pragma unroll
  for (int tap = 0; tap < size * size; tap++) {
    int x = left + tap % size, y = top + tap / size;
    Floats<8> weights =
        load_floats<8> (reinterpret_cast<const float *> (filter.weights) +
            tap * input.channels + channel);
    Floats<8> values =
        widen (load_halves<8> (address_of (input, y * input.width + x, channel),
            is_inside (input, x, y)));

#pragma unroll
    for (int i = 0; i < 8; i++)
      sums.values[i] =
          fmaf (weights.values[i], values.values[i], sums.values[i]);
  }
  activate (filter.activation, sums);
  return sums;
}

/* A block's 16x16 pixels between the two filters of a DET_STEP_POINT_DEPTH. */
template <int CHANNELS> struct Square {
  /* Spreads the reads of neighbouring threads over the banks. */
  static constexpr int PITCH = CHANNELS + (CHANNELS == 32 ? 16 : 8);

  alignas (16) uint16_t at[DET_MMA_PIXELS][DET_MMA_PIXELS][PITCH];
};

template <int N>
__device__ Halves<N>
load_with_addend (const DetStepArguments &step, int x, int y, int channel)
{
  bool exists = is_inside (step.input, x, y) && channel < step.input.channels;
  Halves<N> values = load_halves<N> (
      address_of (step.input, y * step.input.width + x, channel), exists);

  if (step.addend.data) {
    Halves<N> addend = load_halves<N> (
        address_of (step.addend, y / 2 * step.addend.width + x / 2, channel),
        exists);

#pragma unroll
    for (int i = 0; i < N / 2; i++)
      values.pairs[i] = __hadd2 (values.pairs[i], addend.pairs[i]);
  }
  return values;
}

/* A row of the square is a tile, and a warp takes several. */
template <int INPUTS, int OUTPUTS>
__device__ void
fill_square (
    const DetStepArguments &step, int left, int top, Square<OUTPUTS> &square)
{
  constexpr int IN = INPUTS == DET_NARROW_CHANNELS ? 4 : 8;
  constexpr int OUT = OUTPUTS == DET_NARROW_CHANNELS ? 4 : 8;
  constexpr int INPUT_GROUPS = INPUTS / (LANES_PER_PIXEL * IN);
  constexpr int ROWS = DET_MMA_PIXELS * DET_WARP / DET_POINT_DEPTH_THREADS;
  int first_row = threadIdx.x / DET_WARP * ROWS;
  Halves<IN> pixels[ROWS][INPUT_GROUPS][2];

#pragma unroll
  for (int row = 0; row < ROWS; row++)
#pragma unroll
    for (int i = 0; i < 2 * INPUT_GROUPS; i++)
      pixels[row][i / 2][i % 2] =
          load_with_addend<IN> (step, left + i % 2 * HALF_TILE + lane_pixel (),
              top + first_row + row, lane_channel<IN> (i / 2));

#pragma unroll
  for (int group = 0; group < OUTPUTS / (LANES_PER_PIXEL * OUT); group++) {
    Weights<IN, OUT> weights[INPUT_GROUPS];

#pragma unroll
    for (int i = 0; i < INPUT_GROUPS; i++)
      weights[i].load (step.dense.weights, group * INPUT_GROUPS + i);
#pragma unroll
    for (int row = 0; row < ROWS; row++) {
      Sums<OUT> sums;

      sums.start (step.dense.bias, group);
#pragma unroll
      for (int i = 0; i < INPUT_GROUPS; i++)
        sums.add (pixels[row][i], weights[i]);
#pragma unroll
      for (int half = 0; half < 2; half++) {
        int x = half * HALF_TILE + lane_pixel (), y = first_row + row;

        /* The depthwise filter is padded with 0, not with the bias. */
        store_halves (&square.at[y][x][lane_channel<OUT> (group)],
            is_inside (step.input, left + x, top + y)
                ? narrow (sums.of_pixel[half], step.counters)
                : Halves<OUT>{});
      }
    }
  }
}

/* 2x2 outputs of eight channels, from the 4x4 pixels at @x, @y of the square.
 */
template <int CHANNELS>
__device__ void
filter_quad (const Square<CHANNELS> &square, int x, int y, int channel,
    const Halves<8> (&weights)[9], Halves<8> (&sums)[4])
{
#pragma unroll
  for (int source = 0; source < 16; source++) {
    Halves<8> values =
        load_halves<8> (&square.at[y + source / 4][x + source % 4][channel]);

#pragma unroll
    for (int output = 0; output < 4; output++) {
      int tap_x = source % 4 - output % 2, tap_y = source / 4 - output / 2;

      if (tap_x >= 0 && tap_x < 3 && tap_y >= 0 && tap_y < 3)
#pragma unroll
        for (int i = 0; i < 4; i++)
          sums[output].pairs[i] = __hfma2 (weights[3 * tap_y + tap_x].pairs[i],
              values.pairs[i], sums[output].pairs[i]);
    }
  }
}

__device__ void
finish_quad (const DetStepArguments &step, int x, int y, int channel,
    Halves<8> (&sums)[4])
{
  DetActivation activation = step.depthwise.activation;
  const DetHalfTensor &pooled = step.second_output;

#pragma unroll
  for (int i = 0; i < 4; i++) {
    if (activation.kind == DET_ACTIVATION_RELU) {
      keep_larger (sums[i], Halves<8>{});
    } else if (activation.kind != DET_ACTIVATION_NONE) {
      Floats<8> values = widen (sums[i]);

      activate (activation, values);
      sums[i] = narrow (values, step.counters);
    }
    if (step.output.data && is_inside (step.output, x + i % 2, y + i / 2))
      store_halves (address_of (step.output,
                        (y + i / 2) * step.output.width + x + i % 2, channel),
          sums[i]);
  }
  if (pooled.data && is_inside (pooled, x / 2, y / 2)) {
#pragma unroll
    for (int i = 1; i < 4; i++)
      keep_larger (sums[0], sums[i]);
    store_halves (
        address_of (pooled, y / 2 * pooled.width + x / 2, channel), sums[0]);
  }
}

/* The 1x1 filter also makes the rim that the 3x3 one needs. Then a thread takes
 * 2x2 outputs at a time, which share their reads and are one window of a pool.
 */
template <int INPUTS, int OUTPUTS>
__device__ void
point_depth (const DetStepArguments &step)
{
  constexpr int GROUPS = OUTPUTS / 8, QUADS = DET_POINT_DEPTH_SIDE / 2;
  __shared__ Square<OUTPUTS> square;
  int per_row = det_divide_up (step.input.width, DET_POINT_DEPTH_SIDE);
  int left = blockIdx.x % per_row * DET_POINT_DEPTH_SIDE;
  int top = blockIdx.x / per_row * DET_POINT_DEPTH_SIDE;
  int channel = threadIdx.x % GROUPS * 8, channels = step.dense.outputs;

  wait_for_earlier_steps ();
  fill_square<INPUTS> (step, left - 1, top - 1, square);

  Halves<8> weights[9];
#pragma unroll
  for (int tap = 0; tap < 9; tap++)
    weights[tap] = load_halves<8> (
        step.depthwise.weights + tap * channels + channel, channel < channels);
  __syncthreads ();
  if (channel >= channels)
    return;

  Halves<8> bias =
      narrow (load_floats<8> (step.depthwise.bias + channel), step.counters);
  for (int quad = threadIdx.x / GROUPS; quad < QUADS * QUADS;
       quad += DET_POINT_DEPTH_THREADS / GROUPS) {
    int x = quad % QUADS * 2, y = quad / QUADS * 2;
    Halves<8> sums[4] = { bias, bias, bias, bias };

    filter_quad (square, x, y, channel, weights, sums);
    finish_quad (step, left + x, top + y, channel, sums);
  }
}

} // namespace

extern "C" __global__ void
__launch_bounds__ (DET_CNN_THREADS) depthwise (const DetStepArguments step)
{
  int index = blockIdx.x * DET_CNN_THREADS + threadIdx.x,
      groups = step.input.channels / 8;
  int pixel = index / groups, channel = index % groups * 8;

  wait_for_earlier_steps ();
  if (pixel < step.output.width * step.output.height)
    store_halves (address_of (step.output, pixel, channel),
        narrow (depthwise_at<0> (step, pixel, channel), step.counters));
}

/* All threads filter a few tiles of pixels, and then each warp multiplies one
 * of those tiles for one group of outputs. What rounding takes from the
 * filtered values is kept and multiplied too, as the 1x1 often subtracts large
 * ones. */
extern "C" __global__ void
__launch_bounds__ (DET_DEPTH_POINT_THREADS)
    depth_point (const DetStepArguments step)
{
  extern __shared__ uint4 shared[];
  uint16_t *filtered = reinterpret_cast<uint16_t *> (shared);
  int channels = step.input.channels, groups = channels / 8;
  int pitch = det_depth_point_pitch (channels),
      tiles = det_depth_point_tiles (channels);
  int first = blockIdx.x * tiles * DET_MMA_PIXELS,
      n_pixels = step.output.width * step.output.height;
  int input_groups = det_divide_up (channels, DET_WIDE_CHANNELS);
  int output_groups = det_divide_up (step.dense.outputs, DET_WIDE_CHANNELS);
  uint16_t *rests = filtered + tiles * DET_MMA_PIXELS * pitch;

  prefetch (step.depthwise.weights, 2 * 9 * channels, threadIdx.x, blockDim.x);
  prefetch (step.dense.weights,
      step.dense.parts * input_groups * output_groups * GROUP_WEIGHTS,
      threadIdx.x, blockDim.x);
  wait_for_earlier_steps ();
  for (int i = threadIdx.x; i < tiles * DET_MMA_PIXELS * groups;
       i += DET_DEPTH_POINT_THREADS) {
    int pixel = i / groups, channel = i % groups * 8;
    Floats<8> values =
        depthwise_at<3> (step, min (first + pixel, n_pixels - 1), channel);
    Halves<8> rounded = narrow (values, step.counters);

#pragma unroll
    for (int j = 0; j < 8; j++)
      values.values[j] -= widen (rounded).values[j];
    store_halves (filtered + pixel * pitch + channel, rounded);
    store_halves (
        rests + pixel * pitch + channel, narrow (values, step.counters));
  }
  __syncthreads ();

  for (int i = threadIdx.x / DET_WARP; i < tiles * output_groups;
       i += DET_DEPTH_POINT_THREADS / DET_WARP) {
    int tile = i / output_groups * DET_MMA_PIXELS, group = i % output_groups;
    Sums<8> sums;

    sums.start (step.dense.bias, group);
#pragma unroll 2
    for (int round = 0; round < input_groups; round++) {
      int channel = lane_channel<8> (round);
      Halves<8> pixels[2], pixel_rests[2];
      Weights<8, 8> weights, weight_rests;

#pragma unroll
      for (int half = 0; half < 2; half++) {
        int at = (tile + half * HALF_TILE + lane_pixel ()) * pitch + channel;

        pixels[half] = load_halves<8> (filtered + at, channel < channels);
        pixel_rests[half] = load_halves<8> (rests + at, channel < channels);
      }
      weights.load (step.dense.weights, group * input_groups + round);
      weight_rests.load (step.dense.weights,
          (output_groups + group) * input_groups + round, step.dense.parts > 1);
      sums.add (pixels, weights);
      sums.add (pixel_rests, weights);
      sums.add (pixels, weight_rests);
    }
    finish_tile (step, sums, first + tile, n_pixels, group);
  }
}

/* By the channels of the input and the output, rounded up. */
#define POINT_DEPTH(inputs, outputs) \
  extern "C" __global__ void __launch_bounds__ (DET_POINT_DEPTH_THREADS) \
      point_depth_##inputs##_##outputs (const DetStepArguments step) \
  { \
    point_depth<inputs, outputs> (step); \
  }
#define POINT_DEPTH_FROM(inputs) \
  POINT_DEPTH (inputs, 16) POINT_DEPTH (inputs, 32) POINT_DEPTH (inputs, 64)

POINT_DEPTH_FROM (16)
POINT_DEPTH_FROM (32)
POINT_DEPTH_FROM (64)
