/* The last stages, which few windows reach. A warp takes one window through
 * them, a node a lane. The tile's memory is held until the last is done, so
 * what counts is how seldom a warp waits: it evaluates two plain chunks
 * abreast, without a branch. */

#pragma once

#include "cuda/cascade/stages.cuh"

template <typename T>
__device__ inline T
fetch (const T *address)
{
  static_assert (sizeof (T) == sizeof (uint4));
  uint4 words;
  T value;

  /* Volatile, or it would be moved down to where it is needed. */
  asm volatile("ld.global.nc.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(words.x), "=r"(words.y), "=r"(words.z), "=r"(words.w)
               : "l"(address));
  memcpy (&value, &words, sizeof value);
  return value;
}

/* What a lane holds of a chunk. Whole warps call its methods. */
class LaneNode
{
public:
  __device__ void
  load (const DetDeviceCascade &cascade, const DetChunk &chunk)
  {
    offsets = fetch ((const uint4 *) chunk.offsets[lane ()]);
    node = fetch (&chunk.nodes[lane ()]);
    path = cascade.has_trees ? __ldg (&chunk.paths[lane ()]) : 0;
  }

  __device__ void
  read_terms (Window window)
  {
#pragma unroll
    for (int i = 0; i < DET_CHUNK_USUAL_TERMS; i++)
      terms[i] = *(const volatile uint32_t *) __cvta_shared_to_generic (
          add_offset (__cvta_generic_to_shared (window.words), i));
  }

  /* In a plain chunk, after read_terms(). Scaling changes no rounding. */
  __device__ bool
  plain_goes_left (float norm) const
  {
    return (float) (int) (add_halves () << 16) * (norm * 0x1p-16f) <
        node.threshold;
  }

  __device__ bool
  haar_goes_left (const DetChunk &chunk, Window window, float norm)
  {
    int n_more_terms = __ldg (&chunk.n_more_terms);
    int ninth_term = __ldg (&chunk.more_terms[0][lane ()]);
    bool is_wide = __ldg (&chunk.wide_lanes) >> lane () & 1;
    auto value_of = [&] (int term) {
      return (term >> 16) * window[term & 0xffff];
    };

    read_terms (window);

    uint32_t more = value_of (ninth_term), sum = add_words ();

    if (is_wide) {
      read_terms (window.next ());
      sum = plain_value (sum, add_halves ());
    }
    sum += more;
#pragma unroll 1
    for (int i = 1; i < n_more_terms; i++)
      sum += value_of (__ldg (&chunk.more_terms[i][lane ()]));
    return (float) (is_wide ? (int) sum : (int16_t) sum) * norm <
        node.threshold;
  }

  __device__ bool
  lbp_goes_left (const DetChunk &chunk, Window window) const
  {
    uint32_t start = __cvta_generic_to_shared (window.words), corners[16];
    auto corner = [&] (int i) {
      return Window{ (const uint32_t *) __cvta_shared_to_generic (
                         add_offset (add_offset (start, i / 4), 4 + i % 4)),
        window.step };
    };

    if (__ldg (&chunk.wide_lanes) == 0) {
#pragma unroll
      for (int i = 0; i < 16; i++)
        corners[i] = *corner (i).words << 16;
    } else {
#pragma unroll
      for (int i = 0; i < 16; i++)
        corners[i] = corner (i)[0];
    }
    return det_lbp_code_goes_left (corners, chunk.categories[lane ()]);
  }

  /* What it adds to the window's margin. */
  __device__ int
  gain (const DetDeviceCascade &cascade, bool left) const
  {
    if (cascade.has_trees) {
      uint32_t turns_before =
          __funnelshift_r (0, __ballot_sync (ALL_LANES, left), lane ());

      left &= ((turns_before ^ path) & path << DET_PATH_BITS) == 0;
    }
    return left ? node.gain : 0;
  }

private:
  uint4 offsets;
  DetChunkNode node;
  uint32_t path, terms[DET_CHUNK_USUAL_TERMS];

