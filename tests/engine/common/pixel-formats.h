/* Pixel formats of every layout. */

#pragma once

#include "engine/device/picture.h"

typedef struct {
  const char *name;
  DetPixelFormat format;
} NamedFormat;

/* Each component is { plane, offset, step, x_shift, y_shift }. */
#define PIXEL_FORMAT(rgb, limited, planes, count, bits, unused_bits, ...) \
  { \
    .is_rgb = (rgb), .limited_range = (limited), .n_planes = (planes), \
    .n_components = (count), .depth = (bits), .shift = (unused_bits), \
    .components = { \
      __VA_ARGS__ \
    } \
  }

static const NamedFormat pixel_formats[] = {
  { "GRAY8", PIXEL_FORMAT (false, false, 1, 1, 8, 0, { 0, 0, 1, 0, 0 }) },
  { "I420",
      PIXEL_FORMAT (false, true, 3, 3, 8, 0, { 0, 0, 1, 0, 0 },
          { 1, 0, 1, 1, 1 }, { 2, 0, 1, 1, 1 }) },
  { "Y42B-full-range",
      PIXEL_FORMAT (false, false, 3, 3, 8, 0, { 0, 0, 1, 0, 0 },
          { 1, 0, 1, 1, 0 }, { 2, 0, 1, 1, 0 }) },
  { "NV12",
      PIXEL_FORMAT (false, true, 2, 3, 8, 0, { 0, 0, 1, 0, 0 },
          { 1, 0, 2, 1, 1 }, { 1, 1, 2, 1, 1 }) },
  { "UYVY",
      PIXEL_FORMAT (false, true, 1, 3, 8, 0, { 0, 1, 2, 0, 0 },
          { 0, 0, 4, 1, 0 }, { 0, 2, 4, 1, 0 }) },
  { "P010",
      PIXEL_FORMAT (false, true, 2, 3, 10, 6, { 0, 0, 2, 0, 0 },
          { 1, 0, 4, 1, 1 }, { 1, 2, 4, 1, 1 }) },
  { "I420_10LE-full-range",
      PIXEL_FORMAT (false, false, 3, 3, 10, 0, { 0, 0, 2, 0, 0 },
          { 1, 0, 2, 1, 1 }, { 2, 0, 2, 1, 1 }) },
  { "BGR",
      PIXEL_FORMAT (true, false, 1, 3, 8, 0, { 0, 2, 3, 0, 0 },
          { 0, 1, 3, 0, 0 }, { 0, 0, 3, 0, 0 }) },
  { "ARGB",
      PIXEL_FORMAT (true, false, 1, 4, 8, 0, { 0, 1, 4, 0, 0 },
          { 0, 2, 4, 0, 0 }, { 0, 3, 4, 0, 0 }, { 0, 0, 4, 0, 0 }) },
};
