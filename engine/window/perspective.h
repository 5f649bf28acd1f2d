/* The sizes that can stand at each row of a fixed camera's picture. Rows and
 * heights are in fractions of the upright frame's height. */

#pragma once

#include "engine/base/error.h"
#include "engine/base/results.h"

/* An object's height where its feet are in each of two rows, the upper first.
 */
typedef struct {
  gdouble rows[2], heights[2];
  /* How wrong the slope may be above and below those rows. */
  gdouble slope_doubt;
} DetPerspective;

typedef enum {
  DET_PERSPECTIVE_NONE,
  DET_PERSPECTIVE_GIVEN,
  DET_PERSPECTIVE_AUTO,
} DetPerspectiveMode;

/* Takes NULL, "", "none", "auto" or "row,height; row,height". Only the last
 * fills @perspective; the others zero it. */
gboolean det_perspective_parse (const gchar *text, DetPerspectiveMode *mode,
    DetPerspective *perspective, GError **error);
gchar *det_perspective_format (const DetPerspective *perspective);

gboolean det_perspective_equal (
    const DetPerspective *a, const DetPerspective *b);

/* Below 0 beyond the horizon. */
gdouble det_perspective_height_at (
    const DetPerspective *perspective, gdouble row);

/* Whether an object of @height can stand in @row. */
gboolean det_perspective_allows (
    const DetPerspective *perspective, gdouble row, gdouble height);
