#include "gst/results/gstdetectextras.h"

#include "gst/results/gstdetectmeta.h"

/* NULL too if the id has passed to another plugin's ROI. */
static DetObject *
find_own (const Inventory *inventory, gint id)
{
  Entry *entry = gst_detect_inventory_find (inventory, id);

  return entry && entry->had_details ? &entry->object : NULL;
}

static void
read_landmarks (
    Entry *entry, const GstStructure *meta, const GstVideoInfo *info)
{
  DetObject *object = &entry->object;
  gsize n_points;
  const GstDetectLandmark *points =
      gst_detect_get_landmarks (meta, entry->roi, info, &n_points);

  object->n_landmarks = MIN (n_points, DET_MAX_LANDMARKS);
  for (guint i = 0; i < object->n_landmarks; i++)
    object->landmarks[i] =
        (DetPoint){ points[i].x * info->width, points[i].y * info->height };
}

void
gst_detect_extras_read (
    Inventory *inventory, const GstStructure *meta, const GstVideoInfo *info)
{
  gsize n_ids, n_aliases;
  const gint32 *ids =
      gst_detect_get_array (meta, GST_DETECT_FIELD_NEURAL, sizeof *ids, &n_ids);
  const GstDetectAlias *aliases = gst_detect_get_array (
      meta, GST_DETECT_FIELD_ALIASES, sizeof *aliases, &n_aliases);
  DetObject *object;

  for (gsize i = 0; i < n_ids; i++) {
    if ((object = find_own (inventory, ids[i])))
      object->neural = TRUE;
  }
  for (gsize i = 0; i < n_aliases; i++) {
    if ((object = find_own (inventory, aliases[i].id)))
      det_object_add_alias (object, aliases[i].label);
  }
  if (!meta || !gst_structure_has_field (meta, GST_DETECT_FIELD_LANDMARK_SETS))
    return;
  for (guint i = 0; i < inventory->entries->len; i++) {
    Entry *entry = entry_at (inventory, i);

    if (entry->had_details)
      read_landmarks (entry, meta, info);
  }
}

static void
append_landmarks (
    const Entry *entry, const GstVideoInfo *info, GArray *sets, GArray *points)
{
  const DetObject *object = &entry->object;
  const Roi *roi = entry->roi;
  gdouble width = info->width, height = info->height;
  GstDetectLandmarkSet set = { roi->x / width, roi->y / height, roi->w / width,
    roi->h / height, gst_detect_get_aspect (info), object->id, points->len,
    object->n_landmarks, 0 };

  g_array_append_val (sets, set);
  for (guint i = 0; i < object->n_landmarks; i++) {
    GstDetectLandmark point = { object->landmarks[i].x / width,
      object->landmarks[i].y / height };

    g_array_append_val (points, point);
  }
}

static gint
compare_sets (gconstpointer a, gconstpointer b)
{
  return ((const GstDetectLandmarkSet *) a)->id -
      ((const GstDetectLandmarkSet *) b)->id;
}

static void
set_or_remove (GstStructure *meta, const gchar *field, const gchar *item_type,
    GArray *items)
{
  if (items->len == 0)
    gst_structure_remove_field (meta, field);
  else
    gst_detect_meta_set_array (meta, field, item_type, items->data, items->len,
        g_array_get_element_size (items));
}

#define NEW_ARRAY(type) g_array_new (FALSE, FALSE, sizeof (type))

void
gst_detect_extras_store (
    const Inventory *inventory, GstStructure *meta, const GstVideoInfo *info)
{
  g_autoptr (GArray) ids = NEW_ARRAY (gint32);
  g_autoptr (GArray) aliases = NEW_ARRAY (GstDetectAlias);
  g_autoptr (GArray) sets = NEW_ARRAY (GstDetectLandmarkSet);
  g_autoptr (GArray) points = NEW_ARRAY (GstDetectLandmark);

  for (guint i = 0; i < inventory->entries->len; i++) {
    const Entry *entry = entry_at (inventory, i);
    const DetObject *object = &entry->object;

    if (!entry->kept)
      continue;
    if (object->neural)
      g_array_append_val (ids, object->id);
    for (guint j = 0; j < object->n_aliases; j++) {
      GstDetectAlias alias = { object->id, object->aliases[j] };

      g_array_append_val (aliases, alias);
    }
    if (object->n_landmarks > 0)
      append_landmarks (entry, info, sets, points);
  }
  g_array_sort (sets, compare_sets);
  set_or_remove (meta, GST_DETECT_FIELD_NEURAL, "i", ids);
  set_or_remove (
      meta, GST_DETECT_FIELD_ALIASES, GST_DETECT_ALIAS_VARIANT, aliases);
  set_or_remove (meta, GST_DETECT_FIELD_LANDMARK_SETS,
      GST_DETECT_LANDMARK_SET_VARIANT, sets);
  set_or_remove (
      meta, GST_DETECT_FIELD_LANDMARKS, GST_DETECT_LANDMARK_VARIANT, points);
}
