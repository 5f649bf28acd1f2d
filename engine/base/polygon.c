#include "engine/base/polygon.h"

#include <math.h>

/* Below this, a side is rounding noise of decimal fractions. */
#define COLLINEAR 1e-12

gdouble
det_side_of_line (DetPoint from, DetPoint to, DetPoint point)
{
  return (to.x - from.x) * (point.y - from.y) -
      (to.y - from.y) * (point.x - from.x);
}

static gint
sign_of_side (DetPoint from, DetPoint to, DetPoint point)
{
  gdouble side = det_side_of_line (from, to, point);

  return (side > COLLINEAR) - (side < -COLLINEAR);
}

gboolean
det_line_meets_segment (DetPoint c, DetPoint d, DetPoint a, DetPoint b)
{
  return sign_of_side (c, d, a) * sign_of_side (c, d, b) <= 0;
}

gdouble
det_distance_to_segment (DetPoint a, DetPoint b, DetPoint point)
{
  gdouble dx = b.x - a.x, dy = b.y - a.y;
  gdouble along =
      ((point.x - a.x) * dx + (point.y - a.y) * dy) / (dx * dx + dy * dy);

  along = along > 0 ? MIN (along, 1) : 0;
  return hypot (a.x + along * dx - point.x, a.y + along * dy - point.y);
}

gboolean
det_polygon_contains (const DetPoint *corners, guint n_corners, DetPoint point)
{
  gboolean inside = FALSE;

  for (guint i = 0, j = n_corners - 1; i < n_corners; j = i++) {
    DetPoint a = corners[j], b = corners[i];

    if ((a.y > point.y) != (b.y > point.y) &&
        point.x < a.x + (b.x - a.x) * ((point.y - a.y) / (b.y - a.y)))
      inside = !inside;
  }
  return inside;
}

gboolean
det_polygon_has_area (const DetPoint *corners, guint n_corners)
{
  for (guint i = 2; i < n_corners; i++) {
    if (sign_of_side (corners[0], corners[i - 1], corners[i]) != 0)
      return TRUE;
  }
  return FALSE;
}

gboolean
det_polygon_crosses_itself (
    const DetPoint *corners, guint n_corners, guint *first, guint *second)
{
  for (guint i = 0; i < n_corners; i++) {
    for (guint j = i + 2; j < n_corners; j++) {
      DetPoint a = corners[i], b = corners[i + 1];
      DetPoint c = corners[j], d = corners[(j + 1) % n_corners];

      if (sign_of_side (a, b, c) * sign_of_side (a, b, d) < 0 &&
          sign_of_side (c, d, a) * sign_of_side (c, d, b) < 0) {
        *first = i;
        *second = j;
        return TRUE;
      }
    }
  }
  return FALSE;
}
