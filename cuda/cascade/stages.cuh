/* How a thread decides whether a window passes a stage. The fast ways add up a
 * margin in int32, and leave the rare one that is too close to call to the
 * exact way. */

#pragma once

#include "cuda/cascade/windows.cuh"

/* Where a model's generated stages are inserted. Without them the margins stay
 * in doubt, and the kernel goes on to read its tables. */
#define RUN_GENERATED(marker, margins, stage, address, step_bytes, norms) \
  asm volatile( \
      "{\n.reg .b32 stage, window<3>, margin<2>;\n" \
      ".reg .f32 norm<2>;\nmov.b32 stage, %2;\n" \
      "mov.b32 window0, %3;\nadd.s32 window1, window0, %4;\n" \
      "add.s32 window2, window1, %4;\n" \
      "mov.f32 norm0, %5;\nmov.f32 norm1, %6;\n" \
      "mov.b32 margin0, -1;\nmov.b32 margin1, -1;\n" marker \
      "\nmov.b32 %0, margin0;\nmov.b32 %1, margin1;\n}" \
      : "=r"(margins.x), "=r"(margins.y) \
      : "r"(stage), "r"(address), "r"(step_bytes), "f"(norms.x), "f"(norms.y) \
      : "memory")

/* A set of the two windows of a pair. */
constexpr int FIRST = 1, SECOND = 2;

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

/* Which of the @alive windows of a pair pass a stage. */
template <bool IS_FIRST_STAGE>
__device__ inline int
pair_passes (const DetDeviceCascade &cascade, int stage, Window window,
    float2 norms, int alive)
{
  uint32_t address = __cvta_generic_to_shared (window.words);
  int step_bytes = window.step * sizeof *window.words;
  int2 margins;

  if constexpr (IS_FIRST_STAGE)
    RUN_GENERATED (
        DET_PTX_FIRST_STAGE, margins, stage, address, step_bytes, norms);
  else
    RUN_GENERATED (
        DET_PTX_LATER_STAGES, margins, stage, address, step_bytes, norms);

  if (is_in_doubt (cascade, margins.x) || is_in_doubt (cascade, margins.y))
    return (alive & FIRST && passes_exactly (cascade, stage, window, norms.x)) *
        FIRST +
        (alive & SECOND &&
            passes_exactly (cascade, stage, window.next (), norms.y)) *
        SECOND;
  return alive & ((margins.x >= 0) * FIRST + (margins.y >= 0) * SECOND);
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
