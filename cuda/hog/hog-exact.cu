/* HOG in OpenCV's own order of operations: for any geometry. */

#include "cuda/hog/hog-arguments.h"

constexpr int THREADS = DET_HOG_EXACT_THREADS;

extern "C" __global__ void
__launch_bounds__ (THREADS)
    make_blocks (const __grid_constant__ DetHogArguments args)
{
  const DetHogShape &shape = args.shape;
  const DetHogJob job =
      args.jobs[find_hog_job (args, &DetHogJob::first_block_tile)];
  int index = (blockIdx.x - job.first_block_tile) * THREADS + threadIdx.x;
  int column = index % job.blocks.width, row = index / job.blocks.width;

  if (row < job.blocks.height)
    det_hog_exact_block (&shape, args.pixels, &job.level,
        job.patch.x + column * shape.block_stride.width,
        job.patch.y + row * shape.block_stride.height,
        args.blocks + job.first_value + (int64_t) index * shape.block_values);
}

extern "C" __global__ void
__launch_bounds__ (THREADS)
    score_windows (const __grid_constant__ DetHogArguments args)
{
  const DetHogShape &shape = args.shape;
  int job_index = find_hog_job (args, &DetHogJob::first_score_tile);
  const DetHogJob job = args.jobs[job_index];
  int index = (blockIdx.x - job.first_score_tile) * THREADS + threadIdx.x;

  if (index >= job.patch.columns * job.patch.rows ||
      !is_due (args.due, job.due, index % job.patch.columns,
          index / job.patch.columns))
    return;

  int x = index % job.patch.columns * job.patch.step_x,
      y = index / job.patch.columns * job.patch.step_y;
  double score = det_hog_exact_score (&shape, args.weights,
      exact_block_at (args, job, x, y), shape.block_values,
      (ptrdiff_t) shape.block_values * job.blocks.width);

  if (score >= args.threshold)
    append_candidate (args.output,
        { job_index, job.patch.x + x, job.patch.y + y, (float) score });
}
