/* Scans one tile, from its pixels to its hits.
 *
 * A cascade is bound by reads of shared memory, and packing survivors into full
 * warps would make three of every read through bank conflicts. So there is one
 * queue for each bank, and a lane only ever takes windows whose corner lies in
 * its own bank: all lanes add the same offsets, and never conflict. Once the
 * queues are too uneven for that to pay, a whole warp takes each window.
 */

#pragma once

#include "cuda/cascade/integrals.cuh"
#include "cuda/cascade/stages.cuh"

/* A queue entry is a window's row and which 32 pixels of it hold its corner;
 * the bank tells the rest. */
constexpr int SPANS_IN_ROW = DET_TILE_MAX_WIDTH / DET_WARP;
static_assert (SPANS_IN_ROW * DET_TILE_MAX_ROWS <= 256, "an entry is a byte");

/* On average; with fewer, a warp a window is faster than a lane a window. */
constexpr int LEAST_BUSY_LANES = 6;

/* How many windows of each bank wait for a stage. The counts of three stages
 * take turns: one is read, one filled, and one cleared. */
struct QueueCounts {
  int waiting[3][DET_WARP];
  int next_ticket;
};

class Tile
{
public:
  __device__
  Tile (const DetCascadeArguments &args, int index, uint32_t *memory,
      QueueCounts &counts)
      : args (args), cascade (args.cascade), shape (args.shape),
        memory (memory), counts (counts), lane (threadIdx.x % DET_WARP),
        warp (threadIdx.x / DET_WARP), warps (args.shape.threads / DET_WARP)
  {
    job_index =
        find_job (args.jobs, args.n_jobs, &DetCascadeJob::first_tile, index);
    index -= job ().first_tile;

    int across = det_tiles_across (&shape, &job ().patch),
        down = index / across;
    left = index % across * shape.width;
    top = job ().patch.step_y == 2 ? down * 2 * shape.rows
                                   : down / 2 * 2 * shape.rows + down % 2;
  }

  __device__ void
  scan ()
  {
    const DetPatch patch = job ().patch;
    const DetPlane level = job ().level;
    int width =
        min ((patch.columns - 1) * patch.step_x + 1 - left, shape.width);
    int rows =
        min (((patch.rows - 1) * patch.step_y - top + 2) / 2, shape.rows);

    if (rows <= 0)
      return;
    if (threadIdx.x < sizeof counts / sizeof (int))
      ((int *) &counts)[threadIdx.x] = 0;

    build_integrals (memory, shape, cascade,
        { level.data + (patch.y + top) * level.stride + patch.x + left,
            level.stride, width - 1 + cascade.window.width,
            2 * (rows - 1) + cascade.window.height, rows });
    run_first_stage (patch, width, rows);

    int done = min (cascade.n_queued, 1), turn = 0;
    for (; done < cascade.n_queued && queues_pay (turn); done++, turn++)
      run_queued_stage (done, turn);

    int stage = done == 0 ? 0 : cascade.stages[done - 1].on_pass;
    if (cascade.chunks)
      finish_by_warps (stage, turn);
    else
      finish_by_threads (stage, turn);
  }

private:
  const DetCascadeArguments &args;
  const DetDeviceCascade &cascade;
  const DetTileShape &shape;
  uint32_t *const memory;
  QueueCounts &counts;
  const int lane, warp, warps;
  int job_index;
  int left, top; /* of the first window, in pixels from the patch's */

  __device__ const DetCascadeJob &
  job () const
  {
    return args.jobs[job_index];
  }

  __device__ uint8_t &
  queued (int turn, int place, int bank) const
  {
    return ((uint8_t *) (memory + shape.queues))[turn % 2 *
            det_tile_queue_bytes (shape.width, shape.rows) +
        place * DET_WARP + bank];
  }

  __device__ void
  enqueue (int turn, int bank, int entry)
  {
    queued (turn, atomicAdd (&counts.waiting[turn % 3][bank], 1), bank) = entry;
  }

  __device__ const uint32_t *
  window_of (int entry, int bank) const
  {
    int row_start = entry / SPANS_IN_ROW * shape.pitch;

    return memory + row_start + entry % SPANS_IN_ROW * DET_WARP +
        ((bank - row_start) & (DET_WARP - 1));
  }

  __device__ float
  norm_of (const uint32_t *window) const
  {
    return cascade.is_lbp ? 1 : __uint_as_float (window[shape.norms]);
  }

  __device__ float
  compute_norm (const uint32_t *window) const
  {
    int right = cascade.window.width - 1, bottom = cascade.window.height - 1;
    int upper = row_offset (shape, 1), lower = row_offset (shape, bottom);

    return det_haar_norm ((right - 1) * (bottom - 1),
        det_rect_sum (
            window, upper + 1, upper + right, lower + 1, lower + right),
        window[shape.norms + right] - window[shape.norms + 1]);
  }

