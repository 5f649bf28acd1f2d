/* Each lane holds another cell, so that all sums are vertical and a row of
 * blocks comes out as the scores read it. VotePair are not scattered: every bin
 * takes every pixel, under a mask. */

#include "cpu/hog/hog-routines.h"

#include <immintrin.h>

#define INLINE static inline __attribute__ ((always_inline))
#define UNROLL _Pragma ("GCC unroll 16")

#define CELL DET_HOG_CELL
#define RIMMED (CELL + 2)
/* Votes past the last bin go to a tenth, later added to the first. */
#define BIN_PAIRS 5
/* This many sums, each of a group of windows in one row, fill the registers. */
#define SCORE_SUMS 12

/* The is_ fields are true where their sign bit is set. */
typedef struct {
  __m256 magnitude, tangent;
  __m256 is_steep, is_left, is_up;
} Gradient;

/* A pixel votes in one even and one odd bin, each stored as its number / 2. */
typedef struct {
  __m256i pairs[2];
  __m256 shares[2];
} VotePair;

/* By the bin and a block's upper or lower cell. */
typedef __m256 ColumnSums[2 * BIN_PAIRS][2];

typedef struct {
  ColumnSums upper[CELL]; /* the part of the row before, column by column */
  __m256 right[DET_HOG_BLOCK_VALUES]; /* as the right half of a block */
} GroupState;

G_STATIC_ASSERT (
    sizeof (GroupState) == sizeof (__m256) * DET_HOG_STATE_PER_CELL);

/* The arctangent and a right angle, in pairs of bins. */
typedef struct {
  __m256 c1, c3, c5, c7, quarter;
} AngleScale;

INLINE __m256
splat (gfloat value)
{
  return _mm256_set1_ps (value);
}

INLINE __m256
absolute (__m256 value)
{
  return _mm256_andnot_ps (splat (-0.0f), value);
}

INLINE __m256
to_intensity (__m256i gray, gboolean gamma)
{
  __m256 value = _mm256_cvtepi32_ps (gray);

  return gamma ? _mm256_sqrt_ps (value) : value;
}

INLINE __m256
load_intensities (const guint8 *pixels, gboolean gamma)
{
  return to_intensity (
      _mm256_cvtepu8_epi32 (_mm_loadl_epi64 ((const __m128i *) pixels)), gamma);
}

/* Differences of equal values are +0, so the sign bits tell what is below 0. */
INLINE Gradient
gradient_of (__m256 dx, __m256 dy)
{
  __m256 across = absolute (dx), down = absolute (dy);

  return (Gradient){
    .magnitude = _mm256_sqrt_ps (_mm256_fmadd_ps (dx, dx, dy * dy)),
    .tangent = _mm256_min_ps (across, down) /
        _mm256_max_ps (
            _mm256_max_ps (across, down), splat (DET_HOG_ATAN_GUARD)),
    .is_steep = across - down,
    .is_left = dx,
    .is_up = dy,
  };
}

INLINE __m256
angle_of (const AngleScale *scale, const Gradient *g, gboolean full_circle)
{
  __m256 q = g->tangent * g->tangent, half = scale->quarter + scale->quarter;
  __m256 series = _mm256_fmadd_ps (q, scale->c7, scale->c5);

  series =
      _mm256_fmadd_ps (_mm256_fmadd_ps (series, q, scale->c3), q, scale->c1);

  __m256 angle = g->tangent * series;

  angle = _mm256_blendv_ps (angle, scale->quarter - angle, g->is_steep);
  if (!full_circle)
    return _mm256_blendv_ps (
        angle, half - angle, _mm256_xor_ps (g->is_left, g->is_up));
  angle = _mm256_blendv_ps (angle, half - angle, g->is_left);
  return _mm256_blendv_ps (angle, half + half - angle, g->is_up);
}

static AngleScale
angle_scale (gdouble per_degree)
{
  return (AngleScale){ splat (DET_HOG_ATAN_C1 * per_degree),
    splat (DET_HOG_ATAN_C3 * per_degree), splat (DET_HOG_ATAN_C5 * per_degree),
    splat (DET_HOG_ATAN_C7 * per_degree), splat (90 * per_degree) };
}

