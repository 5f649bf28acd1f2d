/* A few neighbouring channels of one pixel, which a thread moves at once. */

#pragma once

#include <type_traits>

#include "cuda/cnn/cnn-arguments.h"

template <int N> struct alignas (2 * N) Halves {
  __half2 pairs[N / 2];

  __device__ uint32_t
  word (int index) const
  {
    return reinterpret_cast<const uint32_t &> (pairs[index]);
  }
};

template <int N> struct Floats {
  float values[N];
};

/* A plain copy would move each pair on its own. */
template <int N>
using Bits = typename std::conditional<N == 8, uint4, uint2>::type;

template <int N>
__device__ inline Halves<N>
load_halves (const void *from, bool exists = true)
{
  Halves<N> halves;

  reinterpret_cast<Bits<N> &> (halves) =
      exists ? *static_cast<const Bits<N> *> (from) : Bits<N>{};
  return halves;
}

template <int N>
__device__ inline void
store_halves (void *to, const Halves<N> &halves)
{
  *static_cast<Bits<N> *> (to) = reinterpret_cast<const Bits<N> &> (halves);
}

template <int N>
__device__ inline Floats<N>
load_floats (const float *from)
{
  Floats<N> floats;

#pragma unroll
  for (int i = 0; i < N; i += 4) {
    float4 four = __ldg (reinterpret_cast<const float4 *> (from + i));

    floats.values[i] = four.x;
    floats.values[i + 1] = four.y;
    floats.values[i + 2] = four.z;
    floats.values[i + 3] = four.w;
  }
  return floats;
}

__device__ inline uint16_t *
address_of (const DetHalfTensor &tensor, int pixel, int channel)
{
  return tensor.data + (pixel * tensor.pitch + channel);
}

__device__ inline bool
is_inside (const DetHalfTensor &tensor, int x, int y)
{
  return (unsigned) x < tensor.width && (unsigned) y < tensor.height;
}

template <int N>
__device__ inline Floats<N>
widen (const Halves<N> &halves)
{
  Floats<N> floats;

#pragma unroll
  for (int i = 0; i < N / 2; i++) {
    floats.values[2 * i] = __low2float (halves.pairs[i]);
    floats.values[2 * i + 1] = __high2float (halves.pairs[i]);
  }
  return floats;
}

/* Notes a value that a half cannot hold, since it would spoil the result. */
template <int N>
__device__ inline Halves<N>
narrow (const Floats<N> &floats, DetPassCounters *counters)
{
  constexpr float LARGEST_HALF = 65504;
  Halves<N> halves;
  float largest = 0;

#pragma unroll
  for (int i = 0; i < N / 2; i++) {
    float low = floats.values[2 * i], high = floats.values[2 * i + 1];

    halves.pairs[i] = __floats2half2_rn (low, high);
    largest = fmaxf (largest, fmaxf (fabsf (low), fabsf (high)));
  }
  if (largest > LARGEST_HALF)
    counters->overflowed = 1;
  return halves;
}

__device__ inline void
keep_larger (Halves<8> &values, const Halves<8> &others)
{
#pragma unroll
  for (int i = 0; i < 4; i++)
    values.pairs[i] = __hmax2 (values.pairs[i], others.pairs[i]);
}

template <int N, typename Function>
__device__ inline void
apply (Floats<N> &floats, Function function)
{
#pragma unroll
  for (int i = 0; i < N; i++)
    floats.values[i] = function (floats.values[i]);
}

/* det_activate(), with one branch for all values and the GPU's quick exp. */
template <int N>
__device__ inline void
activate (DetActivation activation, Floats<N> &floats)
{
  auto sigmoid = [] (float x) { return __fdividef (1, 1 + __expf (-x)); };

  if (activation.kind == DET_ACTIVATION_SILU)
    apply (floats, [=] (float x) { return x * sigmoid (x); });
  else if (activation.kind == DET_ACTIVATION_RELU)
    apply (floats, [] (float x) { return fmaxf (x, 0); });
  else if (activation.kind == DET_ACTIVATION_LEAKY_RELU)
    apply (floats, [=] (float x) { return x < 0 ? activation.slope * x : x; });
  else if (activation.kind == DET_ACTIVATION_SIGMOID)
    apply (floats, sigmoid);
  else if (activation.kind == DET_ACTIVATION_HARD_SWISH)
    apply (floats,
        [] (float x) { return x * __saturatef (x * (1.0f / 6) + 0.5f); });
}

/* From Hopper on, a step's kernel starts while those before it still run. This
 * waits until they have ended, and lets the next ones start. */
__device__ inline void
wait_for_earlier_steps ()
{
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/* Has some @threads fetch @count halves into the cache, for later. */
__device__ inline void
prefetch (const uint16_t *weights, int count, int thread, int threads)
{
  constexpr int LINE = 64;

  for (int i = thread * LINE; i < count; i += threads * LINE)
    asm volatile("prefetch.global.L1 [%0];" ::"l"(weights + i));
}
