/* Drops the hits that OpenCV never visits: it skips the window after each one
 * that fails the first stage, so a window is visited if the run of such
 * failures to its left is even. Applying that last keeps tiles independent. */

#include "cuda/cascade/cascade-arguments.h"

static __device__ bool
is_visited (const DetCascadeArguments &args, const DetCascadeJob &job,
    int column, int row)
{
  const uint32_t *failures = args.skip_map + job.first_map_word +
      row * det_skip_words_in_row (&job.patch);
  int in_word = DET_WARP / job.patch.step_x, word_shift = __ffs (in_word) - 1;
  bool is_odd = false;

  while (--column >= 0 && is_due (args.due, job.due, column, row) &&
      failures[column >> word_shift] >>
              ((column & (in_word - 1)) / 2 + column % 2 * 16) &
          1)
    is_odd = !is_odd;
  return !is_odd;
}

extern "C" __global__ void
confirm_hits (const __grid_constant__ DetCascadeArguments args)
{
  uint32_t count = count_candidates (args.output);

  for (uint32_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count;
       i += gridDim.x * blockDim.x) {
    DetHit hit = args.output.candidates->hits[i];
    const DetCascadeJob &job = args.jobs[hit.level];
    const DetPatch &patch = job.patch;
    int level =
        is_visited (args, job, hit.x / patch.step_x, hit.y / patch.step_y)
        ? patch.level
        : DET_HIT_DROPPED;

    store_hit (args.output.confirmed, i,
        { level, patch.x + hit.x, patch.y + hit.y, 0 });
  }
  close_list (args.output);
}
