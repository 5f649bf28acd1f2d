#include "gst/output/gstdetectdelay.h"

#include "gst/output/gstdetectphotographs.h"

#define GST_CAT_DEFAULT gst_detect_category_of (self)
#define FIELD(name) G_PRIVATE_OFFSET (GstDetectDelay, name)

#define MAX_LEAD_SECONDS 60
/* By which timestamps may fall short without holding a frame back longer. */
#define MAX_JITTER (10 * GST_MSECOND)

/* What may wait, however slowly the timestamps advance. */
#define MAX_BYTES (G_GUINT64_CONSTANT (4) << 30)
#define MIN_FRAME_RATE_ALLOWED 240
#define SPARE_FRAMES 8
#define MAX_EVENTS 4096

/* A frame or an event. */
typedef struct {
  GstMiniObject *object;
  GstClockTime time;
  GstDetectDeparture departure;
} Waiting;

typedef struct {
  /* Under the object lock. */
  gdouble lead_seconds;
  GstClockTime period;

  /* The rest is under the stream lock. These are of the stream as it arrives.
   */
  GstVideoInfo info;
  GstSegment segment;
  GstDetectClock clock;
  GstDetectPhotographs photographs;
  GstClockTime last_time, last_pts; /* of the latest frame */

  GQueue line; /* Waiting, and a frame first */
  guint n_frames, n_caps;
  guint64 n_bytes;

  GstDetectDeparture departure;
  GstPadChainFunction parent_chain;
} GstDetectDelayPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (
    GstDetectDelay, gst_detect_delay, GST_TYPE_DETECT_TIMELINE)
#define parent_class gst_detect_delay_parent_class
#define private_of(self) \
  ((GstDetectDelayPrivate *) gst_detect_delay_get_instance_private ( \
      (gpointer) (self)))

const GstDetectDeparture *
gst_detect_delay_get_departure (GstDetectDelay *self)
{
  return &private_of (self)->departure;
}

/* The lead, rounded up to whole frames. */
static GstClockTime
get_delay (gpointer self)
{
  GstDetectDelayPrivate *priv = private_of (self);

  GST_OBJECT_LOCK (self);
  GstClockTime lead = priv->lead_seconds * GST_SECOND, period = priv->period;
  GST_OBJECT_UNLOCK (self);

  if (lead == 0)
    return 0;
  /* A period is rounded down to whole nanoseconds. */
  lead -= MIN (lead - 1, GST_USECOND * 10);
  return (lead + period - 1) / period * period;
}

static void
announce_latency (gpointer self, GstClockTime before)
{
  if (get_delay (self) != before)
    gst_element_post_message (self, gst_message_new_latency (self));
}

static gboolean
is_caps_event (GstMiniObject *object)
{
  return GST_IS_EVENT (object) && GST_EVENT_TYPE (object) == GST_EVENT_CAPS;
}

/* Takes the object. */
static void
join_line (GstDetectDelayPrivate *priv, Waiting waiting)
{
  if (GST_IS_BUFFER (waiting.object)) {
    priv->n_frames++;
    priv->n_bytes += gst_buffer_get_size (GST_BUFFER (waiting.object));
  }
  priv->n_caps += is_caps_event (waiting.object);
  g_queue_push_tail (&priv->line, g_memdup2 (&waiting, sizeof waiting));
}

static Waiting
leave_line (GstDetectDelayPrivate *priv)
{
  g_autofree Waiting *waiting = g_queue_pop_head (&priv->line);

  if (GST_IS_BUFFER (waiting->object)) {
    priv->n_frames--;
    priv->n_bytes -= gst_buffer_get_size (GST_BUFFER (waiting->object));
  }
  priv->n_caps -= is_caps_event (waiting->object);
  return *waiting;
}

static gboolean
pass_event (gpointer self, GstEvent *event)
{
  return GST_BASE_TRANSFORM_CLASS (parent_class)->sink_event (self, event);
}

static GstFlowReturn
pass_frame (GstDetectDelay *self, GstBuffer *buffer, GstDetectDeparture how)
{
  private_of (self)->departure = how;
  return private_of (self)->parent_chain (
      GST_BASE_TRANSFORM_SINK_PAD (self), GST_OBJECT (self), buffer);
}

