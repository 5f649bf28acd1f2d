#include "gst/results/gstdetectinventory.h"

#include <math.h>

#include "gst/results/gstdetectanalytics.h"
#include "gst/results/gstdetectmeta.h"

/* Bounds on what other detectors write, so that sums cannot overflow. */
#define MAX_ID (G_MAXINT / 2)
#define MAX_COORDINATE (1 << 20)

/* In pixels, since scalers round the two kinds of box differently. */
#define MAX_TWIN_OFFSET 2

const ParamQuarks *
gst_detect_param_quarks (void)
{
  static ParamQuarks quarks;
  static gsize is_filled;

  if (g_once_init_enter (&is_filled)) {
    quarks = (ParamQuarks){
      .detection = g_quark_from_static_string ("detection"),
      .x_min = g_quark_from_static_string ("x_min"),
      .x_max = g_quark_from_static_string ("x_max"),
      .y_min = g_quark_from_static_string ("y_min"),
      .y_max = g_quark_from_static_string ("y_max"),
      .confidence = g_quark_from_static_string ("confidence"),
      .track = g_quark_from_static_string ("object_id"),
      .id = g_quark_from_static_string ("id"),
    };
    g_once_init_leave (&is_filled, TRUE);
  }
  return &quarks;
}

GstStructure *
gst_detect_roi_get_param (Roi *roi, GQuark name)
{
  return gst_video_region_of_interest_meta_get_param (
      roi, g_quark_to_string (name));
}

void
gst_detect_inventory_clear (Inventory *inventory)
{
  g_array_unref (inventory->entries);
  g_hash_table_unref (inventory->positions);
}

Entry *
gst_detect_inventory_find (const Inventory *inventory, gint id)
{
  guint position = GPOINTER_TO_UINT (
      g_hash_table_lookup (inventory->positions, GINT_TO_POINTER (id)));

  return position ? entry_at (inventory, position - 1) : NULL;
}

void
gst_detect_inventory_assign_id (Inventory *inventory, guint index, gint id)
{
  entry_at (inventory, index)->object.id = id;
  g_hash_table_insert (
      inventory->positions, GINT_TO_POINTER (id), GUINT_TO_POINTER (index + 1));
  inventory->next_id = MAX (inventory->next_id, id + 1);
}

static void
read_params (Roi *roi, DetObject *object)
{
  const ParamQuarks *names = gst_detect_param_quarks ();
  const GstStructure *detection =
      gst_detect_roi_get_param (roi, names->detection);
  const GstStructure *track = gst_detect_roi_get_param (roi, names->track);
  const GValue *confidence = detection
      ? gst_structure_id_get_value (detection, names->confidence)
      : NULL;
  GValue number = G_VALUE_INIT;
  gint id;

  g_value_init (&number, G_TYPE_DOUBLE);
  if (confidence && g_value_transform (confidence, &number))
    object->confidence = fmin (fmax (g_value_get_double (&number), 0), 1);
  if (track && gst_structure_id_get (track, names->id, G_TYPE_INT, &id, NULL) &&
      id >= 0)
    object->track = id;
}

static DetObject
make_object (GQuark label, DetBox box)
{
  return (DetObject){
    .id = DET_NONE,
    .parent = DET_NONE,
    .label = label ? label : g_quark_from_static_string ("object"),
    .box = { CLAMP (box.x, -MAX_COORDINATE, MAX_COORDINATE),
        CLAMP (box.y, -MAX_COORDINATE, MAX_COORDINATE),
        CLAMP (box.width, 0, MAX_COORDINATE),
        CLAMP (box.height, 0, MAX_COORDINATE) },
    .confidence = 1,
    .score = NAN,
    .track = DET_NONE,
  };
}

static DetObject
read_roi (Roi *roi, const GstDetectDetails *details)
{
  DetObject object =
      make_object (roi->roi_type, (DetBox){ roi->x, roi->y, roi->w, roi->h });

  /* A new ROI has the parent_id 0, so from others that means none. */
  if (details || roi->parent_id > 0)
    object.parent = roi->parent_id;
  if (!details || details->track == DET_NONE)
    read_params (roi, &object);
  if (details) {
    object.confidence = details->confidence;
    object.score = details->score;
    object.neighbors = details->neighbors;
    object.predicted = details->predicted;
    if (details->track != DET_NONE)
      object.track = details->track;
  }
  return object;
}

DetBox
gst_detect_entry_get_cover (const Entry *entry)
{
  DetBox box = entry->object.box;
  gint x = fmin (ceil (entry->overhang * box.width), MAX_COORDINATE);
  gint y = fmin (ceil (entry->overhang * box.height), MAX_COORDINATE);

  return (
      DetBox){ box.x - x, box.y - y, box.width + 2 * x, box.height + 2 * y };
}

void
gst_detect_inventory_mend_parents (Inventory *inventory)
{
  for (guint i = 0; i < inventory->entries->len; i++) {
    Entry *child = entry_at (inventory, i);
    const Entry *parent =
        gst_detect_inventory_find (inventory, child->object.parent);

    if (!parent || !parent->kept || parent == child)
      child->object.parent = DET_NONE;
  }
}

