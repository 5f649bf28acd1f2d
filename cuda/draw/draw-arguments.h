/* What the drawing kernels and their host code agree on.
 *
 * The frame is cut into tiles, and a thread applies all operations to the
 * samples that it owns in one, in their order. That needs no barrier, except
 * that a blur depends on all that was drawn in its box. So a drawing is run in
 * rounds, each of which measures its blurs first, and then paints. */

#pragma once

#include "cuda/warp.h"
#include "engine/device/drawing-math.h"

extern const uint8_t det_draw_fatbin[];

#define DET_DRAW_TILE 64 /* pixels a side */
#define DET_DRAW_THREADS 256
#define DET_DRAW_CELLS (DET_OBSCURE_CELLS * DET_OBSCURE_CELLS)

/* An operation's part in one component. Offsets are into the parcel. */
typedef struct {
  DetOperationKind kind;
  DetBox box; /* in samples: all that it may touch */
  int32_t value, weight; /* of its ink */
  union {
    DetStroke stroke;
    struct {
      int64_t offset; /* of the box's first sample, laid out like the frame's */
      int32_t stride;
    } copy;
    struct {
      DetSize cells;
      int32_t first_mean;
    } obscure;
    struct {
      int64_t levels, inks; /* offsets */
      DetSize grid;
      DetBox pixels;
      double ratio_x, ratio_y;
    } layer;
  };
} DetDrawPart;

/* The operations that a round has in one tile. */
typedef struct {
  int32_t column, row;
  int32_t first, end; /* in the list of operations' numbers */
} DetDrawTile;

typedef struct {
  int32_t first_tile, n_tiles;
  int32_t first_obscuring, n_obscuring;
} DetDrawRound;

/* The start of a parcel. */
typedef struct {
  DetPicture picture;
  int32_t n_rounds;

  /* Offsets of lists. */
  int64_t rounds, tiles;
  int64_t parts; /* by operation and component */
  int64_t numbers; /* of the tiles' operations */
  int64_t obscuring; /* the numbers of the operations to measure */
} DetDrawContents;

/* These are the same for every drawing, so that a graph can launch them all. */
typedef struct {
  const uint8_t *parcel;
  float *means; /* of each obscured cell */
  int64_t round; /* may be past the last */
} DetDrawArguments;
