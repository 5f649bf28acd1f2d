/* Scores exactly the windows that the fast kernels left undecided, and hands a
 * batch's hits to the host. About every other frame has such a window, and the
 * whole GPU waits for it, so even that one is spread over many threads. */

#include "cuda/hog/hog-arguments.h"

namespace
{

constexpr int THREADS = DET_HOG_CONFIRM_THREADS, VALUES = DET_HOG_BLOCK_VALUES;

/* Of a window's blocks, in the order of the weights. */
__device__ int2
block_corner (const DetHogArguments &args, const DetHit &window, int block)
{
  int high = args.shape.window_blocks.height;

  return make_int2 (window.x + block / high * DET_HOG_CELL,
      window.y + block % high * DET_HOG_CELL);
}

__device__ float *
block_values (const DetHogArguments &args, const DetHogJob &job, int2 corner)
{
  return exact_block_at (
      args, job, corner.x - job.patch.x, corner.y - job.patch.y);
}

/* Each thread votes for one pixel, into a histogram of its own. Adding those up
 * in order gives OpenCV's sums, as adding zeros changes nothing. */
__device__ void
remake_block (const DetHogArguments &args, const DetHit &window, int block)
{
  __shared__ float votes[THREADS][VALUES + 1], histogram[VALUES];
  const DetHogJob job = args.jobs[window.level];
  const DetHogPixel &pixel = args.pixels[threadIdx.x];
  int2 corner = block_corner (args, window, block);

  for (float &value : votes[threadIdx.x])
    value = 0;
  det_hog_add_vote (votes[threadIdx.x], &pixel,
      det_hog_vote_at (
          &args.shape, &job.level, corner.x + pixel.x, corner.y + pixel.y));
  __syncthreads ();

  if (threadIdx.x < VALUES) {
    float sum = 0;

#pragma unroll 32
    for (int i = 0; i < THREADS; i++)
      sum += votes[i][threadIdx.x];
    histogram[threadIdx.x] = sum;
  }
  __syncthreads ();

  if (threadIdx.x == 0) {
    DetHogShape shape = args.shape;

    shape.block_values = VALUES; /* as a constant, for the loops to unroll */
    det_hog_normalize (&shape, histogram);
  }
  __syncthreads ();
  if (threadIdx.x < VALUES)
    block_values (args, job, corner)[threadIdx.x] = histogram[threadIdx.x];
}

/* det_hog_exact_score() with a lane a block. */
__device__ double
score_by_warp (const DetHogArguments &args, const DetHit &window)
{
  constexpr int AT_ONCE = 4;
  int n_blocks =
      args.shape.window_blocks.width * args.shape.window_blocks.height;
  double score = args.shape.bias;

  for (int first = 0; first < n_blocks; first += AT_ONCE * DET_WARP) {
    double terms[AT_ONCE];

#pragma unroll
    for (int i = 0; i < AT_ONCE; i++) {
      int block = first + i * DET_WARP + threadIdx.x % DET_WARP,
          nearest = min (block, n_blocks - 1);
      double term = det_hog_add_block_score (0,
          block_values (args, args.jobs[window.level],
              block_corner (args, window, nearest)),
          args.weights + nearest * VALUES, VALUES);

      terms[i] = block < n_blocks ? term : 0;
    }
    for (double term : terms) {
      for (int lane = 0; lane < DET_WARP; lane++)
        score += __shfl_sync (ALL_LANES, term, lane);
    }
  }
  return score;
}

/* Calls @visit, in all lanes, with each lane's index whose flag is set. */
template <typename Visit>
__device__ void
for_each_flagged_lane (bool flag, Visit visit)
{
  for (uint32_t lanes = __ballot_sync (ALL_LANES, flag); lanes;
       lanes &= lanes - 1)
    visit (__ffs (lanes) - 1);
}

} // namespace

/* Launched in teams, with a block of threads for each of a window's blocks. The
 * fast values are no longer needed, so the exact ones take their memory. */
extern "C" __global__ void
__launch_bounds__ (THREADS)
    remake_blocks (const __grid_constant__ DetHogArguments args)
{
  const DetHit *candidates = args.output.candidates->hits;
  uint32_t count = count_candidates (args.output);
  int team_size =
      args.shape.window_blocks.width * args.shape.window_blocks.height;
  auto is_undecided = [&] (uint32_t i) {
    return i < count && isnan (candidates[i].score) &&
        is_in_batch (args, candidates[i]);
  };

  for (uint32_t start = blockIdx.x / team_size * THREADS; start < count;
       start += gridDim.x / team_size * THREADS) {
    if (!__syncthreads_or (is_undecided (start + threadIdx.x)))
      continue;
    for (uint32_t first = start; first < start + THREADS; first += DET_WARP)
      for_each_flagged_lane (
          is_undecided (first + threadIdx.x % DET_WARP), [&] (int lane) {
            remake_block (
                args, candidates[first + lane], blockIdx.x % team_size);
          });
  }
}

extern "C" __global__ void
__launch_bounds__ (THREADS)
    confirm_hits (const __grid_constant__ DetHogArguments args)
{
  const DetHit *candidates = args.output.candidates->hits;
  uint32_t count = count_candidates (args.output);
  int own_lane = threadIdx.x % DET_WARP;

  for (uint32_t first = blockIdx.x * THREADS + threadIdx.x - own_lane;
       first < count; first += gridDim.x * THREADS) {
    DetHit hit = candidates[min (first + own_lane, count - 1)];
    bool is_own = first + own_lane < count && is_in_batch (args, hit);

    hit.level = hit.score == DET_HOG_MISSED ? DET_HIT_DROPPED
                                            : args.jobs[hit.level].patch.level;
    for_each_flagged_lane (is_own && isnan (hit.score), [&] (int lane) {
      double score = score_by_warp (args, candidates[first + lane]);

      if (lane == own_lane) {
        hit.score = score;
        hit.level = score >= args.threshold ? hit.level : DET_HIT_DROPPED;
      }
    });
    if (is_own)
      store_hit (args.output.confirmed, first + own_lane, hit);
  }
  if (args.is_last_batch)
    close_list (args.output);
}