static void
votes_avx2 (const DetHogShape *shape, const guint8 *pixels, gint stride,
    gint width, DetHogVote *votes)
{
  const AngleScale degrees = angle_scale (1);
  const DetPlane rimmed = { (guint8 *) pixels - stride - 1, stride, width + 2,
    3 };
  gboolean gamma = shape->gamma;
  gint x = 0;

  for (; x + 8 <= width; x += 8) {
    __m256 dx = load_intensities (pixels + x + 1, gamma) -
        load_intensities (pixels + x - 1, gamma);
    __m256 dy = load_intensities (pixels + x + stride, gamma) -
        load_intensities (pixels + x - stride, gamma);
    Gradient gradient = gradient_of (dx, dy);
    __m256 angle = angle_of (&degrees, &gradient, TRUE);

    for (gint i = 0; i < 8; i++)
      votes[x + i] =
          det_hog_split_vote (shape, gradient.magnitude[i], angle[i]);
  }
  for (; x < width; x++)
    votes[x] = det_hog_vote_at (shape, &rimmed, x + 1, 1);
}

/* The first or the last four pixels of each of eight cells. */
INLINE __m256i
load_half_cells (const guint8 *row, gint half)
{
  __m256 a = _mm256_loadu2_m128 ((gpointer) (row + 32), (gpointer) row);
  __m256 b = _mm256_loadu2_m128 ((gpointer) (row + 48), (gpointer) (row + 16));

  return _mm256_castps_si256 (
      half ? _mm256_shuffle_ps (a, b, 0xdd) : _mm256_shuffle_ps (a, b, 0x88));
}

/* One row of a group, by the column inside each cell, from -1 to 8. */
INLINE void
unpack_row (const DetHogBlockRule *rule, const guint8 *row, gboolean gamma,
    __m256 *columns)
{
  const __m256i from_left = _mm256_setr_epi32 (0, 0, 1, 2, 3, 4, 5, 6);
  const __m256i from_right = _mm256_setr_epi32 (1, 2, 3, 4, 5, 6, 7, 7);

  UNROLL
  for (gint x = 0; x < CELL; x++)
    columns[x + 1] = to_intensity (
        _mm256_srli_epi32 (load_half_cells (row, x / 4), x % 4 * 8) &
            _mm256_set1_epi32 (255),
        gamma);
  columns[0] =
      _mm256_blend_ps (_mm256_permutevar8x32_ps (columns[CELL], from_left),
          splat (rule->intensities[row[-1]]), 0x01);
  columns[CELL + 1] =
      _mm256_blend_ps (_mm256_permutevar8x32_ps (columns[1], from_right),
          splat (rule->intensities[row[DET_HOG_GROUP * CELL]]), 0x80);
}

INLINE VotePair
split_vote (__m256 magnitude, __m256 angle)
{
  __m256 place = angle - splat (0.25f);

  place = _mm256_blendv_ps (place, place + splat (DET_HOG_BINS / 2.0f), place);

  __m256i even = _mm256_cvtps_epi32 (place);
  __m256 distance = absolute (place - _mm256_cvtepi32_ps (even));
  __m256 odd_share = (magnitude + magnitude) * distance;

  return (VotePair){ { even, _mm256_cvttps_epi32 (place) },
    { magnitude - odd_share, odd_share } };
}

/* In one loop, the chain of a pixel's steps would be too long for the processor
 * to overlap with the next ones. */
static void
vote_column (const AngleScale *scale, __m256 (*in)[RIMMED], gint x,
    gboolean is_signed, VotePair *votes)
{
  Gradient gradients[CELL];
  __m256 angles[CELL];

  for (gint y = 0; y < CELL; y++)
    gradients[y] = gradient_of (
        in[y + 1][x + 2] - in[y + 1][x], in[y + 2][x + 1] - in[y][x + 1]);
  for (gint y = 0; y < CELL; y++)
    angles[y] = angle_of (scale, &gradients[y], is_signed);
  for (gint y = 0; y < CELL; y++)
    votes[y] = split_vote (gradients[y].magnitude, angles[y]);
}

/* Adds @value, at @i along an axis of its cell, to the two cells of the block
 * that it begins and of the block that it ends. One of the four is too far. */
