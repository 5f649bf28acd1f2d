#include "hider.h"

#include <gst/app/gstappsink.h>

#include "failure.h"
#include "frame-bridge.h"

#define HOLD_SECONDS 1.0
#define LEAD_SECONDS 1.0
/* Half of the overlay's limit, since a frame rate may vary. */
#define MAX_LEAD_BYTES 2e9
#define POLL_INTERVAL (100 * GST_MSECOND)

struct Hider {
  const HidingSettings *settings;
  HiderInput input;
  Findings *findings;
  HiddenFrameFunc deliver;
  gpointer user_data;

  /* Made for the first frame. Pushing on a pad of our own waits while the
   * detector is busy, which keeps memory flat. */
  GstElement *pipeline, *overlay, *sink;
  GstPad *source;
  GstVideoInfo info;
  gint64 first_pts;

  FrameConverter converter;
  GQueue descriptions; /* AVFrame, of those inside the pipeline */
};

Hider *
hider_new (const HidingSettings *settings, const HiderInput *input,
    Findings *findings, HiddenFrameFunc deliver, gpointer user_data)
{
  Hider *self = g_new0 (Hider, 1);

  self->settings = settings;
  self->input = *input;
  self->findings = findings;
  self->deliver = deliver;
  self->user_data = user_data;
  return self;
}

void
hider_free (Hider *self)
{
  if (self->pipeline) {
    gst_element_set_state (self->pipeline, GST_STATE_NULL);
    gst_pad_set_active (self->source, FALSE);
    gst_object_unref (self->pipeline);
    gst_object_unref (self->source);
  }
  frame_converter_clear (&self->converter);
  g_queue_clear_full (&self->descriptions, (GDestroyNotify) free_frame);
  g_free (self);
}

static gboolean
is_video (const Hider *self)
{
  return self->input.time_base.num != 0;
}

static gboolean
check_pipeline (Hider *self, GError **error)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (self->pipeline);

  return check_bus (bus, self->overlay, error);
}

static gboolean
fail_in_pipeline (Hider *self, const gchar *otherwise, GError **error)
{
  return check_pipeline (self, error) && fail (error, "%s", otherwise);
}

static gboolean
start_pipeline (Hider *self, const GstVideoInfo *info, GError **error)
{
  HidingSubject subject = { is_video (self), MAX (info->width, info->height),
    self->input.orientation, 0, 0 };

  if (subject.is_video) {
    subject.hold_seconds = HOLD_SECONDS;
    subject.lead_seconds = MIN (LEAD_SECONDS,
        MAX_LEAD_BYTES / info->size / av_q2d (self->input.frame_rate));
  }
  self->findings->hold_seconds = subject.hold_seconds;
  self->findings->lead_seconds = subject.lead_seconds;

  if (!(self->sink = gst_element_factory_make ("appsink", NULL)))
    return fail (error, "GStreamer's base plugins are not installed");
  g_object_set (self->sink, "sync", FALSE, "async", FALSE, "wait-on-eos", FALSE,
      "enable-last-sample", FALSE, NULL);

  g_autoptr (GPtrArray) chain = hiding_chain_new (self->settings, &subject);
  g_autoptr (GstPad) entry =
      gst_element_get_static_pad (chain->pdata[0], "sink");
  gboolean linked = TRUE;

  self->overlay = chain->pdata[chain->len - 1];
  g_ptr_array_add (chain, self->sink);
  self->pipeline = gst_object_ref_sink (gst_pipeline_new (NULL));
  for (guint i = 0; i < chain->len; i++) {
    gst_bin_add (GST_BIN (self->pipeline), chain->pdata[i]);
    linked &= i == 0 || gst_element_link (chain->pdata[i - 1], chain->pdata[i]);
  }
  self->source = gst_object_ref_sink (gst_pad_new ("src", GST_PAD_SRC));
  gst_pad_set_active (self->source, TRUE);

  if (!linked || gst_pad_link (self->source, entry) != GST_PAD_LINK_OK ||
      gst_element_set_state (self->pipeline, GST_STATE_PLAYING) ==
          GST_STATE_CHANGE_FAILURE)
    return fail_in_pipeline (self, "The elements did not start", error);
  gst_pad_push_event (self->source, gst_event_new_stream_start ("redact"));
  return TRUE;
}

