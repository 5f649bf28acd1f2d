#include "gst/base/gstdetectclock.h"

#define DEFAULT_PERIOD (GST_SECOND / 30)

/* Timestamps that go back by less than this are only jitter. */
#define MAX_JITTER GST_SECOND

GstClockTime
gst_detect_frame_period (const GstVideoInfo *info)
{
  return info->fps_n > 0
      ? gst_util_uint64_scale_int (GST_SECOND, info->fps_d, info->fps_n)
      : DEFAULT_PERIOD;
}

void
gst_detect_clock_restart (GstDetectClock *self)
{
  self->afresh = TRUE;
  self->last_pts = GST_CLOCK_TIME_NONE;
}

void
gst_detect_clock_clear (GstDetectClock *self)
{
  g_clear_pointer (&self->stream_id, g_free);
}

/* Sources also send a segment again, or change only its end. */
static gboolean
is_new_position (const GstSegment *old, GstEvent *event)
{
  const GstSegment *segment;

  gst_event_parse_segment (event, &segment);
  return segment->start != old->start || segment->base != old->base ||
      segment->time != old->time || (segment->rate < 0) != (old->rate < 0);
}

void
gst_detect_clock_follow (
    GstDetectClock *self, const GstSegment *segment, GstEvent *event)
{
  const gchar *stream_id;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_STREAM_START:
      gst_event_parse_stream_start (event, &stream_id);
      if (g_strcmp0 (stream_id, self->stream_id) != 0)
        gst_detect_clock_restart (self);
      g_free (self->stream_id);
      self->stream_id = g_strdup (stream_id);
      break;
    case GST_EVENT_SEGMENT:
      if (is_new_position (segment, event))
        gst_detect_clock_restart (self);
      break;
    case GST_EVENT_FLUSH_STOP:
    case GST_EVENT_EOS:
      gst_detect_clock_restart (self);
      break;
    default:
      break;
  }
}

static GstClockTime
time_since_last_frame (GstDetectClock *self, gboolean backwards,
    GstClockTime pts, GstClockTime period)
{
  GstClockTime elapsed = period;

  if (!GST_CLOCK_TIME_IS_VALID (pts)) {
    self->guessed += period;
    return period;
  }
  if (GST_CLOCK_TIME_IS_VALID (self->last_pts)) {
    GstClockTimeDiff step = backwards ? GST_CLOCK_DIFF (pts, self->last_pts)
                                      : GST_CLOCK_DIFF (self->last_pts, pts);

    if (step < -MAX_JITTER)
      self->afresh = TRUE;
    else if (step > (GstClockTimeDiff) self->guessed)
      elapsed = step - self->guessed;
  }
  self->last_pts = pts;
  self->guessed = 0;
  return elapsed;
}

GstDetectTick
gst_detect_clock_tick (GstDetectClock *self, const GstSegment *segment,
    const GstVideoInfo *info, GstBuffer *buffer)
{
  GstClockTime period = GST_BUFFER_DURATION (buffer);

  if (!GST_CLOCK_TIME_IS_VALID (period) || period == 0)
    period = gst_detect_frame_period (info);

  GstClockTime elapsed = time_since_last_frame (
      self, segment->rate < 0, GST_BUFFER_PTS (buffer), period);
  GstDetectTick tick = { (gdouble) elapsed / GST_SECOND, self->time + elapsed,
    self->afresh };

  self->time = tick.time;
  self->afresh = FALSE;
  return tick;
}
