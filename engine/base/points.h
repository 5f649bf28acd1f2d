/* Lists of points as people and drawing tools write them: "x,y; x,y",
 * "x,y x,y", "[[x,y], [x,y]]", or flat, with one separator throughout. */

#pragma once

#include "engine/base/error.h"
#include "engine/base/results.h"

/* Appends the DetPoints of @text, which is in fractions of the frame. */
gboolean det_points_parse (const gchar *text, GArray *points, GError **error);

/* The same, but a @text with a number above 1 is in pixels of @frame. If that
 * is empty, the error ends with @pixel_advice. */
gboolean det_points_parse_in_frame (const gchar *text, DetSize frame,
    const gchar *pixel_advice, GArray *points, GError **error);
