/* How much of the video's own time passes from one frame to the next, so that
 * the playback rate changes no result. It follows the timestamps without drift,
 * but always moves forward, and believes a jump only once it has lasted. */

#pragma once

#include <gst/video/video.h>

typedef struct {
  gdouble seconds; /* since the last frame, and above 0 */
  GstClockTime time; /* the sum of those steps, free of rounding */
  gboolean afresh; /* after a seek, or first in its stream */
  /* The timestamp has jumped, and the step is a guess. If the jump proves real,
   * a later tick has its length, or is afresh. */
  gboolean doubted;
  gboolean stray; /* the timestamp is in doubt, or repeats one that is */
} GstDetectTick;

/* All that a restart forgets. A stamp is a timestamp that rises whichever way
 * the video plays. */
typedef struct {
  gboolean known; /* whether there has been a stamp */
  gint64 previous; /* the last one, right or wrong */
  gint64 latest; /* the greatest that was believed */
  GstClockTimeDiff lead; /* of the clock over that */
  GstClockTimeDiff debt; /* what is left of the lead that it had then */
  guint64 n_frames; /* since that */
  GstClockTimeDiff announced; /* by its frame's duration, and by gap events */
  gdouble recent_time, recent_frames; /* fading sums, for the mean step */
  guint n_witnesses; /* stamps in a row that agree on a jump */
} GstDetectStamps;

typedef struct {
  /*< private >*/
  gboolean afresh;
  gchar *stream_id;
  GstClockTime time;
  GstDetectStamps stamps;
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
