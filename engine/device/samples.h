/* Reads and writes the samples of a picture on any device. */

#pragma once

#include "engine/device/picture.h"

/* One component, at its own resolution. */
typedef struct {
  uint8_t *data;
  ptrdiff_t stride, step;
  int width, height;
  bool wide;
  int shift;
  bool big_endian;
} DetSamples;

/* How many samples cover the first @n_pixels. */
DET_SHARED int
det_samples_covering (int n_pixels, int shift)
{
  return (n_pixels + (1 << shift) - 1) >> shift;
}

/* The samples of component @index that touch @box, which is inside the picture.
 */
DET_SHARED DetSamples
det_samples_in (const DetPicture *picture, int index, DetBox box)
{
  const DetComponent *component = &picture->format.components[index];
  ptrdiff_t stride = picture->strides[component->plane], step = component->step;
  int left = box.x >> component->x_shift, top = box.y >> component->y_shift;
  DetSamples result = { picture->planes[component->plane] + component->offset +
        top * stride + left * step,
    stride, step,
    det_samples_covering (box.x + box.width, component->x_shift) - left,
    det_samples_covering (box.y + box.height, component->y_shift) - top,
    picture->format.depth > 8, picture->format.shift,
    picture->format.big_endian };

  return result;
}

DET_SHARED DetSamples
det_samples_of (const DetPicture *picture, int index)
{
  DetBox all = { 0, 0, picture->width, picture->height };

  return det_samples_in (picture, index, all);
}

DET_SHARED DetSamples
det_samples_transpose (DetSamples samples)
{
  DetSamples result = { samples.data, samples.step, samples.stride,
    samples.height, samples.width, samples.wide, samples.shift,
    samples.big_endian };

  return result;
}

DET_SHARED uint8_t *
det_samples_at (const DetSamples *samples, int x, int y)
{
  return samples->data + y * samples->stride + x * samples->step;
}

/* From the machine's order of bytes to the samples', or back. */
DET_SHARED uint16_t
det_samples_order (const DetSamples *samples, uint16_t word)
{
  return samples->big_endian == (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)
      ? word
      : (uint16_t) (word << 8 | word >> 8);
}

DET_SHARED int
det_sample_get (const DetSamples *samples, const uint8_t *at)
{
  uint16_t word;

  if (!samples->wide)
    return *at;
  memcpy (&word, at, sizeof word);
  word = det_samples_order (samples, word);
  return word >> samples->shift;
}

DET_SHARED void
det_sample_set (const DetSamples *samples, uint8_t *at, int value)
{
  uint16_t word = value << samples->shift;

  word = det_samples_order (samples, word);
  if (samples->wide)
    memcpy (at, &word, sizeof word);
  else
    *at = value;
}

/* @weight runs from 0 to 256. */
DET_SHARED void
det_sample_blend (const DetSamples *samples, uint8_t *at, int value, int weight)
{
  int old = det_sample_get (samples, at);

  det_sample_set (samples, at, old + (((value - old) * weight + 128) >> 8));
}

/* A range of sample values, ends included. */
typedef struct {
  int low, high;
} DetBand;

/* A sample becomes `to.low` + (its value - `from`) * `gain`, kept within `to`.
 */
typedef struct {
  int from;
  int32_t gain; /* in 16.16 */
  DetBand to;
} DetSampleMap;

DET_SHARED int
det_sample_map (const DetSampleMap *map, int value)
{
  int64_t mapped =
      map->to.low + ((int64_t) (value - map->from) * map->gain >> 16);

  return mapped < map->to.low ? map->to.low
      : mapped > map->to.high ? map->to.high
                              : (int) mapped;
}
