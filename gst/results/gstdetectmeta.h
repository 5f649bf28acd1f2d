/* The custom meta that <gst/cudadetect/results.h> describes. */

#pragma once

#include <gst/cudadetect/results.h>

void gst_detect_results_register (void);

/* Whether an element such as videocrop kept the meta but dropped the boxes. */
gboolean gst_detect_meta_lost_objects (
    GstBuffer *buffer, const GstStructure *meta);

/* Adds the meta if it is missing. */
GstStructure *gst_detect_meta_edit (GstBuffer *buffer);

/* Copies @items, whose layout is that of the GVariant type @item_type. */
void gst_detect_meta_set_array (GstStructure *meta, const gchar *field,
    const gchar *item_type, gconstpointer items, gsize n_items,
    gsize item_size);

/* Takes @item, and appends it to the GstValueArray @field. */
void gst_detect_meta_append (
    GstStructure *meta, const gchar *field, GstStructure *item);

/* An item of that array, or NULL past its end. @meta may be NULL. */
const GstStructure *gst_detect_meta_get_item (
    const GstStructure *meta, const gchar *field, guint index);
