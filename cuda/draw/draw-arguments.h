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
  DetPicture picture;
  const uint8_t *parcel; /* all that was uploaded */
  const DetDrawPart *parts; /* by operation and component */
  const int32_t *numbers;
  float *means; /* of each obscured cell */

  /* Of this round. */
  const DetDrawTile *tiles;
  const int32_t *obscuring; /* operations' numbers */
} DetDrawArguments;
