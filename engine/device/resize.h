/* Bilinear resizing, bit for bit OpenCV's INTER_LINEAR_EXACT. */

#pragma once

#include <math.h>

#include "engine/base/plain.h"

typedef struct {
  int32_t index; /* of the first source pixel */
  int32_t weight; /* of the next one, in 256ths; 0 where there is none */
} DetTap;

/* Not source / output: the two roundings decide some ties. */
DET_SHARED double
det_resize_ratio (int source_length, int output_length)
{
  return 1.0 / ((double) output_length / source_length);
}

DET_SHARED DetTap
det_resize_tap (double ratio, int position, int source_length)
{
  double centre = ratio * (position + 0.5) - 0.5;
  double before = floor (centre);
  DetTap tap = { (int32_t) before, (int32_t) rint (256 * (centre - before)) };

  if (tap.index < 0 || tap.index >= source_length - 1) {
    tap.index = tap.index < 0 ? 0 : source_length - 1;
    tap.weight = 0;
  }
  return tap;
}

/* In 256ths: of a gray value across a row, and then of those down a column. */
DET_SHARED uint32_t
det_resize_blend (uint32_t first, uint32_t second, uint32_t weight)
{
  return (256 - weight) * first + weight * second;
}

DET_SHARED uint8_t
det_resize_round (uint32_t blended_twice)
{
  return (uint8_t) ((blended_twice + 32768) >> 16);
}
