/* The scalar routines, which are the specification of the others. */

#include "cpu/hog/hog-routines.h"

#include <string.h>

/* A cell lies in four blocks. Along each axis it has four weights a pixel: as
 * the first and the second half of a block, for each of the block's two cells.
 */
#define AXIS_PARTS 4

typedef gfloat Parts
    __attribute__ ((vector_size (AXIS_PARTS * sizeof (gfloat))));
typedef Parts ColumnSums[DET_HOG_BINS];

typedef struct {
  gint bins[2][DET_HOG_CELL][DET_HOG_CELL];
  gfloat shares[2][DET_HOG_CELL][DET_HOG_CELL];
} CellVotes;

/* Indexed by horizontal weight, bin and vertical weight. */
typedef struct {
  ColumnSums of[AXIS_PARTS];
} CellSums;

G_STATIC_ASSERT (DET_HOG_STATE_PER_CELL >= DET_HOG_BLOCK_VALUES);

DetHogBlockRule
det_hog_block_rule (const DetWindowModel *model)
{
  DetHogBlockRule rule = {
    .shape = det_hog_shape (model),
    .weights = det_hog_axis_weights (det_hog_of (model)),
    .is_signed = det_hog_of (model)->signed_gradients,
  };

  for (gint gray = 0; gray < 256; gray++)
    rule.intensities[gray] =
        det_hog_intensity (gray, det_hog_of (model)->gamma);
  return rule;
}

static void
votes_c (const DetHogShape *shape, const guint8 *pixels, gint stride,
    gint width, DetHogVote *votes)
{
  const DetPlane rimmed = { (guint8 *) pixels - stride - 1, stride, width + 2,
    3 };

  for (gint x = 0; x < width; x++)
    votes[x] = det_hog_vote_at (shape, &rimmed, x + 1, 1);
}

/* Unfused, since fmaf() is slow where the processor lacks it. */
static inline DetHogVote
fast_vote (const DetHogShape *shape, gfloat dx, gfloat dy)
{
  gfloat t = det_hog_tangent (dx, dy), q = t * t;
  gfloat series = (DET_HOG_ATAN_C7 * q + DET_HOG_ATAN_C5) * (q * q) +
      (DET_HOG_ATAN_C3 * q + DET_HOG_ATAN_C1);

  return det_hog_split_vote (shape, sqrtf (dx * dx + dy * dy),
      det_hog_unfold_angle (t * series, dx, dy));
}

/* Separate from the look-ups and sums, so that the compiler vectorises it. */
static void
vote_cell (const DetHogBlockRule *rule, const guint8 *pixels, gint stride,
    CellVotes *restrict votes)
{
  gfloat in[DET_HOG_CELL + 2][DET_HOG_CELL + 2];

  for (gint y = 0; y < DET_HOG_CELL + 2; y++)
    for (gint x = 0; x < DET_HOG_CELL + 2; x++)
      in[y][x] = rule->intensities[pixels[(y - 1) * stride + x - 1]];
  for (gint y = 0; y < DET_HOG_CELL; y++) {
    for (gint x = 0; x < DET_HOG_CELL; x++) {
      DetHogVote vote = fast_vote (&rule->shape,
          in[y + 1][x + 2] - in[y + 1][x], in[y + 2][x + 1] - in[y][x + 1]);

      for (gint i = 0; i < 2; i++) {
        votes->bins[i][y][x] = vote.bins[i];
        votes->shares[i][y][x] = vote.shares[i];
      }
    }
  }
}

static CellSums
sum_cell (const DetHogBlockRule *rule, const Parts *weights,
    const guint8 *pixels, gint stride)
{
  ColumnSums columns[DET_HOG_CELL] = { 0 };
  CellSums cell = { 0 };
  CellVotes votes;

  vote_cell (rule, pixels, stride, &votes);
  for (gint y = 0; y < DET_HOG_CELL; y++)
    for (gint i = 0; i < 2; i++)
      for (gint x = 0; x < DET_HOG_CELL; x++)
        columns[x][votes.bins[i][y][x]] += votes.shares[i][y][x] * weights[y];
  for (gint across = 0; across < AXIS_PARTS; across++)
    for (gint bin = 0; bin < DET_HOG_BINS; bin++)
      for (gint x = 0; x < DET_HOG_CELL; x++)
        cell.of[across][bin] += columns[x][bin] * weights[x][across];
  return cell;
}

/* @upper comes with the block's upper half, and leaves with that of the block
 * below. */
static void
finish_block (const CellSums *left, const CellSums *right, gfloat *upper,
    gfloat *histogram)
{
  for (gint cx = 0, v = 0; cx < 2; cx++) {
    for (gint cy = 0; cy < 2; cy++) {
      for (gint bin = 0; bin < DET_HOG_BINS; bin++, v++) {
        Parts sum = left->of[cx][bin] + right->of[2 + cx][bin];

        histogram[v] = upper[v] + sum[2 + cy];
        upper[v] = sum[cy];
      }
    }
  }
}

static void
block_row_c (const DetHogBlockRule *rule, const guint8 *pixels, gint stride,
    gint n_cells, gfloat *state, const DetHogBlockRow *blocks)
{
  Parts weights[DET_HOG_CELL];
  gfloat histogram[DET_HOG_BLOCK_VALUES];
  CellSums cells[2];

  for (gint i = 0; i < DET_HOG_CELL; i++)
    for (gint part = 0; part < AXIS_PARTS; part++)
      weights[i][part] =
          rule->weights.of[part % 2][part / 2 * DET_HOG_CELL + i];

  cells[0] = sum_cell (rule, weights, pixels, stride);
  for (gint i = 0; i + 1 < n_cells; i++) {
    cells[(i + 1) % 2] =
        sum_cell (rule, weights, pixels + (i + 1) * DET_HOG_CELL, stride);
    finish_block (&cells[i % 2], &cells[(i + 1) % 2],
        state + i * DET_HOG_STATE_PER_CELL, histogram);
    det_hog_normalize (&rule->shape, histogram);
    for (gint v = 0; v < DET_HOG_BLOCK_VALUES; v++)
      blocks->values[v * blocks->pitch + i] = histogram[v];
  }
}

static inline void
score_windows (const gfloat *values, gint pitch, gint width, gint n_windows,
    const gfloat *weights, gfloat *scores)
{
  gfloat sums[2 * DET_HOG_GROUP] = { 0 };

  for (gint x = 0; x < width; x++) {
    for (gint v = 0; v < DET_HOG_BLOCK_VALUES; v++, weights++) {
      /* Unrolled, the sums stay in registers. */
#pragma GCC unroll 16
      for (gint i = 0; i < n_windows; i++)
        sums[i] += *weights * values[v * pitch + x + i];
    }
  }
  for (gint i = 0; i < n_windows; i++)
    scores[i] += sums[i];
}

static void
score_rows_c (const DetHogBlockRow *blocks, gint width, gint n_windows,
    const DetHogScoreRow *rows, gint n_rows)
{
  gint i = 0;

  for (; i + 2 * DET_HOG_GROUP <= n_windows; i += 2 * DET_HOG_GROUP)
    for (gint r = 0; r < n_rows; r++)
      score_windows (blocks->values + i, blocks->pitch, width,
          2 * DET_HOG_GROUP, rows[r].weights, rows[r].scores + i);
  for (gint r = 0; r < n_rows && i < n_windows; r++)
    score_windows (blocks->values + i, blocks->pitch, width, DET_HOG_GROUP,
        rows[r].weights, rows[r].scores + i);
}

const DetHogRoutines det_hog_routines_plain = { votes_c, block_row_c,
  score_rows_c };
