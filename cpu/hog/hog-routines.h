/* HOG's inner loops, for each instruction set. */

#pragma once

#include "cpu/cpu.h"
#include "engine/hog/hog-tables.h"

/* Rows of cells and of scores come in groups of this many. */
#define DET_HOG_GROUP 8

/* How many floats `block_row` keeps for each cell. */
#define DET_HOG_STATE_PER_CELL 196

/* What makes a block of the standard geometry. */
typedef struct {
  DetHogShape shape;
  DetHogAxisWeights weights;
  gboolean is_signed;
  gfloat intensities[256];
} DetHogBlockRule;

/* A row of standard blocks. Value v of block i is values[v * pitch + i]. */
typedef struct {
  gfloat *values; /* aligned to a group, as is the pitch */
  gint pitch;
} DetHogBlockRow;

/* What a row of blocks adds to one row of windows. */
typedef struct {
  const gfloat *weights; /* of one row of the window, block by block */
  gfloat *scores;
} DetHogScoreRow;

typedef struct {
  /* The exact votes of a row of pixels, which have a rim of one. */
  void (*votes) (const DetHogShape *shape, const guint8 *pixels, gint stride,
      gint width, DetHogVote *votes);

  /* Takes the next row of @n_cells cells, whose @pixels have a rim of one, and
   * writes the blocks that it forms with the row before. The last block, and
   * all those of a first row, are meaningless. @state is aligned, starts as
   * zeros and belongs to the routine. Rows may differ in the groups that they
   * take: a block is valid if this row and the one before had its cells. */
  void (*block_row) (const DetHogBlockRule *rule, const guint8 *pixels,
      gint stride, gint n_cells, gfloat *state, const DetHogBlockRow *blocks);

  /* Adds to @n_windows scores of each of @rows. A window is @width blocks wide,
   * and one starts at every block. */
  void (*score_rows) (const DetHogBlockRow *blocks, gint width, gint n_windows,
      const DetHogScoreRow *rows, gint n_rows);
} DetHogRoutines;

extern const DetHogRoutines det_hog_routines_plain, det_hog_routines_avx2;
#define det_hog_routines(flags) DET_CPU_ROUTINES (det_hog_routines, flags)

DetHogBlockRule det_hog_block_rule (const DetWindowModel *model);
