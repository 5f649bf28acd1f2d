/* Scans one tile, from its pixels to its hits.
 *
 * A cascade is bound by reads of shared memory. So a thread takes a pair of
 * windows side by side, which share their reads and mostly their fate. Packing
 * the surviving pairs into full warps would make three of every read through
 * bank conflicts. So there is one queue for each bank, and a lane only ever
 * takes pairs whose corner lies in its own bank: all lanes add the same
 * offsets, and never conflict. Once the queues are too uneven for that to pay,
 * the windows that are left go to the finals.
 */

#pragma once

#include "cuda/cascade/finals.cuh"
#include "cuda/cascade/integrals.cuh"

/* A queue entry is a pair's offset in bytes, plus its set of live windows. */
constexpr int BOTH = FIRST | SECOND;

struct TileCounts {
  /* How many pairs of each bank wait for a stage. The counts of three stages
   * take turns: one is read, one filled, and one cleared. */
  int waiting[3][DET_WARP];
  int next_ticket;
};

static_assert (sizeof (TileCounts) <= DET_TILE_STATIC_BYTES);

template <bool IS_SHARED> class Tile
{
public:
  __device__
  Tile (const DetCascadeArguments &args, int index, uint32_t *memory,
      TileCounts &counts)
      : args (args), cascade (args.cascade), shape (args.shape),
        memory (memory), counts (counts), lane (threadIdx.x % DET_WARP),
        warp (threadIdx.x / DET_WARP), warps (args.shape.threads / DET_WARP),
        start (args.tiles[index]), step (start.step)
  {
  }

  __device__ void
  scan ()
  {
    const DetTileStart own = start;

    if (args.due &&
        !any_is_due (args.due, job ().due, { own.left / step, own.top / step },
            { (own.left + own.width - 1) / step,
                (own.top + 2 * (own.rows - 1)) / step }))
      return;
    if (threadIdx.x < sizeof counts / sizeof (int))
      ((int *) &counts)[threadIdx.x] = 0;

    build_integrals (memory, shape, cascade,
        { own.pixels, own.stride, own.width - 1 + cascade.window.width,
            2 * (own.rows - 1) + cascade.window.height, own.rows, step });
    if (step == 1)
      run_first_stage<1> (own);
    else
      run_first_stage<2> (own);
    __syncthreads ();

    int done = min (cascade.n_queued, 1), turn = 0;
    while (done < cascade.n_queued && run_queued_stage (done, turn))
      done++, turn++;

    if (IS_SHARED && cascade.chunks)
      finish_by_warps (done, turn);
    else
      finish_by_threads (done, turn);
  }

private:
  const DetCascadeArguments &args;
  const DetDeviceCascade &cascade;
  const DetTileShape &shape;
  uint32_t *const memory;
  TileCounts &counts;
  const int lane, warp, warps;
  const DetTileStart &start;
  const int step;

  __device__ const DetCascadeJob &
  job () const
  {
    return args.jobs[start.job];
  }

  /* The queues of two stages in turn are the halves of the same words. */
  __device__ uint16_t &
  queued (int turn, int place, int bank) const
  {
    return ((uint16_t *) (memory + shape.queues + place * DET_WARP +
        bank))[turn & 1];
  }

  __device__ Window
  window_of (int entry) const
  {
    return { (const uint32_t *) ((const char *) memory + (entry & ~BOTH)),
      step };
  }

  __device__ float
  norm_of (Window window) const
  {
    return cascade.is_lbp ? 1 : __uint_as_float (window.words[shape.norms]);
  }

  __device__ int
  due_windows (int alive, int column, int row) const
  {
    return (alive & FIRST && is_due (args.due, job ().due, column, row)) *
        FIRST +
        (alive & SECOND && is_due (args.due, job ().due, column + 1, row)) *
        SECOND;
  }

  /* Returns those of the @alive windows that are not flat. Their norms
   * overwrite sums of squares that are no longer needed. */
  __device__ int
  store_norms (Window window, int alive, float2 &norms)
  {
    int right = cascade.window.width - 1, bottom = cascade.window.height - 1;
    int upper = row_offset (shape, 1), lower = row_offset (shape, bottom);
    int area = (right - 1) * (bottom - 1);
    auto inner_sum = [&] (int i) {
      return det_rect_sum (window.words + i * window.step, upper + 1,
          upper + right, lower + 1, lower + right);
    };
    uint32_t *first = (uint32_t *) window.words + shape.norms,
             *second = first + window.step;
    uint2 squares = { first[right] - first[1], second[right] - second[1] };
    int2 sums = { inner_sum (0), inner_sum (1) };

    sums.x = plain_value (sums.x, sums.y);
    sums.y = 255 * window.step * (bottom - 1) <= INT16_MAX
        ? sums.x + (int16_t) (sums.y - sums.x)
        : plain_value (sums.y, inner_sum (2));

    norms = { norm_in_float (area, sums.x, squares.x),
      norm_in_float (area, sums.y, squares.y) };
    if (alive && (norms.x < 0 || norms.y < 0))
      norms = { norm_in_double (area, sums.x, squares.x),
        norm_in_double (area, sums.y, squares.y) };
    __syncwarp ();
    *first = __float_as_uint (norms.x);
    *second = __float_as_uint (norms.y);
    return alive & ((norms.x != 0) * FIRST + (norms.y != 0) * SECOND);
  }

  /* OpenCV skips a window after an odd run of failures. Where a run starts out
   * of this warp's sight, the last kernel finds out. Takes the lanes whose
   * first or second window has failed, and those to the left in this row. */
  __device__ int
  skipped_windows (
      uint32_t firsts, uint32_t seconds, uint32_t to_the_left) const
  {
    uint32_t before_run = ~(firsts & seconds) & to_the_left;
    bool is_odd = seconds >> (31 - __clz (before_run | 1)) & 1;

    if (before_run != 0 && is_odd)
      return FIRST;
    return before_run != 0 && (firsts >> lane & 1) ? SECOND : 0;
  }

  /* Runs on every pair. A warp takes as many rows as it needs to have a pair in
   * every bank, and goes along them. */
  template <int STEP>
  __device__ void
  run_first_stage (const DetTileStart &own)
  {
    constexpr int ROWS = 2 * STEP, LANES_IN_ROW = DET_WARP / ROWS;
    constexpr uint32_t ROW_OF_LANES = (1u << LANES_IN_ROW) - 1;
    int width = own.width, rows = own.rows;
    int place = lane % LANES_IN_ROW, row_lane = lane - place;
    uint32_t to_the_left = ((1u << place) - 1) << row_lane;

    for (int first_row = warp * ROWS; first_row < rows;
         first_row += warps * ROWS) {
      int row = first_row + lane / LANES_IN_ROW;
      uint32_t *map = args.skip_map + own.first_map_word + row * own.map_pitch;

#pragma unroll 1
      for (int span = 0; span < width; span += DET_WARP, map++) {
        int x = span + place * ROWS, offset = row * shape.pitch + x;
        int alive =
            row < rows ? (x < width) * FIRST + (x + STEP < width) * SECOND : 0;
        Window window = { memory + offset, STEP };
        float2 norms = { 1, 1 };

        if (args.due)
          alive = due_windows (
              alive, (start.left + x) / STEP, (start.top + 2 * row) / STEP);
        if (!cascade.is_lbp)
          alive = store_norms (window, alive, norms);

        int passed = alive && cascade.n_queued > 0
            ? pair_passes<true> (cascade, 0, window, norms, alive)
            : alive;
        uint32_t firsts = __ballot_sync (ALL_LANES, (alive ^ passed) & FIRST),
                 seconds = __ballot_sync (ALL_LANES, (alive ^ passed) & SECOND);

        if (place == 0 && row < rows)
          *map = (firsts >> row_lane & ROW_OF_LANES) |
              (seconds >> row_lane & ROW_OF_LANES) << 16;
        passed &= ~skipped_windows (firsts, seconds, to_the_left);
        if (passed) {
          int bank = offset & (DET_WARP - 1);

          queued (0, atomicAdd (&counts.waiting[0][bank], 1), bank) =
              offset * sizeof *memory + passed;
        }
      }
    }
  }

  /* Or returns false, in every thread, if the queues no longer pay. */
  __device__ bool
  run_queued_stage (int stage, int turn)
  {
    int waiting = counts.waiting[turn % 3][lane], longest = warp_max (waiting);
    int *passed_count = &counts.waiting[(turn + 1) % 3][lane];

    if (warp_sum (waiting) <= cascade.least_lanes * longest)
      return false;
    if (warp == 0)
      counts.waiting[(turn + 2) % 3][lane] = 0;
    for (int place = warp; place < waiting; place += warps) {
      int entry = queued (turn, place, lane);
      Window window = window_of (entry);
      int passed = pair_passes<false> (cascade, stage, window,
          { norm_of (window), norm_of (window.next ()) }, entry & BOTH);

      if (passed)
        queued (turn + 1, atomicAdd (passed_count, 1), lane) =
            (entry & ~BOTH) + passed;
    }
    __syncthreads ();
    return true;
  }

  __device__ void
  report (Window window) const
  {
    int offset = window.words - memory;

    append_candidate (args.output,
        { start.job, start.left + offset % shape.pitch,
            start.top + offset / shape.pitch * 2, 0 });
  }

  __device__ void
  finish_by_threads (int done, int turn)
  {
    int first_stage = stage_after (cascade, count_exact (cascade, done));

    for (int i = warp; i < 2 * counts.waiting[turn % 3][lane]; i += warps) {
      int entry = queued (turn, i / 2, lane);
      Window window = i % 2 ? window_of (entry).next () : window_of (entry);

      if (entry >> i % 2 & 1 &&
          thread_accepts (cascade, first_stage, window, norm_of (window)))
        report (window);
    }
  }

  /* Some windows take far longer than others, so each warp fetches its next one
   * from a shared counter. The first windows of all pairs come first. */
  __device__ void
  finish_by_warps (int done, int turn)
  {
    int waiting = counts.waiting[turn % 3][lane];
    int tickets_end = warp_prefix_sum (waiting);
    int n_pairs = __shfl_sync (ALL_LANES, tickets_end, DET_WARP - 1);

    for (int ticket = warp; ticket < 2 * n_pairs;) {
      bool is_second = ticket >= n_pairs;
      int pair = is_second ? ticket - n_pairs : ticket;
      int bank = __popc (__ballot_sync (ALL_LANES, tickets_end <= pair));
      int entry = queued (
          turn, __shfl_sync (ALL_LANES, tickets_end, bank) - 1 - pair, bank);
      Window window = is_second ? window_of (entry).next () : window_of (entry);
      bool is_hit = entry & (is_second ? SECOND : FIRST) &&
          warp_accepts (cascade, done, window, norm_of (window));

      if (lane == 0) {
        if (is_hit)
          report (window);
        ticket = warps + atomicAdd (&counts.next_ticket, 1);
      }
      ticket = __shfl_sync (ALL_LANES, ticket, 0);
    }
  }
};