static void
announce (Hider *self, const GstVideoInfo *info)
{
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (info);
  GstSegment segment;

  gst_pad_push_event (self->source, gst_event_new_caps (caps));
  if (!self->info.finfo) {
    gst_segment_init (&segment, GST_FORMAT_TIME);
    gst_pad_push_event (self->source, gst_event_new_segment (&segment));
  }
  self->info = *info;
}

static GstClockTime
time_of (const Hider *self, const AVFrame *frame)
{
  if (!is_video (self))
    return 0;
  return av_rescale_q (frame->pts - self->first_pts, self->input.time_base,
      (AVRational){ 1, GST_SECOND });
}

static gboolean
deliver_sample (Hider *self, GstSample *sample, GError **error)
{
  g_autoptr (AVFrame) description = g_queue_pop_head (&self->descriptions);
  GstBuffer *buffer = gst_sample_get_buffer (sample);

  if (!description || GST_BUFFER_PTS (buffer) != time_of (self, description))
    return fail_in_pipeline (self, "The elements lost a frame", error);
  findings_add_frame (
      self->findings, buffer, (gdouble) GST_BUFFER_PTS (buffer) / GST_SECOND);

  g_autoptr (AVFrame) frame = bridge_from_buffer (buffer, description, error);

  return frame && self->deliver (frame, self->user_data, error);
}

static gboolean
deliver_finished (Hider *self, GstClockTime patience, GError **error)
{
  for (;;) {
    g_autoptr (GstSample) sample =
        gst_app_sink_try_pull_sample (GST_APP_SINK (self->sink), patience);

    if (!check_pipeline (self, error))
      return FALSE;
    if (!sample)
      return TRUE;
    if (!deliver_sample (self, sample, error))
      return FALSE;
  }
}

gboolean
hider_push (Hider *self, const AVFrame *frame, GError **error)
{
  g_autoptr (AVFrame) prepared =
      bridge_prepare (&self->converter, frame, self->input.turn, error);
  GstVideoInfo info;

  if (!prepared)
    return FALSE;
  bridge_describe (prepared, &info);
  if (is_video (self)) {
    info.fps_n = self->input.frame_rate.num;
    info.fps_d = self->input.frame_rate.den;
  }
  if (!self->pipeline) {
    self->first_pts = frame->pts;
    if (!start_pipeline (self, &info, error))
      return FALSE;
  }
  if (!self->info.finfo || !gst_video_info_is_equal (&info, &self->info))
    announce (self, &info);

  GstBuffer *buffer = bridge_to_buffer (prepared);

  GST_BUFFER_PTS (buffer) = time_of (self, frame);
  g_queue_push_tail (&self->descriptions, frame_new_description (prepared));
  g_clear_pointer (&prepared, free_frame);
  if (gst_pad_push (self->source, buffer) != GST_FLOW_OK)
    return fail_in_pipeline (self, "The elements refused a frame", error);
  return deliver_finished (self, 0, error);
}

gboolean
hider_finish (Hider *self, GError **error)
{
  if (!self->pipeline)
    return fail (error, "No frame of the video could be decoded");
  if (!gst_pad_push_event (self->source, gst_event_new_eos ()))
    return fail_in_pipeline (self, "The elements did not finish", error);

  while (!gst_app_sink_is_eos (GST_APP_SINK (self->sink))) {
    if (!deliver_finished (self, POLL_INTERVAL, error))
      return FALSE;
  }
  if (!g_queue_is_empty (&self->descriptions))
    return fail_in_pipeline (self, "The elements lost a frame", error);
  return check_pipeline (self, error);
}
