/* When each frame was captured: by the camera's word, else by a live source's
 * clock, else counted from the start of a recording. */

#pragma once

#include <gst/video/video.h>

/* A date is in microseconds since 1970. */
#define GST_DETECT_NO_DATE G_MININT64

typedef struct GstDetectCalendar GstDetectCalendar;

/* For the frames that come to @sinkpad. It posts its messages as @owner. */
GstDetectCalendar *gst_detect_calendar_new (GstElement *owner, GstPad *sinkpad);
void gst_detect_calendar_free (GstDetectCalendar *self);

/* Before the first event. @start_time is in ISO 8601, empty or NULL. Anything
 * else posts an error and returns FALSE. */
gboolean gst_detect_calendar_open (
    GstDetectCalendar *self, const gchar *start_time);

/* Each takes all that comes to the pad. */
void gst_detect_calendar_follow (GstDetectCalendar *self, GstEvent *event);
gint64 gst_detect_calendar_date (
    GstDetectCalendar *self, const GstVideoInfo *info, GstBuffer *frame);
