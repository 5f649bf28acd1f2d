/* Fast-Hessian keypoints in five launches: two make the integral, one finds the
 * blobs of all layers and octaves, and two sort out the strongest. */

#include "cuda/keypoints/hessian.h"

namespace
{

constexpr int ROW_THREADS = DET_HESSIAN_ROW_THREADS;
constexpr int BLOCK_COLUMNS = DET_HESSIAN_BLOCK_COLUMNS;
constexpr int SEGMENTS = DET_HESSIAN_SEGMENTS;
constexpr int WIDTH = DET_HESSIAN_TILE_WIDTH, HEIGHT = DET_HESSIAN_TILE_HEIGHT;
constexpr int SORT_THREADS = DET_HESSIAN_SORT_THREADS;
constexpr int BUCKETS = DET_HESSIAN_BUCKETS;

struct Prefix {
  uint32_t before, total;
};

/* Sums @value over the threads before this one, and over the whole block. */
template <int THREADS>
__device__ Prefix
scan_block (uint32_t value)
{
  __shared__ uint32_t warp_totals[THREADS / DET_WARP];
  int lane = threadIdx.x % DET_WARP, warp = threadIdx.x / DET_WARP;
  uint32_t running = warp_prefix_sum (value);

  if (lane == DET_WARP - 1)
    warp_totals[warp] = running;
  __syncthreads ();

  Prefix prefix = { running - value, 0 };
  for (int other = 0; other < THREADS / DET_WARP; other++) {
    prefix.before += other < warp ? warp_totals[other] : 0;
    prefix.total += warp_totals[other];
  }
  /* The next call overwrites the totals. */
  __syncthreads ();
  return prefix;
}

struct Sample {
  DetOctave octave;
  int column, row;
};

/* The last octave comes first: its scattered loads make its tiles the slowest,
 * and they would otherwise run on alone at the end. */
__device__ Sample
sample_of_thread (const DetHessianArguments &args, int x, int y)
{
  for (int index = args.octaves - 1, tile = blockIdx.x;; index--) {
    DetOctave octave =
        det_octave_of_frame (args.gray.width, args.gray.height, index);
    DetSize tiles = det_hessian_tiles (octave);

    if (tile < tiles.width * tiles.height)
      return { octave,
        DET_HESSIAN_BORDER + tile % tiles.width * (WIDTH - 2) + x,
        DET_HESSIAN_BORDER + tile / tiles.width * (HEIGHT - 2) + y };
    tile -= tiles.width * tiles.height;
  }
}

/* The bits of positive floats are in the order of their values. This gives each
 * halving of the response 128 buckets, from above the greatest possible down.
 */
__device__ uint32_t
bucket_of (const DetBlob &blob)
{
  uint32_t below_top =
      __float_as_uint (16384.0f) - __float_as_uint (fabsf (blob.response));

  return min (below_top >> 16, BUCKETS - 1u);
}

/* If the list overflowed, skip the sort: the host enlarges it and repeats. */
__device__ uint32_t
count_sortable (const DetHessianArguments &args)
{
  return args.tally->n_blobs <= args.capacity ? args.tally->n_blobs : 0;
}

} // namespace

/* Each entry becomes the sum of the pixels to its left in its own row. */
extern "C" __global__ void
__launch_bounds__ (ROW_THREADS) integrate_rows (const DetHessianArguments args)
{
  constexpr int RUN = 8;
  const uint8_t *pixels =
      args.gray.data + (ptrdiff_t) blockIdx.x * args.gray.stride;
  int stride = args.integral.stride;
  uint32_t *row = args.integral.sums + blockIdx.x * stride;
  uint32_t carried = 0;

  for (int left = 0; left < stride; left += ROW_THREADS * RUN) {
    int x = left + threadIdx.x * RUN;
    uint32_t sums[RUN + 1] = { 0 };

#pragma unroll
    for (int i = 0; i < RUN; i++)
      sums[i + 1] = sums[i] + (x + i < args.gray.width ? pixels[x + i] : 0);

    Prefix prefix = scan_block<ROW_THREADS> (sums[RUN]);
    uint32_t base = carried + prefix.before;

    carried += prefix.total;
#pragma unroll
    for (int odd = 0; odd < 2; odd++) {
      if (x < stride)
        *(uint4 *) (row + det_hessian_integral_column (stride, x + odd)) =
            make_uint4 (base + sums[odd], base + sums[2 + odd],
                base + sums[4 + odd], base + sums[6 + odd]);
    }
  }
}

