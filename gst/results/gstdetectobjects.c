/* Writes objects as ROI metas, GstAnalytics entries and our details. */

#include <math.h>

#include "gst/results/gstdetectanalytics.h"
#include "gst/results/gstdetectextras.h"
#include "gst/results/gstdetectfindings.h"
#include "gst/results/gstdetectmeta.h"
#include "gst/results/gstdetectresults.h"

static GstStructure *
edit_param (Roi *roi, GQuark name)
{
  GstStructure *param = gst_detect_roi_get_param (roi, name);

  if (!param) {
    param = gst_structure_new_id_empty (name);
    gst_video_region_of_interest_meta_add_param (roi, param);
  }
  return param;
}

/* An ROI's corner has no sign. */
static DetBox
cut_to_frame (DetBox box, const GstVideoInfo *info)
{
  gint left = CLAMP (box.x, 0, info->width);
  gint top = CLAMP (box.y, 0, info->height);

  return (DetBox){ left, top,
    CLAMP (box.x + box.width, left, info->width) - left,
    CLAMP (box.y + box.height, top, info->height) - top };
}

static void
write_detection (Roi *roi, const GstVideoInfo *info, const DetObject *object)
{
  const ParamQuarks *names = gst_detect_param_quarks ();
  DetBox box = cut_to_frame (object->box, info);
  gdouble width = info->width, height = info->height;

  roi->x = box.x;
  roi->y = box.y;
  roi->w = box.width;
  roi->h = box.height;
  gst_structure_id_set (edit_param (roi, names->detection), names->x_min,
      G_TYPE_DOUBLE, box.x / width, names->x_max, G_TYPE_DOUBLE,
      (box.x + box.width) / width, names->y_min, G_TYPE_DOUBLE, box.y / height,
      names->y_max, G_TYPE_DOUBLE, (box.y + box.height) / height,
      names->confidence, G_TYPE_DOUBLE, object->confidence, NULL);
}

static void
write_track (Roi *roi, gint64 track)
{
  const ParamQuarks *names = gst_detect_param_quarks ();
  GstStructure *param;

  if (track != DET_NONE) {
    gst_structure_id_set (edit_param (roi, names->track), names->id, G_TYPE_INT,
        (gint) (track & G_MAXINT), NULL);
  } else if ((param = gst_detect_roi_get_param (roi, names->track))) {
    roi->params = g_list_remove (roi->params, param);
    gst_structure_free (param);
  }
}

/* One number for all sides, so that it outlives scaling, crops and turns. */
static gdouble
find_overhang (DetBox found, DetBox box)
{
  gdouble x = MAX (box.x - found.x, found.x + found.width - box.x - box.width);
  gdouble y =
      MAX (box.y - found.y, found.y + found.height - box.y - box.height);

  return fmax (fmax (x / MAX (box.width, 1), y / MAX (box.height, 1)), 0);
}

static void
update_entry (Inventory *inventory, Entry *entry, const GstVideoInfo *info,
    const DetObject *object)
{
  if (memcmp (&entry->object.box, &object->box, sizeof object->box) != 0 ||
      entry->object.confidence != object->confidence) {
    inventory->analytics_stale = TRUE;
    entry->overhang = object->predicted
        ? 0
        : find_overhang (
              cut_to_frame (gst_detect_entry_get_cover (entry), info),
              cut_to_frame (object->box, info));
    if (entry->roi)
      write_detection (entry->roi, info, object);
  }
  if (object->absorbed.width > 0)
    entry->overhang = fmax (entry->overhang,
        find_overhang (cut_to_frame (object->absorbed, info),
            cut_to_frame (object->box, info)));
  inventory->analytics_stale |= entry->object.label != object->label;
  entry->object = *object;
  entry->kept = TRUE;
}

static void
add_entry (Inventory *inventory, DetObject *object)
{
  Entry entry = { *object, NULL, TRUE, DET_NONE, DET_NONE, 0, FALSE };

  g_array_append_val (inventory->entries, entry);
  object->id = inventory->next_id;
  gst_detect_inventory_assign_id (
      inventory, inventory->entries->len - 1, object->id);
}

static gint
compare_ids (gconstpointer a, gconstpointer b)
{
  return ((const GstDetectDetails *) a)->id -
      ((const GstDetectDetails *) b)->id;
}

static gboolean
remove_unless_kept (GstBuffer *buffer, GstMeta **meta, gpointer inventory)
{
  if ((*meta)->info->api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE &&
      !gst_detect_inventory_find (inventory, ((Roi *) *meta)->id)->kept)
    *meta = NULL;
  return TRUE;
}

