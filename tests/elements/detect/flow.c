/* Frames, events and queries keep their order and their meaning, however many
 * frames are in flight. */

#include "tests/elements/detect/fixture.h"

static const gchar *const depths[] = { "name=d max-in-flight=1", "name=d",
  "name=d max-in-flight=16" };

static Rig *
rig_of_depth (guint index)
{
  return rig_new ("%s", fixture_detector (index % N_DETECTORS, depths[index]));
}

static gint
place (guint frame)
{
  return 8 + frame % 9 * 8;
}

GST_START_TEST (one_frame_needs_no_other)
{
  g_autoptr (Rig) rig = rig_of_depth (__i__);

  rig_push_target (rig, 8, 8);
  fail_unless_equals_string (rig_pull (rig), target_at (8, 8));
}
END_TEST;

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
  g_autoptr (Rig) rig = rig_of_depth (__i__);
  g_autoptr (GstQuery) drain = gst_query_new_drain ();

  gst_pad_add_probe (rig->harness->sinkpad, GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM,
      log_item, log, NULL);
  for (guint i = 1; i <= 60; i++) {
    rig_push_target (rig, place (i), 8);
    g_string_append (expected, i % 20 ? "b" : "bE");
    if (i % 20 == 10) {
      gst_pad_peer_query (rig->harness->srcpad, drain);
      fail_unless_equals_int (gst_harness_buffers_received (rig->harness), i);
    } else if (i % 20 == 0) {
      gst_harness_push_event (rig->harness,
          i == 60 ? gst_event_new_eos () : gst_event_new_gap (0, 1));
    }
  }
  fail_unless_equals_string (log->str, expected->str);
  for (guint i = 1; i <= 60; i++)
    fail_unless_equals_string (rig_pull (rig), target_at (place (i), 8));
}
END_TEST;

GST_START_TEST (nothing_from_before_a_flush_comes_after_it)
{
  g_autoptr (Rig) rig = rig_of_depth (__i__);

  for (guint round = 0; round < 30; round++) {
    GstBuffer *early;

    for (guint i = 0; i < round % 7; i++)
      rig_push_target (rig, 8, 8);
    rig_flush (rig);
    while ((early = gst_harness_try_pull (rig->harness)))
      gst_buffer_unref (early);

    fail_unless_equals_int (
        rig_push_target (rig, place (round), 40), GST_FLOW_OK);
    fail_unless_equals_string (rig_pull (rig), target_at (place (round), 40));
    if (round % 2)
      gst_harness_push_event (rig->harness, gst_event_new_eos ());
    rig_flush (rig);
  }
}
END_TEST;

GST_START_TEST (timestamps_are_optional)
{
  g_autoptr (Rig) rig =
      rig_new ("%s", fixture_detector (__i__, "messages=facedetect qos=true"));

  for (guint i = 0; i < 5; i++) {
    GstBuffer *frame = rig_frame (rig);

    GST_BUFFER_PTS (frame) = GST_BUFFER_DURATION (frame) = GST_CLOCK_TIME_NONE;
    paint_target (frame, &rig->info, place (i), 8, TARGET);
    fail_unless_equals_string (
        rig_process (rig, frame), target_at (place (i), 8));
  }
}
END_TEST;

GST_START_TEST (a_late_frame_leaves_a_discont)
{
  g_autoptr (Rig) rig = rig_of_depth (__i__);

  g_object_set (rig_get (rig, "d"), "qos", TRUE, NULL);
  gst_harness_push_upstream_event (rig->harness,
      gst_event_new_qos (GST_QOS_TYPE_UNDERFLOW, 1, 1, FRAME_DURATION / 4));
  for (guint i = 0; i < 3; i++)
    rig_push_target (rig, 8, 8);

  for (guint i = 1; i < 3; i++) {
    g_autoptr (GstBuffer) frame = gst_harness_pull (rig->harness);

    fail_unless_equals_uint64 (GST_BUFFER_PTS (frame), i * FRAME_DURATION);
    fail_unless_equals_int (GST_BUFFER_IS_DISCONT (frame), i == 1);
  }
}
END_TEST;

static GstPadProbeReturn
refuse_buffer (GstPad *pad, GstPadProbeInfo *info, gpointer flow)
{
  gst_buffer_unref (info->data);
  GST_PAD_PROBE_INFO_FLOW_RETURN (info) = GPOINTER_TO_INT (flow);
  return GST_PAD_PROBE_HANDLED;
}

GST_START_TEST (upstream_learns_what_downstream_returned)
{
  g_autoptr (Rig) rig = rig_of_depth (__i__);
  g_autoptr (GstQuery) drain = gst_query_new_drain ();
  gulong probe =
      gst_pad_add_probe (rig->harness->sinkpad, GST_PAD_PROBE_TYPE_BUFFER,
          refuse_buffer, GINT_TO_POINTER (GST_FLOW_NOT_LINKED), NULL);
  GstFlowReturn at_once = rig_push_target (rig, 8, 8);

  gst_pad_peer_query (rig->harness->srcpad, drain);
  gst_pad_remove_probe (rig->harness->sinkpad, probe);

  GstFlowReturn next_time = rig_push_target (rig, 16, 8);
  fail_unless_equals_int (at_once + next_time, GST_FLOW_NOT_LINKED);
  fail_unless_equals_int (rig_push_target (rig, 24, 8), GST_FLOW_OK);
  fail_unless_equals_string (rig_pull (rig), target_at (16, 8));
}
END_TEST;