/* Each entry becomes the sum of the entries above it. */
extern "C" __global__ void
__launch_bounds__ (BLOCK_COLUMNS *SEGMENTS)
    integrate_columns (const DetHessianArguments args)
{
  __shared__ uint32_t totals[SEGMENTS][BLOCK_COLUMNS];
  int x = threadIdx.x % BLOCK_COLUMNS, segment = threadIdx.x / BLOCK_COLUMNS;
  int length = det_divide_up (args.gray.height, SEGMENTS);
  int top = segment * length, bottom = min (top + length, args.gray.height);
  int stride = args.integral.stride;
  uint32_t *column = args.integral.sums + blockIdx.x * BLOCK_COLUMNS + x;
  uint32_t sum = 0;

#pragma unroll 8
  for (int y = top; y < bottom; y++)
    sum += column[y * stride];
  totals[segment][x] = sum;
  __syncthreads ();

  sum = 0;
  for (int above = 0; above < segment; above++)
    sum += totals[above][x];
  for (int y = top; y < bottom; y++) {
    uint32_t own = column[y * stride];

    column[y * stride] = sum;
    sum += own;
  }
}

/* A thread for each sample. Responses never leave shared memory. */
extern "C" __global__ void
__launch_bounds__ (WIDTH *HEIGHT, 2) find_blobs (const DetHessianArguments args)
{
  __shared__ float responses[DET_HESSIAN_LAYERS * HEIGHT * WIDTH];
  int x = threadIdx.x % WIDTH, y = threadIdx.x / WIDTH;
  auto [octave, column, row] = sample_of_thread (args, x, y);

  if (column < octave.columns - DET_HESSIAN_BORDER &&
      row < octave.rows - DET_HESSIAN_BORDER) {
    const uint32_t *origin =
        det_hessian_origin (args.integral, octave.index, column, row);

#pragma unroll
    for (int layer = 0; layer < DET_HESSIAN_LAYERS; layer++)
      responses[layer * HEIGHT * WIDTH + threadIdx.x] = det_hessian_response (
          origin, args.integral.stride, octave.index, layer);
  }
  __syncthreads ();
  if (x == 0 || x == WIDTH - 1 || y == 0 || y == HEIGHT - 1)
    return;

  for (int layer = 1; layer <= 2; layer++) {
    DetNeighbourhood around = {
      &responses[layer * HEIGHT * WIDTH + threadIdx.x], WIDTH, HEIGHT * WIDTH
    };
    DetBlob blob;

    if (!det_hessian_find_blob (
            around, octave, layer, column, row, args.threshold, &blob))
      continue;
    uint32_t index = atomicAdd (&args.tally->n_blobs, 1);

    atomicAdd (&args.tally->sizes[bucket_of (blob)], 1);
    if (index < args.capacity)
      args.found[index] = blob;
  }
}

/* A counting sort. Every block works out where the buckets start, which is
 * cheaper than a launch that does it once. */
extern "C" __global__ void
__launch_bounds__ (SORT_THREADS) group_blobs (const DetHessianArguments args)
{
  constexpr int RUN = BUCKETS / SORT_THREADS;
  __shared__ uint32_t starts[BUCKETS];
  DetBlobTally &tally = *args.tally;
  uint32_t n_blobs = count_sortable (args), sums[RUN + 1] = { 0 };

#pragma unroll
  for (int i = 0; i < RUN; i++)
    sums[i + 1] = sums[i] + tally.sizes[threadIdx.x * RUN + i];
  uint32_t base = scan_block<SORT_THREADS> (sums[RUN]).before;
#pragma unroll
  for (int i = 0; i < RUN; i++) {
    starts[threadIdx.x * RUN + i] = base + sums[i];
    if (blockIdx.x == 0)
      tally.starts[threadIdx.x * RUN + i] = base + sums[i];
  }
  __syncthreads ();

  for (uint32_t i = blockIdx.x * SORT_THREADS + threadIdx.x; i < n_blobs;
       i += gridDim.x * SORT_THREADS) {
    DetBlob blob = args.found[i];
    uint32_t bucket = bucket_of (blob);

    args.grouped[starts[bucket] + atomicAdd (&tally.filled[bucket], 1)] = blob;
  }
}

/* A blob's rank is the start of its bucket plus those in it that precede it,
 * whatever order the atomics left them in. */
extern "C" __global__ void
__launch_bounds__ (SORT_THREADS) rank_blobs (const DetHessianArguments args)
{
  uint32_t first = blockIdx.x * SORT_THREADS + threadIdx.x;
  uint32_t n_blobs = count_sortable (args);

  if (first == 0)
    args.report->n_found = args.tally->n_blobs;

  for (uint32_t i = first; i < n_blobs; i += gridDim.x * SORT_THREADS) {
    DetBlob blob = args.grouped[i];
    uint32_t bucket = bucket_of (blob), rank = args.tally->starts[bucket];
    const DetBlob *rivals = args.grouped + rank;
    uint32_t n_rivals = args.tally->sizes[bucket];

    if (rank >= args.max_points)
      return;
    for (uint32_t rival = 0; rival < n_rivals && rank < args.max_points;
         rival++)
      rank += det_blob_precedes (&rivals[rival], &blob);
    if (rank < args.max_points)
      args.report->blobs[rank] = blob;
  }
}
