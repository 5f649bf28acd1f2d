#include "gst/base/gstdetecttimeline.h"

#include "gst/base/gstdetectcaps.h"
#include "gst/base/gstdetectorientation.h"

#define GST_CAT_DEFAULT gst_detect_category_of (self)
#define TRACKER_QUERY "GstDetectTrackQuery"

typedef struct {
  GstVideoInfo info;
  GstDetectClock clock;
  GstDetectOrientation orientation;
  DetResults *results;
} GstDetectTimelinePrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (
    GstDetectTimeline, gst_detect_timeline, GST_TYPE_BASE_TRANSFORM)

#define parent_class gst_detect_timeline_parent_class
#define private_of(self) \
  ((GstDetectTimelinePrivate *) gst_detect_timeline_get_instance_private ( \
      (gpointer) (self)))

static GstFlowReturn
gst_detect_timeline_transform_ip (GstBaseTransform *trans, GstBuffer *buffer)
{
  GstDetectTimeline *self = GST_DETECT_TIMELINE (trans);
  GstDetectTimelinePrivate *priv = private_of (self);
  GstClockTime start = gst_util_get_timestamp ();
  GstDetectMoment moment = { buffer, &priv->info, priv->results,
    gst_detect_clock_tick (
        &priv->clock, &trans->segment, &priv->info, buffer) };

  gst_detect_results_read (buffer, &priv->info, priv->results);
  priv->results->orientation =
      gst_detect_orientation_next (&priv->orientation, trans->sinkpad).likely;
  GstFlowReturn flow =
      GST_DETECT_TIMELINE_GET_CLASS (self)->process (self, &moment);

  GST_DEBUG_OBJECT (self, "frame %" GST_TIME_FORMAT "%s: %u objects, %.3f ms",
      GST_TIME_ARGS (GST_BUFFER_PTS (buffer)),
      moment.tick.afresh ? ", afresh" : "", priv->results->objects->len,
      (gdouble) (gst_util_get_timestamp () - start) / GST_MSECOND);
  return flow;
}

static gboolean
gst_detect_timeline_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  GstDetectTimeline *self = GST_DETECT_TIMELINE (trans);
  GstDetectTimelineClass *klass = GST_DETECT_TIMELINE_GET_CLASS (self);

  if (GST_EVENT_TYPE (event) == GST_EVENT_EOS && klass->finish)
    klass->finish (self);
  gst_detect_clock_follow (&private_of (self)->clock, &trans->segment, event);
  gst_detect_orientation_follow (&private_of (self)->orientation, event);
  return GST_BASE_TRANSFORM_CLASS (parent_class)->sink_event (trans, event);
}

static gboolean
gst_detect_timeline_query (
    GstBaseTransform *trans, GstPadDirection direction, GstQuery *query)
{
  return (direction == GST_PAD_SRC &&
             gst_detect_query_asks (query, TRACKER_QUERY) &&
             GST_DETECT_TIMELINE_GET_CLASS (trans)->gives_tracks) ||
      GST_BASE_TRANSFORM_CLASS (parent_class)->query (trans, direction, query);
}

gboolean
gst_detect_timeline_has_tracker (gpointer self)
{
  return gst_detect_ask_peer (
      GST_BASE_TRANSFORM_SINK_PAD (self), TRACKER_QUERY);
}

static gboolean
gst_detect_timeline_set_caps (GstBaseTransform *self, GstCaps *in, GstCaps *out)
{
  GST_DEBUG_OBJECT (self, "caps %" GST_PTR_FORMAT, in);
  return gst_detect_video_info_from_caps (&private_of (self)->info, in);
}

static gboolean
gst_detect_timeline_propose_allocation (
    GstBaseTransform *trans, GstQuery *decide_query, GstQuery *query)
{
  return gst_detect_pass_allocation (trans->srcpad, query);
}

static GstStateChangeReturn
gst_detect_timeline_change_state (
    GstElement *element, GstStateChange transition)
{
  if (transition == GST_STATE_CHANGE_READY_TO_PAUSED) {
    gst_detect_clock_restart (&private_of (element)->clock);
    private_of (element)->orientation = (GstDetectOrientation){ 0 };
  }
  return GST_ELEMENT_CLASS (parent_class)->change_state (element, transition);
}

static void
gst_detect_timeline_finalize (GObject *object)
{
  det_results_free (private_of (object)->results);
  gst_detect_clock_clear (&private_of (object)->clock);
  gst_detect_clear_properties (object);
  G_OBJECT_CLASS (parent_class)->finalize (object);
}

static void
gst_detect_timeline_class_init (GstDetectTimelineClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = gst_detect_timeline_finalize;
  element_class->change_state = gst_detect_timeline_change_state;
  gst_detect_add_pad_templates (klass, GST_DETECT_CAPS, GST_DETECT_CAPS);

  transform_class->query = gst_detect_timeline_query;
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
