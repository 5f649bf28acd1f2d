#include "engine/window/window-model.h"

#include "engine/base/box.h"

DetWindowSettings
det_window_settings_for_model (const DetWindowModel *model)
{
  return (DetWindowSettings){
    .scale_factor = det_window_kind_of (model)->scale_factor,
    .min_neighbors = det_window_kind_of (model)->min_neighbors,
    .upscale = 1,
    .margin_x = model->margin_x,
    .margin_y = model->margin_y,
    .stride = 8,
  };
}

gboolean
det_window_check_settings (
    const DetModel *model, const DetSettings *common, GError **error)
{
  const DetWindowSettings *settings = (const DetWindowSettings *) common;

  return det_check_range (
             "scale-factor", settings->scale_factor, 1.01, G_MAXFLOAT, error) &&
      det_check_range ("upscale", settings->upscale, 1.0 / DET_MAX_FRAME_SIDE,
          DET_MAX_FRAME_SIDE, error) &&
      det_check_range (
          "the horizontal margin", settings->margin_x, 0, 0.5, error) &&
      det_check_range (
          "the vertical margin", settings->margin_y, 0, 0.5, error);
}

gboolean
det_window_settings_equal (
    const DetWindowSettings *a, const DetWindowSettings *b)
{
  return a->scale_factor == b->scale_factor &&
      a->min_neighbors == b->min_neighbors &&
      det_size_equal (a->parent.min_size, b->parent.min_size) &&
      det_size_equal (a->parent.max_size, b->parent.max_size) &&
      a->upscale == b->upscale && a->margin_x == b->margin_x &&
      a->margin_y == b->margin_y && a->hit_threshold == b->hit_threshold &&
      a->stride == b->stride && a->padding == b->padding &&
      a->perspective_mode == b->perspective_mode &&
      det_perspective_equal (&a->perspective, &b->perspective) &&
      a->parent.mask == b->parent.mask &&
      a->parent.motion_gate == b->parent.motion_gate;
}