  /* Runs on every window. A warp goes along a row, or at step 2 along two rows,
   * which then lie in the even and the odd banks. */
  __device__ void
  run_first_stage (const DetPatch &patch, int width, int rows)
  {
    int step = patch.step_x, lanes_in_row = DET_WARP / step;
    int place = lane & (lanes_in_row - 1);
    uint32_t lanes_to_the_left = ((1u << place) - 1) << (lane - place);

    for (int first_row = warp * step; first_row < rows;
         first_row += warps * step) {
      int row = first_row + (lane >= lanes_in_row);
      DetSkipWord *map = args.skip_map + job ().first_map_word +
          ((top + 2 * row) >> (step - 1)) * det_skip_words_in_row (&patch);

      for (int x = place * step; x - place * step < width; x += DET_WARP) {
        bool exists = x < width && row < rows;
        int offset = row * shape.pitch + x;
        uint32_t *window = memory + offset;
        float norm = exists;

        if (!cascade.is_lbp) {
          /* The norm overwrites a sum of squares that is no longer needed. */
          norm = exists ? compute_norm (window) : 0;
          __syncwarp ();
          window[shape.norms] = __float_as_uint (norm);
        }

        bool fails = norm != 0 && cascade.n_queued > 0 &&
            !thread_passes_first (cascade, window, norm);
        uint32_t failures = __ballot_sync (ALL_LANES, fails);

        if (exists && lane % DET_SKIP_WORD_BITS == 0)
          map[((left + x) >> (step - 1)) / DET_SKIP_WORD_BITS] =
              failures >> lane;

        /* OpenCV skips a window after an odd run of failures. Where the run
         * starts out of this warp's sight, the last kernel finds out. */
        uint32_t before_run = ~failures & lanes_to_the_left;
        bool skipped = before_run != 0 && (lane + __clz (before_run)) % 2 != 0;

        if (norm != 0 && !fails && !skipped)
          enqueue (0, offset % DET_WARP, row * SPANS_IN_ROW + x / DET_WARP);
      }
    }
    __syncthreads ();
  }

  /* The same in every thread of the block. */
  __device__ bool
  queues_pay (int turn) const
  {
    int waiting = counts.waiting[turn % 3][lane];
    int least_lanes = cascade.chunks ? LEAST_BUSY_LANES : 0;

    return __all_sync (ALL_LANES, warp_sum (waiting) > least_lanes * waiting);
  }

  __device__ void
  run_queued_stage (int stage, int turn)
  {
    int waiting = counts.waiting[turn % 3][lane];

    if (warp == 0)
      counts.waiting[(turn + 2) % 3][lane] = 0;
    for (int place = warp; __any_sync (ALL_LANES, place < waiting);
         place += warps) {
      if (place < waiting) {
        int entry = queued (turn, place, lane);
        const uint32_t *window = window_of (entry, lane);

        if (thread_passes_later (cascade, stage, window, norm_of (window)))
          enqueue (turn + 1, lane, entry);
      }
    }
    __syncthreads ();
  }

  __device__ void
  report (const uint32_t *window) const
  {
    int offset = window - memory;

    append_candidate (args.output,
        { job_index, left + offset % shape.pitch,
            top + offset / shape.pitch * 2, 0 });
  }

  __device__ void
  finish_by_threads (int first_stage, int turn)
  {
    for (int place = warp; place < counts.waiting[turn % 3][lane];
         place += warps) {
      const uint32_t *window = window_of (queued (turn, place, lane), lane);

      if (thread_accepts (cascade, first_stage, window, norm_of (window)))
        report (window);
    }
  }

  /* Some windows take far longer than others, so each warp fetches its next one
   * from a shared counter. */
  __device__ void
  finish_by_warps (int first_stage, int turn)
  {
    int waiting = counts.waiting[turn % 3][lane];
    int first_chunk =
        first_stage < 0 ? first_stage : cascade.first_chunks[first_stage];
    int tickets_end = warp_prefix_sum (waiting);

    for (int ticket = warp;;) {
      int bank = __popc (__ballot_sync (ALL_LANES, tickets_end <= ticket));

      if (bank == DET_WARP)
        return;

      int place = ticket - __shfl_sync (ALL_LANES, tickets_end - waiting, bank);
      const uint32_t *window = window_of (queued (turn, place, bank), bank);
      bool is_hit = cascade.is_lbp
          ? warp_accepts<true> (cascade, first_chunk, window, 1)
          : warp_accepts<false> (
                cascade, first_chunk, window, norm_of (window));

      if (lane == 0) {
        if (is_hit)
          report (window);
        ticket = warps + atomicAdd (&counts.next_ticket, 1);
      }
      ticket = __shfl_sync (ALL_LANES, ticket, 0);
    }
  }
};
