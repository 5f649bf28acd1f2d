#include "gst/base/gstdetecttimeline.h"

/* For video that tells neither its times nor its frame rate. */
#define DEFAULT_PERIOD (GST_SECOND / 30)
/* Timestamps that go back by less than this are only jitter. */
#define MAX_JITTER GST_SECOND

typedef struct {
  GstVideoInfo info;
  DetResults *results;
  gboolean afresh;
  gchar *stream_id;
  GstClockTime last_pts;
  GstClockTime guessed; /* time since then, in frames without a timestamp */
} GstDetectTimelinePrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (
    GstDetectTimeline, gst_detect_timeline, GST_TYPE_BASE_TRANSFORM)

static GstStaticPadTemplate sink_template = GST_STATIC_PAD_TEMPLATE ("sink",
    GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_DETECT_READ_CAPS));
static GstStaticPadTemplate src_template = GST_STATIC_PAD_TEMPLATE (
    "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_DETECT_READ_CAPS));

static GstDetectTimelinePrivate *
private_of (gpointer self)
{
  return gst_detect_timeline_get_instance_private (self);
}

static void
break_off (GstDetectTimelinePrivate *priv)
{
  priv->afresh = TRUE;
  priv->last_pts = GST_CLOCK_TIME_NONE;
}

static GstClockTime
nominal_period (const GstVideoInfo *info, GstBuffer *buffer)
{
  if (GST_BUFFER_DURATION_IS_VALID (buffer) && GST_BUFFER_DURATION (buffer) > 0)
    return GST_BUFFER_DURATION (buffer);
  if (info->fps_n > 0)
    return gst_util_uint64_scale_int (GST_SECOND, info->fps_d, info->fps_n);
  return DEFAULT_PERIOD;
}

/* In the video's own time, so that the playback rate changes no result. */
static GstClockTime
time_since_last_frame (GstBaseTransform *trans, GstBuffer *buffer)
{
  GstDetectTimelinePrivate *priv = private_of (trans);
  GstClockTime pts = GST_BUFFER_PTS (buffer);
  GstClockTime elapsed = nominal_period (&priv->info, buffer);

  if (!GST_CLOCK_TIME_IS_VALID (pts)) {
    priv->guessed += elapsed;
    return elapsed;
  }
  if (GST_CLOCK_TIME_IS_VALID (priv->last_pts)) {
    GstClockTimeDiff step = trans->segment.rate < 0
        ? GST_CLOCK_DIFF (pts, priv->last_pts)
        : GST_CLOCK_DIFF (priv->last_pts, pts);

    if (step < -MAX_JITTER)
      priv->afresh = TRUE;
    else if (step > (GstClockTimeDiff) priv->guessed)
      elapsed = step - priv->guessed;
  }
  priv->last_pts = pts;
  priv->guessed = 0;
  return elapsed;
}

static GstFlowReturn
gst_detect_timeline_transform_ip (GstBaseTransform *trans, GstBuffer *buffer)
{
  GstDetectTimeline *self = GST_DETECT_TIMELINE (trans);
  GstDetectTimelinePrivate *priv = private_of (self);
  GstClockTime elapsed = time_since_last_frame (trans, buffer);
  GstDetectMoment moment = { buffer, &priv->info, priv->results,
    (gdouble) elapsed / GST_SECOND, priv->afresh };

  priv->afresh = FALSE;
  gst_detect_results_read (buffer, &priv->info, priv->results);
  GST_DETECT_TIMELINE_GET_CLASS (self)->process (self, &moment);
  return GST_FLOW_OK;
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

static gboolean
gst_detect_timeline_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  GstDetectTimeline *self = GST_DETECT_TIMELINE (trans);
  GstDetectTimelinePrivate *priv = private_of (self);
  const gchar *stream_id;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_STREAM_START:
      gst_event_parse_stream_start (event, &stream_id);
      if (g_strcmp0 (stream_id, priv->stream_id) != 0)
        break_off (priv);
      g_free (priv->stream_id);
      priv->stream_id = g_strdup (stream_id);
      break;
    case GST_EVENT_SEGMENT:
      if (is_new_position (&trans->segment, event))
        break_off (priv);
      break;
    case GST_EVENT_FLUSH_STOP:
      break_off (priv);
      break;
    case GST_EVENT_EOS:
      GST_DETECT_TIMELINE_GET_CLASS (self)->finish (self);
      break_off (priv);
      break;
    default:
      break;
  }
  return GST_BASE_TRANSFORM_CLASS (gst_detect_timeline_parent_class)
      ->sink_event (trans, event);
}

static gboolean
gst_detect_timeline_set_caps (
    GstBaseTransform *trans, GstCaps *in, GstCaps *out)
{
  return gst_video_info_from_caps (&private_of (trans)->info, in);
}

static gboolean
gst_detect_timeline_propose_allocation (
    GstBaseTransform *trans, GstQuery *decide_query, GstQuery *query)
{
  return gst_detect_results_pass_allocation (trans->srcpad, query);
}

static GstStateChangeReturn
gst_detect_timeline_change_state (
    GstElement *element, GstStateChange transition)
{
  if (transition == GST_STATE_CHANGE_READY_TO_PAUSED)
    break_off (private_of (element));
  return GST_ELEMENT_CLASS (gst_detect_timeline_parent_class)
      ->change_state (element, transition);
}

static void
gst_detect_timeline_finalize (GObject *object)
{
  det_results_free (private_of (object)->results);
  g_free (private_of (object)->stream_id);
  G_OBJECT_CLASS (gst_detect_timeline_parent_class)->finalize (object);
}

static void
gst_detect_timeline_class_init (GstDetectTimelineClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = gst_detect_timeline_finalize;
  element_class->change_state = gst_detect_timeline_change_state;
  gst_element_class_add_static_pad_template (element_class, &sink_template);
  gst_element_class_add_static_pad_template (element_class, &src_template);

  transform_class->set_caps = gst_detect_timeline_set_caps;
  transform_class->propose_allocation = gst_detect_timeline_propose_allocation;
  transform_class->sink_event = gst_detect_timeline_sink_event;
  transform_class->transform_ip = gst_detect_timeline_transform_ip;
  gst_type_mark_as_plugin_api (GST_TYPE_DETECT_TIMELINE, 0);
}

static void
gst_detect_timeline_init (GstDetectTimeline *self)
{
  private_of (self)->results = det_results_new ();
  gst_base_transform_set_in_place (GST_BASE_TRANSFORM (self), TRUE);
}
