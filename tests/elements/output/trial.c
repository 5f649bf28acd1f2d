#include "tests/elements/output/trial.h"

#define N_TARGETS 3

/* Each has a column of its own, and may be near any edge of the frame. */
static void
add_target (GstBuffer *frame, const GstVideoInfo *info, const Trial *trial,
    GRand *random, gint index)
{
  gint x = 8 + 56 * index + 8 * g_rand_int_range (random, 0, 3);
  gint y = 8 * g_rand_int_range (random, 1, TRIAL_HEIGHT / 8 - 2);

  paint_target (frame, info, x, y, TARGET);
  if (trial->has_rois)
    gst_buffer_add_video_region_of_interest_meta (
        frame, "square", x, y, TARGET, TARGET);
}

static GstBuffer *
new_trial_frame (const Trial *trial, const GstVideoInfo *info, gint number)
{
  g_autoptr (GRand) random =
      g_rand_new_with_seed (trial->seed + (trial->is_steady ? 0 : number));
  GstBuffer *frame = new_frame (info, 128, number);
  gint n_targets = trial->is_steady ? MIN ((number + 1) / 2, N_TARGETS)
      : number % 3                  ? N_TARGETS
                                    : 0;

  GST_BUFFER_DURATION (frame) = FRAME_DURATION;
  paint (frame, info, (DetBox){ 0, 0, info->width, info->height }, GROUND,
      GROUND, GROUND);
  for (gint i = 0; i < n_targets; i++)
    add_target (frame, info, trial, random, i);
  return frame;
}

static GstPadProbeReturn
look_at_frame (GstPad *pad, GstPadProbeInfo *probe, gpointer letters)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  gint least = 255, most = 0;
  GstVideoFrame frame;
  GstVideoInfo info;

  fail_unless (gst_video_info_from_caps (&info, caps));
  fail_unless (gst_video_frame_map (&frame, &info, probe->data, GST_MAP_READ));
  for (gint y = 0; y < GST_VIDEO_FRAME_HEIGHT (&frame); y++) {
    const guint8 *row = GST_VIDEO_FRAME_COMP_DATA (&frame, 0) +
        y * GST_VIDEO_FRAME_COMP_STRIDE (&frame, 0);

    for (gint x = 0; x < GST_VIDEO_FRAME_WIDTH (&frame); x++) {
      gint value = row[x * GST_VIDEO_FRAME_COMP_PSTRIDE (&frame, 0)];

      least = MIN (least, value), most = MAX (most, value);
    }
  }
  gst_video_frame_unmap (&frame);
  g_string_append_c (letters,
      most > (GROUND + BRIGHT) / 2 ? '!'
          : most <= 16             ? 'W'
          : least <= 16            ? '#'
                                   : '.');
  return GST_PAD_PROBE_OK;
}

static void
await_end (Trial *trial, GstElement *pipeline)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);

  trial->warning = trial->error = NULL;
  for (;;) {
    g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (
        bus, PATIENCE_SECONDS * GST_SECOND, GST_MESSAGE_EOS | HARNESS_PROBLEMS);

    fail_unless (message, "the stream did not end");
    if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
      trial->error = message_text (message);
    if (GST_MESSAGE_TYPE (message) != GST_MESSAGE_WARNING)
      return;
    if (!trial->warning)
      trial->warning = message_text (message);
  }
}

void
trial_run (Trial *trial, const gchar *line)
{
  GstVideoInfo info = video_info ("I420", TRIAL_WIDTH, TRIAL_HEIGHT);
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (&info);
  g_autoptr (GString) letters = g_string_new (NULL);
  g_autoptr (GstElement) pipeline = playback_new (
      "appsrc name=in format=time max-bytes=0 ! %s ! fakesink name=out", line);
  GstElement *in = element_named (pipeline, "in");
  GstFlowReturn flow;

  g_object_set (in, "caps", caps, NULL);
  gst_pad_add_probe (element_named (pipeline, "out")->sinkpads->data,
      GST_PAD_PROBE_TYPE_BUFFER, look_at_frame, letters, NULL);
  if (trial->prepare)
    trial->prepare (pipeline);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (gint i = 0; i < TRIAL_FRAMES; i++) {
    g_autoptr (GstBuffer) frame = new_trial_frame (trial, &info, i);

    g_signal_emit_by_name (in, "push-buffer", frame, &flow);
  }
  g_signal_emit_by_name (in, "end-of-stream", &flow);
  await_end (trial, pipeline);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  trial->frames = g_intern_string (letters->str);
}
