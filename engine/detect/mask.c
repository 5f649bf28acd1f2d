#include "engine/detect/mask.h"

#include "engine/base/polygon.h"

struct DetMask {
  /* Polygons, each a GArray of DetPoint. */
  GPtrArray *include, *exclude;
};

static gboolean
parse_polygon (const gchar *text, GArray *polygon, GError **error)
{
  if (!det_points_parse (text, polygon, error))
    return FALSE;
  if (det_polygon_has_area ((const DetPoint *) polygon->data, polygon->len))
    return TRUE;
  g_set_error (error, DET_ERROR, DET_ERROR_SETTINGS,
      "it needs at least three points, separated by \";\", that are not on "
      "one line");
  return FALSE;
}

static gboolean
parse_polygons (
    const gchar *text, const gchar *role, GPtrArray *polygons, GError **error)
{
  g_auto (GStrv) items = g_strsplit (text ? text : "", "|", -1);
  guint n_points = 0;

  for (gchar **item = items; *item; item++) {
    if (*g_strstrip (*item) == '\0')
      continue;

    GArray *polygon = g_array_new (FALSE, FALSE, sizeof (DetPoint));
    g_ptr_array_add (polygons, polygon);
    if (!parse_polygon (*item, polygon, error)) {
      g_prefix_error (error, "polygon %u to %s: ", polygons->len, role);
      return FALSE;
    }

    n_points += polygon->len;
    if (n_points > DET_MAX_MASK_POINTS) {
      g_set_error (error, DET_ERROR, DET_ERROR_LIMIT,
          "the polygons to %s have more than the limit of %d points", role,
          DET_MAX_MASK_POINTS);
      return FALSE;
    }
  }
  return TRUE;
}

DetMask *
det_mask_parse (const gchar *include, const gchar *exclude, GError **error)
{
  g_autoptr (DetMask) mask = g_atomic_rc_box_new0 (DetMask);

  mask->include =
      g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  mask->exclude =
      g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  if (!parse_polygons (include, "include", mask->include, error) ||
      !parse_polygons (exclude, "exclude", mask->exclude, error))
    return NULL;
  return g_steal_pointer (&mask);
}

static gpointer
polygon_to_upright (gconstpointer stored, gpointer turn)
{
  GArray *polygon = g_array_copy ((GArray *) stored);
  DetPoint *points = (DetPoint *) polygon->data;

  for (guint i = 0; i < polygon->len; i++)
    points[i] = det_point_to_upright (
        points[i], *(DetOrientation *) turn, (DetSize){ 1, 1 });
  return polygon;
}

DetMask *
det_mask_to_upright (const DetMask *stored, DetOrientation turn)
{
  DetMask *mask = g_atomic_rc_box_new (DetMask);

  mask->include = g_ptr_array_copy (stored->include, polygon_to_upright, &turn);
  mask->exclude = g_ptr_array_copy (stored->exclude, polygon_to_upright, &turn);
  return mask;
}

DetMask *
det_mask_ref (DetMask *mask)
{
  return g_atomic_rc_box_acquire (mask);
}

static void
clear_mask (gpointer data)
{
  DetMask *mask = data;

  g_ptr_array_unref (mask->include);
  g_ptr_array_unref (mask->exclude);
}

void
det_mask_unref (DetMask *mask)
{
  g_atomic_rc_box_release_full (mask, clear_mask);
}

static gdouble
edge_x_at (DetPoint a, DetPoint b, gdouble y)
{
  return a.x + (b.x - a.x) * ((y - a.y) / (b.y - a.y));
}

static gboolean
polygon_contains (const GArray *polygon, DetPoint point)
{
  return det_polygon_contains (
      (const DetPoint *) polygon->data, polygon->len, point);
}

static gboolean
any_contains (const GPtrArray *polygons, DetPoint point)
{
  for (guint i = 0; i < polygons->len; i++)
    if (polygon_contains (polygons->pdata[i], point))
      return TRUE;
  return FALSE;
}

gboolean
det_mask_contains (const DetMask *mask, DetPoint point)
{
  return (mask->include->len == 0 || any_contains (mask->include, point)) &&
      !any_contains (mask->exclude, point);
}

static gboolean
edge_meets_box (DetPoint a, DetPoint b, DetPoint least, DetPoint most)
{
  gdouble from = a.x, to = b.x;

  if (MAX (a.y, b.y) < least.y || MIN (a.y, b.y) > most.y)
    return FALSE;
  if (a.y != b.y) {
    from = edge_x_at (a, b, CLAMP (a.y, least.y, most.y));
    to = edge_x_at (a, b, CLAMP (b.y, least.y, most.y));
  }
  return MAX (from, to) >= least.x && MIN (from, to) <= most.x;
}

static gboolean
outline_meets_box (const GArray *polygon, DetPoint least, DetPoint most)
{
  const DetPoint *p = (const DetPoint *) polygon->data;

  for (guint i = 0, j = polygon->len - 1; i < polygon->len; j = i++)
    if (edge_meets_box (p[i], p[j], least, most))
      return TRUE;
  return FALSE;
}

gboolean
det_mask_touches (const DetMask *mask, DetPoint least, DetPoint most)
{
  for (guint i = 0; i < mask->exclude->len; i++)
    if (polygon_contains (mask->exclude->pdata[i], least) &&
        !outline_meets_box (mask->exclude->pdata[i], least, most))
      return FALSE;

  for (guint i = 0; i < mask->include->len; i++)
    if (polygon_contains (mask->include->pdata[i], least) ||
        outline_meets_box (mask->include->pdata[i], least, most))
      return TRUE;
  return mask->include->len == 0;
}
