/* A frame that a detector has skipped was searched only where it still looks
 * like the last frame that it scanned. This finds the rest. */

#pragma once

#include <gst/video/video.h>

typedef struct GstDetectUnscanned GstDetectUnscanned;

GstDetectUnscanned *gst_detect_unscanned_new (void);
void gst_detect_unscanned_free (GstDetectUnscanned *self);

void gst_detect_unscanned_forget (GstDetectUnscanned *self);
/* Takes a frame that was scanned. */
void gst_detect_unscanned_remember (
    GstDetectUnscanned *self, GstBuffer *buffer, const GstVideoInfo *info);

/* DetBoxes around what has changed since, which last until the next call. */
const GArray *gst_detect_unscanned_find (
    GstDetectUnscanned *self, GstBuffer *buffer, const GstVideoInfo *info);
