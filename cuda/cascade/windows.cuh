/* Two windows for each read of shared memory.
 *
 * A word of a tile is its entry of the integral plus 65,536 times that of the
 * next window in the row, modulo 2^32. Any weighted sum of words then has one
 * window's value in its low half and the next one's in its high half, provided
 * that both fit. Nothing is lost where they do not: the next word's low half is
 * just what was added, so taking it off again gives the plain entry.
 */

#pragma once

#include "cuda/cascade/cascade-arguments.h"

__device__ inline uint32_t
plain_value (uint32_t own, uint32_t next)
{
  return own - (next << 16);
}

/* A DetIntegral. */
struct Window {
  const uint32_t *words;
  int step;

  __device__ uint32_t
  operator[] (int offset) const
  {
    return plain_value (words[offset], words[offset + step]);
  }

  __device__ Window
  next () const
  {
    return { words + step, step };
  }
};

static __device__ __noinline__ float
norm_in_double (int area, uint32_t sum, uint32_t squares)
{
  return det_haar_norm (area, sum, squares);
}

/* det_haar_norm() in floats, as most cards take 64 times as long for a double.
 * One Newton step gives 41 bits. Returns -1 where those do not decide. */
__device__ inline float
norm_in_float (int area, int sum, uint32_t squares)
{
  uint64_t spread = (uint64_t) (uint32_t) area * squares + (int64_t) sum * -sum;
  float high = (uint32_t) (spread >> 24), low = (uint32_t) spread & 0xffffff;
  float rounded = fmaf (high, 0x1p24f, low),
        lost = fmaf (high, 0x1p24f, -rounded) + low;
  float flat = 100.0f * area * area, norm;

  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(norm) : "f"(rounded));

  float root = rounded * norm,
        root_lost = fmaf (lost, norm, fmaf (rounded, norm, -root));
  float error = fmaf (-root_lost, norm, fmaf (-root, norm, 1));
  float least = fmaf (0.5f * norm, error - 0x1p-40f, norm),
        most = fmaf (0.5f * norm, error + 0x1p-40f, norm);

  return rounded < flat * 0.99999f                 ? 0
      : rounded > flat * 1.00001f && least == most ? least
                                                   : -1;
}
