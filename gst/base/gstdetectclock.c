#include "gst/base/gstdetectclock.h"

#include <math.h>

#define DEFAULT_PERIOD (GST_SECOND / 30)

/* A stamp has jumped if it goes forward or back by more than these, and by more
 * than so many usual steps. */
#define MAX_SKIP (GST_SECOND / 2)
#define MAX_JITTER GST_SECOND
#define MAX_STEPS 4
/* The stamps in a row that it takes to believe in a jump. */
#define WITNESSES 3

/* A stamp that is less than this ahead, and less than a quarter of a step, only
 * repeats an earlier one. */
#define LEAST_STEP (4 * GST_MSECOND)
/* What one stamp leaves of the earlier ones' weight in the mean step. */
#define FADING 0.875
/* A mean step below this share of the stated one shows that to be wrong. */
#define TELLING_PACE 0.75

/* Larger values are garbage, and would overflow. */
#define MAX_PTS (G_GINT64_CONSTANT (1) << 62)
#define MAX_DURATION (24 * 3600 * GST_SECOND)

/* What is known of the frame in hand. */
typedef struct {
  gint64 stamp;
  GstClockTimeDiff guess; /* the step, if the stamp is of no use */
  GstClockTimeDiff reach; /* no shorter step is a jump */
  gboolean after_loss;
} Arrival;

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
  self->stamps = (GstDetectStamps){ 0 };
}

void
gst_detect_clock_clear (GstDetectClock *self)
{
  g_clear_pointer (&self->stream_id, g_free);
}

/* 0 if there is none. */
static GstClockTimeDiff
usable_duration (GstClockTime duration)
{
  return duration <= MAX_DURATION ? duration : 0;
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
  GstClockTime duration;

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
    case GST_EVENT_GAP:
      gst_event_parse_gap (event, NULL, &duration);
      self->stamps.announced = MIN (
          self->stamps.announced + usable_duration (duration), MAX_DURATION);
      break;
    case GST_EVENT_FLUSH_STOP:
    case GST_EVENT_EOS:
      gst_detect_clock_restart (self);
      break;
    default:
      break;
  }
}

/* The mean step of late, or 0 before the second stamp. */
static GstClockTimeDiff
pace_of (const GstDetectStamps *stamps)
{
  return stamps->recent_frames > 0
      ? (GstClockTimeDiff) fmin (
            stamps->recent_time / stamps->recent_frames, MAX_DURATION)
      : 0;
}

/* The next stamp makes up for a short guess at once, but not for a long one. */
static GstClockTimeDiff
guess_step (const GstDetectStamps *stamps, GstClockTimeDiff stated)
{
  GstClockTimeDiff pace = pace_of (stamps);

  return pace > 0 && pace < TELLING_PACE * stated ? pace : stated;
}

/* For a frame whose stamp is of no use. A clock that was found to be ahead goes
 * at half speed until it is caught up. */
static GstClockTimeDiff
run_on (GstDetectStamps *stamps, GstClockTimeDiff guess)
{
  GstClockTimeDiff repaid = MIN (stamps->debt, guess / 2);

  stamps->debt -= repaid;
  stamps->lead += guess - repaid;
  return guess - repaid;
}

static void
set_latest (GstDetectStamps *stamps, gint64 stamp, GstClockTimeDiff lead)
{
  stamps->latest = stamp;
  stamps->lead = stamps->debt = lead;
  stamps->n_frames = 0;
}

/* For a stamp that has not jumped. */
static GstClockTimeDiff
keep_up (GstDetectStamps *stamps, const Arrival *arrival)
{
  GstClockTimeDiff progress = arrival->stamp - stamps->latest;
  GstClockTimeDiff step = progress - stamps->lead;

  if (step <= MIN (LEAST_STEP, arrival->guess / 4))
    step = stamps->lead > 0 ? arrival->guess / 2 : arrival->guess;
  stamps->lead += step;
  if (progress <= 0)
    return step;

  GstClockTimeDiff lead = stamps->lead - progress;

  stamps->recent_time = FADING * stamps->recent_time + progress;
  stamps->recent_frames = FADING * stamps->recent_frames + stamps->n_frames;
  /* Stamps that stood still for long, and then go on, will never catch up. */
  set_latest (stamps, arrival->stamp,
      lead > MAX (MAX_JITTER, arrival->reach) ? 0 : lead);
  return step;
}

