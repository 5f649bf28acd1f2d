#include "engine/zones/shapes.h"

#include <math.h>

#include "engine/base/text.h"
#include "engine/base/polygon.h"

#define MAX_FILE_SIZE (4 << 20)
#define PIXEL_ADVICE \
  "For pixels, add the group [frame] with the size of the picture that they " \
  "were taken from, as in size=1920x1080"

static const gchar *const frame_keys[] = { "size", NULL };
static const gchar *const line_keys[] = { "points", "labels", NULL };
static const gchar *const zone_keys[] = { "points", "labels", "loiter-seconds",
  NULL };

gboolean
det_shape_parse_header (
    const DetKeyGroup *group, gboolean *is_line, GError **error)
{
  *is_line = g_str_equal (group->kind, "line");
  if ((!*is_line && !g_str_equal (group->kind, "zone")) || !*group->name)
    return det_key_fail (
        group, NULL, error, "a group is either [line NAME] or [zone NAME]");
  return TRUE;
}

static gboolean
is_same_point (DetPoint a, DetPoint b)
{
  return a.x == b.x && a.y == b.y;
}

/* Drawing tools repeat a corner at a double click, and to close an outline. */
static void
drop_repeated_points (GArray *points)
{
  DetPoint *p = (DetPoint *) points->data;
  guint kept = 0;

  for (guint i = 0; i < points->len; i++) {
    if (kept == 0 || !is_same_point (p[i], p[kept - 1]))
      p[kept++] = p[i];
  }
  if (kept > 3 && is_same_point (p[0], p[kept - 1]))
    kept--;
  g_array_set_size (points, kept);
}

static gboolean
check_outline (const DetKeyGroup *group, const DetKeyEntry *entry,
    const GArray *points, GError **error)
{
  const DetPoint *corners = (const DetPoint *) points->data;
  guint first, second;

  if (points->len > DET_MAX_SHAPE_POINTS)
    return det_key_fail (group, entry, error,
        "%u points are more than the limit of %d", points->len,
        DET_MAX_SHAPE_POINTS);
  if (!det_polygon_has_area (corners, points->len))
    return det_key_fail (group, entry, error,
        "a zone needs at least three points that are not on one line");
  if (det_polygon_crosses_itself (corners, points->len, &first, &second))
    return det_key_fail (group, entry, error,
        "the edges that start at points %u and %u cross: list the corners in "
        "their order around the zone",
        first + 1, second + 1);
  return TRUE;
}

static gboolean
parse_points (const DetKeyGroup *group, DetShape *shape, GError **error)
{
  const DetKeyEntry *entry = det_key_group_require (group, "points", error);
  g_autoptr (GError) cause = NULL;

  if (!entry)
    return FALSE;
  if (!det_points_parse_in_frame (
          entry->value, shape->frame, PIXEL_ADVICE, shape->points, &cause))
    return det_key_fail (group, entry, error, "%s", cause->message);
  drop_repeated_points (shape->points);
  if (!shape->is_line)
    return check_outline (group, entry, shape->points, error);
  return shape->points->len == 2 ||
      det_key_fail (group, entry, error,
          "a line needs two different points, and this has %u",
          shape->points->len);
}

static gboolean
parse_labels (const DetKeyGroup *group, DetShape *shape, GError **error)
{
  const DetKeyEntry *entry = det_key_group_find (group, "labels");
  g_auto (GStrv) labels = NULL;

  if (!entry)
    return TRUE;
  labels = g_strsplit_set (entry->value, ";,", -1);
  for (gchar **label = labels; *label; label++) {
    if (!*g_strstrip (*label))
      continue;
    if (strchr ("\"'", **label))
      return det_key_fail (
          group, entry, error, "write labels without quotation marks");
    g_ptr_array_add (shape->labels, det_name_fold (*label));
  }
  return shape->labels->len > 0 ||
      det_key_fail (group, entry, error,
          "the list is empty: leave the key out to take every label");
}

static gboolean
parse_loiter (const DetKeyGroup *group, DetShape *shape, GError **error)
{
  const DetKeyEntry *entry = det_key_group_find (group, "loiter-seconds");
  gchar *end;

  if (!entry)
    return TRUE;
  shape->loiter_seconds = g_ascii_strtod (entry->value, &end);
  if (*end == ',')
    return det_key_fail (group, entry, error,
        "write a decimal point, not a decimal comma, as in 2.5");
  if (end == entry->value || *end || !isfinite (shape->loiter_seconds) ||
      shape->loiter_seconds < 0)
    return det_key_fail (group, entry, error,
        "this takes a number of seconds from 0 up, as in 30 or 2.5");
  return TRUE;
}

/* A launch line needs them around points, so they get copied along. */
static gboolean
refuse_quotes (const DetKeyGroup *group, GError **error)
{
  for (guint i = 0; i < group->entries->len; i++) {
    const DetKeyEntry *entry = &g_array_index (group->entries, DetKeyEntry, i);

    if (*entry->value == '"' || *entry->value == '\'')
      return det_key_fail (
          group, entry, error, "write the value without quotation marks");
  }
  return TRUE;
}

