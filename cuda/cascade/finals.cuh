/* The last stages, which few windows reach. A warp takes one window through
 * them, a node a lane. The tile's memory is held until the last is done, so
 * each chunk is fetched while the one before it is evaluated. */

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

/* What a lane holds of a chunk. */
class LaneNode
{
public:
  DetChunkHead head;

  __device__
  LaneNode (const DetDeviceCascade &cascade, const DetChunk *chunk)
      : head (fetch (&chunk->head)),
        offsets (fetch ((const uint4 *) chunk->offsets[lane ()])),
        node (fetch (&chunk->nodes[lane ()])),
        path (cascade.has_trees ? __ldg (&chunk->paths[lane ()]) : 0)
  {
  }

  /* What it adds to the window's margin. All lanes call this together. */
  __device__ int
  gain (const DetDeviceCascade &cascade, const DetChunk &chunk, Window window,
      float norm) const
  {
    bool left = cascade.is_lbp ? lbp_goes_left (chunk, window)
                               : haar_goes_left (chunk, window, norm);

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
  uint32_t path;

  static __device__ int
  lane ()
  {
    return threadIdx.x % DET_WARP;
  }

  __device__ bool
  is_wide () const
  {
    return head.wide_lanes >> lane () & 1;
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

  /* The sums take these from the last to the first, so that all reads are on
   * their way before any is waited for. */
  __device__ void
  read_terms (
      const uint32_t *words, uint32_t (&terms)[DET_CHUNK_USUAL_TERMS]) const
  {
#pragma unroll
    for (int i = 0; i < DET_CHUNK_USUAL_TERMS; i++)
      terms[i] = *(const volatile uint32_t *) __cvta_shared_to_generic (
          add_offset (__cvta_generic_to_shared (words), i));
  }

  /* Only the words' low halves are added, so only that of the sum is right. */
  __device__ uint32_t
  add_halves (const uint32_t (&terms)[DET_CHUNK_USUAL_TERMS]) const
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
  add_words (const uint32_t (&terms)[DET_CHUNK_USUAL_TERMS]) const
  {
    uint32_t sum = 0;

#pragma unroll
    for (int i = DET_CHUNK_USUAL_TERMS - 1; i >= 0; i--)
      sum += __dp4a ((int) node.weights[i / 4], 1 << i % 4 * 8, 0) * terms[i];
    return sum;
  }

  __device__ bool
  haar_goes_left (const DetChunk &chunk, Window window, float norm) const
  {
    uint32_t terms[DET_CHUNK_USUAL_TERMS], sum;

    read_terms (window.words, terms);
    if ((head.wide_lanes | head.more_terms) == 0)
      return (float) (int16_t) add_halves (terms) * norm < node.threshold;

    int ninth_term = __ldg (&chunk.more_terms[0][lane ()]);

    sum = add_words (terms);
    if (is_wide ()) {
      read_terms (window.next ().words, terms);
      sum = plain_value (sum, add_halves (terms));
    }
#pragma unroll 1
    for (int i = 0; i < head.more_terms; i++) {
      int term = i == 0 ? ninth_term : __ldg (&chunk.more_terms[i][lane ()]);

      sum += (term >> 16) * window[term & 0xffff];
    }
    return (float) (is_wide () ? (int) sum : (int16_t) sum) * norm <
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

    if (head.wide_lanes == 0) {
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
};

/* Walks from the chunk @index through stages that are clearly passed. Returns
 * where that leads to, if it is @end or no chunk. Otherwise it returns the last
 * chunk of a stage that is not, and leaves its @margin. */
__device__ inline int
walk_chunks (const DetDeviceCascade &cascade, int index, int end, Window window,
    float norm, int &margin)
{
  const DetChunk *chunk = cascade.chunks + (uint32_t) index;
  int sum = 0;
  auto leaves = [&] (const LaneNode &own) {
    sum += own.gain (cascade, *chunk, window, norm);
    if (own.head.on_pass != DET_STAGE_GOES_ON) {
      margin = own.head.start + warp_sum (sum);
      sum = 0;
      if (margin < 0)
        return true;
      if (own.head.on_pass < 0 || own.head.on_pass == end) {
        index = own.head.on_pass;
        return true;
      }
    }
    index++;
    chunk++;
    return false;
  };

  /* Two chunks take turns, so that neither is copied. */
  for (LaneNode even (cascade, chunk);;) {
    const LaneNode odd (cascade, chunk + 1);

    if (leaves (even))
      return index;
    even = LaneNode (cascade, chunk + 1);
    if (leaves (odd))
      return index;
  }
}

/* Whether a window that has passed @done queued stages is a hit. Those that
 * were sieves come last. All lanes call this with the same window. */
__device__ inline bool
warp_accepts (
    const DetDeviceCascade &cascade, int done, Window window, float norm)
{
  int rest = stage_after (cascade, done), n_exact = count_exact (cascade, done);
  int end = DET_STAGE_ACCEPT;

  rest = rest < 0 ? rest : cascade.first_chunks[rest];
  for (int index = rest; index != DET_STAGE_REJECT;) {
    if (index == end) {
      if (n_exact == done)
        return true;
      index = cascade.first_chunks[n_exact];
      end = rest;
      n_exact = done;
    }

    int margin;

    index = walk_chunks (cascade, index, end, window, norm, margin);
    if (margin >= 0)
      continue;

    const DetChunk &last = cascade.chunks[index];

    if (is_in_doubt (cascade, margin) &&
        passes_exactly (cascade, last.stage, window, norm))
      index = last.head.on_pass;
    else
      index = cascade.branches ? last.on_fail : DET_STAGE_REJECT;
  }
  return false;
}
