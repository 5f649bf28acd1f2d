/* Objects as GstAnalytics detection entries, which exist from GStreamer 1.24.
 * In a build without them, nothing is read and nothing is written. */

#pragma once

#include <gst/gst.h>

#include "engine/base/results.h"

/* Appends a DetObject for each detection, by rising `id`: that of its entry. */
void gst_detect_analytics_read (GstBuffer *buffer, GArray *detections);

/* Of all kinds. Their ids run from 0 to below this. */
guint gst_detect_analytics_count_entries (GstBuffer *buffer);

/* Keeps the meta at hand, since the way to it may lead past every ROI. */
typedef struct {
  GstBuffer *buffer;
  guint n_expected; /* detections, to size a new meta */
  GstMeta *meta; /* NULL at first */
} AnalyticsWriter;

/* Returns the new entry's id, or DET_NONE. */
gint gst_detect_analytics_add (
    AnalyticsWriter *writer, const DetObject *object);
void gst_detect_analytics_add_track (
    AnalyticsWriter *writer, gint id, gint64 track);

/* GstAnalytics cannot remove or change a single entry. */
void gst_detect_analytics_remove_all (GstBuffer *buffer);
