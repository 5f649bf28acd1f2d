/* Saves a heat map. A file is replaced whole or not at all. Errors name it. */

#pragma once

#include "engine/heat/heat-painter.h"

/* Whether a file could be saved there, as far as that can be known before. */
gboolean gst_detect_heat_check_location (const gchar *path, GError **error);

gboolean gst_detect_heat_save_csv (
    const DetHeatMap *map, const gchar *path, GError **error);

/* The map alone, on black. */
gboolean gst_detect_heat_save_png (const DetHeatMap *map, DetSize size,
    const DetHeatStyle *style, const gchar *path, GError **error);
