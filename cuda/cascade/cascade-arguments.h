/* What the cascade kernels and their host code agree on. */

#pragma once

#include "cuda/watch.h"
#include "cuda/window/hit-list.h"
#include "engine/cascade/cascade-math.h"

extern const uint8_t det_cascade_shared_fatbin[], det_cascade_shared_75_ptx[],
    det_cascade_shared_80_ptx[];
extern const uint8_t det_cascade_global_fatbin[], det_cascade_skip_fatbin[];

#define DET_TILE_THREADS 512
/* On a multiprocessor, which leaves each thread 64 registers. */
#define DET_TILE_MAX_BLOCKS 2
#define DET_TILE_MAX_WIDTH 128
#define DET_TILE_MAX_ROWS 64

typedef struct {
  /* How many pairs of each bank wait for a stage. The stages' counts take
   * turns: one is read, the next filled, and the one after it cleared. */
  int32_t waiting[4][DET_WARP];
  uint32_t next_ticket;
} DetTileCounts;

/* A block scans a tile: `rows` rows of windows, two pixels apart, whose corners
 * span `width` pixels. A level that is scanned at every pixel has separate
 * tiles for its even and its odd rows, so one set of offsets serves every
 * level.
 *
 * The tile's memory is rows of `pitch` words: the even rows of its integral,
 * the odd ones, a row of norms for each row of windows, and for tilted features
 * a second integral. The pitch is odd, so neither a row nor a column of words
 * has a bank conflict. The queues follow, with a word for each pair of windows,
 * and the DetTileCounts.
 */
typedef struct {
  int32_t width; /* a multiple of the warp size */
  int32_t rows; /* a multiple of DET_TILE_ROW_GROUP */
  int32_t pitch;
  int32_t odd_rows, norms, tilted, queues, counts; /* offsets in words */
  int32_t words;
} DetTileShape;

/* At step 2 it takes so many rows to have a pair of windows in every bank. */
#define DET_TILE_ROW_GROUP 4

/* One patch. Its map has a bit for each window that fails the first stage. */
typedef struct {
  const uint8_t *pixels; /* of the first window */
  int32_t stride;
  DetPatch patch;
  int32_t first_map_word;
  DetDueWindows due;
} DetCascadeJob;

/* A word of the map covers DET_WARP pixels of a row: the first windows of the
 * pairs in its low half, and the second ones in its high half. */
DET_SHARED int32_t
det_skip_words_in_row (const DetPatch *patch)
{
  return det_divide_up (patch->columns * patch->step_x, DET_WARP);
}

/* A block waits for each load that it needs to start, so this has all but the
 * address of the pixels, which a decoder changes with every frame. */
typedef struct __attribute__ ((aligned (16))) {
  int32_t job, step;
  int32_t left, top; /* of the first window, in pixels from the patch's */
  int32_t width; /* from the first window's corner to the last one's, plus 1 */
  int32_t rows;
  int32_t first_map_word, map_pitch; /* from one of its rows to the next */
} DetTileStart;

#define DET_CHUNK_TERMS 12
#define DET_CHUNK_USUAL_TERMS 8
/* How many lanes back a node's path can look. */
#define DET_PATH_BITS 16

typedef struct __attribute__ ((aligned (16))) {
  uint32_t weights[DET_CHUNK_USUAL_TERMS / 4]; /* signed bytes */
  float threshold;
  int32_t gain; /* see DetMargin */
} DetChunkNode;

/* Whole trees for a warp to evaluate on one window, a node a lane. */
typedef struct {
  /* In words. An LBP node's corner is one of four rows plus one of four
   * columns. */
  uint16_t offsets[DET_WARP][DET_CHUNK_USUAL_TERMS];
  DetChunkNode nodes[DET_WARP];
  /* In the low half, which of the lanes before this one hold the node's
   * ancestors, the nearest in the top bit. In the high half, which of those
   * must go left for the node to count. */
  uint32_t paths[DET_WARP];
  union {
    /* A weight in the high half, and an offset in the low one. */
    int32_t more_terms[DET_CHUNK_TERMS - DET_CHUNK_USUAL_TERMS][DET_WARP];
    uint32_t categories[DET_WARP][8];
  };
  int32_t n_more_terms; /* in the longest feature */
  uint32_t wide_lanes; /* whose nodes are not DET_NODE_NARROW */
  int32_t padding[30]; /* to whole cache lines */
} DetChunk;

/* A stage's chunks. The plain ones have only narrow Haar nodes with the usual
 * terms. */
typedef struct __attribute__ ((aligned (16))) {
  int32_t first, first_plain, end;
  int32_t start; /* see DetMargin */
} DetChunkedStage;

typedef struct {
  DetSize window;
  bool is_lbp, has_tilted, has_trees, branches;
  /* The first stages, if each is a plain step of a chain, run a thread a
   * window from queues. */
  int32_t n_queued;
  const DetCascadeStage *stages;
  const DetPlacedNode *nodes;
  int32_t doubt; /* see DetMargin */
  int32_t least_lanes; /* that are busy on average, while the queues pay */
  /* NULL if the model cannot be put into chunks. */
  const DetChunkedStage *chunked_stages;
  const DetChunk *chunks;
} DetDeviceCascade;

/* Whether a queued stage's generated code may let a window pass that should
 * not. The few that pass all stages then run those again, exactly. The first is
 * exact at once, as the skip rule depends on it. */
DET_SHARED bool
det_stage_is_sieve (const DetDeviceCascade *cascade, int32_t stage)
{
  return stage > 0 && !cascade->is_lbp;
}

typedef struct {
  DetDeviceCascade cascade;
  DetTileShape shape;
  const DetCascadeJob *jobs;
  const DetTileStart *tiles;
  int64_t n_tiles;
  const uint8_t *due; /* for each watched tile, or NULL */
  uint32_t *skip_map;
  uint32_t *tile_memory; /* for each block, if a tile outgrows shared memory */
  DetHitOutput output;
} DetCascadeArguments;

#define DET_MAX_GENERATED_STAGES 14

/* A stage's generated code replaces this comment in the kernel's PTX. It reads
 * the registers `window0` to `window2` (the pair's addresses and the next),
 * `norm0` and `norm1`, and sets `margin0` and `margin1`. */
#define DET_PTX_STAGE(number) "/* generated: stage " number " */"
/* The members of DetCascadeArguments that become constants, each in place of a
 * comment of its own. */
/* clang-format off */
#define DET_PTX_CONSTANTS(CONSTANT) \
  CONSTANT (cascade.window.width) CONSTANT (cascade.window.height) \
  CONSTANT (cascade.is_lbp) CONSTANT (cascade.has_tilted) \
  CONSTANT (cascade.has_trees) CONSTANT (cascade.branches) \
  CONSTANT (cascade.doubt) CONSTANT (cascade.least_lanes) \
  CONSTANT (cascade.n_queued) CONSTANT (shape.width) CONSTANT (shape.rows) \
  CONSTANT (shape.pitch) CONSTANT (shape.odd_rows) CONSTANT (shape.norms) \
  CONSTANT (shape.tilted) CONSTANT (shape.queues) CONSTANT (shape.counts)
/* clang-format on */
#define DET_PTX_CONSTANT(member) "/* generated: " #member " */"
