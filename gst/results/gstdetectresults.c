#include "gst/results/gstdetectresults.h"

#include "gst/results/gstdetectextras.h"
#include "gst/results/gstdetectmeta.h"

/* A GstStructure refuses a string that is not UTF-8. */
static void
set_text (GstStructure *structure, const gchar *field, GQuark text)
{
  if (text) {
    g_autofree gchar *valid = g_utf8_make_valid (g_quark_to_string (text), -1);

    gst_structure_set (structure, field, G_TYPE_STRING, valid, NULL);
  }
}

static GQuark
get_text (const GstStructure *structure, const gchar *field)
{
  return g_quark_from_string (gst_structure_get_string (structure, field));
}

static void
read_objects (GstBuffer *buffer, const GstVideoInfo *info, GArray *objects)
{
  g_auto (Inventory) inventory = gst_detect_inventory_take (buffer);

  gst_detect_extras_read (&inventory, gst_detect_get_results (buffer), info);
  for (guint i = 0; i < inventory.entries->len; i++)
    g_array_append_val (objects, entry_at (&inventory, i)->object);
}

static void
read_searched (const GstStructure *meta, DetResults *results)
{
  gsize n_labels;
  const GQuark *labels = gst_detect_get_array (
      meta, GST_DETECT_FIELD_SEARCHED, sizeof *labels, &n_labels);

  g_array_append_vals (results->searched, labels, n_labels);
  gst_structure_get_boolean (meta, GST_DETECT_FIELD_SCANNED, &results->scanned);
}

static void
list_as_searched (
    GstBuffer *buffer, const GQuark *labels, guint n_labels, gboolean scanned)
{
  GstStructure *meta = gst_detect_meta_edit (buffer);
  gsize n_earlier;
  const GQuark *earlier = gst_detect_get_array (
      meta, GST_DETECT_FIELD_SEARCHED, sizeof *earlier, &n_earlier);
  g_autofree GQuark *all = g_new (GQuark, n_earlier + n_labels);

  for (gsize i = 0; i < n_earlier + n_labels; i++)
    all[i] = i < n_earlier ? earlier[i] : labels[i - n_earlier];
  gst_detect_meta_set_array (meta, GST_DETECT_FIELD_SEARCHED, "u", all,
      n_earlier + n_labels, sizeof *all);
  if (!scanned || n_earlier == 0)
    gst_structure_set (
        meta, GST_DETECT_FIELD_SCANNED, G_TYPE_BOOLEAN, scanned != FALSE, NULL);
}

gboolean
gst_detect_results_add_search (GstBuffer *buffer, const GstVideoInfo *info,
    const GstDetectAttempt *attempt)
{
  list_as_searched (
      buffer, attempt->labels, attempt->n_labels, !attempt->is_repeated);
  return gst_detect_evidence_add_search (buffer, info, attempt);
}

void
gst_detect_results_mark_searched (
    GstBuffer *buffer, const GQuark *labels, guint n_labels, gboolean scanned)
{
  list_as_searched (buffer, labels, n_labels, scanned);
  gst_detect_evidence_add_search (buffer, NULL,
      &(GstDetectAttempt){ .labels = labels, .n_labels = n_labels });
}

static void
read_events (const GstStructure *meta, GArray *events)
{
  const GstStructure *item;

  for (guint i = 0;
       (item = gst_detect_meta_get_item (meta, GST_DETECT_FIELD_EVENTS, i));
       i++) {
    DetEvent event = { .name = get_text (item, "name"),
      .direction = get_text (item, "direction"),
      .kind = get_text (item, "kind"),
      .label = get_text (item, "label"),
      .track = DET_NONE };

    gst_structure_get_int64 (item, "track", &event.track);
    if (det_event_type_parse (
            gst_structure_get_string (item, "type"), &event.type))
      g_array_append_val (events, event);
  }
}

static GstStructure *
describe_event (const DetEvent *event)
{
  GstStructure *item = gst_structure_new (GST_DETECT_EVENT_NAME, "type",
      G_TYPE_STRING, det_event_type_name (event->type), NULL);

  set_text (item, "name", event->name);
  set_text (item, "direction", event->direction);
  set_text (item, "kind", event->kind);
  set_text (item, "label", event->label);
  if (event->track != DET_NONE)
    gst_structure_set (item, "track", G_TYPE_INT64, event->track, NULL);
  return item;
}

void
gst_detect_results_add_events (GstElement *element, GstBuffer *buffer,
    const DetEvent *events, guint n_events)
{
  /* Once, since the way to it may lead past every object's meta. */
  GstStructure *meta =
      buffer && n_events > 0 ? gst_detect_meta_edit (buffer) : NULL;

  for (guint i = 0; i < n_events; i++) {
    GstStructure *item = describe_event (&events[i]);

    if (meta)
      gst_detect_meta_append (
          meta, GST_DETECT_FIELD_EVENTS, gst_structure_copy (item));
    gst_structure_set (item, "timestamp", G_TYPE_UINT64,
        buffer ? GST_BUFFER_PTS (buffer) : GST_CLOCK_TIME_NONE, NULL);
    gst_element_post_message (
        element, gst_message_new_element (GST_OBJECT (element), item));
  }
}

