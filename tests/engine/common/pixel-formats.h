/* Planar, semi-planar, packed and 10-bit pixel formats. */

#pragma once

#include "engine/device/picture.h"

typedef struct {
  const char *name;
  DetPixelFormat format;
  /* Each plane has `bytes` for every block of `width` x `height` pixels. */
  struct {
    int bytes, width, height;
  } blocks[DET_MAX_PLANES];
} NamedFormat;

/* Each component is { plane, offset, step, x_shift, y_shift }. */
/* clang-format off */
static const NamedFormat pixel_formats[] = {
  { "GRAY8",
    { .n_planes = 1, .n_components = 1, .depth = 8,
      .components = { {0,0,1,0,0} } },
    { {1,1,1} } },
  { "I420",
    { .n_planes = 3, .n_components = 3, .depth = 8, .limited_range = true,
      .components = { {0,0,1,0,0}, {1,0,1,1,1}, {2,0,1,1,1} } },
    { {1,1,1}, {1,2,2}, {1,2,2} } },
  { "Y42B-full-range",
    { .n_planes = 3, .n_components = 3, .depth = 8,
      .components = { {0,0,1,0,0}, {1,0,1,1,0}, {2,0,1,1,0} } },
    { {1,1,1}, {1,2,1}, {1,2,1} } },
  { "NV12",
    { .n_planes = 2, .n_components = 3, .depth = 8, .limited_range = true,
      .components = { {0,0,1,0,0}, {1,0,2,1,1}, {1,1,2,1,1} } },
    { {1,1,1}, {2,2,2} } },
  { "UYVY",
    { .n_planes = 1, .n_components = 3, .depth = 8, .limited_range = true,
      .components = { {0,1,2,0,0}, {0,0,4,1,0}, {0,2,4,1,0} } },
    { {4,2,1} } },
  { "P010",
    { .n_planes = 2, .n_components = 3, .depth = 10, .limited_range = true,
      .shift = 6, .components = { {0,0,2,0,0}, {1,0,4,1,1}, {1,2,4,1,1} } },
    { {2,1,1}, {4,2,2} } },
  { "I420_10LE-full-range",
    { .n_planes = 3, .n_components = 3, .depth = 10,
      .components = { {0,0,2,0,0}, {1,0,2,1,1}, {2,0,2,1,1} } },
    { {2,1,1}, {2,2,2}, {2,2,2} } },
  { "Y444_12LE-narrowed",
    { .n_planes = 3, .n_components = 3, .depth = 10, .limited_range = true,
      .shift = 2, .components = { {0,0,2,0,0}, {1,0,2,0,0}, {2,0,2,0,0} } },
    { {2,1,1}, {2,1,1}, {2,1,1} } },
  { "VUYA",
    { .n_planes = 1, .n_components = 4, .depth = 8, .limited_range = true,
      .components = { {0,2,4,0,0}, {0,1,4,0,0}, {0,0,4,0,0}, {0,3,4,0,0} } },
    { {4,1,1} } },
  { "BGR",
    { .n_planes = 1, .n_components = 3, .depth = 8, .is_rgb = true,
      .components = { {0,2,3,0,0}, {0,1,3,0,0}, {0,0,3,0,0} } },
    { {3,1,1} } },
  { "ARGB",
    { .n_planes = 1, .n_components = 4, .depth = 8, .is_rgb = true,
      .components = { {0,1,4,0,0}, {0,2,4,0,0}, {0,3,4,0,0}, {0,0,4,0,0} } },
    { {4,1,1} } },
};
/* clang-format on */
