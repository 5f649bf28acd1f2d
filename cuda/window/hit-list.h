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
  uint32_t n_finished; /* blocks of the last kernel */
  uint32_t padding[2]; /* for a hit to cross the bus in one piece */
  DetHit hits[];
} DetHitList;

typedef struct {
  DetHitList *candidates; /* `level` is the index of a job */
  DetHitList *confirmed; /* `level` is the plan's, or DET_HIT_DROPPED */
  uint64_t capacity;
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

/* All threads of a scan's last kernel end with this. The last block to do so
 * tells the host the count, and empties the list for the next scan. */
__device__ inline void
close_list (const DetHitOutput &output)
{
  DetHitList *list = output.candidates;

  __syncthreads ();
  if (threadIdx.x == 0 &&
      atomicInc (&list->n_finished, gridDim.x - 1) == gridDim.x - 1)
    output.confirmed->count = atomicExch (&list->count, 0);
}

#endif
