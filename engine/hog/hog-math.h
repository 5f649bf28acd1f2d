/* One block and one window of HOG, exactly as OpenCV computes them. A faster
 * form comes here for any window that it scores close to the threshold.
 * Compile it without contraction: only the fmaf() calls may be fused. */

#pragma once

#include <math.h>

#include "engine/hog/hog.h"

/* OpenCV's arctangent in degrees, for t from 0 to 1: C1 t + C3 t^3 + ... */
#define DET_HOG_ATAN_C1 57.2836266f
#define DET_HOG_ATAN_C3 (-18.6674461f)
#define DET_HOG_ATAN_C5 8.91400051f
#define DET_HOG_ATAN_C7 (-2.53972459f)
#define DET_HOG_ATAN_GUARD 2.22044605e-16f /* added to t's denominator */
#define DET_HOG_RADIANS_PER_DEGREE 0.0174532924f

/* Added to a block's norm: per value before clipping, and once after it. */
#define DET_HOG_FIRST_NORM_GUARD 0.1f
#define DET_HOG_SECOND_NORM_GUARD 1e-3f

/* The standard geometry: blocks of 2 x 2 cells, one cell apart. */
#define DET_HOG_CELL 8
#define DET_HOG_BLOCK (2 * DET_HOG_CELL)
#define DET_HOG_BINS 9
#define DET_HOG_BLOCK_VALUES (4 * DET_HOG_BINS)

/* In a standard block, pixel (x, y) votes in cell (cx, cy), whose bins start at
 * 18 cx + 9 cy, with the weight of[cx][x] * of[cy][y], up to rounding. The last
 * 4 of of[0] and the first 4 of of[1] are 0. */
typedef struct {
  float of[2][DET_HOG_BLOCK];
} DetHogAxisWeights;

/* A model without its weights, to pass by value. */
typedef struct {
  DetSize block, block_stride;
  DetSize window_blocks;
  int32_t bins, block_values;
  float bins_per_radian;
  float clip, bias;
  bool gamma;
} DetHogShape;

/* One pixel of a block and the cells that it votes in. A table has one for each
 * pixel, in the order of summation. */
typedef struct {
  uint8_t x, y;
  uint8_t n_cells; /* 1, 2 or 4 */
  uint16_t cells[4]; /* where their bins start in the histogram */
  float weights[4];
} DetHogPixel;

/* A gradient's magnitude, shared between the two nearest bins. */
typedef struct {
  int32_t bins[2];
  float shares[2];
} DetHogVote;

/* Reflects without repeating the edge, as often as it takes. */
DET_SHARED int32_t
det_hog_mirror (int32_t position, int32_t size)
{
  if (position >= 0 && position < size)
    return position;
  if (size == 1)
    return 0;

  int32_t period = 2 * size - 2;
  int32_t phase = (position < 0 ? -position : position) % period;

  return phase < size ? phase : period - phase;
}

DET_SHARED float
det_hog_intensity (uint8_t gray, bool gamma)
{
  return gamma ? sqrtf ((float) gray) : (float) gray;
}

/* From the first octant's angle to the full circle's, in degrees. */
DET_SHARED float
det_hog_unfold_angle (float angle, float dx, float dy)
{
  angle = fabsf (dx) < fabsf (dy) ? 90 - angle : angle;
  angle = dx < 0 ? 180 - angle : angle;
  return dy < 0 ? 360 - angle : angle;
}

/* The tangent of the angle between a gradient and its nearest axis. */
DET_SHARED float
det_hog_tangent (float dx, float dy)
{
  float across = fabsf (dx), down = fabsf (dy);

  return (across < down ? across : down) /
      ((across < down ? down : across) + DET_HOG_ATAN_GUARD);
}

DET_SHARED DetHogVote
det_hog_split_vote (const DetHogShape *shape, float magnitude, float degrees)
{
  float place =
      degrees * DET_HOG_RADIANS_PER_DEGREE * shape->bins_per_radian - 0.5f;
  int32_t bin = place < 0 ? -1 : (int32_t) place;
  float fraction = place - (float) bin;

  bin += bin < 0 ? shape->bins : 0;
  bin -= bin >= shape->bins ? shape->bins : 0;

  DetHogVote vote = {
    { bin, bin + 1 < shape->bins ? bin + 1 : 0 },
    { magnitude * (1 - fraction), magnitude * fraction },
  };
  return vote;
}

DET_SHARED DetHogVote
det_hog_vote (const DetHogShape *shape, float dx, float dy)
{
  float t = det_hog_tangent (dx, dy), q = t * t;
  float series = fmaf (q, DET_HOG_ATAN_C7, DET_HOG_ATAN_C5);

  series = fmaf (fmaf (series, q, DET_HOG_ATAN_C3), q, DET_HOG_ATAN_C1);
  return det_hog_split_vote (shape, sqrtf (fmaf (dx, dx, dy * dy)),
      det_hog_unfold_angle (t * series, dx, dy));
}