/* Sends the oldest frame on, and the events up to the next one. */
static GstFlowReturn
release_frame (GstDetectDelay *self, gboolean is_early)
{
  GstDetectDelayPrivate *priv = private_of (self);
  Waiting frame = leave_line (priv);
  const Waiting *next;

  frame.departure.is_early = is_early;
  GstFlowReturn flow =
      pass_frame (self, GST_BUFFER (frame.object), frame.departure);

  while (
      (next = g_queue_peek_head (&priv->line)) && GST_IS_EVENT (next->object)) {
    gboolean is_caps = is_caps_event (next->object);

    if (!pass_event (self, GST_EVENT (leave_line (priv).object)) && is_caps &&
        flow == GST_FLOW_OK)
      flow = GST_PAD_IS_FLUSHING (GST_BASE_TRANSFORM_SRC_PAD (self))
          ? GST_FLOW_FLUSHING
          : GST_FLOW_NOT_NEGOTIATED;
  }
  return flow;
}

static gboolean
is_overfull (const GstDetectDelayPrivate *priv, GstClockTime delay)
{
  guint64 most_frames = SPARE_FRAMES +
      MAX (delay * MIN_FRAME_RATE_ALLOWED / GST_SECOND,
          2 * delay / priv->period);

  return priv->n_frames > most_frames || priv->n_bytes > MAX_BYTES ||
      priv->line.length - priv->n_frames > MAX_EVENTS;
}

/* Of several frames, the first that fails speaks for all. */
static GstFlowReturn
release_due (GstDetectDelay *self, GstClockTime now, GstClockTime delay)
{
  GstDetectDelayPrivate *priv = private_of (self);
  GstClockTime jitter = MIN (priv->period / 2, MAX_JITTER);
  GstFlowReturn flow = GST_FLOW_OK;
  const Waiting *oldest;

  while ((oldest = g_queue_peek_head (&priv->line))) {
    gboolean is_due = oldest->time + delay <= now + jitter;

    if (!is_due && !is_overfull (priv, delay))
      break;

    GstFlowReturn latest = release_frame (self, !is_due);

    if (flow == GST_FLOW_OK)
      flow = latest;
    /* The flush discards the rest. */
    if (latest == GST_FLOW_FLUSHING)
      break;
  }
  return flow;
}

static GstFlowReturn
release_all (GstDetectDelay *self)
{
  return release_due (self, private_of (self)->last_time, 0);
}

/* As a pad does in a flush, this keeps the sticky events that outlast one. */
static void
discard_line (GstDetectDelay *self, GQueue *kept)
{
  GstDetectDelayPrivate *priv = private_of (self);

  while (priv->line.length > 0) {
    GstMiniObject *object = leave_line (priv).object;

    if (kept && GST_IS_EVENT (object) && GST_EVENT_IS_STICKY (object) &&
        GST_EVENT_TYPE (object) != GST_EVENT_SEGMENT)
      g_queue_push_tail (kept, object);
    else
      gst_mini_object_unref (object);
  }
  GST_DETECT_DELAY_GET_CLASS (self)->forget_previews (self);
}

/* A decoder or a camera may have few buffers, so a copy waits instead. */
static GstBuffer *
copy_for_waiting (GstDetectDelay *self, GstBuffer *buffer)
{
  GstBuffer *copy = gst_buffer_copy_deep (buffer);

  gst_buffer_unref (buffer);
  if (!copy)
    GST_ELEMENT_ERROR (
        self, RESOURCE, FAILED, ("The frame cannot be copied."), (NULL));
  return copy;
}

