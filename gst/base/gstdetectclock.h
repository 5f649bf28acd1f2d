/* How much of the video's own time passes from one frame to the next, so that
 * the playback rate changes no result. */

#pragma once

#include <gst/video/video.h>

typedef struct {
  gdouble seconds; /* since the last frame, and above 0 */
  GstClockTime time; /* the sum of those steps, free of rounding */
  gboolean afresh; /* after a seek, or first in its stream */
} GstDetectTick;

typedef struct {
  /*< private >*/
  gboolean afresh;
  gchar *stream_id;
  GstClockTime time, last_pts;
  GstClockTime guessed; /* time since then, in frames without a timestamp */
} GstDetectClock;

/* From the frame rate, or a thirtieth of a second if there is none. */
GstClockTime gst_detect_frame_period (const GstVideoInfo *info);

/* Call it before the first frame. */
void gst_detect_clock_restart (GstDetectClock *self);
void gst_detect_clock_clear (GstDetectClock *self);

/* Takes every event of the sink pad, and the @segment before it. */
void gst_detect_clock_follow (
    GstDetectClock *self, const GstSegment *segment, GstEvent *event);

GstDetectTick gst_detect_clock_tick (GstDetectClock *self,
    const GstSegment *segment, const GstVideoInfo *info, GstBuffer *buffer);
