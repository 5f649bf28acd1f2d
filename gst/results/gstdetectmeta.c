#include "gst/results/gstdetectmeta.h"

#include "gst/results/gstdetectwitness.h"

/* Nothing in the meta depends on the frame's size, so every transform copies.
 * GStreamer 1.22.0's own copy is tied to the old buffer's reference count. */
static gboolean
transform (GstBuffer *destination, GstCustomMeta *meta, GstBuffer *source,
    GQuark type, gpointer data, gpointer user_data)
{
  const GstStructure *from = gst_custom_meta_get_structure (meta);
  GstStructure *to;

  /* Of several frames mixed into one, the first speaks for the result. */
  if (gst_detect_get_results (destination))
    return TRUE;

  to = gst_detect_meta_edit (destination);
  for (gint i = 0; i < gst_structure_n_fields (from); i++) {
    const gchar *field = gst_structure_nth_field_name (from, i);

    gst_structure_set_value (to, field, gst_structure_get_value (from, field));
  }
  return TRUE;
}

void
gst_detect_results_register (void)
{
  static const gchar *no_tags[] = { NULL };

  if (!gst_meta_get_info (GST_DETECT_META_NAME))
    gst_meta_register_custom (
        GST_DETECT_META_NAME, no_tags, transform, NULL, NULL);
  gst_detect_witness_register ();
}

gboolean
gst_detect_meta_lost_objects (GstBuffer *buffer, const GstStructure *meta)
{
  gsize n_objects;

  gst_detect_get_array (
      meta, GST_DETECT_FIELD_OBJECTS, sizeof (GstDetectDetails), &n_objects);
  return n_objects > 0 &&
      !gst_buffer_get_meta (buffer, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE);
}

GstStructure *
gst_detect_meta_edit (GstBuffer *buffer)
{
  GstCustomMeta *custom =
      gst_buffer_get_custom_meta (buffer, GST_DETECT_META_NAME);
  GstStructure *meta;

  if (!custom)
    custom = gst_buffer_add_custom_meta (buffer, GST_DETECT_META_NAME);
  meta = gst_custom_meta_get_structure (custom);
  if (gst_detect_meta_lost_objects (buffer, meta))
    gst_structure_remove_fields (meta, GST_DETECT_FIELD_OBJECTS,
        GST_DETECT_FIELD_SEARCHED, GST_DETECT_FIELD_SCANNED, NULL);
  return meta;
}

void
gst_detect_meta_set_array (GstStructure *meta, const gchar *field,
    const gchar *item_type, gconstpointer items, gsize n_items, gsize item_size)
{
  GValue value = G_VALUE_INIT;

  g_value_init (&value, G_TYPE_VARIANT);
  g_value_set_variant (&value,
      g_variant_new_fixed_array (
          G_VARIANT_TYPE (item_type), items, n_items, item_size));
  gst_structure_take_value (meta, field, &value);
}

void
gst_detect_meta_append (
    GstStructure *meta, const gchar *field, GstStructure *item)
{
  GValue value = G_VALUE_INIT;

  if (!gst_structure_has_field (meta, field)) {
    GValue empty = G_VALUE_INIT;

    gst_structure_take_value (meta, field, gst_value_array_init (&empty, 0));
  }
  g_value_take_boxed (g_value_init (&value, GST_TYPE_STRUCTURE), item);
  /* In place, since setting the field anew would copy all earlier items. */
  gst_value_array_append_and_take_value (
      (GValue *) gst_structure_get_value (meta, field), &value);
}

const GstStructure *
gst_detect_meta_get_item (
    const GstStructure *meta, const gchar *field, guint index)
{
  const GValue *array = meta ? gst_structure_get_value (meta, field) : NULL;

  if (!array || index >= gst_value_array_get_size (array))
    return NULL;
  return gst_value_get_structure (gst_value_array_get_value (array, index));
}