static GstFlowReturn
gst_detect_delay_chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  GstDetectDelay *self = GST_DETECT_DELAY (parent);
  GstDetectDelayClass *klass = GST_DETECT_DELAY_GET_CLASS (self);
  GstDetectDelayPrivate *priv = private_of (self);
  GstClockTime delay = get_delay (self);
  GstDetectDeparture departure = {
    .is_photograph = gst_detect_photographs_next (
        &priv->photographs, pad, &priv->info, buffer)
  };
  GstFlowReturn flow = GST_FLOW_OK;

  priv->last_pts = GST_BUFFER_PTS (buffer);
  priv->last_time =
      gst_detect_clock_tick (&priv->clock, &priv->segment, &priv->info, buffer)
          .time;

  /* Without caps, the parent has an error to report. */
  gboolean waits = delay > 0 && priv->info.width > 0;

  if (!waits || departure.is_photograph) {
    flow = release_all (self);
    klass->forget_previews (self);
  }
  if (flow != GST_FLOW_OK) {
    gst_buffer_unref (buffer);
    return flow;
  }
  if (!waits)
    return pass_frame (self, buffer, departure);

  if (!(buffer = copy_for_waiting (self, buffer)))
    return GST_FLOW_ERROR;
  departure.was_previewed = TRUE;
  departure.seconds = (gdouble) priv->last_time / GST_SECOND;
  klass->preview (self, buffer, &priv->info, departure.seconds);
  join_line (
      priv, (Waiting){ GST_MINI_OBJECT (buffer), priv->last_time, departure });
  return release_due (self, priv->last_time, delay);
}

static gboolean
follow_caps (GstDetectDelay *self, GstEvent *event)
{
  GstDetectDelayPrivate *priv = private_of (self);
  GstClockTime before = get_delay (self);
  GstVideoInfo info;
  GstCaps *caps;

  gst_event_parse_caps (event, &caps);
  if (!gst_video_info_from_caps (&info, caps))
    return FALSE;
  priv->info = info;
  GST_OBJECT_LOCK (self);
  priv->period = MAX (gst_detect_frame_period (&info), 1);
  GST_OBJECT_UNLOCK (self);
  announce_latency (self, before);
  return TRUE;
}

/* The time up to which a gap says that no frame will come. */
static GstClockTime
find_end_of_gap (const GstDetectDelayPrivate *priv, GstEvent *event)
{
  GstClockTime start, duration;

  gst_event_parse_gap (event, &start, &duration);
  if (!GST_CLOCK_TIME_IS_VALID (priv->last_pts))
    return priv->last_time;

  GstClockTimeDiff passed = priv->segment.rate < 0
      ? GST_CLOCK_DIFF (start, priv->last_pts)
      : GST_CLOCK_DIFF (priv->last_pts,
            start + (GST_CLOCK_TIME_IS_VALID (duration) ? duration : 0));

  /* A frame may still come right at its end. */
  return priv->last_time + MAX (passed - 2 * MAX_JITTER, 0);
}

static gboolean
finish_flush (GstDetectDelay *self, GstEvent *event)
{
  GQueue kept = G_QUEUE_INIT;

  discard_line (self, &kept);
  gst_segment_init (&private_of (self)->segment, GST_FORMAT_UNDEFINED);

  gboolean passed = pass_event (self, event);

  while (kept.length > 0)
    pass_event (self, g_queue_pop_head (&kept));
  return passed;
}

static gboolean
gst_detect_delay_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  GstDetectDelay *self = GST_DETECT_DELAY (trans);
  GstDetectDelayPrivate *priv = private_of (self);

  if (!GST_EVENT_IS_SERIALIZED (event))
    return pass_event (self, event);

  GstClockTime now = priv->last_time;
  GstFlowReturn flow;

  gst_detect_clock_follow (&priv->clock, &priv->segment, event);
  gst_detect_photographs_follow (&priv->photographs, event);
  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_FLUSH_STOP:
      return finish_flush (self, event);
    case GST_EVENT_EOS:
    case GST_EVENT_SEGMENT_DONE:
    case GST_EVENT_STREAM_GROUP_DONE:
      /* No buffer is left to tell upstream, which would post this. */
      if ((flow = release_all (self)) == GST_FLOW_NOT_NEGOTIATED)
        GST_ELEMENT_FLOW_ERROR (self, flow);
      if (priv->line.length > 0) {
        gst_event_unref (event);
        return FALSE;
      }
      break;
    case GST_EVENT_CAPS:
      if (!follow_caps (self, event)) {
        gst_event_unref (event);
        return FALSE;
      }
      break;
    case GST_EVENT_SEGMENT:
      gst_event_copy_segment (event, &priv->segment);
      priv->last_pts = GST_CLOCK_TIME_NONE;
      break;
    case GST_EVENT_GAP:
      now = find_end_of_gap (priv, event);
      break;
    default:
      break;
  }
  if (priv->line.length == 0)
    return pass_event (self, event);
  join_line (priv, (Waiting){ .object = GST_MINI_OBJECT (event) });
  release_due (self, now, get_delay (self));
  return TRUE;
}

