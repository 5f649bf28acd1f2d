/* How hits leave the device.
 *
 * A scan appends candidates to a list in device memory. A last, small kernel
 * confirms each and writes it to the same place in pinned host memory, so that
 * no copy has to wait for the count.
 */

#pragma once

#include "cuda/warp.h"

#define DET_HIT_DROPPED (-1)

typedef struct {
  uint32_t count; /* goes on past the capacity */
  uint32_t padding[3]; /* for a hit to cross the bus in one piece */
  DetHit hits[];
} DetHitList;

typedef struct {
  DetHitList *candidates; /* `level` is the index of a job */
  DetHitList *confirmed; /* `level` is the plan's, or DET_HIT_DROPPED */
  uint32_t capacity;
} DetHitOutput;

#ifdef __CUDACC__

__device__ inline void
store_hit (DetHitList *list, uint32_t index, const DetHit &hit)
{
  *(int4 *) &list->hits[index] = { hit.level, hit.x, hit.y,
    __float_as_int (hit.score) };
}

__device__ inline void
append_candidate (const DetHitOutput &output, const DetHit &hit)
{
  uint32_t index = atomicAdd (&output.candidates->count, 1);

  if (index < output.capacity)
    store_hit (output.candidates, index, hit);
}

/* How many there are to confirm: none after an overflow, since the frame is
 * then scanned again. */
__device__ inline uint32_t
count_candidates (const DetHitOutput &output)
{
  return output.candidates->count <= output.capacity ? output.candidates->count
                                                     : 0;
}

/* The same, and tells the host. */
__device__ inline uint32_t
report_count (const DetHitOutput &output)
{
  if (blockIdx.x == 0 && threadIdx.x == 0)
    output.confirmed->count = output.candidates->count;
  return count_candidates (output);
}

#endif
