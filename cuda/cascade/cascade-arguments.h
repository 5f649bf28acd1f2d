/* What the cascade kernels and their host code agree on. */

#pragma once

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
 * has a bank conflict. Two queues of windows follow.
 */
typedef struct {
  int32_t width; /* a multiple of the warp size */
  int32_t rows; /* even */
  int32_t pitch;
  int32_t odd_rows, norms, tilted, queues; /* offsets in words */
  int32_t words;
  int32_t threads;
} DetTileShape;

DET_SHARED int32_t
det_tile_queue_bytes (int32_t width, int32_t rows)
{
  return width * rows;
}

/* One patch. Its map has a bit for each window that fails the first stage. */
typedef struct {
  DetPlane level;
  DetPatch patch;
  int32_t first_tile;
  int32_t first_map_word;
} DetCascadeJob;

typedef uint16_t DetSkipWord;
#define DET_SKIP_WORD_BITS 16

DET_SHARED int32_t
det_skip_words_in_row (const DetPatch *patch)
{
  return det_divide_up (patch->columns, DET_SKIP_WORD_BITS);
}

DET_SHARED int32_t
det_tiles_across (const DetTileShape *shape, const DetPatch *patch)
{
  return det_divide_up (patch->columns * patch->step_x, shape->width);
}

/* Bands of 2 * `rows` pixels, each with one tile, or two at step 1. */
DET_SHARED int32_t
det_tiles_down (const DetTileShape *shape, const DetPatch *patch)
{
  return det_divide_up (patch->rows * patch->step_y, 2 * shape->rows) *
      (2 / patch->step_y);
}

/* A term is a corner's weight above its offset in bytes. */
#define DET_TERM_OFFSET_BITS 20
#define DET_CHUNK_TERMS 12
#define DET_CHUNK_LEAST_TERMS 6 /* which are read without asking */
/* How many lanes back a node's path can look. */
#define DET_PATH_BITS 16

typedef struct {
  float threshold;
  int32_t leaf[2]; /* in fixed point; 0 where a child follows */
  /* Which of the lanes before this one hold the node's ancestors, the nearest
   * in the top bit, and which of those must go left for the node to count. */
  uint16_t ancestors, left_turns;
} DetChunkNode;

typedef struct {
  int32_t rows[4], columns[4]; /* a corner's offset is one of each */
  uint32_t categories[8];
} DetChunkLbp;

/* Whole trees for a warp to evaluate on one window, a node a lane. */
typedef struct {
  union {
    int32_t terms[DET_CHUNK_TERMS / 4][DET_WARP][4];
    DetChunkLbp lbp[DET_WARP];
  };
  DetChunkNode nodes[DET_WARP];
  int32_t n_terms;
  /* The rest is about the stage, in its last chunk. */
  int32_t stage; /* DET_STAGE_GOES_ON in its other chunks */
  int32_t fail_below, pass_from; /* see DetFixedStage */
  int32_t on_pass, on_fail; /* chunks, or DET_STAGE_ACCEPT or _REJECT */
  int32_t padding[26]; /* to whole cache lines */
} DetChunk;

#define DET_STAGE_GOES_ON (-1)

typedef struct {
  DetSize window;
  bool is_lbp, has_tilted;
  /* The first stages, if each is a plain step of a chain, run a thread a
   * window from queues. */
  int32_t n_queued;
  const DetCascadeStage *stages;
  const DetPlacedNode *nodes;
  /* NULL if the model cannot be put into chunks. */
  const DetChunk *chunks;
  const int32_t *first_chunks; /* of each stage */
} DetDeviceCascade;

typedef struct {
  DetDeviceCascade cascade;
  DetTileShape shape;
  const DetCascadeJob *jobs;
  int32_t n_jobs, n_tiles;
  DetSkipWord *skip_map;
  uint32_t *tile_memory; /* for each block, if a tile outgrows shared memory */
  DetHitOutput output;
} DetCascadeArguments;

/* Generated code replaces this comment in the kernel's PTX. It reads the
 * registers `stage`, `window` and `norm`, and may set `verdict`. */
#define DET_PTX_FIRST_STAGE "/* generated: first stage */"
#define DET_PTX_LATER_STAGES "/* generated: later stages */"
/* The members of DetCascadeArguments that become constants, each in place of a
 * comment of its own. */
/* clang-format off */
#define DET_PTX_CONSTANTS(CONSTANT) \
  CONSTANT (cascade.window.width) CONSTANT (cascade.window.height) \
  CONSTANT (cascade.is_lbp) CONSTANT (cascade.has_tilted) \
  CONSTANT (cascade.n_queued) CONSTANT (shape.width) CONSTANT (shape.rows) \
  CONSTANT (shape.pitch) CONSTANT (shape.odd_rows) CONSTANT (shape.norms) \
  CONSTANT (shape.tilted) CONSTANT (shape.queues) CONSTANT (shape.threads)
/* clang-format on */
#define DET_PTX_CONSTANT(member) "/* generated: " #member " */"

#define DET_VERDICT_FAIL 0
#define DET_VERDICT_PASS 1
#define DET_VERDICT_OPEN 2
