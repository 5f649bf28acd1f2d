/* The arguments of the kernels that make gray planes. */

#pragma once

#include "cuda/warp.h"
#include "engine/device/luma.h"

extern const uint8_t det_pixels_fatbin[];

/* A block makes a tile of this size, a thread one of its columns. */
#define DET_PIXELS_TILE_WIDTH 128
#define DET_PIXELS_TILE_HEIGHT 32

DET_SHARED int32_t
det_pixels_tiles (const DetPlane *plane)
{
  return det_divide_up (plane->width, DET_PIXELS_TILE_WIDTH) *
      det_divide_up (plane->height, DET_PIXELS_TILE_HEIGHT);
}

typedef struct {
  DetLumaFormat format;
  const uint8_t *pixels; /* may be those of `gray` */
  int32_t stride;
  DetPlane gray;
} DetLumaArguments;

typedef struct {
  DetPlane source, output;
  double ratio_x, ratio_y;
  int32_t first_block;
} DetResizeJob;

typedef struct {
  const DetResizeJob *jobs;
  int32_t n_jobs;
} DetResizeArguments;

typedef struct {
  DetPlane gray, means;
  int32_t cell;
} DetCellArguments;