/* Also settles the ids of other detectors' ROIs, for all later readers. */
static void
store_rois (Inventory *inventory, GstBuffer *buffer, const GstVideoInfo *info)
{
  for (guint i = 0; i < inventory->entries->len; i++) {
    Entry *entry = entry_at (inventory, i);
    const DetObject *object = &entry->object;

    if (!entry->roi) {
      entry->roi = gst_buffer_add_video_region_of_interest_meta_id (
          buffer, object->label, 0, 0, 0, 0);
      write_detection (entry->roi, info, object);
    }
    entry->roi->id = object->id;
    entry->roi->parent_id = object->parent;
    entry->roi->roi_type = object->label;
    write_track (entry->roi, object->track);
    inventory->analytics_stale |= !entry->kept;
  }
}

/* Stale entries are written anew, unless another plugin's would be lost. */
static void
store_analytics (Inventory *inventory, GstBuffer *buffer, GstStructure *meta)
{
  gboolean anew = inventory->analytics_stale && !inventory->analytics_shared;
  AnalyticsWriter writer = { buffer, inventory->entries->len, NULL };
  guint n_entries;

  if (anew)
    gst_detect_analytics_remove_all (buffer);
  for (guint i = 0; i < inventory->entries->len; i++) {
    Entry *entry = entry_at (inventory, i);
    DetObject object = entry->object;

    if (!entry->kept)
      continue;
    if (anew || entry->analytics_id == DET_NONE) {
      object.box = (DetBox){ entry->roi->x, entry->roi->y, entry->roi->w,
        entry->roi->h };
      entry->analytics_id = gst_detect_analytics_add (&writer, &object);
      entry->analytics_track = DET_NONE;
    }
    if (entry->analytics_id != DET_NONE && object.track != DET_NONE &&
        object.track != entry->analytics_track)
      gst_detect_analytics_add_track (
          &writer, entry->analytics_id, object.track);
  }

  n_entries = gst_detect_analytics_count_entries (buffer);
  if (n_entries > 0 ||
      gst_structure_has_field (meta, GST_DETECT_FIELD_ANALYTICS_SEEN))
    gst_structure_set (meta, GST_DETECT_FIELD_ANALYTICS_SEEN, G_TYPE_UINT,
        n_entries, GST_DETECT_FIELD_ANALYTICS_SHARED, G_TYPE_BOOLEAN,
        inventory->analytics_shared, NULL);
}

static void
store_details (Inventory *inventory, GstStructure *meta)
{
  g_autofree GstDetectDetails *details =
      g_new0 (GstDetectDetails, inventory->entries->len + 1);
  guint n_kept = 0;

  for (guint i = 0; i < inventory->entries->len; i++) {
    const Entry *entry = entry_at (inventory, i);
    const DetObject *object = &entry->object;

    if (entry->kept)
      details[n_kept++] = (GstDetectDetails){ object->id, object->label,
        object->confidence, object->score, entry->overhang, object->track,
        object->neighbors, entry->analytics_id, object->predicted != FALSE };
  }
  qsort (details, n_kept, sizeof *details, compare_ids);
  gst_detect_meta_set_array (meta, GST_DETECT_FIELD_OBJECTS,
      GST_DETECT_DETAILS_VARIANT, details, n_kept, sizeof *details);
}

static void
store (Inventory *inventory, GstBuffer *buffer, const GstVideoInfo *info,
    GstStructure *meta)
{
  gst_detect_inventory_mend_parents (inventory);
  gst_detect_findings_store (inventory, buffer, info);
  store_rois (inventory, buffer, info);
  store_analytics (inventory, buffer, meta);
  store_details (inventory, meta);
  gst_detect_extras_store (inventory, meta, info);
  gst_buffer_foreach_meta (buffer, remove_unless_kept, inventory);
}

void
gst_detect_results_add_objects (GstBuffer *buffer, const GstVideoInfo *info,
    DetObject *objects, guint n_objects)
{
  if (n_objects == 0)
    return;

  GstStructure *meta = gst_detect_meta_edit (buffer);
  g_auto (Inventory) inventory = gst_detect_inventory_take (buffer);

  gst_detect_extras_read (&inventory, meta, info);
  for (guint i = 0; i < n_objects; i++)
    add_entry (&inventory, &objects[i]);
  store (&inventory, buffer, info, meta);
}

void
gst_detect_results_replace_objects (GstBuffer *buffer, const GstVideoInfo *info,
    DetObject *objects, guint n_objects)
{
  GstStructure *meta = gst_detect_meta_edit (buffer);
  g_auto (Inventory) inventory = gst_detect_inventory_take (buffer);

  for (guint i = 0; i < inventory.entries->len; i++)
    entry_at (&inventory, i)->kept = FALSE;
  for (guint i = 0; i < n_objects; i++) {
    Entry *entry = gst_detect_inventory_find (&inventory, objects[i].id);

    if (entry && !entry->kept)
      update_entry (&inventory, entry, info, &objects[i]);
    else
      objects[i].id = DET_NONE;
  }
  for (guint i = 0; i < n_objects; i++) {
    if (objects[i].id == DET_NONE)
      add_entry (&inventory, &objects[i]);
  }
  store (&inventory, buffer, info, meta);
}
