#include "cpu/hog/hog-fast.h"

#include <string.h>

#include "cpu/pixels.h"
#include "engine/base/limits.h"

/* Cells that are resized at once: eight rows of the widest tile. */
#define STRIP_CELLS 2048

/* Rows of windows that are scored over the same columns: as many as the
 * routines take at once. */
#define BAND_ROWS 6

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

/* The columns that hold all wanted windows of the rows from @first to @last. */
static DetCellSpan
wanted_in_rows (const DetHogTile *tile, gint first, gint last)
{
  DetCellSpan all = { tile->windows.columns, 0 };

  if (!tile->wanted)
    return (DetCellSpan){ 0, tile->windows.columns };
  for (gint row = first; row <= last; row++) {
    all.first = MIN (all.first, tile->wanted[row].first);
    all.end = MAX (all.end, tile->wanted[row].end);
  }
  return all;
}

static void
decide_row (const Sweep *sweep, gint row)
{
  const DetHogTile *tile = sweep->tile;
  const gfloat *scores = scores_of_row (sweep, row);
  gfloat bias = sweep->model->rule.shape.bias;
  gdouble fail_below = tile->threshold - sweep->model->doubt;
  gdouble pass_above = tile->threshold + sweep->model->doubt;
  DetCellSpan wanted = wanted_in_rows (tile, row, row);

  for (gint column = wanted.first; column < wanted.end; column++) {
    gfloat score = scores[column * sweep->step.width] + bias;

    if (score > pass_above)
      det_hog_tile_add_hit (tile, column, row, score);
    else if (score >= fail_below)
      g_array_append_vals (sweep->doubts, &(DetHogWindow){ column, row }, 1);
  }
}

/* The first row of windows that reaches down to @row, if they span @height. */
static gint
first_row_at (const Sweep *sweep, gint row, gint height)
{
  return det_divide_up (MAX (row - height + 1, 0), sweep->step.height);
}

static gint
last_row_at (const Sweep *sweep, gint row)
{
  return MIN (row / sweep->step.height, sweep->tile->windows.rows - 1);
}

static void
add_to_rows (const Sweep *sweep, gint block_row, gint first, gint last)
{
  DetCellSpan wanted = wanted_in_rows (sweep->tile, first, last);
  gint width = sweep->window_blocks.width, step = sweep->step.width;
  DetHogScoreRow rows[DET_MAX_HOG_WINDOW / DET_HOG_CELL];

  if (wanted.first >= wanted.end)
    return;

  gint count =
      ROUND_UP ((wanted.end - 1 - wanted.first) * step + 1, DET_HOG_GROUP);
  gint start = MIN (wanted.first * step, sweep->n_scores - count);

  for (gint row = first; row <= last; row++) {
    gint y = block_row - row * sweep->step.height;

    rows[row - first] = (DetHogScoreRow){ sweep->model->weights +
          y * width * DET_HOG_BLOCK_VALUES,
      scores_of_row (sweep, row) + start };
  }
  sweep->model->routines.score_rows (
      &(DetHogBlockRow){ sweep->blocks.values + start, sweep->blocks.pitch },
      width, count, rows, last + 1 - first);
}

static void
score_block_row (const Sweep *sweep, gint block_row)
{
  gint height = sweep->window_blocks.height, step = sweep->step.height;
  gint first = first_row_at (sweep, block_row, height);
  gint last = last_row_at (sweep, block_row), n_rows = last + 1 - first;

  if (n_rows <= 0)
    return;
  if (block_row == last * step)
    memset (scores_of_row (sweep, last), 0, sweep->n_scores * sizeof (gfloat));

  gint n_bands = sweep->tile->wanted ? det_divide_up (n_rows, BAND_ROWS) : 1;

  for (gint i = 0; i < n_bands; i++)
    add_to_rows (sweep, block_row, first + n_rows * i / n_bands,
        first + n_rows * (i + 1) / n_bands - 1);
  if (block_row - first * step == height - 1)
    decide_row (sweep, first);
}

/* Only the groups of cells that wanted windows lie on. */
static void
make_blocks (
    const Sweep *sweep, gint cell_row, const guint8 *pixels, gint stride)
{
  DetSize size = sweep->window_blocks;
  DetCellSpan wanted = wanted_in_rows (sweep->tile,
      first_row_at (sweep, cell_row, size.height + 1),
      last_row_at (sweep, cell_row));
  gint first = wanted.first * sweep->step.width / DET_HOG_GROUP * DET_HOG_GROUP;
  gint end = ROUND_UP (
      (wanted.end - 1) * sweep->step.width + size.width + 1, DET_HOG_GROUP);

  if (wanted.first < wanted.end)
    sweep->model->routines.block_row (&sweep->model->rule,
        pixels + first * DET_HOG_CELL, stride, end - first,
        sweep->state + first * DET_HOG_STATE_PER_CELL,
        &(DetHogBlockRow){ sweep->blocks.values + first, sweep->blocks.pitch });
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
      make_blocks (&sweep, top + i,
          det_plane_row (&strip, i * DET_HOG_CELL + 1) + 1, strip.stride);
      if (top + i > 0)
        score_block_row (&sweep, top + i - 1);
    }
  }
}
