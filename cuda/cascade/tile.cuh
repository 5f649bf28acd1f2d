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
constexpr int FIRST = 1, SECOND = 2, BOTH = FIRST | SECOND;

constexpr int WARPS = DET_TILE_THREADS / DET_WARP;

/* Something about each window of a pair. */
struct Both {
  bool first, second;
};

template <bool IS_SHARED> class Tile
{
public:
  __device__
  Tile (const DetCascadeArguments &args, int index, uint32_t *memory)
      : args (args), cascade (args.cascade), shape (args.shape),
        memory (memory), lane (threadIdx.x % DET_WARP), warp (warp_index ()),
        start (args.tiles[index]), step (start.step)
  {
  }

  __device__ void
  scan ()
  {
    const DetTileStart own = start;
    const uint8_t *pixels = job ().pixels;
    int stride = job ().stride;

    if (args.due &&
        !any_is_due (args.due, job ().due, { own.left / step, own.top / step },
            { (own.left + own.width - 1) / step,
                (own.top + 2 * (own.rows - 1)) / step }))
      return;
    if (threadIdx.x < sizeof (DetTileCounts) / sizeof *memory)
      memory[shape.counts + threadIdx.x] = 0;

    build_integrals (memory, shape, cascade,
        { pixels + (size_t) own.top * stride + own.left, stride,
            own.width - 1 + cascade.window.width,
            2 * (own.rows - 1) + cascade.window.height, own.rows, step });
    if (step == 1)
      run_first_stage<1> (own);
    else
      run_first_stage<2> (own);
    __syncthreads ();

    constexpr int FIRST_QUEUED = IS_SHARED ? 1 : DET_MAX_GENERATED_STAGES;
    int done = min (run_queued_stages<FIRST_QUEUED> (1), cascade.n_queued);
    int turn = max (done - 1, 0);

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
  const int lane, warp;
  const DetTileStart &start;
  const int step;

  __device__ const DetCascadeJob &
  job () const
  {
    return args.jobs[start.job];
  }

  __device__ DetTileCounts &
  counts () const
  {
    return *(DetTileCounts *) (memory + shape.counts);
  }

  __device__ int &
  waiting (int turn, int bank) const
  {
    return counts ().waiting[turn & 3][bank];
  }

  /* The queues of two stages in turn are the halves of the same words. */
  __device__ uint16_t &
  queued (int turn, int place, int bank) const
  {
    return ((uint16_t *) (memory + shape.queues + place * DET_WARP +
        bank))[turn & 1];
  }

  __device__ void
  enqueue (int turn, int bank, int entry) const
  {
    queued (turn, atomicAdd (&waiting (turn, bank), 1), bank) = entry;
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

  /* Also takes flat windows out of @alive. The norms overwrite sums of squares
   * that are no longer needed. */
  __device__ float2
  store_norms (Window window, Both &alive)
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

    float2 norms = { norm_in_float (area, sums.x, squares.x),
      norm_in_float (area, sums.y, squares.y) };
    if ((alive.first && norms.x < 0) || (alive.second && norms.y < 0))
      norms = { norm_in_double (area, sums.x, squares.x),
        norm_in_double (area, sums.y, squares.y) };
    __syncwarp ();
    *first = __float_as_uint (norms.x);
    *second = __float_as_uint (norms.y);
    alive.first &= norms.x != 0;
    alive.second &= norms.y != 0;
    return norms;
  }

  /* OpenCV skips a window after an odd run of failures. Where a run starts out
   * of this warp's sight, the last kernel finds out. Takes the lanes whose
   * first or second window has failed, and those to the left in this row. */
  static __device__ Both
  are_skipped (uint32_t firsts, uint32_t seconds, uint32_t to_the_left,
      bool first_failed)
  {
    uint32_t before_run = ~(firsts & seconds) & to_the_left;
    /* The nearest such lane is the highest bit, so it is in the greater. */
    uint32_t odd = before_run & seconds, even = before_run & ~seconds;

    return { odd > even, odd < even && first_failed };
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
         first_row += WARPS * ROWS) {
      int row = first_row + lane / LANES_IN_ROW;
      int row_width = row < rows ? width : 0;
      uint32_t *map =
          args.skip_map + start.first_map_word + row * start.map_pitch;

#pragma unroll 1
      for (int span = 0; span < width; span += DET_WARP, map++) {
        int x = span + place * ROWS, offset = row * shape.pitch + x;
        Window window = { memory + offset, STEP };
        Both alive = { x < row_width, x + STEP < row_width };

        if (args.due) {
          int column = (start.left + x) / STEP,
              line = (start.top + 2 * row) / STEP;

          alive = { alive.first && is_due (args.due, job ().due, column, line),
            alive.second && is_due (args.due, job ().due, column + 1, line) };
        }

        float2 norms =
            cascade.is_lbp ? float2{ 1, 1 } : store_norms (window, alive);
        int2 margins = (alive.first || alive.second) && cascade.n_queued > 0
            ? pair_margins<0> (
                  cascade, 0, window, norms, alive.first, alive.second)
            : int2{ 0, 0 };
        Both failed = { alive.first && margins.x < 0,
          alive.second && margins.y < 0 };
        uint32_t firsts = __ballot_sync (ALL_LANES, failed.first),
                 seconds = __ballot_sync (ALL_LANES, failed.second);
        Both skipped = are_skipped (firsts, seconds, to_the_left, failed.first);

        if (place == 0 && row < rows)
          *map = (firsts >> row_lane & ROW_OF_LANES) |
              (seconds >> row_lane & ROW_OF_LANES) << 16;

        int passed =
            (alive.first && !failed.first && !skipped.first ? FIRST : 0) |
            (alive.second && !failed.second && !skipped.second ? SECOND : 0);

        if (passed)
          enqueue (
              0, offset & (DET_WARP - 1), offset * sizeof *memory + passed);
      }
    }
  }

  /* Or returns false, in every thread, if the queues end or no longer pay. */
  template <int GENERATED>
  __device__ bool
  run_queued_stage (int stage)
  {
    if (stage >= cascade.n_queued)
      return false;

    int turn = stage - 1, n_pairs = waiting (turn, lane);

    if (warp_sum (n_pairs) <= cascade.least_lanes * warp_max (n_pairs))
      return false;
    if (warp == WARPS - 1)
      waiting (turn + 2, lane) = 0;
#pragma unroll 1
    for (int place = warp; place < n_pairs; place += WARPS) {
      int entry = queued (turn, place, lane);
      Window window = window_of (entry);
      int2 margins = pair_margins<GENERATED> (cascade, stage, window,
          { norm_of (window), norm_of (window.next ()) }, entry & FIRST,
          entry & SECOND);

      /* The margins' signs are the windows that have failed. */
      entry &= ~__funnelshift_l (margins.x, (uint32_t) margins.y >> 31, 1);
      if (entry & BOTH)
        enqueue (turn + 1, lane, entry);
    }
    __syncthreads ();
    return true;
  }

  /* Returns the first stage that was not run. Each that can be generated has a
   * loop of its own, in which its turn is a constant. */
  template <int GENERATED>
  __device__ int
  run_queued_stages (int stage)
  {
    if constexpr (GENERATED < DET_MAX_GENERATED_STAGES) {
      return run_queued_stage<GENERATED> (stage)
          ? run_queued_stages<GENERATED + 1> (stage + 1)
          : stage;
    } else {
#pragma unroll 1
      while (run_queued_stage<GENERATED> (stage))
        stage++;
      return stage;
    }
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

    for (int i = warp; i < 2 * waiting (turn, lane); i += WARPS) {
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
    int tickets_end = warp_prefix_sum (waiting (turn, lane));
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
        ticket = WARPS + atomicInc (&counts ().next_ticket, UINT_MAX - 1);
      }
      ticket = __shfl_sync (ALL_LANES, ticket, 0);
    }
  }
};
