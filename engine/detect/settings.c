#include "engine/detect/settings.h"

#include "engine/base/box.h"

gboolean
det_settings_allow_size (const DetSettings *settings, DetSize size)
{
  DetSize max = settings->max_size;

  return det_size_holds (size, settings->min_size) &&
      (max.width == 0 || size.width <= max.width) &&
      (max.height == 0 || size.height <= max.height);
}

gboolean
det_check_range (const gchar *name, gdouble value, gdouble least, gdouble most,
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

gboolean
det_check_size_limits (const DetSettings *settings, GError **error)
{
  DetSize min = settings->min_size, max = settings->max_size;

  return (max.width == 0 ||
             det_check_range (
                 "min-size-width", min.width, 0, max.width, error)) &&
      (max.height == 0 ||
          det_check_range (
              "min-size-height", min.height, 0, max.height, error));
}