static void
read_rois (Inventory *inventory, GstBuffer *buffer, const GstStructure *meta)
{
  gsize n_details;
  const GstDetectDetails *all = gst_detect_get_array (
      meta, GST_DETECT_FIELD_OBJECTS, sizeof *all, &n_details);
  gpointer state = NULL;
  Roi *roi;

  while ((roi = (Roi *) gst_buffer_iterate_meta_filtered (
              buffer, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE))) {
    gboolean owns_id = roi->id >= 0 && roi->id <= MAX_ID &&
        !gst_detect_inventory_find (inventory, roi->id);
    const GstDetectDetails *details =
        owns_id ? gst_detect_find_details (all, n_details, roi) : NULL;
    Entry entry = { read_roi (roi, details), roi, TRUE,
      details ? details->analytics_id : DET_NONE, DET_NONE,
      details ? details->overhang : 0, details != NULL };

    g_array_append_val (inventory->entries, entry);
    if (owns_id)
      gst_detect_inventory_assign_id (
          inventory, inventory->entries->len - 1, roi->id);
  }
}

/* Some detectors write each object both ways, and then in the same order, so
 * the search among the @n_rois goes on at @next. */
static Entry *
find_twin (const Inventory *inventory, const DetObject *object, guint n_rois,
    guint *next)
{
  for (guint i = 0; i < n_rois; i++) {
    Entry *entry = entry_at (inventory, (*next)++ % n_rois);
    const DetBox *a = &entry->object.box, *b = &object->box;

    if (entry->analytics_id == DET_NONE &&
        entry->object.label == object->label &&
        MAX (MAX (ABS (a->x - b->x), ABS (a->y - b->y)),
            MAX (ABS (a->width - b->width), ABS (a->height - b->height))) <=
            MAX_TWIN_OFFSET)
      return entry;
  }
  return NULL;
}

static void
pair_entry (Entry *entry, const DetObject *detection)
{
  entry->analytics_id = detection ? detection->id : DET_NONE;
  entry->analytics_track = detection ? detection->track : DET_NONE;
  if (entry->object.track == DET_NONE)
    entry->object.track = entry->analytics_track;
}

static void
add_detection (
    Inventory *inventory, const DetObject *detection, guint n_rois, guint *next)
{
  Entry added = { .object = make_object (detection->label, detection->box),
    .kept = TRUE };
  Entry *entry = find_twin (inventory, &added.object, n_rois, next);

  if (!entry) {
    g_array_append_val (inventory->entries, added);
    entry = entry_at (inventory, inventory->entries->len - 1);
  }
  if (entry->object.confidence == 1)
    entry->object.confidence = detection->confidence;
  pair_entry (entry, detection);
}

static gint
compare_to_object (gconstpointer id, gconstpointer object)
{
  return *(const gint *) id - ((const DetObject *) object)->id;
}

/* A detection that an earlier element of ours saw is one of the ROIs by now, or
 * was removed on purpose. */
static void
read_analytics (
    Inventory *inventory, GstBuffer *buffer, const GstStructure *meta)
{
  g_autoptr (GArray) array = g_array_new (TRUE, FALSE, sizeof (DetObject));
  guint n_entries = gst_detect_analytics_count_entries (buffer), n_seen = 0;
  const DetObject *detections;

  if (meta &&
      gst_structure_get_uint (meta, GST_DETECT_FIELD_ANALYTICS_SEEN, &n_seen))
    gst_structure_get_boolean (
        meta, GST_DETECT_FIELD_ANALYTICS_SHARED, &inventory->analytics_shared);
  if (n_seen > n_entries)
    n_seen = 0;
  inventory->analytics_shared |= n_entries > n_seen;

  gst_detect_analytics_read (buffer, array);
  detections = (const DetObject *) array->data;
  for (guint i = 0; i < inventory->entries->len; i++) {
    Entry *entry = entry_at (inventory, i);

    pair_entry (entry,
        bsearch (&entry->analytics_id, detections, n_seen ? array->len : 0,
            sizeof *detections, compare_to_object));
  }
  for (guint i = 0, n_rois = inventory->entries->len, next = 0; i < array->len;
       i++) {
    if ((guint) detections[i].id >= n_seen)
      add_detection (inventory, &detections[i], n_rois, &next);
  }
}

Inventory
gst_detect_inventory_take (GstBuffer *buffer)
{
  const GstStructure *meta = gst_detect_get_results (buffer);
  Inventory inventory = { .entries = g_array_new (FALSE, FALSE, sizeof (Entry)),
    .positions = g_hash_table_new (NULL, NULL) };

  read_rois (&inventory, buffer, meta);
  read_analytics (&inventory, buffer, meta);
  gst_detect_inventory_mend_parents (&inventory);
  for (guint i = 0; i < inventory.entries->len; i++) {
    if (entry_at (&inventory, i)->object.id == DET_NONE)
      gst_detect_inventory_assign_id (&inventory, i, inventory.next_id);
  }
  return inventory;
}
