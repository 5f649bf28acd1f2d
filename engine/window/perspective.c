#include "engine/window/perspective.h"

#include <math.h>

#include "engine/base/points.h"

/* An object may be these times taller or shorter than the usual one. */
static const gdouble TOLERANCE = 1.3;

static gboolean
parse_rows (const gchar *text, DetPerspective *perspective, GError **error)
{
  g_autoptr (GArray) points = g_array_new (FALSE, FALSE, sizeof (DetPoint));
  const gchar *fault = NULL;

  if (!det_points_parse (text, points, error))
    return FALSE;

  const DetPoint *pair = (const DetPoint *) points->data;

  if (points->len != 2)
    fault = "there must be two pairs";
  else if (pair[0].x == pair[1].x)
    fault = "the two rows must differ";
  else if (pair[0].y == 0 && pair[1].y == 0)
    fault = "a height must be above 0";
  if (fault) {
    g_set_error_literal (error, DET_ERROR, DET_ERROR_SETTINGS, fault);
    return FALSE;
  }

  DetPoint upper = pair[pair[0].x > pair[1].x];
  DetPoint lower = pair[pair[0].x < pair[1].x];

  *perspective =
      (DetPerspective){ { upper.x, lower.x }, { upper.y, lower.y }, 0 };
  return TRUE;
}

gboolean
det_perspective_parse (const gchar *text, DetPerspectiveMode *mode,
    DetPerspective *perspective, GError **error)
{
  g_autofree gchar *word = g_strstrip (g_ascii_strdown (text ? text : "", -1));

  *perspective = (DetPerspective){ 0 };
  if (!*word || g_str_equal (word, "none")) {
    *mode = DET_PERSPECTIVE_NONE;
  } else if (g_str_equal (word, "auto")) {
    *mode = DET_PERSPECTIVE_AUTO;
  } else if (parse_rows (text, perspective, error)) {
    *mode = DET_PERSPECTIVE_GIVEN;
  } else {
    g_prefix_error (error,
        "perspective is auto, or a row of the feet and the object's height "
        "there, twice and in fractions of the frame's height, as in "
        "\"0.3,0.1; 1,0.25\": ");
    return FALSE;
  }
  return TRUE;
}

gchar *
det_perspective_format (const DetPerspective *perspective)
{
  gchar numbers[4][G_ASCII_DTOSTR_BUF_SIZE];

  for (gint i = 0; i < 4; i++) {
    gdouble value = (i % 2 ? perspective->heights : perspective->rows)[i / 2];

    g_ascii_formatd (
        numbers[i], sizeof numbers[i], "%.3f", CLAMP (value, 0, 1));
  }
  return g_strdup_printf (
      "%s,%s; %s,%s", numbers[0], numbers[1], numbers[2], numbers[3]);
}

gboolean
det_perspective_equal (const DetPerspective *a, const DetPerspective *b)
{
  return a->rows[0] == b->rows[0] && a->rows[1] == b->rows[1] &&
      a->heights[0] == b->heights[0] && a->heights[1] == b->heights[1] &&
      a->slope_doubt == b->slope_doubt;
}

static gdouble
slope_of (const DetPerspective *perspective)
{
  return (perspective->heights[1] - perspective->heights[0]) /
      (perspective->rows[1] - perspective->rows[0]);
}

gdouble
det_perspective_height_at (const DetPerspective *perspective, gdouble row)
{
  return perspective->heights[0] +
      slope_of (perspective) * (row - perspective->rows[0]);
}

gboolean
det_perspective_allows (
    const DetPerspective *perspective, gdouble row, gdouble height)
{
  gdouble usual = det_perspective_height_at (perspective, row);
  gdouble beyond =
      fmax (0, fmax (perspective->rows[0] - row, row - perspective->rows[1]));
  gdouble doubt = beyond * perspective->slope_doubt;

  return height <= (usual + doubt) * TOLERANCE &&
      height >= (usual - doubt) / TOLERANCE;
}
