#include "cpu/hog/hog-fast.h"

#include <string.h>

#include "cpu/pixels.h"
#include "engine/base/limits.h"

/* Cells that are resized at once: eight rows of the widest tile. */
#define STRIP_CELLS 2048

/* As measured with AVX2 and the people model. */
#define CELL_COST 10
#define SCORE_COST 7

#define ROUND_UP(value, unit) (((value) + (unit) -1) / (unit) * (unit))

/* One tile's scan, in cells. */
typedef struct {
  const DetHogFastModel *model;
  const DetHogTile *tile;
  DetSize step, window_blocks;
  DetSize cells;
  gint n_scores; /* in a row: one for every cell, whatever the step */
  gfloat *state, *scores;
  DetHogBlockRow blocks;
  GArray *doubts;
} Sweep;

void
det_hog_fast_model_init (
    DetHogFastModel *self, const DetWindowModel *model, DetHogRoutines routines)
{
  const DetHog *hog = det_hog_of (model);
  DetSize blocks = det_hog_window_blocks (hog, model->window);

  *self = (DetHogFastModel){ det_hog_block_rule (model),
    g_new (gfloat, hog->n_weights), det_hog_doubt (hog), routines };
  for (gint x = 0; x < blocks.width; x++)
    for (gint y = 0; y < blocks.height; y++)
      memcpy (self->weights + (y * blocks.width + x) * DET_HOG_BLOCK_VALUES,
          hog->weights + (x * blocks.height + y) * DET_HOG_BLOCK_VALUES,
          DET_HOG_BLOCK_VALUES * sizeof (gfloat));
}

void
det_hog_fast_model_clear (DetHogFastModel *self)
{
  g_free (self->weights);
}

void
det_hog_fast_scratch_init (DetHogFastScratch *scratch)
{
  *scratch = (DetHogFastScratch){
    .doubts = g_array_new (FALSE, FALSE, sizeof (DetHogWindow)),
  };
}

void
det_hog_fast_scratch_clear (DetHogFastScratch *scratch)
{
  det_scratch_clear (&scratch->state);
  det_scratch_clear (&scratch->blocks);
  det_scratch_clear (&scratch->scores);
  g_array_unref (scratch->doubts);
}

gint64
det_hog_fast_cost (const DetPatch *patch, DetSize window)
{
  gint across = (patch->columns - 1) * patch->step_x,
       down = (patch->rows - 1) * patch->step_y;
  gint64 cells = (gint64) ROUND_UP (
                     (across + window.width) / DET_HOG_CELL, DET_HOG_GROUP) *
      ((down + window.height) / DET_HOG_CELL);
  gint64 scores = (gint64) ROUND_UP (across / DET_HOG_CELL + 1, DET_HOG_GROUP) *
      patch->rows;

  return CELL_COST * cells + SCORE_COST * scores;
}

static gfloat *
reserve_floats (DetScratch *scratch, gint count)
{
  return det_scratch_reserve (scratch, count * sizeof (gfloat));
}

static Sweep
begin_sweep (const DetHogFastModel *model, DetHogFastScratch *scratch,
    const DetHogTile *tile)
{
  const DetPatch *windows = &tile->windows;
  DetSize size = model->rule.shape.window_blocks;
  DetSize step = { windows->step_x / DET_HOG_CELL,
    windows->step_y / DET_HOG_CELL };
  gint span = (windows->columns - 1) * step.width + 1;
  gint n_scores = ROUND_UP (span, DET_HOG_GROUP);
  /* An odd number of cache lines spreads a block over the cache's sets. */
  gint pitch = ROUND_UP (n_scores + size.width, 16) | 16;

  return (Sweep){
    .model = model,
    .tile = tile,
    .step = step,
    .window_blocks = size,
    .cells = { span + size.width,
        (windows->rows - 1) * step.height + size.height + 1 },
    .n_scores = n_scores,
    .state = reserve_floats (&scratch->state, pitch * DET_HOG_STATE_PER_CELL),
    .scores = reserve_floats (&scratch->scores, n_scores * size.height),
    .blocks = { reserve_floats (&scratch->blocks, pitch * DET_HOG_BLOCK_VALUES),
        pitch },
    .doubts = g_array_set_size (scratch->doubts, 0),
  };
}

static gfloat *
scores_of_row (const Sweep *sweep, gint row)
{
  return sweep->scores + row % sweep->window_blocks.height * sweep->n_scores;
}

static void
decide_row (const Sweep *sweep, gint row)
{
  const DetHogTile *tile = sweep->tile;
  const gfloat *scores = scores_of_row (sweep, row);
  gfloat bias = sweep->model->rule.shape.bias;
  gdouble fail_below = tile->threshold - sweep->model->doubt;
  gdouble pass_above = tile->threshold + sweep->model->doubt;

  for (gint column = 0; column < tile->windows.columns; column++) {
    gfloat score = scores[column * sweep->step.width] + bias;

    if (score > pass_above)
      det_hog_tile_add_hit (tile, column, row, score);
    else if (score >= fail_below)
      g_array_append_vals (sweep->doubts, &(DetHogWindow){ column, row }, 1);
  }
}

static void
score_block_row (const Sweep *sweep, gint block_row)
{
  DetSize size = sweep->window_blocks;
  gint step = sweep->step.height, n_rows = 0;
  gint first = (MAX (block_row - size.height + 1, 0) + step - 1) / step;
  gint last = MIN (block_row / step, sweep->tile->windows.rows - 1);
  DetHogScoreRow rows[DET_MAX_HOG_WINDOW / DET_HOG_CELL];

  if (first > last)
    return;
  for (gint row = first; row <= last; row++) {
    gint y = block_row - row * step;

    if (y == 0)
      memset (scores_of_row (sweep, row), 0, sweep->n_scores * sizeof (gfloat));
    rows[n_rows++] = (DetHogScoreRow){ sweep->model->weights +
          y * size.width * DET_HOG_BLOCK_VALUES,
      scores_of_row (sweep, row) };
  }
  sweep->model->routines.score_rows (
      &sweep->blocks, size.width, sweep->n_scores, rows, n_rows);
  if (block_row - first * step == size.height - 1)
    decide_row (sweep, first);
}

void
det_hog_fast_scan (const DetHogFastModel *model, DetHogFastScratch *scratch,
    const DetHogTile *tile)
{
  Sweep sweep = begin_sweep (model, scratch, tile);
  gint strip_rows = det_divide_up (STRIP_CELLS, sweep.cells.width);

  for (gint top = 0; top < sweep.cells.height; top += strip_rows) {
    gint count = MIN (strip_rows, sweep.cells.height - top);
    DetPlane strip = det_hog_tile_read (tile,
        (DetBox){ 0, top * DET_HOG_CELL, sweep.cells.width * DET_HOG_CELL,
            count * DET_HOG_CELL },
        DET_HOG_GROUP * DET_HOG_CELL);

    for (gint i = 0; i < count; i++) {
      model->routines.block_row (&model->rule,
          det_plane_row (&strip, i * DET_HOG_CELL + 1) + 1, strip.stride,
          ROUND_UP (sweep.cells.width, DET_HOG_GROUP), sweep.state,
          &sweep.blocks);
      if (top + i > 0)
        score_block_row (&sweep, top + i - 1);
    }
  }
}
