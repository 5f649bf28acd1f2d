/* The fast-Hessian detector of Bay et al., with dlib's rules for margins, ties
 * and negative determinants. Every back end computes it from here. */

#pragma once

#include <math.h>

#include "engine/base/plain.h"

#define DET_HESSIAN_MAX_OCTAVES 6
#define DET_HESSIAN_LAYERS 4

/* Samples this near to an edge are never needed, so no box leaves the frame. */
#define DET_HESSIAN_BORDER 11

/* An integral picture, modulo 2^32: entry (x, y) is the sum of the pixels left
 * of x and above y. Each row holds its even columns and then its odd ones, so
 * that neighbouring samples read neighbouring entries. */
typedef struct {
  uint32_t *sums;
  int32_t stride;
} DetHessianIntegral;

/* The samples of an octave: every (2 << index)th pixel of the frame. */
typedef struct {
  int32_t index, columns, rows;
} DetOctave;

/* A keypoint while it competes with the others. */
typedef struct {
  float x, y, scale;
  float response; /* negative for a light blob */
  uint32_t sample; /* unique in the frame; decides between equal responses */
} DetBlob;

/* The responses in 3 layers, 3 rows and 3 columns around a sample. */
typedef struct {
  const float *centre;
  int32_t row_stride, layer_stride;
} DetNeighbourhood;

DET_SHARED int32_t
det_hessian_integral_stride (int32_t width)
{
  return (width + 1 + 63) / 64 * 64;
}

DET_SHARED int32_t
det_hessian_integral_column (int32_t stride, int32_t x)
{
  return (x & 1) * (stride / 2) + (x >> 1);
}

DET_SHARED DetOctave
det_octave_of_frame (int32_t width, int32_t height, int32_t index)
{
  DetOctave octave = { index, width >> (index + 1), height >> (index + 1) };

  return octave;
}

/* The entry at the corner of a sample's pixel. */
DET_SHARED const uint32_t *
det_hessian_origin (
    DetHessianIntegral integral, int32_t octave, int32_t column, int32_t row)
{
  return integral.sums + (row << (octave + 1)) * integral.stride +
      (column << octave);
}

/* The pixels from @left and @top up to, but without, @right and @bottom. */
DET_SHARED uint32_t
det_hessian_box (const uint32_t *origin, int32_t stride, int32_t left,
    int32_t right, int32_t top, int32_t bottom)
{
  const uint32_t *before = origin + det_hessian_integral_column (stride, left);
  const uint32_t *after = origin + det_hessian_integral_column (stride, right);

  return after[bottom * stride] - before[bottom * stride] -
      after[top * stride] + before[top * stride];
}

/* The determinant, or 0 if it is negative, with the sign of the Laplacian. */
DET_SHARED float
det_hessian_response (
    const uint32_t *origin, int32_t stride, int32_t octave, int32_t layer)
{
  int32_t half = (layer + 1) << octave, lobe = 2 * half + 1;
  int32_t reach = lobe + half;
  float area = (float) (9 * lobe * lobe);

#define BOX(...) det_hessian_box (origin, stride, __VA_ARGS__)
  int32_t xx = (int32_t) (BOX (-reach, reach + 1, 1 - lobe, lobe) -
      3 * BOX (-half, half + 1, 1 - lobe, lobe));
  int32_t yy = (int32_t) (BOX (1 - lobe, lobe, -reach, reach + 1) -
      3 * BOX (1 - lobe, lobe, -half, half + 1));
  int32_t xy =
      (int32_t) (BOX (1, lobe + 1, -lobe, 0) + BOX (-lobe, 0, 1, lobe + 1) -
          BOX (-lobe, 0, -lobe, 0) - BOX (1, lobe + 1, 1, lobe + 1));
#undef BOX

  float determinant =
      ((float) xx * (float) yy - 0.81f * (float) xy * (float) xy) *
      (1.0f / (area * area));
  float strength = determinant > 0 ? determinant : 0;

  return copysignf (strength, (float) (xx + yy));
}

/* How many samples at each edge of layer 1 or 2 hold no keypoint. */
DET_SHARED int32_t
det_hessian_margin (int32_t layer)
{
  return DET_HESSIAN_BORDER + 3 * layer - 2;
}

DET_SHARED bool
det_octave_has_room (DetOctave octave)
{
  return octave.columns > 2 * det_hessian_margin (1) &&
      octave.rows > 2 * det_hessian_margin (1);
}