/* The parent renegotiates with the sink pad's caps, which are not yet those of
 * this frame. It will do so anyway when they come out of the line. */
static GstFlowReturn
gst_detect_delay_submit_input_buffer (
    GstBaseTransform *trans, gboolean is_discont, GstBuffer *input)
{
  if (private_of (trans)->n_caps == 0)
    return GST_BASE_TRANSFORM_CLASS (parent_class)
        ->submit_input_buffer (trans, is_discont, input);
  gst_buffer_replace (&trans->queued_buf, NULL);
  trans->queued_buf = input;
  return GST_FLOW_OK;
}

static void
add_latency (GstDetectDelay *self, GstQuery *query)
{
  GstClockTime min, max, delay = get_delay (self);
  gboolean live;

  gst_query_parse_latency (query, &live, &min, &max);
  gst_query_set_latency (query, live, min + delay,
      GST_CLOCK_TIME_IS_VALID (max) ? max + delay : max);
}

/* A drain query passes the line, which has none of upstream's buffers. */
static gboolean
gst_detect_delay_query (
    GstBaseTransform *trans, GstPadDirection direction, GstQuery *query)
{
  /* Downstream has yet to hear of these caps, so it has nothing to propose. */
  if (direction == GST_PAD_SINK &&
      GST_QUERY_TYPE (query) == GST_QUERY_ALLOCATION &&
      private_of (trans)->n_caps > 0)
    return TRUE;

  if (!GST_BASE_TRANSFORM_CLASS (parent_class)->query (trans, direction, query))
    return FALSE;
  if (direction == GST_PAD_SRC && GST_QUERY_TYPE (query) == GST_QUERY_LATENCY)
    add_latency (GST_DETECT_DELAY (trans), query);
  return TRUE;
}

static gboolean
gst_detect_delay_start (GstBaseTransform *trans)
{
  GstDetectDelayPrivate *priv = private_of (trans);

  gst_video_info_init (&priv->info);
  gst_segment_init (&priv->segment, GST_FORMAT_UNDEFINED);
  gst_detect_clock_restart (&priv->clock);
  priv->photographs = (GstDetectPhotographs){ 0 };
  return TRUE;
}

static gboolean
gst_detect_delay_stop (GstBaseTransform *trans)
{
  discard_line (GST_DETECT_DELAY (trans), NULL);
  return TRUE;
}

static void
set_lead (gpointer self, GParamSpec *pspec, const GValue *value)
{
  GstClockTime before = get_delay (self);

  GST_OBJECT_LOCK (self);
  gst_detect_property_store (self, pspec, value);
  GST_OBJECT_UNLOCK (self);
  announce_latency (self, before);
}

static void
gst_detect_delay_finalize (GObject *object)
{
  gst_detect_clock_clear (&private_of (object)->clock);
  G_OBJECT_CLASS (parent_class)->finalize (object);
}

static void
gst_detect_delay_class_init (GstDetectDelayClass *klass)
{
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = gst_detect_delay_finalize;
  gst_detect_add_property_full (klass, FIELD (lead_seconds), set_lead, NULL,
      g_param_spec_double ("lead-seconds", "Lead",
          "Delays the video, to hide an object for that long before its first "
          "detection",
          0, MAX_LEAD_SECONDS, 0, GST_DETECT_PARAM_PLAYING));

  transform_class->start = gst_detect_delay_start;
  transform_class->stop = gst_detect_delay_stop;
  transform_class->sink_event = gst_detect_delay_sink_event;
  transform_class->query = gst_detect_delay_query;
  transform_class->submit_input_buffer = gst_detect_delay_submit_input_buffer;
  gst_type_mark_as_plugin_api (GST_TYPE_DETECT_DELAY, 0);
}

static void
gst_detect_delay_init (GstDetectDelay *self)
{
  GstDetectDelayPrivate *priv = private_of (self);
  GstPad *sinkpad = GST_BASE_TRANSFORM_SINK_PAD (self);

  gst_video_info_init (&priv->info);
  priv->period = gst_detect_frame_period (&priv->info);
  priv->parent_chain = GST_PAD_CHAINFUNC (sinkpad);
  gst_pad_set_chain_function (sinkpad, gst_detect_delay_chain);
}