  static __device__ int
  lane ()
  {
    return threadIdx.x % DET_WARP;
  }

  /* @start plus the @i-th offset in bytes, in one instruction. */
  __device__ uint32_t
  add_offset (uint32_t start, int i) const
  {
    uint32_t two = i < 2 ? offsets.x
        : i < 4          ? offsets.y
        : i < 6          ? offsets.z
                         : offsets.w;

    return __dp2a_lo (two, 4u << i % 2 * 8, start);
  }

  /* Only the words' low halves are added, so only that of the sum is right.
   * The last term comes first, so that all reads are on their way before any is
   * waited for. */
  __device__ uint32_t
  add_halves () const
  {
    int sum = 0;

#pragma unroll
    for (int i = DET_CHUNK_USUAL_TERMS - 2; i >= 0; i -= 2) {
      int halves = __byte_perm (terms[i], terms[i + 1], 0x5410);
      int weights = node.weights[i / 4];

      sum = i % 4 ? __dp2a_hi (halves, weights, sum)
                  : __dp2a_lo (halves, weights, sum);
    }
    return sum;
  }

  __device__ uint32_t
  add_words () const
  {
    uint32_t sum = 0;

#pragma unroll
    for (int i = DET_CHUNK_USUAL_TERMS - 1; i >= 0; i--)
      sum += __dp4a ((int) node.weights[i / 4], 1 << i % 4 * 8, 0) * terms[i];
    return sum;
  }
};

template <int COUNT>
__device__ inline int
plain_gains (const DetDeviceCascade &cascade, const DetChunk *chunks,
    Window window, float norm)
{
  LaneNode nodes[COUNT];
  int sum = 0;

#pragma unroll
  for (int i = 0; i < COUNT; i++)
    nodes[i].load (cascade, chunks[i]);
#pragma unroll
  for (LaneNode &node : nodes)
    node.read_terms (window);
#pragma unroll
  for (const LaneNode &node : nodes)
    sum += node.gain (cascade, node.plain_goes_left (norm));
  return sum;
}

__device__ inline bool
warp_passes (
    const DetDeviceCascade &cascade, int index, Window window, float norm)
{
  const DetChunkedStage stage = fetch (&cascade.chunked_stages[index]);
  const DetChunk *chunk = cascade.chunks + (uint32_t) stage.first;
  int sum = 0, n_plain = cascade.is_lbp ? 0 : stage.end - stage.first_plain;

#pragma unroll 1
  for (int i = stage.first; i < stage.first_plain; i++, chunk++) {
    LaneNode node;

    node.load (cascade, *chunk);
    sum += node.gain (cascade,
        cascade.is_lbp ? node.lbp_goes_left (*chunk, window)
                       : node.haar_goes_left (*chunk, window, norm));
  }
#pragma unroll 1
  for (; n_plain >= 2; n_plain -= 2, chunk += 2)
    sum += plain_gains<2> (cascade, chunk, window, norm);
  if (n_plain > 0)
    sum += plain_gains<1> (cascade, chunk, window, norm);

  int margin = stage.start + warp_sum (sum);

  return margin >= 0 ||
      (is_in_doubt (cascade, margin) &&
          passes_exactly (cascade, index, window, norm));
}

/* Whether a window that has passed @done queued stages is a hit. Those that
 * were sieves come last. All lanes call this with the same window. */
__device__ inline bool
warp_accepts (
    const DetDeviceCascade &cascade, int done, Window window, float norm)
{
  int stage = stage_after (cascade, done);

  while (stage >= 0) {
    int on_pass = __ldg (&cascade.stages[stage].on_pass),
        on_fail = cascade.branches ? __ldg (&cascade.stages[stage].on_fail)
                                   : DET_STAGE_REJECT;

    stage = warp_passes (cascade, stage, window, norm) ? on_pass : on_fail;
  }
  if (stage == DET_STAGE_REJECT)
    return false;
#pragma unroll 1
  for (stage = count_exact (cascade, done); stage < done; stage++) {
    if (!warp_passes (cascade, stage, window, norm))
      return false;
  }
  return true;
}
