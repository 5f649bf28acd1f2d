#include "gst/output/gstdetectcalendar.h"

#include "gst/base/gstdetectclock.h"
#include "gst/base/gstdetectelement.h"

#define GST_CAT_DEFAULT gst_detect_category_of (self->owner)

/* In seconds since 1970. */
#define NTP_EPOCH G_GINT64_CONSTANT (-2208988800)
/* A camera whose clock was never set counts from 1900, 1970 or 2000. */
#define YEAR_2001 G_GINT64_CONSTANT (978307200)
#define YEAR_2100 G_GINT64_CONSTANT (4102444800)

/* Live timestamps that are this far in the future are not the pipeline's. */
#define MAX_EARLINESS (60 * GST_SECOND)

/* Before a recording has had so many frames, a jump is likelier its own pace
 * than a stray timestamp. */
#define STEADY_FRAMES 10

struct GstDetectCalendar {
  GstElement *owner;
  GstPad *sinkpad;

  gint64 start; /* of the recording, or GST_DETECT_NO_DATE */
  GstSegment segment;
  GstDetectClock clock;
  guint64 n_frames; /* since the clock started afresh */
  gboolean asked, live;
  GstClockTime last_pts;
  GstClockTimeDiff delay; /* from a live frame's capture to its arrival */
  gboolean warned;

  /* The last frame that had a date of its own, for those that have none. */
  gint64 known_date;
  GstClockTime known_time;
  gboolean known_from_camera;
};

GstDetectCalendar *
gst_detect_calendar_new (GstElement *owner, GstPad *sinkpad)
{
  GstDetectCalendar *self = g_new0 (GstDetectCalendar, 1);

  self->owner = owner;
  self->sinkpad = sinkpad;
  return self;
}

void
gst_detect_calendar_free (GstDetectCalendar *self)
{
  gst_detect_clock_clear (&self->clock);
  g_free (self);
}

static gint64
parse_date (const gchar *text)
{
  g_autoptr (GTimeZone) here = g_time_zone_new_local ();
  g_autofree gchar *upper = g_strstrip (g_ascii_strup (text, -1));
  g_autoptr (GDateTime) date = g_date_time_new_from_iso8601 (upper, here);

  return date ? g_date_time_to_unix (date) * G_USEC_PER_SEC +
          g_date_time_get_microsecond (date)
              : GST_DETECT_NO_DATE;
}

gboolean
gst_detect_calendar_open (GstDetectCalendar *self, const gchar *start_time)
{
  gboolean is_given = start_time && *start_time;

  gst_detect_clock_clear (&self->clock);
  *self = (GstDetectCalendar){ self->owner, self->sinkpad,
    .start = is_given ? parse_date (start_time) : GST_DETECT_NO_DATE,
    .last_pts = GST_CLOCK_TIME_NONE };
  gst_segment_init (&self->segment, GST_FORMAT_TIME);
  gst_detect_clock_restart (&self->clock);
  if (!is_given || self->start != GST_DETECT_NO_DATE)
    return TRUE;

  g_autofree gchar *valid = g_utf8_make_valid (start_time, -1);

  GST_ELEMENT_ERROR (self->owner, RESOURCE, SETTINGS,
      ("start-time is '%s', but must be a date and a time such as "
       "2025-03-01T14:30:00Z or 2025-03-01T15:30:00+01:00.",
          valid),
      (NULL));
  return FALSE;
}

void
gst_detect_calendar_follow (GstDetectCalendar *self, GstEvent *event)
{
  gst_detect_clock_follow (&self->clock, &self->segment, event);
  if (GST_EVENT_TYPE (event) != GST_EVENT_SEGMENT)
    return;
  gst_event_copy_segment (event, &self->segment);
  if (self->segment.format != GST_FORMAT_TIME)
    gst_segment_init (&self->segment, GST_FORMAT_TIME);
}