static gboolean
parse_shape (const DetKeyGroup *group, DetShape *shape, GError **error)
{
  shape->name = g_strdup (group->name);
  shape->points = g_array_new (FALSE, FALSE, sizeof (DetPoint));
  shape->labels = g_ptr_array_new_with_free_func (g_free);
  return det_shape_parse_header (group, &shape->is_line, error) &&
      det_key_group_allow (
          group, shape->is_line ? line_keys : zone_keys, error) &&
      refuse_quotes (group, error) && parse_points (group, shape, error) &&
      parse_labels (group, shape, error) && parse_loiter (group, shape, error);
}

static void
clear_shape (gpointer data)
{
  DetShape *shape = data;

  g_free (shape->name);
  g_array_unref (shape->points);
  g_ptr_array_unref (shape->labels);
}

static gboolean
claim_name (GHashTable *names, DetKeyGroup *group, GError **error)
{
  gchar *name = det_name_fold (group->name);
  const DetKeyGroup *earlier = g_hash_table_lookup (names, name);

  g_hash_table_insert (names, name, group);
  return !earlier ||
      det_key_fail (group, NULL, error,
          "line %u already uses this name, and counts are kept by name",
          earlier->line);
}

static gboolean
parse_frame (const DetKeyGroup *group, DetSize *frame, GError **error)
{
  g_auto (GStrv) parts = NULL;
  const DetKeyEntry *entry;

  if (*group->name)
    return det_key_fail (group, NULL, error, "[frame] takes no name");
  if (!det_key_group_allow (group, frame_keys, error) ||
      !refuse_quotes (group, error) ||
      !(entry = det_key_group_require (group, "size", error)))
    return FALSE;
  parts = g_regex_split_simple (
      "^([1-9][0-9]{0,5}) ?[x\u00d7*,] ?([1-9][0-9]{0,5})$", entry->value,
      G_REGEX_CASELESS, 0);
  if (g_strv_length (parts) < 3)
    return det_key_fail (group, entry, error,
        "this takes a width and a height in pixels, as in 1920x1080");
  frame->width = g_ascii_strtoll (parts[1], NULL, 10);
  frame->height = g_ascii_strtoll (parts[2], NULL, 10);
  return TRUE;
}

/* Removes the group [frame], wherever it stands. */
static gboolean
take_frame (GArray *groups, DetSize *frame, GError **error)
{
  guint earlier_line = 0;

  for (guint i = 0; i < groups->len;) {
    const DetKeyGroup *group = &g_array_index (groups, DetKeyGroup, i);

    if (!g_str_equal (group->kind, "frame")) {
      i++;
      continue;
    }
    if (earlier_line > 0)
      return det_key_fail (group, NULL, error,
          "line %u already states the frame's size", earlier_line);
    if (!parse_frame (group, frame, error))
      return FALSE;
    earlier_line = group->line;
    g_array_remove_index (groups, i);
  }
  return TRUE;
}

GArray *
det_shapes_parse (gchar *text, GError **error)
{
  g_autoptr (GArray) groups = det_key_file_parse (text, error);
  g_autoptr (GArray) shapes = g_array_new (FALSE, TRUE, sizeof (DetShape));
  g_autoptr (GHashTable) names =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  DetSize frame = { 0, 0 };

  if (!groups || !take_frame (groups, &frame, error))
    return NULL;
  if (groups->len == 0 || groups->len > DET_MAX_SHAPES) {
    g_set_error (error, DET_ERROR, DET_ERROR_FORMAT,
        "a zone file has from 1 to %d groups [line NAME] or [zone NAME], and "
        "this has %u",
        DET_MAX_SHAPES, groups->len);
    return NULL;
  }

  g_array_set_clear_func (shapes, clear_shape);
  for (guint i = 0; i < groups->len; i++) {
    DetKeyGroup *group = &g_array_index (groups, DetKeyGroup, i);

    g_array_append_vals (shapes, &(DetShape){ .frame = frame }, 1);
    if (!parse_shape (group, &g_array_index (shapes, DetShape, i), error) ||
        !claim_name (names, group, error))
      return NULL;
  }
  return g_steal_pointer (&shapes);
}

GArray *
det_shapes_load (const gchar *path, GError **error)
{
  g_autofree gchar *text = det_text_read_file (path, MAX_FILE_SIZE, error);
  GArray *shapes = text ? det_shapes_parse (text, error) : NULL;

  if (text && !shapes)
    det_error_name_file (error, path);
  return shapes;
}

gboolean
det_shape_takes_label (const DetShape *shape, GQuark label)
{
  g_autofree gchar *name = NULL;

  if (shape->labels->len == 0)
    return TRUE;
  name = det_name_fold (g_quark_to_string (label));
  return g_ptr_array_find_with_equal_func (
      shape->labels, name, g_str_equal, NULL);
}
