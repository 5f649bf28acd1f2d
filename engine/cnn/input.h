/* The picture that a network sees: a part of a frame, scaled and turned into
 * RGB bytes. Every back end gives exactly these bytes. */

#pragma once

#include <math.h>

#include "engine/device/picture.h"

typedef struct {
  DetBox source; /* inside the frame */
  DetSize scaled; /* what that becomes, at the top left of the input */
  DetSize size; /* of the input, at least that */
  uint8_t padding; /* red, green and blue of the rest */

  /* Set by det_input_prepare(). */
  int32_t step_x, step_y; /* source pixels for each scaled one, in 16.16 */
  float to_rgb[3][4]; /* weights of three components in 16.16, and an offset */
} DetInput;

/* Two neighbouring source pixels along one axis. */
typedef struct {
  int32_t first, second;
  int32_t weight; /* of the second, in 256ths */
} DetInputTap;

void det_input_prepare (DetInput *input, const DetPixelFormat *format);

/* Plain bilinear sampling, which is what the networks were trained with. */
DET_SHARED DetInputTap
det_input_tap (int32_t position, int32_t step, int32_t start, int32_t length)
{
  int32_t centre = position * step + (step >> 1) - 32768 + 128;
  int32_t last = (length - 1) << 16;
  int32_t inside = centre < 0 ? 0 : centre > last ? last : centre;
  DetInputTap tap = { start + (inside >> 16), start + (inside >> 16),
    inside >> 8 & 255 };

  tap.second += tap.weight > 0;
  return tap;
}

/* Stray bits above the ten that count make it white, as they do for luma. */
DET_SHARED int32_t
det_deep_sample (int32_t word, int32_t shift)
{
  return word >> shift < 1023 ? word >> shift : 1023;
}

/* A subsampled component is the same for all the pixels that it covers. */
DET_SHARED int32_t
det_picture_sample (
    const DetPicture *picture, int32_t index, int32_t x, int32_t y)
{
  const DetComponent *component = &picture->format.components[index];
  const uint8_t *sample = picture->planes[component->plane] +
      (size_t) (y >> component->y_shift) * picture->strides[component->plane] +
      (x >> component->x_shift) * component->step + component->offset;

  return picture->format.depth > 8
      ? det_deep_sample (sample[0] | sample[1] << 8, picture->format.shift)
      : sample[0];
}

/* From components in 16.16 to red, green and blue, from the lowest byte up. */
DET_SHARED uint32_t
det_input_to_rgb (const DetInput *input, const int32_t components[3])
{
  uint32_t pixel = 0;

  for (int32_t i = 0; i < 3; i++) {
    const float *row = input->to_rgb[i];
    float value = row[0] * (float) components[0] +
        row[1] * (float) components[1] + row[2] * (float) components[2] +
        row[3];

    pixel |= (uint32_t) (int32_t) fminf (fmaxf (value, 0), 255) << 8 * i;
  }
  return pixel;
}

DET_SHARED uint32_t
det_input_pixel (
    const DetInput *input, const DetPicture *picture, int32_t x, int32_t y)
{
  int32_t components[3] = { 0, 0, 0 };

  if (x >= input->scaled.width || y >= input->scaled.height)
    return input->padding * 0x010101u;

  DetInputTap across =
      det_input_tap (x, input->step_x, input->source.x, input->source.width);
  DetInputTap down =
      det_input_tap (y, input->step_y, input->source.y, input->source.height);
  for (int32_t i = 0; i < 3 && i < picture->format.n_components; i++) {
    int32_t upper = (256 - across.weight) *
            det_picture_sample (picture, i, across.first, down.first) +
        across.weight *
            det_picture_sample (picture, i, across.second, down.first);
    int32_t lower = (256 - across.weight) *
            det_picture_sample (picture, i, across.first, down.second) +
        across.weight *
            det_picture_sample (picture, i, across.second, down.second);

    components[i] = (256 - down.weight) * upper + down.weight * lower;
  }
  return det_input_to_rgb (input, components);
}