static gboolean
has_jumped (const GstDetectStamps *stamps, const Arrival *arrival)
{
  GstClockTimeDiff progress = arrival->stamp - stamps->latest;
  GstClockTimeDiff skip = arrival->after_loss ? MAX_JITTER : MAX_SKIP;

  return progress < -MAX (MAX_JITTER, arrival->reach) ||
      progress > stamps->lead + MAX (stamps->announced + skip, arrival->reach);
}

static gboolean
agrees_with_previous (const GstDetectStamps *stamps, gint64 stamp)
{
  return (stamp > stamps->latest) == (stamps->previous > stamps->latest) &&
      stamp > stamps->previous - MAX_JITTER;
}

static GstClockTimeDiff
weigh_jump (
    GstDetectStamps *stamps, const Arrival *arrival, GstDetectTick *tick)
{
  GstClockTimeDiff gap = arrival->stamp - stamps->latest - stamps->lead;

  if (!agrees_with_previous (stamps, arrival->stamp))
    stamps->n_witnesses = 0;
  if (++stamps->n_witnesses < WITNESSES) {
    tick->doubted = TRUE;
    return run_on (stamps, arrival->guess);
  }

  /* If there was only one stamp before, that was the stray. */
  tick->afresh |= gap < 0 && stamps->recent_frames > 0;
  /* The jump may be the first step of a much lower frame rate. */
  stamps->recent_time = MAX (arrival->stamp - stamps->previous, arrival->guess);
  stamps->recent_frames = 1;
  stamps->n_witnesses = 0;
  set_latest (stamps, arrival->stamp, 0);
  return gap > 0 ? gap : arrival->guess;
}

static GstClockTimeDiff
follow_stamp (
    GstDetectStamps *stamps, const Arrival *arrival, GstDetectTick *tick)
{
  if (!stamps->known) {
    stamps->known = TRUE;
    set_latest (stamps, arrival->stamp, 0);
    return arrival->guess;
  }
  /* A repeat is no witness: after a stray timestamp, a decoder gives that one
   * to every frame until the stream has passed it. */
  if (arrival->stamp == stamps->previous)
    return run_on (stamps, arrival->guess);
  if (has_jumped (stamps, arrival))
    return weigh_jump (stamps, arrival, tick);
  stamps->n_witnesses = 0;
  return keep_up (stamps, arrival);
}

GstDetectTick
gst_detect_clock_tick (GstDetectClock *self, const GstSegment *segment,
    const GstVideoInfo *info, GstBuffer *buffer)
{
  GstDetectStamps *stamps = &self->stamps;
  GstClockTime pts = GST_BUFFER_PTS (buffer);
  GstClockTimeDiff duration = usable_duration (GST_BUFFER_DURATION (buffer));
  GstClockTimeDiff period = MIN (gst_detect_frame_period (info), MAX_DURATION);
  Arrival arrival = {
    .guess = guess_step (stamps, duration > 0 ? duration : period),
    .reach = MAX_STEPS * MAX (pace_of (stamps), period),
    .after_loss = GST_BUFFER_IS_DISCONT (buffer),
  };
  GstDetectTick tick = { .afresh = self->afresh };
  GstClockTimeDiff step;

  stamps->n_frames++;
  if (pts < MAX_PTS) {
    arrival.stamp = segment->rate < 0 ? -(gint64) pts : (gint64) pts;
    step = follow_stamp (stamps, &arrival, &tick);
    stamps->previous = arrival.stamp;
    tick.stray = stamps->n_witnesses > 0;
  } else {
    step = run_on (stamps, arrival.guess);
  }
  if (stamps->n_frames == 0)
    stamps->announced = duration;

  /* Upstream has changed the speed by rewriting the timestamps. */
  if (fabs (segment->applied_rate) != 1)
    step = (gint64) fmin (step * fabs (segment->applied_rate), MAX_PTS);
  step = MAX (step, 1);

  tick.seconds = (gdouble) step / GST_SECOND;
  tick.time = self->time += step;
  self->afresh = FALSE;
  return tick;
}
