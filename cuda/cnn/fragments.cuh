/* Products of pixels and weights on the tensor cores, straight from registers.
 *
 * A warp takes a tile of 16 pixels. Lane l has the pixels l / 4 and l / 4 + 8,
 * and of each the N neighbouring channels from N * (l % 4) on, where N is 4 or
 * 8. The tensor cores want other channels in each lane, but a sum does not care
 * for the order of its terms, and outputs can be in any order too: so the host
 * reorders the weights instead (weights.c). Inputs and outputs are then one
 * wide access a pixel, and never pass through shared memory. */

#pragma once

#include "cuda/cnn/values.cuh"
#include "cuda/tensor-cores.cuh"

constexpr int LANES_PER_PIXEL = 4;
constexpr int GROUP_WEIGHTS = DET_WIDE_CHANNELS * DET_WIDE_CHANNELS;
constexpr int HALF_TILE = DET_MMA_PIXELS / 2;

__device__ inline int
lane_index ()
{
  return threadIdx.x % DET_WARP;
}

__device__ inline int
lane_pixel ()
{
  return lane_index () / LANES_PER_PIXEL;
}

template <int N>
__device__ inline int
lane_channel (int group)
{
  return (group * LANES_PER_PIXEL + threadIdx.x % LANES_PER_PIXEL) * N;
}

/* The weights from one group of inputs to one group of outputs. */
template <int IN, int OUT> struct Weights {
  Halves<IN> for_pair[OUT / 2];

  __device__ void
  load (const uint16_t *all, int index, bool exists = true)
  {
#pragma unroll
    for (int i = 0; i < OUT / 2; i++)
      for_pair[i] = load_halves<IN> (all +
              (((size_t) index * (OUT / 2) + i) * DET_WARP + lane_index ()) *
                  IN,
          exists);
  }
};

/* One group of outputs of a tile. */
template <int OUT> struct Sums {
  Floats<OUT> of_pixel[2];

  __device__ void
  start (const float *bias, int group)
  {
    of_pixel[0] = of_pixel[1] =
        load_floats<OUT> (bias + lane_channel<OUT> (group));
  }

  template <int IN>
  __device__ void
  add (const Halves<IN> (&pixels)[2], const Weights<IN, OUT> &weights)
  {
    auto four = [] (const Halves<IN> &halves, int i) {
      return make_uint2 (halves.word (2 * i), halves.word (2 * i + 1));
    };

#pragma unroll
    for (int i = 0; i < IN / 4; i++)
#pragma unroll
      for (int pair = 0; pair < OUT / 2; pair++)
        multiply_add (of_pixel[0].values + 2 * pair,
            of_pixel[1].values + 2 * pair, four (pixels[0], i),
            four (pixels[1], i), four (weights.for_pair[pair], i));
  }
};

/* Activates one pixel's sums, adds the step's addend, and stores them. */
template <int OUT>
__device__ inline void
finish_pixel (
    const DetStepArguments &step, Floats<OUT> sums, int pixel, int group)
{
  int channel = lane_channel<OUT> (group), split = step.output.channels;

  if (channel >= step.dense.outputs)
    return;
  activate (step.dense.activation, sums);
  if (step.addend.data) {
    Floats<OUT> addend =
        widen (load_halves<OUT> (address_of (step.addend, pixel, channel)));

#pragma unroll
    for (int i = 0; i < OUT; i++)
      sums.values[i] += addend.values[i];
  }
  store_halves (channel < split
          ? address_of (step.output, pixel, channel)
          : address_of (step.second_output, pixel, channel - split),
      narrow (sums, step.counters));
}

template <int OUT>
__device__ inline void
finish_tile (const DetStepArguments &step, const Sums<OUT> &sums,
    int first_pixel, int end_pixel, int group)
{
#pragma unroll
  for (int half = 0; half < 2; half++) {
    int pixel = first_pixel + half * HALF_TILE + lane_pixel ();

    if (pixel < end_pixel)
      finish_pixel (step, sums.of_pixel[half], pixel, group);
  }
}
