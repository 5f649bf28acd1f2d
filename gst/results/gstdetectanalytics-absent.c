#include "gst/results/gstdetectanalytics.h"

void
gst_detect_analytics_read (GstBuffer *buffer, GArray *detections)
{
}

guint
gst_detect_analytics_count_entries (GstBuffer *buffer)
{
  return 0;
}

gint
gst_detect_analytics_add (AnalyticsWriter *writer, const DetObject *object)
{
  return DET_NONE;
}

void
gst_detect_analytics_add_track (AnalyticsWriter *writer, gint id, gint64 track)
{
}

void
gst_detect_analytics_remove_all (GstBuffer *buffer)
{
}
