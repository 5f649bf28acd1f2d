#include <gst/analytics/analytics.h>
#include <gst/check/gstcheck.h>

#include "gst/results/gstdetectanalytics.h"
#include "tests/elements/output/support.h"

static GstBuffer *
new_analytics_frame (const GstVideoInfo *info, guint number)
{
  GstBuffer *buffer = new_frame (info, 0, number);
  GstAnalyticsRelationMeta *meta =
      gst_buffer_add_analytics_relation_meta (buffer);
  GstAnalyticsMtd entry;

  gst_analytics_relation_meta_add_one_cls_mtd (
      meta, 1, g_quark_from_string ("red"), &entry);
  gst_analytics_relation_meta_add_od_mtd (meta, g_quark_from_string ("car"),
      20 + number, 30, 40, 50, 0.875, &entry);
  return buffer;
}

static GArray *
read_detections (GstBuffer *buffer)
{
  GArray *detections = g_array_new (FALSE, FALSE, sizeof (DetObject));

  gst_detect_analytics_read (buffer, detections);
  return detections;
}

GST_START_TEST (ioutracker_tracks_our_objects)
{
  GstVideoInfo info = video_info ("I420", 320, 240);
  g_autoptr (GstHarness) h =
      new_harness ("ioutracker ! videoscale ! "
                   "video/x-raw,width=160,height=120 ! detectjson",
          &info);
  g_autoptr (GRegex) two_tracks = g_regex_new (
      "\"objects\":\\[{[^}]*\"track\":(\\d+)},{[^}]*\"track\":(\\d+)}]", 0, 0,
      NULL);
  g_auto (GStrv) earliest = NULL;

  for (guint i = 0; i < 4; i++) {
    GstBuffer *in = new_frame (&info, 0, i);
    gchar text[1024] = "";

    add_object (in, &info, make_object ("face", 20 + i, 30, 41, 51));
    add_object (in, &info, make_object ("face", 200 - i, 30, 40, 50));

    g_autoptr (GstBuffer) line = gst_harness_push_and_pull (h, in);

    gst_buffer_extract (line, 0, text, sizeof text - 1);

    g_auto (GStrv) parts = g_regex_split (two_tracks, text, 0);

    fail_unless (g_strv_length (parts) == 4, "%s", text);
    if (!earliest)
      earliest = g_strdupv (parts);
    fail_if (g_str_equal (parts[1], parts[2]));
    assert_equals_string (parts[1], earliest[1]);
    assert_equals_string (parts[2], earliest[2]);
  }
}
GST_END_TEST

GST_START_TEST (our_tracker_takes_analytics_objects)
{
  GstVideoInfo info = video_info ("GRAY8", 160, 120);
  g_autoptr (GstHarness) h = new_harness ("detecttrack", &info);
  g_autoptr (GstBuffer) out = NULL;

  for (guint i = 0; i < 20; i++) {
    gst_clear_buffer (&out);
    out = gst_harness_push_and_pull (h, new_analytics_frame (&info, i));
  }

  g_autoptr (DetResults) results = read_results (out, &info);
  g_autoptr (GArray) detections = read_detections (out);

  fail_unless (results->objects->len == 1 && detections->len == 1);
  assert_equals_float (OBJECT (results, 0)->confidence, 0.875);
  fail_if (OBJECT (results, 0)->track == DET_NONE);
  assert_equals_int (g_array_index (detections, DetObject, 0).track,
      OBJECT (results, 0)->track);
  assert_equals_int (gst_detect_analytics_count_entries (out), 3);
}
GST_END_TEST

GST_START_TEST (our_overlay_draws_analytics_objects)
{
  GstVideoInfo info = video_info ("GRAY8", 160, 120);
  g_autoptr (GstHarness) h = new_harness ("overlay", &info);
  g_autoptr (GstBuffer) out =
      gst_harness_push_and_pull (h, new_analytics_frame (&info, 0));

  fail_if (gst_buffer_memcmp (out, 79 * 160 + 59, "", 1) == 0);
  fail_unless (gst_buffer_memcmp (out, 80 * 160 + 60, "", 1) == 0);
}
GST_END_TEST

GST_START_TEST (an_object_counts_once_and_stays_removed)
{
  GstVideoInfo info = video_info ("GRAY8", 160, 120);
  gboolean foreign = __i__;
  g_autoptr (GstBuffer) buffer =
      foreign ? new_analytics_frame (&info, 0) : new_frame (&info, 0, 0);

  gst_buffer_add_video_region_of_interest_meta (buffer, "car", 21, 30, 40, 50);
  add_object (buffer, &info, make_object ("face", 1, 2, 3, 4));

  g_autoptr (DetResults) before = read_results (buffer, &info);

  assert_equals_int (before->objects->len, 2);
  gst_detect_results_replace_objects (buffer, &info, OBJECT (before, 1), 1);

  g_autoptr (DetResults) after = read_results (buffer, &info);

  assert_equals_int (after->objects->len, 1);
  assert_equals_int (
      gst_detect_analytics_count_entries (buffer), foreign ? 3 : 1);
}
GST_END_TEST

static Suite *
analytics_suite (void)
{
  Suite *suite = suite_create ("analytics");
  TCase *tests = tcase_create ("general");

  suite_add_tcase (suite, tests);
  if (gst_registry_check_feature_version (
          gst_registry_get (), "ioutracker", 1, 28, 0))
    tcase_add_test (tests, ioutracker_tracks_our_objects);
  else
    g_print ("SKIP: ioutracker needs GStreamer 1.28\n");
  tcase_add_test (tests, our_tracker_takes_analytics_objects);
  tcase_add_test (tests, our_overlay_draws_analytics_objects);
  tcase_add_loop_test (tests, an_object_counts_once_and_stays_removed, 0, 2);
  return suite;
}

GST_CHECK_MAIN (analytics)
