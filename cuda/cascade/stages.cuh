/* How a thread decides whether a window passes a stage. The fast ways add up a
 * margin in int32, and leave the rare one that is too close to call to the
 * exact way. */

#pragma once

#include "cuda/cascade/windows.cuh"

/* Out of line, to keep its registers and its code off the fast paths. */
static __device__ __noinline__ bool
passes_exactly (const DetCascadeStage *stage, const DetPlacedNode *nodes,
    bool is_lbp, const uint32_t *words, int step, float norm)
{
  return det_stage_passes (stage, nodes, is_lbp, Window{ words, step }, norm);
}

__device__ inline bool
passes_exactly (
    const DetDeviceCascade &cascade, int stage, Window window, float norm)
{
  return passes_exactly (cascade.stages + stage, cascade.nodes, cascade.is_lbp,
      window.words, window.step, norm);
}

__device__ inline bool
is_in_doubt (const DetDeviceCascade &cascade, int margin)
{
  return (uint32_t) margin >= (uint32_t) -cascade.doubt;
}

/* Gives a negative number for each window of a pair that fails a stage. It
 * means nothing for one that is not alive. GENERATED is @stage, if that can
 * have code of its own. Without such code the margins stay in doubt, and the
 * tables decide. */
template <int GENERATED>
__device__ inline int2
pair_margins (const DetDeviceCascade &cascade, int stage, Window window,
    float2 norms, bool first_is_alive, bool second_is_alive)
{
  uint32_t address = __cvta_generic_to_shared (window.words);
  int step_bytes = window.step * sizeof *window.words;
  int2 margins;

  /* clang-format off */
  asm volatile ("{\n.reg .b32 window<3>, margin<2>;\n.reg .f32 norm<2>;\n"
      "mov.b32 window0, %2;\nadd.s32 window1, window0, %3;\n"
      "add.s32 window2, window1, %3;\n"
      "mov.f32 norm0, %4;\nmov.f32 norm1, %5;\n"
      "mov.b32 margin0, -1;\nmov.b32 margin1, -1;\n"
      DET_PTX_STAGE ("%6")
      "\nmov.b32 %0, margin0;\nmov.b32 %1, margin1;\n}"
      : "=r" (margins.x), "=r" (margins.y)
      : "r" (address), "r" (step_bytes), "f" (norms.x), "f" (norms.y),
        "n" (GENERATED)
      : "memory");
  /* clang-format on */

  auto decide = [&] (bool is_alive, Window own, float norm) {
    return is_alive && passes_exactly (cascade, stage, own, norm) ? 0 : -1;
  };

  if (is_in_doubt (cascade, margins.x) || is_in_doubt (cascade, margins.y))
    return { decide (first_is_alive, window, norms.x),
      decide (second_is_alive, window.next (), norms.y) };
  return margins;
}

/* Where a window goes once it has passed @done queued stages. */
__device__ inline int
stage_after (const DetDeviceCascade &cascade, int done)
{
  return done == 0 || done < cascade.n_queued
      ? done
      : cascade.stages[done - 1].on_pass;
}

/* How many of those it has passed for certain. */
__device__ inline int
count_exact (const DetDeviceCascade &cascade, int done)
{
  return det_stage_is_sieve (&cascade, done - 1) ? 1 : done;
}

__device__ inline bool
thread_accepts (
    const DetDeviceCascade &cascade, int stage, Window window, float norm)
{
  while (stage >= 0)
    stage = passes_exactly (cascade, stage, window, norm)
        ? cascade.stages[stage].on_pass
        : cascade.stages[stage].on_fail;
  return stage == DET_STAGE_ACCEPT;
}
