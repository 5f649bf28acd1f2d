/* What the elements answer about latency, allocation and caps. */

#include "tests/support/targets.h"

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
  Harness *h = harness_new ("%s", square_detector (HOG, "max-in-flight=4"));
  g_autoptr (GstQuery) query = gst_query_new_latency ();
  GstClockTime min, max;

  gst_pad_add_probe (h->gst->srcpad, GST_PAD_PROBE_TYPE_QUERY_UPSTREAM,
      answer_as_live, NULL, NULL);
  assert_equals_uint64 (gst_harness_query_latency (h->gst), GST_SECOND);
  find_boxes (h, new_ground_frame (h));

  gst_message_unref (harness_await_message (h, GST_MESSAGE_LATENCY));
  fail_unless (gst_pad_peer_query (h->gst->sinkpad, query));
  gst_query_parse_latency (query, NULL, &min, &max);
  fail_unless (min > GST_SECOND && min <= GST_SECOND + 4 * FRAME_DURATION);
  assert_equals_uint64 (max, 2 * GST_SECOND + 4 * FRAME_DURATION);
  harness_free (h);
}
GST_END_TEST;

/* Downstream takes both metas, but upstream must be told of only one. Otherwise
 * videocrop hands on a frame that is larger than its caps, and hiding a whole
 * frame leaves part of the picture clear. */
static GstQuery *
query_allocation (Harness *h, gboolean need_pool)
{
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (&h->info);
  GstQuery *query = gst_query_new_allocation (caps, need_pool);

  gst_harness_add_propose_allocation_meta (
      h->gst, GST_VIDEO_META_API_TYPE, NULL);
  gst_harness_add_propose_allocation_meta (
      h->gst, GST_VIDEO_CROP_META_API_TYPE, NULL);
  fail_unless (gst_pad_peer_query (h->gst->srcpad, query));
  fail_unless (
      gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL));
  fail_if (gst_query_find_allocation_meta (
      query, GST_VIDEO_CROP_META_API_TYPE, NULL));
  return query;
}

GST_START_TEST (allocation_counts_the_frames_in_flight)
{
  Harness *h =
      harness_new ("%s ! %s", square_detector (HAAR, "max-in-flight=4"),
          square_detector (HOG, "max-in-flight=3"));
  g_autoptr (GstQuery) query = query_allocation (h, TRUE);
  guint size, min;

  gst_query_parse_nth_allocation_pool (query, 0, NULL, &size, &min, NULL);
  assert_equals_int (size, 96 * 64);
  assert_equals_int (min, (4 + 2) + (3 + 2));
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (upstream_has_to_crop)
{
  GstVideoInfo info = video_info ("I420", 64, 48);
  Harness *h = harness_new_for (&info, __i__ ? "detecttrack" : "overlay");

  gst_query_unref (query_allocation (h, FALSE));
  harness_free (h);
}
GST_END_TEST;

/* A decoder picks CUDA memory if it is among the caps that it may push. */
static gboolean
takes_cuda_memory (const gchar *last_element)
{
  g_autoptr (GstElement) pipeline = playback_new (
      "cudapyramid name=first ! cudahaar ! cudahog ! %s ! fakesink",
      last_element);
  GstElement *first = element_named (pipeline, "first");
  g_autoptr (GstCaps) caps = gst_pad_query_caps (first->sinkpads->data, NULL);
  g_autoptr (GstCaps) cuda =
      gst_caps_from_string ("video/x-raw(memory:CUDAMemory),format=NV12");

  fail_if (gst_caps_is_empty (caps));
  return gst_caps_can_intersect (caps, cuda);
}

GST_START_TEST (cuda_memory_is_offered_only_if_downstream_takes_it)
{
  fail_unless (takes_cuda_memory ("detectjson"));
  fail_unless (takes_cuda_memory ("overlay"));
  fail_if (takes_cuda_memory ("overlay ! video/x-raw"));
}
GST_END_TEST;

static void
add_tests (TCase *tests)
{
  tcase_add_test (tests, latency_covers_the_work_and_the_depth);
  tcase_add_test (tests, allocation_counts_the_frames_in_flight);
  tcase_add_loop_test (tests, upstream_has_to_crop, 0, 2);
  tcase_add_test (tests, cuda_memory_is_offered_only_if_downstream_takes_it);
}

SUITE_MAIN (add_tests)