void
gst_detect_results_remove_track_events (GstBuffer *buffer)
{
  GstStructure *meta = gst_detect_meta_edit (buffer);
  g_autoptr (GArray) events = g_array_new (FALSE, FALSE, sizeof (DetEvent));

  read_events (meta, events);
  gst_structure_remove_field (meta, GST_DETECT_FIELD_EVENTS);
  for (guint i = 0; i < events->len; i++) {
    const DetEvent *event = &g_array_index (events, DetEvent, i);

    if (event->type != DET_EVENT_TRACK_START &&
        event->type != DET_EVENT_TRACK_END)
      gst_detect_meta_append (
          meta, GST_DETECT_FIELD_EVENTS, describe_event (event));
  }
}

static void
read_zones (const GstStructure *meta, GArray *zones)
{
  const GstStructure *item;

  for (guint i = 0;
       (item = gst_detect_meta_get_item (meta, GST_DETECT_FIELD_ZONES, i));
       i++) {
    DetZoneStatus zone = { .name = get_text (item, "name"),
      .is_line = gst_structure_has_name (item, GST_DETECT_LINE_NAME) };
    gsize n_points;

    zone.points =
        gst_detect_get_array (item, "points", sizeof (DetPoint), &n_points);
    zone.n_points = n_points;
    gst_structure_get (item, "in", G_TYPE_UINT64, &zone.in, "out",
        G_TYPE_UINT64, &zone.out, "occupancy", G_TYPE_UINT, &zone.occupancy,
        NULL);
    g_array_append_val (zones, zone);
  }
}

void
gst_detect_results_add_zones (
    GstBuffer *buffer, const DetZoneStatus *zones, guint n_zones)
{
  for (guint i = 0; i < n_zones; i++) {
    const DetZoneStatus *zone = &zones[i];
    GstStructure *item = gst_structure_new (
        zone->is_line ? GST_DETECT_LINE_NAME : GST_DETECT_ZONE_NAME, "in",
        G_TYPE_UINT64, zone->in, "out", G_TYPE_UINT64, zone->out, "occupancy",
        G_TYPE_UINT, zone->occupancy, NULL);

    set_text (item, "name", zone->name);
    gst_detect_meta_set_array (item, "points", "(dd)", zone->points,
        zone->n_points, sizeof (DetPoint));
    gst_detect_meta_append (
        gst_detect_meta_edit (buffer), GST_DETECT_FIELD_ZONES, item);
  }
}

static void
read_keypoints (
    const GstStructure *meta, const GstVideoInfo *info, DetResults *results)
{
  gsize n_points;
  const GstDetectKeypoint *points = gst_detect_get_array (
      meta, GST_DETECT_FIELD_KEYPOINTS, sizeof *points, &n_points);

  results->has_keypoints =
      gst_structure_has_field (meta, GST_DETECT_FIELD_KEYPOINTS);
  g_array_set_size (results->keypoints, n_points);
  for (gsize i = 0; i < n_points; i++)
    g_array_index (results->keypoints, DetKeypoint, i) =
        (DetKeypoint){ points[i].x * info->width, points[i].y * info->height,
          points[i].scale * info->width, points[i].response, points[i].sign };
}

void
gst_detect_results_set_keypoints (GstBuffer *buffer, const GstVideoInfo *info,
    const DetKeypoint *keypoints, guint n_keypoints)
{
  g_autofree GstDetectKeypoint *points =
      g_new0 (GstDetectKeypoint, n_keypoints + 1);
  gdouble width = info->width, height = info->height;

  for (guint i = 0; i < n_keypoints; i++)
    points[i] = (GstDetectKeypoint){ keypoints[i].x / width,
      keypoints[i].y / height, keypoints[i].scale / width,
      keypoints[i].response, keypoints[i].sign };
  gst_detect_meta_set_array (gst_detect_meta_edit (buffer),
      GST_DETECT_FIELD_KEYPOINTS, GST_DETECT_KEYPOINT_VARIANT, points,
      n_keypoints, sizeof *points);
}

void
gst_detect_results_read (
    GstBuffer *buffer, const GstVideoInfo *info, DetResults *results)
{
  const GstStructure *meta = gst_detect_get_results (buffer);

  det_results_clear (results);
  results->scanned = TRUE;
  read_objects (buffer, info, results->objects);
  if (!meta)
    return;

  /* Otherwise a frame whose boxes were dropped would pass for an empty one. */
  if (!gst_detect_meta_lost_objects (buffer, meta))
    read_searched (meta, results);
  read_events (meta, results->events);
  read_zones (meta, results->zones);
  read_keypoints (meta, info, results);
}
