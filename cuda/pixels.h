/* The arguments of the kernels that make a frame's pixels. */

#pragma once

#include "cuda/warp.h"
#include "engine/device/luma.h"
#include "engine/device/samples.h"

extern const uint8_t det_pixels_fatbin[];

/* A block makes a tile of this size, a thread one of its columns. */
#define DET_PIXELS_TILE_WIDTH 128
#define DET_PIXELS_TILE_HEIGHT 32
/* Or two of them. */
#define DET_RESIZE_THREADS (DET_PIXELS_TILE_WIDTH / 2)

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
  int64_t n_jobs;
} DetResizeArguments;

/* A block converts a square of every component. */
#define DET_CONVERSION_TILE 32
#define DET_CONVERSION_THREADS 256

typedef struct {
  DetSamples from[3], to[3]; /* both upright */
  DetSampleMap maps[3];
  int32_t n_components;
} DetConversionArguments;

typedef struct {
  DetPlane gray, means;
  int32_t cell;
} DetCellArguments;

#ifdef __CUDACC__

/* See DetFrameOps.cell_means. */
__device__ inline int
cell_mean (const DetPlane &gray, int cell, int column, int row)
{
  int left = column * cell, width = min (cell, gray.width - left);
  int top = row * cell, height = min (cell, gray.height - top);
  int sum = 0, area = width * height;

  for (int x = left; x < left + width; x += 8) {
#pragma unroll 4
    for (int y = top; y < top + height; y++) {
#pragma unroll
      for (int i = 0; i < 8; i++)
        sum += x + i < left + width
            ? __ldg (gray.data + y * gray.stride + x + i)
            : 0;
    }
  }
  return (sum + area / 2) / area;
}

#endif