DET_SHARED float
det_hog_intensity_at (const DetPlane *level, int32_t x, int32_t y, bool gamma)
{
  ptrdiff_t row = det_hog_mirror (y, level->height);

  return det_hog_intensity (
      level->data[row * level->stride + det_hog_mirror (x, level->width)],
      gamma);
}

/* The pixel may lie outside the level. */
DET_SHARED DetHogVote
det_hog_vote_at (
    const DetHogShape *shape, const DetPlane *level, int32_t x, int32_t y)
{
  return det_hog_vote (shape,
      det_hog_intensity_at (level, x + 1, y, shape->gamma) -
          det_hog_intensity_at (level, x - 1, y, shape->gamma),
      det_hog_intensity_at (level, x, y + 1, shape->gamma) -
          det_hog_intensity_at (level, x, y - 1, shape->gamma));
}

DET_SHARED void
det_hog_add_vote (float *histogram, const DetHogPixel *pixel, DetHogVote vote)
{
  for (int i = 0; i < pixel->n_cells; i++) {
    float *cell = histogram + pixel->cells[i];

    cell[vote.bins[0]] += vote.shares[0] * pixel->weights[i];
    cell[vote.bins[1]] += vote.shares[1] * pixel->weights[i];
  }
}

/* OpenCV sums products in four lanes. Gives lanes 0 + 1 and 2 + 3, and returns
 * how many terms they cover. */
DET_SHARED int32_t
det_hog_lane_sums (const float *a, const float *b, int32_t count, float *halves)
{
  float lanes[4] = { 0, 0, 0, 0 };
  int32_t i = 0;

  for (; i + 4 <= count; i += 4)
    for (int lane = 0; lane < 4; lane++)
      lanes[lane] += a[i + lane] * b[i + lane];
  halves[0] = lanes[0] + lanes[1];
  halves[1] = lanes[2] + lanes[3];
  return i;
}

DET_SHARED float
det_hog_norm (const float *values, int32_t count)
{
  float halves[2];
  int32_t i = det_hog_lane_sums (values, values, count, halves);
  float sum = halves[0] + halves[1];

  for (; i < count; i++)
    sum += values[i] * values[i];
  return sqrtf (sum);
}

/* L2-Hys, in place. */
DET_SHARED void
det_hog_normalize (const DetHogShape *shape, float *histogram)
{
  int32_t count = shape->block_values;
  float scale = 1 /
      (det_hog_norm (histogram, count) +
          (float) count * DET_HOG_FIRST_NORM_GUARD);

  for (int32_t i = 0; i < count; i++) {
    float value = histogram[i] * scale;

    histogram[i] = value < shape->clip ? value : shape->clip;
  }
  scale = 1 / (det_hog_norm (histogram, count) + DET_HOG_SECOND_NORM_GUARD);
  for (int32_t i = 0; i < count; i++)
    histogram[i] *= scale;
}

/* Writes the block whose corner is at (@x, @y), maybe outside the level. */
DET_SHARED void
det_hog_exact_block (const DetHogShape *shape, const DetHogPixel *pixels,
    const DetPlane *level, int32_t x, int32_t y, float *histogram)
{
  for (int32_t i = 0; i < shape->block_values; i++)
    histogram[i] = 0;
  for (int32_t i = 0; i < shape->block.width * shape->block.height; i++)
    det_hog_add_vote (histogram, &pixels[i],
        det_hog_vote_at (shape, level, x + pixels[i].x, y + pixels[i].y));
  det_hog_normalize (shape, histogram);
}

/* Adds one block's part to a window's score. */
DET_SHARED double
det_hog_add_block_score (
    double score, const float *block, const float *weights, int32_t count)
{
  float halves[2];
  int32_t i = det_hog_lane_sums (block, weights, count, halves);

  score += (double) halves[0] + (double) halves[1];
  for (; i < count; i++)
    score += block[i] * weights[i];
  return score;
}

/* The score of a window, which is a hit if that reaches the threshold in
 * double. Its block (column, row) starts at
 * blocks[column * column_stride + row * row_stride]. */
DET_SHARED double
det_hog_exact_score (const DetHogShape *shape, const float *weights,
    const float *blocks, ptrdiff_t column_stride, ptrdiff_t row_stride)
{
  double score = shape->bias;

  for (int32_t column = 0; column < shape->window_blocks.width; column++) {
    for (int32_t row = 0; row < shape->window_blocks.height; row++) {
      score = det_hog_add_block_score (score,
          blocks + column * column_stride + row * row_stride, weights,
          shape->block_values);
      weights += shape->block_values;
    }
  }
  return score;
}
