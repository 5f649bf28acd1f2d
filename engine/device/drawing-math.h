/* The arithmetic of lines and blurs, which gives the same pixels everywhere. */

#pragma once

#include <math.h>

#include "engine/device/drawing.h"
#include "engine/device/samples.h"

/* A line in one component, as a run of samples for each column from `first` up
 * to `end`; or for each row, unless it `is_flat`. */
typedef struct {
  bool is_flat;
  int32_t first, end;
  int64_t edge, rise; /* of the first run, and to the next: in 1/65536 sample */
  int64_t breadth, limit; /* in 1/256 */
} DetStroke;

/* Where a run begins and ends, in 1/256 of a sample. */
typedef struct {
  int32_t low, high;
} DetStrokeRun;

DET_SHARED int32_t
det_stroke_clamp (const DetStroke *stroke, int64_t place)
{
  return (int32_t) (place < 0     ? 0
          : place > stroke->limit ? stroke->limit
                                  : place);
}

DET_SHARED DetStrokeRun
det_stroke_run (const DetStroke *stroke, int32_t along)
{
  int64_t edge = (stroke->edge + stroke->rise * (along - stroke->first)) >> 8;
  DetStrokeRun run = { det_stroke_clamp (stroke, edge),
    det_stroke_clamp (stroke, edge + stroke->breadth) };

  return run;
}

/* A box is obscured in three steps. Each column of a band of cells is averaged,
 * and then those of a cell; a blur runs a spline along the band; and it blends
 * each row from three bands. */

/* Where cell @index of @count begins, along @length samples. */
DET_SHARED int32_t
det_cell_start (int32_t length, int32_t index, int32_t count)
{
  return length * index / count;
}

DET_SHARED int32_t
det_column_mean (int32_t sum, int32_t height)
{
  int32_t half = height / 2;

  return (int32_t) ((float) (sum + half) * (1.0f / (float) height));
}

/* Plus a half, for rounding. */
DET_SHARED float
det_cell_mean (int32_t column_means, int32_t width)
{
  return (float) column_means / (float) width + 0.5f;
}

/* A quadratic B-spline through a cell and its two neighbours, at @t from 0 to 1
 * across the cell. */
DET_SHARED float
det_spline (float before, float value, float after, float t)
{
  return (before + value) / 2 +
      t * (value - before + t * ((before + after) / 2 - value));
}

/* At @x in the cell @index, which is @width wide, of a band's @count @means. */
DET_SHARED int32_t
det_blur_along (
    const float *means, int32_t count, int32_t index, int32_t x, int32_t width)
{
  return (int32_t) det_spline (means[index > 0 ? index - 1 : 0], means[index],
      means[index + 1 < count ? index + 1 : index],
      ((float) x + 0.5f) * (1.0f / (float) width));
}

/* Of the bands above, at and below a row. They add up to 256, so a byte times
 * one fits 16 bits. */
typedef struct {
  uint16_t up, own, down;
} DetBandWeights;

DET_SHARED DetBandWeights
det_band_weights (int32_t y, int32_t height)
{
  float t = ((float) y + 0.5f) / (float) height;
  DetBandWeights weights = { (uint16_t) det_spline (256, 0, 0, t), 0,
    (uint16_t) det_spline (0, 0, 256, t) };

  weights.own = 256 - weights.up - weights.down;
  return weights;
}

/* In 256ths, with a half for rounding. */
DET_SHARED uint32_t
det_blend_bands (
    DetBandWeights weights, uint16_t up, uint16_t own, uint16_t down)
{
  return weights.up * up + weights.own * own + weights.down * down + 128;
}

#ifndef __CUDACC__

/* For the line @op, in the component @index of @picture. */
DetStroke det_stroke_plan (
    const DetOperation *op, const DetPicture *picture, int index);

#endif
