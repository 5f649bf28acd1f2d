/* Drops the hits that OpenCV never visits: it skips the window after each one
 * that fails the first stage, so a window is visited if the run of such
 * failures to its left is even. Applying that last keeps tiles independent. */

#include "cuda/cascade/cascade-arguments.h"

static __device__ bool
is_visited (const DetSkipWord *failures, int column)
{
  int word = column / DET_SKIP_WORD_BITS;
  uint32_t before_run =
      ~failures[word] & ((1u << column % DET_SKIP_WORD_BITS) - 1);

  while (before_run == 0 && word > 0)
    before_run = (DetSkipWord) ~failures[--word];

  int run_start = word * DET_SKIP_WORD_BITS + 32 - __clz (before_run);
  return (column - run_start) % 2 == 0;
}

extern "C" __global__ void
confirm_hits (const DetCascadeArguments args)
{
  uint32_t count = report_count (args.output);

  for (uint32_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count;
       i += gridDim.x * blockDim.x) {
    DetHit hit = args.output.candidates->hits[i];
    const DetCascadeJob &job = args.jobs[hit.level];
    const DetPatch &patch = job.patch;
    const DetSkipWord *failures = args.skip_map + job.first_map_word +
        hit.y / patch.step_y * det_skip_words_in_row (&patch);
    int level = is_visited (failures, hit.x / patch.step_x) ? patch.level
                                                            : DET_HIT_DROPPED;

    store_hit (args.output.confirmed, i,
        { level, patch.x + hit.x, patch.y + hit.y, 0 });
  }
}