/* Like a decoder, whose allocations on a GPU would stall every stream. */
GST_START_TEST (a_pusher_that_keeps_a_reference_gets_its_buffers_back)
{
  g_autoptr (GstBufferPool) pool = gst_buffer_pool_new ();
  g_autoptr (Rig) rig = rig_of_depth (__i__);
  GstStructure *config = gst_buffer_pool_get_config (pool);
  GQuark seen = g_quark_from_static_string ("seen");
  const guint pool_size = 5;
  guint allocated = 0;

  gst_buffer_pool_config_set_params (
      config, NULL, rig->info.size, 0, pool_size);
  gst_buffer_pool_set_config (pool, config);
  gst_buffer_pool_set_active (pool, TRUE);
  gst_pad_add_probe (rig->harness->sinkpad, GST_PAD_PROBE_TYPE_BUFFER,
      refuse_buffer, GINT_TO_POINTER (GST_FLOW_OK), NULL);

  for (guint i = 0; i < 200; i++) {
    g_autoptr (GstBuffer) frame = NULL;

    gst_buffer_pool_acquire_buffer (pool, &frame, NULL);
    gst_buffer_memset (frame, 0, GROUND, rig->info.size);

    GstMiniObject *memory = GST_MINI_OBJECT (gst_buffer_peek_memory (frame, 0));
    allocated += !gst_mini_object_get_qdata (memory, seen);
    gst_mini_object_set_qdata (memory, seen, pool, NULL);
    fail_unless_equals_int (
        gst_harness_push (rig->harness, gst_buffer_ref (frame)), GST_FLOW_OK);
  }
  gst_harness_push_event (rig->harness, gst_event_new_eos ());
  gst_buffer_pool_set_active (pool, FALSE);
  fail_unless (allocated <= pool_size, "%u buffers were allocated", allocated);
}
END_TEST;

static GstPadProbeReturn
answer_as_live (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  if (GST_QUERY_TYPE (info->data) != GST_QUERY_LATENCY)
    return GST_PAD_PROBE_OK;
  gst_query_set_latency (info->data, TRUE, GST_SECOND, 2 * GST_SECOND);
  return GST_PAD_PROBE_HANDLED;
}

GST_START_TEST (latency_covers_the_work_and_the_depth)
{
  g_autoptr (Rig) rig =
      rig_new ("%s", fixture_detector (HOG, "max-in-flight=4"));
  g_autoptr (GstQuery) query = gst_query_new_latency ();
  GstClockTime min, max;

  gst_pad_add_probe (rig->harness->srcpad, GST_PAD_PROBE_TYPE_QUERY_UPSTREAM,
      answer_as_live, NULL, NULL);
  fail_unless_equals_uint64 (
      gst_harness_query_latency (rig->harness), GST_SECOND);
  rig_process (rig, rig_frame (rig));

  g_autoptr (GstMessage) changed =
      gst_bus_pop_filtered (rig->bus, GST_MESSAGE_LATENCY);
  fail_unless (changed);
  fail_unless (gst_pad_peer_query (rig->harness->sinkpad, query));
  gst_query_parse_latency (query, NULL, &min, &max);
  fail_unless (min > GST_SECOND && min <= GST_SECOND + 4 * FRAME_DURATION);
  fail_unless_equals_uint64 (max, 2 * GST_SECOND + 4 * FRAME_DURATION);
}
END_TEST;

GST_START_TEST (allocation_counts_the_frames_in_flight)
{
  g_autoptr (Rig) rig =
      rig_new ("%s ! %s", fixture_detector (HAAR, "max-in-flight=4"),
          fixture_detector (HOG, "max-in-flight=3"));
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (&rig->info);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  guint size, min;

  gst_harness_add_propose_allocation_meta (
      rig->harness, GST_VIDEO_META_API_TYPE, NULL);
  gst_harness_add_propose_allocation_meta (
      rig->harness, GST_VIDEO_CROP_META_API_TYPE, NULL);
  fail_unless (gst_pad_peer_query (rig->harness->srcpad, query));
  gst_query_parse_nth_allocation_pool (query, 0, NULL, &size, &min, NULL);
  fail_unless_equals_int (size, 96 * 64);
  fail_unless_equals_int (min, (4 + 2) + (3 + 2));
  fail_unless (
      gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL));
  fail_if (gst_query_find_allocation_meta (
      query, GST_VIDEO_CROP_META_API_TYPE, NULL));
}
END_TEST;