INLINE void
add_weighted (const DetHogAxisWeights *weights, gint i, __m256 value,
    __m256 *begun, __m256 *ended)
{
  begun[0] = _mm256_fmadd_ps (value, splat (weights->of[0][i]), begun[0]);
  if (i >= CELL / 2)
    begun[1] = _mm256_fmadd_ps (value, splat (weights->of[1][i]), begun[1]);
  else
    ended[0] =
        _mm256_fmadd_ps (value, splat (weights->of[0][CELL + i]), ended[0]);
  ended[1] =
      _mm256_fmadd_ps (value, splat (weights->of[1][CELL + i]), ended[1]);
}

/* Completes a column of the blocks that end in this row, and starts the next.
 */
static void
sum_down (const DetHogAxisWeights *weights, const VotePair *votes,
    ColumnSums upper, ColumnSums whole)
{
  for (gint pair = 0; pair < BIN_PAIRS; pair++) {
    __m256 (*from)[2] = upper + 2 * pair;
    __m256 ended[2][2] = { { from[0][0], from[0][1] },
      { from[1][0], from[1][1] } };
    __m256 begun[2][2] = { 0 };

    UNROLL
    for (gint y = 0; y < CELL; y++) {
      UNROLL
      for (gint odd = 0; odd < 2; odd++) {
        __m256i is_here =
            _mm256_cmpeq_epi32 (votes[y].pairs[odd], _mm256_set1_epi32 (pair));

        add_weighted (weights, y,
            _mm256_and_ps (_mm256_castsi256_ps (is_here), votes[y].shares[odd]),
            begun[odd], ended[odd]);
      }
    }
    UNROLL
    for (gint i = 0; i < 4; i++) {
      from[i / 2][i % 2] = begun[i / 2][i % 2];
      whole[2 * pair + i / 2][i % 2] = ended[i / 2][i % 2];
    }
  }
  whole[0][0] += whole[DET_HOG_BINS][0];
  whole[0][1] += whole[DET_HOG_BINS][1];
}

/* Gives each cell's part as the left and as the right half of a block. */
static void
sum_across (const DetHogAxisWeights *weights, ColumnSums *columns, gfloat *left,
    gint pitch, __m256 *right)
{
  for (gint bin = 0; bin < DET_HOG_BINS; bin++) {
    __m256 begun[2][2] = { 0 }, ended[2][2] = { 0 };

    UNROLL
    for (gint x = 0; x < CELL; x++) {
      add_weighted (weights, x, columns[x][bin][0], begun[0], ended[0]);
      add_weighted (weights, x, columns[x][bin][1], begun[1], ended[1]);
    }
    UNROLL
    for (gint cell = 0; cell < 4; cell++) {
      gint v = cell * DET_HOG_BINS + bin;

      _mm256_store_ps (left + v * pitch, begun[cell % 2][cell / 2]);
      right[v] = ended[cell % 2][cell / 2];
    }
  }
}

INLINE __m256
norm_scale (const __m256 *values, gfloat guard)
{
  __m256 sums[4] = { 0 };

  for (gint v = 0; v < DET_HOG_BLOCK_VALUES; v += 4) {
    UNROLL
    for (gint i = 0; i < 4; i++)
      sums[i] = _mm256_fmadd_ps (values[v + i], values[v + i], sums[i]);
  }
  return splat (1) /
      (_mm256_sqrt_ps (sums[0] + sums[1] + (sums[2] + sums[3])) +
          splat (guard));
}

/* Joins a group's left halves in @values to the right halves one cell on. */
static void
finish_blocks (const GroupState *group, const GroupState *next, gfloat clip,
    gfloat *values, gint pitch)
{
  const __m256i rotate = _mm256_setr_epi32 (1, 2, 3, 4, 5, 6, 7, 0);
  __m256 sums[DET_HOG_BLOCK_VALUES];

  for (gint v = 0; v < DET_HOG_BLOCK_VALUES; v++)
    sums[v] = _mm256_load_ps (values + v * pitch) +
        _mm256_permutevar8x32_ps (
            _mm256_blend_ps (group->right[v], next->right[v], 0x01), rotate);

  __m256 scale =
      norm_scale (sums, DET_HOG_BLOCK_VALUES * DET_HOG_FIRST_NORM_GUARD);

  for (gint v = 0; v < DET_HOG_BLOCK_VALUES; v++)
    sums[v] = _mm256_min_ps (sums[v] * scale, splat (clip));
  scale = norm_scale (sums, DET_HOG_SECOND_NORM_GUARD);
  for (gint v = 0; v < DET_HOG_BLOCK_VALUES; v++)
    _mm256_store_ps (values + v * pitch, sums[v] * scale);
}

