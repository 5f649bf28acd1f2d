/* Small things that kernels and their host code share. */

#pragma once

#include "engine/base/plain.h"

#define DET_WARP 32

#ifdef __CUDACC__

constexpr unsigned ALL_LANES = 0xffffffff;

/* In its block. This way the compiler knows that all lanes agree. */
__device__ inline int
warp_index ()
{
  return __shfl_sync (ALL_LANES, threadIdx.x / DET_WARP, 0);
}

__device__ inline int
warp_sum (int value)
{
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync (ALL_LANES, value);
#else
  for (int distance = DET_WARP / 2; distance > 0; distance /= 2)
    value += __shfl_xor_sync (ALL_LANES, value, distance);
  return value;
#endif
}

__device__ inline int
warp_max (int value)
{
#if __CUDA_ARCH__ >= 800
  return __reduce_max_sync (ALL_LANES, value);
#else
  for (int distance = DET_WARP / 2; distance > 0; distance /= 2)
    value = max (value, __shfl_xor_sync (ALL_LANES, value, distance));
  return value;
#endif
}

/* Includes the lane's own value. */
__device__ inline int
warp_prefix_sum (int value)
{
  for (int distance = 1; distance < DET_WARP; distance *= 2) {
    int before = __shfl_up_sync (ALL_LANES, value, distance);

    value += threadIdx.x % DET_WARP >= distance ? before : 0;
  }
  return value;
}

/* One launch covers a list of jobs of different sizes, each of which names the
 * first block that works on it. Returns the index of @block's job. All lanes
 * call this together, and look at a job each, so few loads wait for another. */
template <typename Job>
__device__ inline int
find_job (const Job *jobs, int n_jobs, int32_t Job::*first_block, int block)
{
  int found = 0;

  for (int shift = (31 - __clz (n_jobs)) / 5 * 5; shift >= 0; shift -= 5) {
    int own = found + (threadIdx.x % DET_WARP << shift);
    uint32_t begun = __ballot_sync (
        ALL_LANES, own < n_jobs && jobs[own].*first_block <= block);

    found += (__popc (begun) - 1) << shift;
  }
  return found;
}

#endif
