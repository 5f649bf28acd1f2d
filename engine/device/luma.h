/* From the pixels of any supported format to full-range gray. */

#pragma once

#include "engine/device/picture.h"

typedef enum {
  DET_LUMA_8_BIT,
  DET_LUMA_10_BIT, /* in little-endian 16-bit words */
  DET_LUMA_RGB,
} DetLumaKind;

typedef struct {
  DetLumaKind kind;
  uint8_t pixel_bytes;
  uint8_t offsets[3]; /* in a pixel: of luma, or of red, green and blue */
  uint8_t shift; /* unused low bits of a 10-bit word */
  bool limited_range;
} DetLumaFormat;

/* RGB becomes gray as it is, whatever its range. */
DET_SHARED DetLumaFormat
det_luma_format (const DetPixelFormat *pixels)
{
  const DetComponent *components = pixels->components;
  DetLumaFormat format = { pixels->depth > 8 ? DET_LUMA_10_BIT : DET_LUMA_8_BIT,
    (uint8_t) components[0].step, { (uint8_t) components[0].offset },
    (uint8_t) pixels->shift, pixels->limited_range && !pixels->is_rgb };

  if (pixels->is_rgb) {
    format.kind = DET_LUMA_RGB;
    format.offsets[1] = (uint8_t) components[1].offset;
    format.offsets[2] = (uint8_t) components[2].offset;
  }
  return format;
}

DET_SHARED bool
det_luma_is_gray (const DetLumaFormat *format)
{
  return format->pixel_bytes == 1 && !format->limited_range;
}

/* Maps [black, black + range] to [0, 255], to the nearest. */
DET_SHARED uint8_t
det_luma_stretch (int value, int black, int range)
{
  int above = value < black ? 0 : value - black;

  return (uint8_t) (above > range ? 255 : (above * 255 + range / 2) / range);
}

DET_SHARED uint8_t
det_luma_from_rgb (int red, int green, int blue)
{
  return (uint8_t) ((9798 * red + 19235 * green + 3735 * blue + 16384) >> 15);
}

DET_SHARED uint8_t
det_luma_at (const DetLumaFormat *format, const uint8_t *row, int x)
{
  const uint8_t *pixel = row + (size_t) x * format->pixel_bytes;
  int value = pixel[format->offsets[0]];

  if (format->kind == DET_LUMA_RGB)
    return det_luma_from_rgb (
        value, pixel[format->offsets[1]], pixel[format->offsets[2]]);
  if (format->kind == DET_LUMA_8_BIT)
    return format->limited_range ? det_luma_stretch (value, 16, 219)
                                 : (uint8_t) value;

  value = (value | pixel[format->offsets[0] + 1] << 8) >> format->shift;
  return format->limited_range ? det_luma_stretch (value, 64, 876)
                               : det_luma_stretch (value, 0, 1023);
}
