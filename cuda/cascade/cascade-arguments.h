/* What the cascade kernels and their host code agree on. */

#pragma once

#include "cuda/watch.h"
#include "cuda/window/hit-list.h"
#include "engine/cascade/cascade-math.h"

extern const uint8_t det_cascade_shared_fatbin[], det_cascade_shared_75_ptx[],
    det_cascade_shared_80_ptx[];
extern const uint8_t det_cascade_global_fatbin[], det_cascade_skip_fatbin[];

#define DET_TILE_MAX_THREADS 512
/* On a multiprocessor, which leaves each 64 registers. */
#define DET_TILE_RESIDENT_THREADS 1024
#define DET_TILE_MAX_WIDTH 128
#define DET_TILE_MAX_ROWS 64
/* Shared memory besides the tile. */
#define DET_TILE_STATIC_BYTES 512

/* A block scans a tile: `rows` rows of windows, two pixels apart, whose corners
 * span `width` pixels. A level that is scanned at every pixel has separate
 * tiles for its even and its odd rows, so one set of offsets serves every
 * level.
 *
 * The tile's memory is rows of `pitch` words: the even rows of its integral,
 * the odd ones, a row of norms for each row of windows, and for tilted features
 * a second integral. The pitch is odd, so neither a row nor a column of words
 * has a bank conflict. The queues follow, with a word for each pair of windows.
 * Before that they hold four words for each thread.
 */
typedef struct {
  int32_t width; /* a multiple of the warp size */
  int32_t rows; /* a multiple of DET_TILE_ROW_GROUP */
  int32_t pitch;
  int32_t odd_rows, norms, tilted, queues; /* offsets in words */
  int32_t words;
  int32_t threads;
} DetTileShape;

/* At step 2 it takes so many rows to have a pair of windows in every bank. */
#define DET_TILE_ROW_GROUP 4

/* One patch. Its map has a bit for each window that fails the first stage. */
typedef struct {
  DetPlane level;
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

/* All that a block needs to start, since it waits for each further load. */
typedef struct __attribute__ ((aligned (16))) {
  const uint8_t *pixels;
  int32_t stride, step;
  int32_t left, top; /* of the first window, in pixels from the patch's */
  int32_t width; /* from the first window's corner to the last one's, plus 1 */
  int32_t rows;
  int32_t job;
  int32_t first_map_word, map_pitch; /* from one of its rows to the next */
  int32_t padding;
} DetTileStart;

#define DET_CHUNK_TERMS 12
#define DET_CHUNK_USUAL_TERMS 8
/* How many lanes back a node's path can look. */
#define DET_PATH_BITS 16

#define DET_STAGE_GOES_ON (-3)

typedef struct __attribute__ ((aligned (16))) {
  uint32_t weights[DET_CHUNK_USUAL_TERMS / 4]; /* signed bytes */
  float threshold;
  int32_t gain; /* see DetMargin */
} DetChunkNode;

typedef struct __attribute__ ((aligned (16))) {
  int32_t more_terms; /* than the usual, in the longest feature */
  /* The next two are about the stage, in its last chunk. */
  int32_t start; /* see DetMargin */
  int32_t on_pass; /* a chunk, or DET_STAGE_ACCEPT; else DET_STAGE_GOES_ON */
  uint32_t wide_lanes; /* whose nodes are not DET_NODE_NARROW */
} DetChunkHead;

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
  DetChunkHead head;
  int32_t stage, on_fail; /* the latter a chunk, or DET_STAGE_REJECT */
  int32_t padding[26]; /* to whole cache lines */
} DetChunk;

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
  /* NULL if the model cannot be put into chunks. A spare one follows, which
   * may be read ahead. */
  const DetChunk *chunks;
  const int32_t *first_chunks; /* of each stage */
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
  const DetDueTiles *due; /* or NULL */
  uint32_t *skip_map;
  uint32_t *tile_memory; /* for each block, if a tile outgrows shared memory */
  DetHitOutput output;
} DetCascadeArguments;

/* Generated code replaces this comment in the kernel's PTX. It reads the
 * registers `stage`, `window0` to `window2` (the pair's addresses and the
 * next), `norm0` and `norm1`, and may set `margin0` and `margin1`. */
#define DET_PTX_FIRST_STAGE "/* generated: first stage */"
#define DET_PTX_LATER_STAGES "/* generated: later stages */"
/* The members of DetCascadeArguments that become constants, each in place of a
 * comment of its own. */
/* clang-format off */
#define DET_PTX_CONSTANTS(CONSTANT) \
  CONSTANT (cascade.window.width) CONSTANT (cascade.window.height) \
  CONSTANT (cascade.is_lbp) CONSTANT (cascade.has_tilted) \
  CONSTANT (cascade.has_trees) CONSTANT (cascade.branches) \
  CONSTANT (cascade.doubt) \
  CONSTANT (cascade.n_queued) CONSTANT (shape.width) CONSTANT (shape.rows) \
  CONSTANT (shape.pitch) CONSTANT (shape.odd_rows) CONSTANT (shape.norms) \
  CONSTANT (shape.tilted) CONSTANT (shape.queues) CONSTANT (shape.threads)
/* clang-format on */
#define DET_PTX_CONSTANT(member) "/* generated: " #member " */"