DET_SHARED bool
det_hessian_is_inside (
    DetOctave octave, int32_t layer, int32_t column, int32_t row)
{
  int32_t margin = det_hessian_margin (layer);

  return column >= margin && column < octave.columns - margin &&
      row >= margin && row < octave.rows - margin;
}

DET_SHARED float
det_neighbourhood_at (DetNeighbourhood around, int column, int row, int layer)
{
  return fabsf (around.centre[layer * around.layer_stride +
      row * around.row_stride + column]);
}

DET_SHARED bool
det_hessian_is_peak (DetNeighbourhood around, float threshold)
{
  float strength = fabsf (*around.centre);
  bool beaten = false;

  if (strength < threshold || strength == 0)
    return false;
  for (int layer = -1; layer <= 1 && !beaten; layer++)
    for (int row = -1; row <= 1; row++)
      for (int column = -1; column <= 1; column++)
        beaten |= det_neighbourhood_at (around, column, row, layer) > strength;
  return !beaten;
}

/* Where a quadratic through the neighbourhood peaks, in columns, rows and
 * layers from its centre. False unless that is nearest to the centre. */
DET_SHARED bool
det_hessian_fit (DetNeighbourhood around, double offset[3])
{
#define AT(...) ((double) det_neighbourhood_at (around, __VA_ARGS__))
  double x = (AT (1, 0, 0) - AT (-1, 0, 0)) / 2;
  double y = (AT (0, 1, 0) - AT (0, -1, 0)) / 2;
  double s = (AT (0, 0, 1) - AT (0, 0, -1)) / 2;
  double xx = AT (1, 0, 0) + AT (-1, 0, 0) - 2 * AT (0, 0, 0);
  double yy = AT (0, 1, 0) + AT (0, -1, 0) - 2 * AT (0, 0, 0);
  double ss = AT (0, 0, 1) + AT (0, 0, -1) - 2 * AT (0, 0, 0);
  double xy =
      (AT (1, 1, 0) + AT (-1, -1, 0) - AT (1, -1, 0) - AT (-1, 1, 0)) / 4;
  double xs =
      (AT (1, 0, 1) + AT (-1, 0, -1) - AT (1, 0, -1) - AT (-1, 0, 1)) / 4;
  double ys =
      (AT (0, 1, 1) + AT (0, -1, -1) - AT (0, 1, -1) - AT (0, -1, 1)) / 4;
#undef AT

  /* Cramer's rule, with the cofactors of the symmetric matrix. */
  double co_xx = yy * ss - ys * ys, co_xy = xs * ys - xy * ss;
  double co_yy = xx * ss - xs * xs, co_xs = xy * ys - xs * yy;
  double co_ss = xx * yy - xy * xy, co_ys = xy * xs - xx * ys;
  double determinant = xx * co_xx + xy * co_xy + xs * co_xs;

  if (determinant == 0)
    return false;
  offset[0] = -(co_xx * x + co_xy * y + co_xs * s) / determinant;
  offset[1] = -(co_xy * x + co_yy * y + co_ys * s) / determinant;
  offset[2] = -(co_xs * x + co_ys * y + co_ss * s) / determinant;
  return fabs (offset[0]) < 0.5 && fabs (offset[1]) < 0.5 &&
      fabs (offset[2]) < 0.5;
}

/* Whether a sample of layer 1 or 2 is a keypoint. Reads @around only if the
 * sample is inside the layer's margin. */
DET_SHARED bool
det_hessian_find_blob (DetNeighbourhood around, DetOctave octave, int32_t layer,
    int32_t column, int32_t row, float threshold, DetBlob *blob)
{
  double offset[3], step = 2 << octave.index;

  if (!det_hessian_is_inside (octave, layer, column, row) ||
      !det_hessian_is_peak (around, threshold) ||
      !det_hessian_fit (around, offset))
    return false;

  blob->x = (float) ((column + offset[0]) * step);
  blob->y = (float) ((row + offset[1]) * step);
  /* A lobe of 3 pixels stands for a Gaussian of 1.2. */
  blob->scale = (float) (0.4 * (step * (layer + 1 + offset[2]) + 1));
  blob->response = *around.centre;
  blob->sample = (uint32_t) (octave.index << 28 | layer << 26 |
      (row * octave.columns + column));
  return true;
}

/* The order of the results: the strongest first. */
DET_SHARED bool
det_blob_precedes (const DetBlob *blob, const DetBlob *other)
{
  float strength = fabsf (blob->response);
  float other_strength = fabsf (other->response);

  return strength > other_strength ||
      (strength == other_strength && blob->sample < other->sample);
}
