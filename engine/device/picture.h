/* A video frame's pixels as they are stored, and how to read them. */

#pragma once

#include <string.h>

#include "engine/base/plain.h"

#define DET_MAX_PLANES 4
#define DET_MAX_COMPONENTS 4

typedef enum {
  DET_MEMORY_HOST,
  DET_MEMORY_PINNED, /* host memory that uploads without a staging copy */
  DET_MEMORY_MANAGED, /* read in place by the host and the kernels */
  DET_MEMORY_DEVICE, /* in the device's own context */
} DetMemoryKind;

/* Where the samples of Y, U and V, or of R, G and B, or of alpha are. */
typedef struct {
  int32_t plane;
  int32_t offset, step; /* in bytes: to a row's first sample, and to the next */
  int32_t x_shift, y_shift; /* subsampling, as a power of two */
} DetComponent;

/* Gray is YUV with one component. */
typedef struct {
  double kr, kb; /* YUV's shares of red and blue in luma */
  bool is_rgb, limited_range, big_endian;
  int32_t n_planes, n_components;
  int32_t depth; /* above 8, a sample is a 16-bit word */
  int32_t shift; /* unused low bits of that word */
  DetComponent components[DET_MAX_COMPONENTS];
} DetPixelFormat;

typedef struct {
  DetPixelFormat format;
  DetMemoryKind memory;
  int32_t width, height;
  uint8_t *planes[DET_MAX_PLANES];
  int32_t strides[DET_MAX_PLANES]; /* each holds a whole row */
  void *
      cuda_stream; /* NULL, or someone else's that may still be at work on it */
} DetPicture;

#ifndef __CUDACC__

static inline bool
det_pixel_format_equal (const DetPixelFormat *a, const DetPixelFormat *b)
{
  return a->kr == b->kr && a->kb == b->kb && a->is_rgb == b->is_rgb &&
      a->limited_range == b->limited_range && a->big_endian == b->big_endian &&
      a->depth == b->depth && a->shift == b->shift &&
      memcmp (a->components, b->components, sizeof a->components) == 0;
}

/* One plane's bytes: its width is that of a row in bytes. */
static inline DetPlane
det_picture_plane (const DetPicture *picture, int plane)
{
  DetPlane bytes = { picture->planes[plane], picture->strides[plane], 0, 0 };

  for (int i = 0; i < picture->format.n_components; i++) {
    const DetComponent *component = &picture->format.components[i];
    int width = component->step *
        det_divide_up (picture->width, 1 << component->x_shift);

    if (component->plane == plane && width > bytes.width) {
      bytes.width = width;
      bytes.height = det_divide_up (picture->height, 1 << component->y_shift);
    }
  }
  return bytes;
}

/* Returns how many bytes the planes need, one after the other, and places them
 * at @data unless that is NULL. */
static inline size_t
det_picture_lay_out (DetPicture *picture, uint8_t *data)
{
  size_t size = 0;

  for (int i = 0; i < picture->format.n_planes; i++) {
    DetPlane bytes = det_picture_plane (picture, i);

    picture->planes[i] = data ? data + size : NULL;
    picture->strides[i] = bytes.width;
    size += (size_t) bytes.width * bytes.height;
  }
  return size;
}

static inline DetPicture
det_picture_of_gray (const DetPlane *gray, DetMemoryKind memory)
{
  return (DetPicture){
    .format = { .n_planes = 1,
        .n_components = 1,
        .depth = 8,
        .components = { { .step = 1 } } },
    .memory = memory,
    .width = gray->width,
    .height = gray->height,
    .planes = { gray->data },
    .strides = { gray->stride },
  };
}

#endif
