#include "tests/engine/hog/oracle.h"

gdouble *
oracle_scores (
    const DetWindowModel *model, const DetPlane *level, const DetPatch *patch)
{
  DetHogShape shape = det_hog_shape (model);
  DetSize pitch = shape.block_stride;
  DetSize step = { patch->step_x / pitch.width, patch->step_y / pitch.height };
  gint width = (patch->columns - 1) * step.width + shape.window_blocks.width;
  gint height = (patch->rows - 1) * step.height + shape.window_blocks.height;
  gint values = shape.block_values;
  g_autofree DetHogPixel *pixels = det_hog_pixels (det_hog_of (model));
  g_autofree gfloat *blocks = g_new0 (gfloat, width * height * values);
  gdouble *scores = g_new (gdouble, patch->columns * patch->rows);

  for (gint i = 0; i < width * height; i++)
    det_hog_exact_block (&shape, pixels, level,
        patch->x + i % width * pitch.width, patch->y + i / width * pitch.height,
        blocks + i * values);
  for (gint i = 0; i < patch->columns * patch->rows; i++) {
    gint first = i / patch->columns * step.height * width +
        i % patch->columns * step.width;

    scores[i] = det_hog_exact_score (&shape, det_hog_of (model)->weights,
        blocks + first * values, values, width * values);
  }
  return scores;
}