static void
block_row_avx2 (const DetHogBlockRule *rule, const guint8 *pixels, gint stride,
    gint n_cells, gfloat *state, const DetHogBlockRow *blocks)
{
  const AngleScale scale =
      angle_scale ((rule->is_signed ? 0.5 : 1) * DET_HOG_BINS / 360);
  GroupState *groups = (GroupState *) state;
  gint last = n_cells / DET_HOG_GROUP - 1;
  __m256 in[RIMMED][RIMMED];
  VotePair votes[CELL];
  ColumnSums columns[CELL];

  for (gint g = last; g >= 0; g--) {
    gfloat *values = blocks->values + g * DET_HOG_GROUP;

    for (gint y = 0; y < RIMMED; y++)
      unpack_row (rule, pixels + (y - 1) * stride + g * DET_HOG_GROUP * CELL,
          rule->shape.gamma, in[y]);
    for (gint x = 0; x < CELL; x++) {
      vote_column (&scale, in, x, rule->is_signed, votes);
      sum_down (&rule->weights, votes, groups[g].upper[x], columns[x]);
    }
    sum_across (
        &rule->weights, columns, values, blocks->pitch, groups[g].right);
    finish_blocks (&groups[g], &groups[MIN (g + 1, last)], rule->shape.clip,
        values, blocks->pitch);
  }
}

INLINE void
score_groups (const DetHogBlockRow *blocks, gint width, gint first,
    gint n_groups, const DetHogScoreRow *rows, gint n_rows)
{
  __m256 sums[SCORE_SUMS][2] = { 0 };
  gsize weight = 0;

  for (gint x = 0; x < width; x++) {
    const gfloat *values = blocks->values + first + x;

#pragma GCC unroll 4
    for (gint v = 0; v < DET_HOG_BLOCK_VALUES; v++) {
      __m256 a = _mm256_loadu_ps (values),
             b = n_groups > 1 ? _mm256_loadu_ps (values + DET_HOG_GROUP) : a;

      UNROLL
      for (gint r = 0; r < n_rows; r++) {
        __m256 factor = splat (rows[r].weights[weight]);

        sums[r][0] = _mm256_fmadd_ps (a, factor, sums[r][0]);
        sums[r][1] = _mm256_fmadd_ps (b, factor, sums[r][1]);
      }
      values += blocks->pitch;
      weight++;
    }
  }
  UNROLL
  for (gint i = 0; i < n_groups * n_rows; i++) {
    gint row = i / n_groups, group = i % n_groups;
    gfloat *scores = rows[row].scores + first + group * DET_HOG_GROUP;

    _mm256_storeu_ps (scores, _mm256_loadu_ps (scores) + sums[row][group]);
  }
}

INLINE void
score_in_passes (const DetHogBlockRow *blocks, gint width, gint first_window,
    gint n_groups, const DetHogScoreRow *rows, gint n_rows)
{
  gint most_rows = SCORE_SUMS / n_groups;
  gint n_passes = (n_rows + most_rows - 1) / most_rows;

  for (gint pass = 0; pass < n_passes; pass++) {
    gint first = n_rows * pass / n_passes;
    gint count = n_rows * (pass + 1) / n_passes - first;

    /* Unrolled, so that each call is compiled for a constant number of rows. */
    UNROLL
    for (gint fixed = 1; fixed <= most_rows; fixed++)
      if (count == fixed)
        score_groups (
            blocks, width, first_window, n_groups, rows + first, fixed);
  }
}

static void
score_rows_avx2 (const DetHogBlockRow *blocks, gint width, gint n_windows,
    const DetHogScoreRow *rows, gint n_rows)
{
  gint i = 0;

  for (; i + 2 * DET_HOG_GROUP <= n_windows; i += 2 * DET_HOG_GROUP)
    score_in_passes (blocks, width, i, 2, rows, n_rows);
  if (i < n_windows)
    score_in_passes (blocks, width, i, 1, rows, n_rows);
}

const DetHogRoutines det_hog_routines_avx2 = { votes_avx2, block_row_avx2,
  score_rows_avx2 };