static gint64
read_camera_date (GstDetectCalendar *self, GstBuffer *frame)
{
  GstReferenceTimestampMeta *meta;
  gpointer state = NULL;

  while ((meta = (gpointer) gst_buffer_iterate_meta_filtered (
              frame, &state, GST_REFERENCE_TIMESTAMP_META_API_TYPE))) {
    if (gst_caps_get_size (meta->reference) == 0 ||
        !GST_CLOCK_TIME_IS_VALID (meta->timestamp))
      continue;

    const GstStructure *kind = gst_caps_get_structure (meta->reference, 0);
    gboolean is_ntp = gst_structure_has_name (kind, "timestamp/x-ntp");
    gint64 date = (gint64) (meta->timestamp / GST_USECOND) +
        (is_ntp ? NTP_EPOCH * G_USEC_PER_SEC : 0);

    if (!is_ntp && !gst_structure_has_name (kind, "timestamp/x-unix"))
      continue;
    if (date >= YEAR_2001 * G_USEC_PER_SEC && date < YEAR_2100 * G_USEC_PER_SEC)
      return date;
    if (!self->warned)
      GST_ELEMENT_WARNING (self->owner, STREAM, FAILED,
          ("The camera's time is ignored, because it is not between the years "
           "2001 and 2099: set the camera's clock."),
          ("%" G_GUINT64_FORMAT " ns of %s", meta->timestamp,
              gst_structure_get_name (kind)));
    self->warned = TRUE;
  }
  return GST_DETECT_NO_DATE;
}

static gboolean
comes_from_file (GstDetectCalendar *self)
{
  g_autoptr (GstQuery) query = gst_query_new_uri ();
  g_autofree gchar *uri = NULL;

  if (gst_pad_peer_query (self->sinkpad, query))
    gst_query_parse_uri (query, &uri);
  return uri && g_str_has_prefix (uri, "file:");
}

static gboolean
is_live (GstDetectCalendar *self)
{
  if (self->asked)
    return self->live;

  g_autoptr (GstQuery) query = gst_query_new_latency ();

  self->live = FALSE;
  self->asked = gst_pad_peer_query (self->sinkpad, query);
  if (self->asked)
    gst_query_parse_latency (query, &self->live, NULL, NULL);
  /* An element that plays a file in real time calls it live. */
  if (self->live && self->start != GST_DETECT_NO_DATE)
    self->live = !comes_from_file (self);
  return self->live;
}

/* The time of day is read anew for each frame, since it may be stepped, and
 * drifts from the pipeline's clock. */
static gint64
date_live_frame (GstDetectCalendar *self, GstClockTime pts, gboolean stray)
{
  GstClockTime captured =
      gst_segment_to_running_time (&self->segment, GST_FORMAT_TIME, pts);
  GstClockTime now = gst_element_get_current_running_time (self->owner);
  gint64 today = g_get_real_time ();

  if (!stray && pts != self->last_pts && now <= G_MAXINT64 &&
      captured <= now + MAX_EARLINESS)
    self->delay = GST_CLOCK_DIFF (captured, now);
  self->last_pts = pts;
  return today - self->delay / GST_USECOND;
}

static gint64
date_recorded_frame (const GstDetectCalendar *self, GstClockTime pts)
{
  guint64 position;
  gint sign = gst_segment_to_stream_time_full (
      &self->segment, GST_FORMAT_TIME, pts, &position);

  if (self->start == GST_DETECT_NO_DATE || sign == 0)
    return GST_DETECT_NO_DATE;
  return self->start + sign * (gint64) (position / GST_USECOND);
}

static gint64
own_date_of (
    GstDetectCalendar *self, GstBuffer *frame, const GstDetectTick *tick)
{
  gint64 date = read_camera_date (self, frame);

  /* Once the camera has told the time, no other clock is mixed in. */
  self->known_from_camera |= date != GST_DETECT_NO_DATE;
  if (self->known_from_camera)
    return date;
  if (is_live (self))
    return date_live_frame (self, GST_BUFFER_PTS (frame), tick->stray);
  if (tick->stray && self->n_frames >= STEADY_FRAMES)
    return GST_DETECT_NO_DATE;
  return date_recorded_frame (self, GST_BUFFER_PTS (frame));
}

gint64
gst_detect_calendar_date (
    GstDetectCalendar *self, const GstVideoInfo *info, GstBuffer *frame)
{
  GstDetectTick tick =
      gst_detect_clock_tick (&self->clock, &self->segment, info, frame);

  if (tick.afresh) {
    self->n_frames = 0;
    self->asked = self->known_from_camera = FALSE;
    self->known_date = date_recorded_frame (self, self->segment.start);
    self->known_time = tick.time;
  }

  gint64 date = own_date_of (self, frame, &tick);

  self->n_frames++;
  if (date != GST_DETECT_NO_DATE) {
    self->known_date = date;
    self->known_time = tick.time;
  } else if (self->known_date != GST_DETECT_NO_DATE) {
    gint64 since = (tick.time - self->known_time) / GST_USECOND;

    date = self->known_date + (self->segment.rate < 0 ? -since : since);
  }
  return date;
}
