/* Renders a line of valid UTF-8 as coverage from 0 to 255, @height rows tall.
 * The caller frees the plane's data. */

#pragma once

#include <glib.h>

#include "engine/base/plain.h"

/* ASCII, and other Latin letters without their accents. */
DetPlane det_stroke_font_render (const gchar *text, gint height);

/* Any script that the system has a font for. Only in builds with Pango. */
typedef struct DetSystemFont DetSystemFont;

/* NULL if the system has no fonts. */
DetSystemFont *det_system_font_new (void);
void det_system_font_free (DetSystemFont *font);
DetPlane det_system_font_render (
    DetSystemFont *font, const gchar *text, gint height);
