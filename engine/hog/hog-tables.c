#include "engine/hog/hog-tables.h"

/* The error allowed for each block value, which is at most 1: 32 times a
 * float's precision, for the roundings of angles, votes and sums. */
#define VALUE_ERROR 0x1p-18

/* The one or two cells nearest to a pixel along one axis. */
typedef struct {
  gint n_cells;
  gint cells[2];
  gfloat weights[2];
} AxisShare;

DetHogShape
det_hog_shape (const DetWindowModel *model)
{
  const DetHog *hog = det_hog_of (model);

  return (DetHogShape){
    .block = hog->block,
    .block_stride = hog->block_stride,
    .window_blocks = det_hog_window_blocks (hog, model->window),
    .bins = hog->bins,
    .block_values = det_hog_block_values (hog),
    .bins_per_radian = hog->bins / (hog->signed_gradients ? 2 * G_PI : G_PI),
    .clip = hog->clip,
    .bias = hog->bias,
    .gamma = hog->gamma,
  };
}

static AxisShare
axis_share (gint position, gint cell, gint block)
{
  gfloat place = (position + 0.5f) / cell - 0.5f;
  gint before = (gint) floorf (place);
  gfloat weights[2] = { 1 - (place - before), place - before };
  AxisShare share = { 0 };

  for (gint i = 0; i < 2; i++) {
    if (before + i >= 0 && before + i < block / cell) {
      share.cells[share.n_cells] = before + i;
      share.weights[share.n_cells++] = weights[i];
    }
  }
  return share;
}

static gfloat
squared_distance (gint position, gint block)
{
  gfloat distance = position - block * 0.5f;

  return distance * distance;
}

static gfloat
gaussian (const DetHog *hog, gfloat squared)
{
  return expf (-squared * (1 / (hog->sigma * hog->sigma * 2)));
}

static DetHogPixel
pixel_at (const DetHog *hog, gint x, gint y)
{
  AxisShare across = axis_share (x, hog->cell.width, hog->block.width);
  AxisShare down = axis_share (y, hog->cell.height, hog->block.height);
  gint cells_high = hog->block.height / hog->cell.height;
  gfloat falloff = gaussian (hog,
      squared_distance (x, hog->block.width) +
          squared_distance (y, hog->block.height));
  DetHogPixel pixel = { .x = x, .y = y };

  for (gint i = 0; i < across.n_cells; i++) {
    for (gint j = 0; j < down.n_cells; j++) {
      pixel.cells[pixel.n_cells] =
          (across.cells[i] * cells_high + down.cells[j]) * hog->bins;
      pixel.weights[pixel.n_cells++] =
          falloff * (across.weights[i] * down.weights[j]);
    }
  }
  return pixel;
}

DetHogPixel *
det_hog_pixels (const DetHog *hog)
{
  DetHogPixel *pixels =
      g_new (DetHogPixel, hog->block.width * hog->block.height);
  gint count = 0;

  for (gint n_cells = 1; n_cells <= 4; n_cells *= 2) {
    for (gint x = 0; x < hog->block.width; x++) {
      for (gint y = 0; y < hog->block.height; y++) {
        DetHogPixel pixel = pixel_at (hog, x, y);

        if (pixel.n_cells == n_cells)
          pixels[count++] = pixel;
      }
    }
  }
  return pixels;
}

static gboolean
is_square (DetSize size, gint side)
{
  return size.width == side && size.height == side;
}

gboolean
det_hog_is_standard (const DetHog *hog)
{
  return is_square (hog->block, DET_HOG_BLOCK) &&
      is_square (hog->block_stride, DET_HOG_CELL) &&
      is_square (hog->cell, DET_HOG_CELL) && hog->bins == DET_HOG_BINS;
}

DetHogAxisWeights
det_hog_axis_weights (const DetHog *hog)
{
  DetHogAxisWeights weights = { 0 };

  for (gint i = 0; i < DET_HOG_BLOCK; i++) {
    AxisShare share = axis_share (i, DET_HOG_CELL, DET_HOG_BLOCK);

    for (gint c = 0; c < share.n_cells; c++)
      weights.of[share.cells[c]][i] = share.weights[c] *
          gaussian (hog, squared_distance (i, DET_HOG_BLOCK));
  }
  return weights;
}

gfloat
det_hog_doubt (const DetHog *hog)
{
  gdouble magnitude = fabsf (hog->bias);

  for (gint i = 0; i < hog->n_weights; i++)
    magnitude += fabsf (hog->weights[i]);
  return magnitude * VALUE_ERROR;
}
