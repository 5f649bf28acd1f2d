/* Frames and events keep their order and their meaning, however many frames are
 * in flight. */

#include "tests/support/targets.h"

static const gchar *const depths[] = { "name=d max-in-flight=1", "name=d",
  "name=d max-in-flight=16" };

static Harness *
harness_of_depth (guint index)
{
  return harness_new (
      "%s", square_detector (index % N_DETECTORS, depths[index]));
}

static gint
place (guint frame)
{
  return 8 + frame % 9 * 8;
}

GST_START_TEST (one_frame_needs_no_other)
{
  Harness *h = harness_of_depth (__i__);

  push_target (h, 8, 8);
  assert_equals_string (pull_boxes (h), target_at (8, 8));
  harness_free (h);
}
GST_END_TEST;

static GstPadProbeReturn
log_item (GstPad *pad, GstPadProbeInfo *info, gpointer log)
{
  g_string_append_c (log, GST_IS_BUFFER (info->data) ? 'b' : 'E');
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (events_and_drain_wait_for_earlier_frames)
{
  g_autoptr (GString) log = g_string_new (NULL);
  g_autoptr (GString) expected = g_string_new (NULL);
  Harness *h = harness_of_depth (__i__);
  g_autoptr (GstQuery) drain = gst_query_new_drain ();

  gst_pad_add_probe (
      h->gst->sinkpad, GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM, log_item, log, NULL);
  for (guint i = 1; i <= 60; i++) {
    push_target (h, place (i), 8);
    g_string_append (expected, i % 20 ? "b" : "bE");
    if (i % 20 == 10) {
      gst_pad_peer_query (h->gst->srcpad, drain);
      assert_equals_int (gst_harness_buffers_received (h->gst), i);
    } else if (i % 20 == 0) {
      gst_harness_push_event (
          h->gst, i == 60 ? gst_event_new_eos () : gst_event_new_gap (0, 1));
    }
  }
  assert_equals_string (log->str, expected->str);
  for (guint i = 1; i <= 60; i++)
    assert_equals_string (pull_boxes (h), target_at (place (i), 8));
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (nothing_from_before_a_flush_comes_after_it)
{
  Harness *h = harness_of_depth (__i__);

  for (guint round = 0; round < 30; round++) {
    GstBuffer *early;

    for (guint i = 0; i < round % 7; i++)
      push_target (h, 8, 8);
    harness_flush (h);
    while ((early = gst_harness_try_pull (h->gst)))
      gst_buffer_unref (early);

    assert_equals_int (push_target (h, place (round), 40), GST_FLOW_OK);
    assert_equals_string (pull_boxes (h), target_at (place (round), 40));
    if (round % 2)
      harness_push_eos (h);
    harness_flush (h);
  }
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (timestamps_are_optional)
{
  Harness *h = harness_new (
      "%s", square_detector (__i__, "messages=facedetect qos=true"));

  for (guint i = 0; i < 5; i++) {
    GstBuffer *frame = new_ground_frame (h);

    GST_BUFFER_PTS (frame) = GST_BUFFER_DURATION (frame) = GST_CLOCK_TIME_NONE;
    paint_target (frame, &h->info, place (i), 8, TARGET);
    assert_equals_string (find_boxes (h, frame), target_at (place (i), 8));
  }
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (a_late_frame_leaves_a_discont)
{
  Harness *h = harness_of_depth (__i__);

  g_object_set (harness_get (h, "d"), "qos", TRUE, NULL);
  gst_harness_push_upstream_event (h->gst,
      gst_event_new_qos (GST_QOS_TYPE_UNDERFLOW, 1, 1, FRAME_DURATION / 4));
  for (guint i = 0; i < 3; i++)
    push_target (h, 8, 8);

  for (guint i = 1; i < 3; i++) {
    g_autoptr (GstBuffer) frame = harness_pull (h);

    assert_equals_uint64 (GST_BUFFER_PTS (frame), i * FRAME_DURATION);
    assert_equals_int (GST_BUFFER_IS_DISCONT (frame), i == 1);
  }
  harness_free (h);
}
GST_END_TEST;

static GstPadProbeReturn
refuse_buffer (GstPad *pad, GstPadProbeInfo *info, gpointer flow)
{
  gst_buffer_unref (info->data);
  GST_PAD_PROBE_INFO_FLOW_RETURN (info) = GPOINTER_TO_INT (flow);
  return GST_PAD_PROBE_HANDLED;
}

GST_START_TEST (upstream_learns_what_downstream_returned)
{
  Harness *h = harness_of_depth (__i__);
  g_autoptr (GstQuery) drain = gst_query_new_drain ();
  gulong probe = gst_pad_add_probe (h->gst->sinkpad, GST_PAD_PROBE_TYPE_BUFFER,
      refuse_buffer, GINT_TO_POINTER (GST_FLOW_NOT_LINKED), NULL);
  GstFlowReturn at_once = push_target (h, 8, 8);

  gst_pad_peer_query (h->gst->srcpad, drain);
  gst_pad_remove_probe (h->gst->sinkpad, probe);

  GstFlowReturn next_time = push_target (h, 16, 8);
  assert_equals_int (at_once + next_time, GST_FLOW_NOT_LINKED);
  assert_equals_int (push_target (h, 24, 8), GST_FLOW_OK);
  assert_equals_string (pull_boxes (h), target_at (16, 8));
  harness_free (h);
}
GST_END_TEST;

/* Like a decoder, whose allocations on a GPU would stall every stream. */
GST_START_TEST (a_pusher_that_keeps_a_reference_gets_its_buffers_back)
{
  g_autoptr (GstBufferPool) pool = gst_buffer_pool_new ();
  Harness *h = harness_of_depth (__i__);
  GstStructure *config = gst_buffer_pool_get_config (pool);
  GQuark seen = g_quark_from_static_string ("seen");
  GstBufferPoolAcquireParams at_once = {
    .flags = GST_BUFFER_POOL_ACQUIRE_FLAG_DONTWAIT
  };
  const guint pool_size = 5;
  guint allocated = 0;

  gst_buffer_pool_config_set_params (config, NULL, h->info.size, 0, pool_size);
  gst_buffer_pool_set_config (pool, config);
  gst_buffer_pool_set_active (pool, TRUE);
  gst_pad_add_probe (h->gst->sinkpad, GST_PAD_PROBE_TYPE_BUFFER, refuse_buffer,
      GINT_TO_POINTER (GST_FLOW_OK), NULL);

  for (guint i = 0; i < 200; i++) {
    g_autoptr (GstBuffer) frame = NULL;

    WAIT_UNTIL (
        gst_buffer_pool_acquire_buffer (pool, &frame, &at_once) == GST_FLOW_OK);
    gst_buffer_memset (frame, 0, GROUND, h->info.size);

    GstMiniObject *memory = GST_MINI_OBJECT (gst_buffer_peek_memory (frame, 0));
    allocated += !gst_mini_object_get_qdata (memory, seen);
    gst_mini_object_set_qdata (memory, seen, pool, NULL);
    assert_equals_int (
        gst_harness_push (h->gst, gst_buffer_ref (frame)), GST_FLOW_OK);
  }
  harness_push_eos (h);
  gst_buffer_pool_set_active (pool, FALSE);
  fail_unless (allocated <= pool_size, "%u buffers were allocated", allocated);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (a_paused_pipeline_shows_the_frame_it_seeks_to)
{
  g_autoptr (GstElement) pipeline = playback_new (
      "videotestsrc ! video/x-raw,width=96,height=64,framerate=25/1 ! "
      "%s ! %s ! fakesink name=out",
      on_backend ("cudapyramid", ""), square_detector (HAAR, depths[__i__]));
  GstElement *out = element_named (pipeline, "out");

  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  playback_await_preroll (pipeline);
  for (guint i = 0; i < 50; i++) {
    GstClockTime time = i * 37 % 50 * FRAME_DURATION;
    g_autoptr (GstSample) sample = NULL;

    fail_unless (gst_element_seek_simple (
        pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, time));
    playback_await_preroll (pipeline);
    g_object_get (out, "last-sample", &sample, NULL);
    assert_equals_uint64 (
        GST_BUFFER_PTS (gst_sample_get_buffer (sample)), time);
  }
  gst_element_set_state (pipeline, GST_STATE_NULL);
}
GST_END_TEST;

static GstPadProbeReturn
count_buffer (GstPad *pad, GstPadProbeInfo *info, gpointer count)
{
  g_atomic_int_inc ((gint *) count);
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (a_stalled_reader_stalls_the_source)
{
  g_autoptr (GstElement) pipeline = playback_new (
      "videotestsrc name=source ! video/x-raw,width=96,height=64 ! "
      "%s ! appsink name=out max-buffers=1 sync=false",
      square_detector (__i__, "max-in-flight=3"));
  GstElement *source = element_named (pipeline, "source");
  GstElement *out = element_named (pipeline, "out");
  /* In the sink, entering it, in flight, and entering the detector. */
  const gint held = 1 + 1 + 3 + 1;
  gint made = 0;

  gst_pad_add_probe (source->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER,
      count_buffer, &made, NULL);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (gint read = 0; read < 3; read++) {
    g_autoptr (GstSample) sample = NULL;

    WAIT_UNTIL (g_atomic_int_get (&made) >= read + held);
    /* Time for a frame too many to show. A slow machine cannot fail this. */
    g_usleep (20 * G_TIME_SPAN_MILLISECOND);
    assert_equals_int (g_atomic_int_get (&made), read + held);
    g_signal_emit_by_name (
        out, "try-pull-sample", PATIENCE_SECONDS * GST_SECOND, &sample);
    fail_unless (sample);
    assert_equals_int (
        GST_BUFFER_OFFSET (gst_sample_get_buffer (sample)), read);
  }
  assert_equals_int (gst_element_set_state (pipeline, GST_STATE_NULL),
      GST_STATE_CHANGE_SUCCESS);
}
GST_END_TEST;

static void
add_tests (TCase *tests)
{
  tcase_add_loop_test (
      tests, one_frame_needs_no_other, 0, G_N_ELEMENTS (depths));
  tcase_add_loop_test (tests, events_and_drain_wait_for_earlier_frames, 0,
      G_N_ELEMENTS (depths));
  tcase_add_loop_test (tests, nothing_from_before_a_flush_comes_after_it, 0,
      G_N_ELEMENTS (depths));
  tcase_add_loop_test (tests, timestamps_are_optional, 0, N_DETECTORS);
  tcase_add_loop_test (
      tests, a_late_frame_leaves_a_discont, 0, G_N_ELEMENTS (depths));
  tcase_add_loop_test (tests, upstream_learns_what_downstream_returned, 0,
      G_N_ELEMENTS (depths));
  tcase_add_loop_test (tests,
      a_pusher_that_keeps_a_reference_gets_its_buffers_back, 0,
      G_N_ELEMENTS (depths));
  tcase_add_loop_test (tests, a_paused_pipeline_shows_the_frame_it_seeks_to, 0,
      G_N_ELEMENTS (depths));
  tcase_add_loop_test (
      tests, a_stalled_reader_stalls_the_source, 0, N_DETECTORS);
}

SUITE_MAIN (add_tests)
