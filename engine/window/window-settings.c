#include "engine/window/window-settings.h"

#include "engine/base/limits.h"
#include "engine/base/box.h"

DetSettings
det_settings_for_model (const DetModel *model)
{
  gboolean is_hog = model->kind == DET_MODEL_HOG;

  return (DetSettings){
    .scale_factor = is_hog ? 1.05 : 1.1,
    .min_neighbors = is_hog ? 2 : 3,
    .upscale = 1,
    .margin_x = model->margin_x,
    .margin_y = model->margin_y,
    .stride = 8,
  };
}

static gboolean
check_range (const gchar *name, gdouble value, gdouble least, gdouble most,
    GError **error)
{
  gchar text[3][G_ASCII_DTOSTR_BUF_SIZE];

  if (value >= least && value <= most)
    return TRUE;
  g_set_error (error, DET_ERROR, DET_ERROR_SETTINGS,
      "%s is %s, but must be from %s to %s", name,
      g_ascii_formatd (text[0], sizeof text[0], "%g", value),
      g_ascii_formatd (text[1], sizeof text[1], "%g", least),
      g_ascii_formatd (text[2], sizeof text[2], "%g", most));
  return FALSE;
}

/* Limits that exclude each other leave HOG nothing to scan, whereas a cascade
 * then takes the nearest size, as in OpenCV. */
static gboolean
check_hog (const DetSettings *settings, GError **error)
{
  DetSize min = settings->min_size, max = settings->max_size;

  return check_range (
             "stride", settings->stride, 1, DET_MAX_HOG_WINDOW, error) &&
      check_range (
          "padding", settings->padding, 0, DET_MAX_HOG_WINDOW, error) &&
      check_range ("hit-threshold", settings->hit_threshold, -G_MAXDOUBLE,
          G_MAXDOUBLE, error) &&
      (max.width == 0 ||
          check_range ("min-size-width", min.width, 0, max.width, error)) &&
      (max.height == 0 ||
          check_range ("min-size-height", min.height, 0, max.height, error));
}

gboolean
det_settings_check (
    const DetSettings *settings, const DetModel *model, GError **error)
{
  return check_range (
             "scale-factor", settings->scale_factor, 1.01, G_MAXFLOAT, error) &&
      check_range ("upscale", settings->upscale, 1.0 / DET_MAX_FRAME_SIDE,
          DET_MAX_FRAME_SIDE, error) &&
      check_range (
          "the horizontal margin", settings->margin_x, 0, 0.5, error) &&
      check_range ("the vertical margin", settings->margin_y, 0, 0.5, error) &&
      (model->kind != DET_MODEL_HOG || check_hog (settings, error));
}

gboolean
det_settings_equal (const DetSettings *a, const DetSettings *b)
{
  return a->scale_factor == b->scale_factor &&
      a->min_neighbors == b->min_neighbors &&
      det_size_equal (a->min_size, b->min_size) &&
      det_size_equal (a->max_size, b->max_size) && a->upscale == b->upscale &&
      a->margin_x == b->margin_x && a->margin_y == b->margin_y &&
      a->hit_threshold == b->hit_threshold && a->stride == b->stride &&
      a->padding == b->padding && a->mask == b->mask &&
      a->motion_gate == b->motion_gate;
}
