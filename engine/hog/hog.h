/* A HOG descriptor's geometry and its linear SVM. */

#pragma once

#include "engine/base/plain.h"

/* Cells tile a block, and blocks at their stride tile the window. */
typedef struct {
  DetSize block, block_stride, cell;
  int32_t bins;
  int32_t max_levels;
  float sigma; /* above 0 */
  float clip; /* the L2-Hys limit */
  bool gamma, signed_gradients;
  float bias;
  int32_t n_weights;
  float *weights; /* in OpenCV's order: blocks column by column */
} DetHog;

/* How many values one block's histogram has. */
DET_SHARED int32_t
det_hog_block_values (const DetHog *hog)
{
  return hog->block.width / hog->cell.width *
      (hog->block.height / hog->cell.height) * hog->bins;
}

/* How many blocks a window has along each axis. */
DET_SHARED DetSize
det_hog_window_blocks (const DetHog *hog, DetSize window)
{
  DetSize blocks = {
    (window.width - hog->block.width) / hog->block_stride.width + 1,
    (window.height - hog->block.height) / hog->block_stride.height + 1,
  };

  return blocks;
}
