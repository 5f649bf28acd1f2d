/* The ways to decide whether a window passes a stage. The fast ones add leaves
 * in int32, and leave the rare sum that is too close to call to the exact one.
 */

#pragma once

#include "cuda/cascade/cascade-arguments.h"

#define QUOTE_TOKEN(token) #token
#define QUOTE(macro) QUOTE_TOKEN (macro)

/* The place where a model's generated stages are inserted. Without them the
 * verdict stays open, and the kernel goes on to read its tables. */
#define RUN_GENERATED(marker, verdict, stage, window, norm) \
  asm volatile("{\n.reg .b32 stage, window, verdict;\n.reg .f32 norm;\n" \
               "mov.b32 stage, %1;\nmov.b32 window, %2;\nmov.f32 norm, %3;\n" \
               "mov.b32 verdict, " QUOTE ( \
                   DET_VERDICT_OPEN) ";\n" marker "\nmov.b32 %0, verdict;\n}" \
               : "=r"(verdict) \
               : "r"(stage), \
               "r"((uint32_t) __cvta_generic_to_shared (window)), "f"(norm) \
               : "memory")

/* Out of line, to keep its registers and its code off the fast paths. */
static __device__ __noinline__ bool
passes_exactly (const DetCascadeStage *stage, const DetPlacedNode *nodes,
    bool is_lbp, const uint32_t *window, float norm)
{
  return det_stage_passes (stage, nodes, is_lbp, window, norm);
}

__device__ inline bool
settle_verdict (int verdict, const DetDeviceCascade &cascade, int stage,
    const uint32_t *window, float norm)
{
  if (verdict != DET_VERDICT_OPEN)
    return verdict == DET_VERDICT_PASS;
  return passes_exactly (
      cascade.stages + stage, cascade.nodes, cascade.is_lbp, window, norm);
}

__device__ inline bool
thread_passes_first (
    const DetDeviceCascade &cascade, const uint32_t *window, float norm)
{
  int verdict;

  RUN_GENERATED (DET_PTX_FIRST_STAGE, verdict, 0, window, norm);
  return settle_verdict (verdict, cascade, 0, window, norm);
}

__device__ inline bool
thread_passes_later (const DetDeviceCascade &cascade, int stage,
    const uint32_t *window, float norm)
{
  int verdict;

  RUN_GENERATED (DET_PTX_LATER_STAGES, verdict, stage, window, norm);
  return settle_verdict (verdict, cascade, stage, window, norm);
}

__device__ inline uint32_t
weigh_term (int term, const uint32_t *window)
{
  int offset = term & ((1 << DET_TERM_OFFSET_BITS) - 1);

  return (term >> DET_TERM_OFFSET_BITS) *
      *(const uint32_t *) ((const char *) window + offset);
}

__device__ inline bool
haar_lane_goes_left (const DetChunk *chunk, int n_terms, float threshold,
    const uint32_t *window, float norm)
{
  int lane = threadIdx.x % DET_WARP;
  int4 first = __ldg ((const int4 *) chunk->terms[0][lane]);
  int4 second = __ldg ((const int4 *) chunk->terms[1][lane]);
  uint32_t feature = 0;

  for (int term : { first.x, first.y, first.z, first.w, second.x, second.y })
    feature += weigh_term (term, window);
  if (n_terms > DET_CHUNK_LEAST_TERMS)
    feature += weigh_term (second.z, window) + weigh_term (second.w, window);
#pragma unroll 1
  for (int i = 8; i < n_terms; i++)
    feature += weigh_term (__ldg (&chunk->terms[2][lane][i - 8]), window);
  return (float) (int) feature * norm < threshold;
}

__device__ inline bool
lbp_lane_goes_left (const DetChunk *chunk, const uint32_t *window)
{
  const DetChunkLbp &node = chunk->lbp[threadIdx.x % DET_WARP];
  int4 rows = __ldg ((const int4 *) node.rows),
       columns = __ldg ((const int4 *) node.columns);
  uint32_t corners[16], *corner = corners;

  for (int row : { rows.x, rows.y, rows.z, rows.w }) {
    for (int column : { columns.x, columns.y, columns.z, columns.w })
      *corner++ = window[row + column];
  }
  return det_lbp_code_goes_left (corners, node.categories);
}

/* What this lane's node adds to the stage's sum. */
template <bool IS_LBP>
__device__ inline int
evaluate_chunk (
    const DetChunk *chunk, int n_terms, const uint32_t *window, float norm)
{
  int lane = threadIdx.x % DET_WARP;
  int4 packed = __ldg ((const int4 *) &chunk->nodes[lane]);
  DetChunkNode node;

  memcpy (&node, &packed, sizeof node);
  bool left = IS_LBP
      ? lbp_lane_goes_left (chunk, window)
      : haar_lane_goes_left (chunk, n_terms, node.threshold, window, norm);
  uint32_t turns_before =
      __funnelshift_r (0, __ballot_sync (ALL_LANES, left), lane) >>
      (32 - DET_PATH_BITS);

  if ((turns_before & node.ancestors) != node.left_turns)
    return 0;
  return left ? node.leaf[0] : node.leaf[1];
}

/* Walks the cascade from @index on. All lanes call this with the same window.
 */
template <bool IS_LBP>
__device__ inline bool
warp_accepts (const DetDeviceCascade &cascade, int index,
    const uint32_t *window, float norm)
{
  for (int sum = 0; index >= 0;) {
    const DetChunk *chunk = cascade.chunks + index;
    auto [n_terms, stage, fail_below, pass_from] =
        __ldg ((const int4 *) &chunk->n_terms);
    auto [on_pass, on_fail] = __ldg ((const int2 *) &chunk->on_pass);

    sum += evaluate_chunk<IS_LBP> (chunk, n_terms, window, norm);
    if (stage == DET_STAGE_GOES_ON) {
      index++;
      continue;
    }

    int total = warp_sum (sum);
    int verdict = total >= pass_from ? DET_VERDICT_PASS
        : total < fail_below         ? DET_VERDICT_FAIL
                                     : DET_VERDICT_OPEN;
    index = settle_verdict (verdict, cascade, stage, window, norm) ? on_pass
                                                                   : on_fail;
    sum = 0;
  }
  return index == DET_STAGE_ACCEPT;
}

__device__ inline bool
thread_accepts (const DetDeviceCascade &cascade, int stage,
    const uint32_t *window, float norm)
{
  while (stage >= 0)
    stage = settle_verdict (DET_VERDICT_OPEN, cascade, stage, window, norm)
        ? cascade.stages[stage].on_pass
        : cascade.stages[stage].on_fail;
  return stage == DET_STAGE_ACCEPT;
}
