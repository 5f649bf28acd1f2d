#include "gst/results/gstdetectanalytics.h"

#include <gst/analytics/analytics.h>

/* The meta keeps a square matrix of relations, too large for all raw hits. */
#define MAX_ENTRIES 2048
#define ENTRY_BYTES 64

/* The last tracker upstream has the say. */
static gint64
read_track (const GstAnalyticsODMtd *detection)
{
  GstAnalyticsTrackingMtd tracking;
  gpointer state = NULL;
  gint64 track = DET_NONE;

  while (gst_analytics_relation_meta_get_direct_related (detection->meta,
      detection->id, GST_ANALYTICS_REL_TYPE_RELATE_TO,
      gst_analytics_tracking_mtd_get_mtd_type (), &state, &tracking)) {
    GstClockTime first_seen, last_seen;
    gboolean lost;
    guint64 id;

    if (gst_analytics_tracking_mtd_get_info (
            &tracking, &id, &first_seen, &last_seen, &lost))
      track = id & G_MAXINT64;
  }
  return track;
}

void
gst_detect_analytics_read (GstBuffer *buffer, GArray *detections)
{
  GstAnalyticsRelationMeta *meta =
      gst_buffer_get_analytics_relation_meta (buffer);
  GstAnalyticsODMtd detection;
  gpointer state = NULL;

  while (meta &&
      gst_analytics_relation_meta_iterate (
          meta, &state, gst_analytics_od_mtd_get_mtd_type (), &detection)) {
    DetObject object = { .id = detection.id,
      .label = gst_analytics_od_mtd_get_obj_type (&detection),
      .track = read_track (&detection) };
    gfloat confidence;

    if (gst_analytics_od_mtd_get_location (&detection, &object.box.x,
            &object.box.y, &object.box.width, &object.box.height,
            &confidence)) {
      /* -1 stands for unknown. */
      object.confidence = confidence >= 0 ? MIN (confidence, 1) : 1;
      g_array_append_val (detections, object);
    }
  }
}

guint
gst_detect_analytics_count_entries (GstBuffer *buffer)
{
  GstAnalyticsRelationMeta *meta =
      gst_buffer_get_analytics_relation_meta (buffer);

  return meta ? gst_analytics_relation_get_length (meta) : 0;
}

static GstAnalyticsRelationMeta *
edit_meta (AnalyticsWriter *writer)
{
  /* With room for a track each. */
  gsize n_entries = CLAMP (2 * writer->n_expected, 16, MAX_ENTRIES);
  GstAnalyticsRelationMetaInitParams sizes = { n_entries,
    n_entries * ENTRY_BYTES };

  if (!writer->meta)
    writer->meta =
        (GstMeta *) gst_buffer_get_analytics_relation_meta (writer->buffer);
  if (!writer->meta)
    writer->meta = (GstMeta *) gst_buffer_add_analytics_relation_meta_full (
        writer->buffer, &sizes);
  return (GstAnalyticsRelationMeta *) writer->meta;
}

gint
gst_detect_analytics_add (AnalyticsWriter *writer, const DetObject *object)
{
  GstAnalyticsRelationMeta *meta = edit_meta (writer);
  const DetBox *box = &object->box;
  GstAnalyticsODMtd detection;

  if (gst_analytics_relation_get_length (meta) >= MAX_ENTRIES ||
      !gst_analytics_relation_meta_add_od_mtd (meta, object->label, box->x,
          box->y, box->width, box->height, object->confidence, &detection))
    return DET_NONE;
  return detection.id;
}

void
gst_detect_analytics_add_track (AnalyticsWriter *writer, gint id, gint64 track)
{
  GstAnalyticsRelationMeta *meta = edit_meta (writer);
  GstAnalyticsTrackingMtd tracking;

  if (gst_analytics_relation_meta_add_tracking_mtd (
          meta, track, GST_BUFFER_PTS (writer->buffer), &tracking))
    gst_analytics_relation_meta_set_relation (
        meta, GST_ANALYTICS_REL_TYPE_RELATE_TO, id, tracking.id);
}

void
gst_detect_analytics_remove_all (GstBuffer *buffer)
{
  GstMeta *meta = (GstMeta *) gst_buffer_get_analytics_relation_meta (buffer);

  if (meta)
    gst_buffer_remove_meta (buffer, meta);
}