/* A decoder picks CUDA memory if it is among the caps that it may push. */
static gboolean
takes_cuda_memory (const gchar *last_element)
{
  g_autoptr (GstElement) pipeline =
      launch ("cudapyramid name=first ! cudahaar ! cudahog ! %s ! fakesink",
          last_element);
  g_autoptr (GstElement) first =
      gst_bin_get_by_name (GST_BIN (pipeline), "first");
  g_autoptr (GstCaps) caps = gst_pad_query_caps (first->sinkpads->data, NULL);
  g_autoptr (GstCaps) cuda =
      gst_caps_from_string ("video/x-raw(memory:CUDAMemory),format=NV12");

  fail_if (gst_caps_is_empty (caps));
  return gst_caps_can_intersect (caps, cuda);
}

GST_START_TEST (cuda_memory_is_offered_only_if_downstream_takes_it)
{
  fail_unless (takes_cuda_memory ("detectjson"));
  fail_if (takes_cuda_memory ("overlay"));
}
END_TEST;

GST_START_TEST (a_paused_pipeline_shows_the_frame_it_seeks_to)
{
  g_autoptr (GstElement) pipeline =
      launch ("videotestsrc ! video/x-raw,width=96,height=64,framerate=25/1 ! "
              "%s ! %s ! fakesink name=out",
          fixture_element ("cudapyramid", ""),
          fixture_detector (HAAR, depths[__i__]));
  g_autoptr (GstElement) out = gst_bin_get_by_name (GST_BIN (pipeline), "out");

  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  gst_element_get_state (pipeline, NULL, NULL, GST_CLOCK_TIME_NONE);
  for (guint i = 0; i < 50; i++) {
    GstClockTime time = i * 37 % 50 * FRAME_DURATION;
    g_autoptr (GstSample) sample = NULL;

    fail_unless (gst_element_seek_simple (
        pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, time));
    gst_element_get_state (pipeline, NULL, NULL, GST_CLOCK_TIME_NONE);
    g_object_get (out, "last-sample", &sample, NULL);
    fail_unless_equals_uint64 (
        GST_BUFFER_PTS (gst_sample_get_buffer (sample)), time);
  }
  gst_element_set_state (pipeline, GST_STATE_NULL);
}
END_TEST;

static GstPadProbeReturn
count_buffer (GstPad *pad, GstPadProbeInfo *info, gpointer count)
{
  g_atomic_int_inc ((gint *) count);
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (a_stalled_reader_stalls_the_source)
{
  g_autoptr (GstElement) pipeline =
      launch ("videotestsrc name=source ! video/x-raw,width=96,height=64 ! "
              "%s ! appsink name=out max-buffers=1 sync=false",
          fixture_detector (__i__, "max-in-flight=3"));
  g_autoptr (GstElement) source =
      gst_bin_get_by_name (GST_BIN (pipeline), "source");
  g_autoptr (GstElement) out = gst_bin_get_by_name (GST_BIN (pipeline), "out");
  /* In the sink, entering it, in flight, and entering the detector. */
  const gint held = 1 + 1 + 3 + 1;
  gint made = 0;

  gst_pad_add_probe (source->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER,
      count_buffer, &made, NULL);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (gint read = 0; read < 3; read++) {
    g_autoptr (GstSample) sample = NULL;

    while (g_atomic_int_get (&made) < read + held)
      g_usleep (1000);
    g_usleep (20000);
    fail_unless_equals_int (g_atomic_int_get (&made), read + held);
    g_signal_emit_by_name (out, "pull-sample", &sample);
    fail_unless_equals_int (
        GST_BUFFER_OFFSET (gst_sample_get_buffer (sample)), read);
  }
  fail_unless_equals_int (gst_element_set_state (pipeline, GST_STATE_NULL),
      GST_STATE_CHANGE_SUCCESS);
}
END_TEST;

static Suite *
make_suite (void)
{
  Suite *suite = suite_create ("flow");
  TCase *tests = tcase_create ("general");
  const gint n = G_N_ELEMENTS (depths);

  suite_add_tcase (suite, tests);
  tcase_add_loop_test (tests, one_frame_needs_no_other, 0, n);
  tcase_add_loop_test (tests, events_and_drain_wait_for_earlier_frames, 0, n);
  tcase_add_loop_test (tests, nothing_from_before_a_flush_comes_after_it, 0, n);
  tcase_add_loop_test (tests, timestamps_are_optional, 0, N_DETECTORS);
  tcase_add_loop_test (tests, a_late_frame_leaves_a_discont, 0, n);
  tcase_add_loop_test (tests, upstream_learns_what_downstream_returned, 0, n);
  tcase_add_loop_test (
      tests, a_pusher_that_keeps_a_reference_gets_its_buffers_back, 0, n);
  tcase_add_test (tests, latency_covers_the_work_and_the_depth);
  tcase_add_test (tests, allocation_counts_the_frames_in_flight);
  tcase_add_test (tests, cuda_memory_is_offered_only_if_downstream_takes_it);
  tcase_add_loop_test (
      tests, a_paused_pipeline_shows_the_frame_it_seeks_to, 0, n);
  tcase_add_loop_test (
      tests, a_stalled_reader_stalls_the_source, 0, N_DETECTORS);
  return suite;
}

int
main (int argc, char **argv)
{
  return fixture_run (make_suite, argc, argv);
}
