/* Results in GstAnalytics' metas, to and from other people's elements. */

#include <gst/analytics/analytics.h>

#include "gst/results/gstdetectanalytics.h"
#include "tests/support/buffers.h"
#include "tests/support/harness.h"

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
  Harness *h = harness_new_for (&info,
      "ioutracker ! videoscale ! "
      "video/x-raw,width=160,height=120 ! detectjson");
  g_autoptr (GRegex) two_tracks = g_regex_new (
      "\"objects\":\\[{[^}]*\"track\":(\\d+)},{[^}]*\"track\":(\\d+)}]", 0, 0,
      NULL);
  g_auto (GStrv) earliest = NULL;

  for (guint i = 0; i < 4; i++) {
    GstBuffer *in = new_frame (&info, 0, i);
    gchar text[1024] = "";

    add_object (in, &info, make_object ("face", 20 + i, 30, 41, 51));
    add_object (in, &info, make_object ("face", 200 - i, 30, 40, 50));

    g_autoptr (GstBuffer) line = harness_pass (h, in);

    gst_buffer_extract (line, 0, text, sizeof text - 1);

    g_auto (GStrv) parts = g_regex_split (two_tracks, text, 0);

    fail_unless (g_strv_length (parts) == 4, "%s", text);
    if (!earliest)
      earliest = g_strdupv (parts);
    fail_if (g_str_equal (parts[1], parts[2]));
    assert_equals_string (parts[1], earliest[1]);
    assert_equals_string (parts[2], earliest[2]);
  }
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (our_tracker_takes_analytics_objects)
{
  GstVideoInfo info = video_info ("GRAY8", 160, 120);
  Harness *h = harness_new_for (&info, "detecttrack");
  g_autoptr (GstBuffer) out = NULL;

  for (guint i = 0; i < 20; i++) {
    gst_clear_buffer (&out);
    out = harness_pass (h, new_analytics_frame (&info, i));
  }

  g_autoptr (DetResults) results = read_results (out, &info);
  g_autoptr (GArray) detections = read_detections (out);

  fail_unless (results->objects->len == 1 && detections->len == 1);
  assert_equals_float (OBJECT (results, 0)->confidence, 0.875);
  fail_if (OBJECT (results, 0)->track == DET_NONE);
  assert_equals_int (g_array_index (detections, DetObject, 0).track,
      OBJECT (results, 0)->track);
  assert_equals_int (gst_detect_analytics_count_entries (out), 3);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (our_overlay_draws_analytics_objects)
{
  GstVideoInfo info = video_info ("GRAY8", 160, 120);
  Harness *h = harness_new_for (&info, "overlay");
  g_autoptr (GstBuffer) out = harness_pass (h, new_analytics_frame (&info, 0));

  fail_if (gst_buffer_memcmp (out, 79 * 160 + 59, "", 1) == 0);
  fail_unless (gst_buffer_memcmp (out, 80 * 160 + 60, "", 1) == 0);
  harness_free (h);
}
GST_END_TEST;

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
GST_END_TEST;

static void
add_tests (TCase *tests)
{
  if (suite_has_element ("ioutracker"))
    tcase_add_test (tests, ioutracker_tracks_our_objects);
  tcase_add_test (tests, our_tracker_takes_analytics_objects);
  tcase_add_test (tests, our_overlay_draws_analytics_objects);
  tcase_add_loop_test (tests, an_object_counts_once_and_stays_removed, 0, 2);
}

SUITE_MAIN (add_tests)
