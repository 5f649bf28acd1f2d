/* What an element has done since it started. */

#pragma once

#include "gst/base/gstdetectjob.h"

typedef struct {
  guint64 frames, skipped_frames;
  guint64 uploads, direct_uploads, cuda_frames, shared_frames;
  guint64 reused_levels, windows;
  GstClockTime total_cost, recent_cost;
} GstDetectStats;

/* Returns the way that the frame took to the device, in words. */
const gchar *gst_detect_stats_add (
    GstDetectStats *stats, const GstDetectJob *job);
GstStructure *gst_detect_stats_to_structure (const GstDetectStats *stats);
