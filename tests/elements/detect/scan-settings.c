/* The properties that say where, when and how a detector looks. */

#include <gst/cudadetect/results.h>

#include "tests/support/targets.h"

GST_START_TEST (sizes_and_upscale_are_in_frame_pixels)
{
  Harness *h = harness_new ("%s", square_detector (__i__, "name=d"));
  GstElement *detector = harness_get (h, "d");

  fail_if (strstr (find_target (h, 16, 16, 32), "32x32"));
  g_object_set (detector, "min-size-width", 32, "max-size-width", 32,
      "max-size-height", 32, NULL);
  assert_equals_string (find_target (h, 8, 8, TARGET), "");
  assert_equals_string (find_target (h, 16, 16, 32), "square 16,16 32x32");

  g_object_set (detector, "min-size-width", 0, "max-size-width", 8,
      "max-size-height", 8, "upscale", 2.0, NULL);
  assert_equals_string (find_target (h, 20, 12, 8), "square 20,12 8x8");
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (hog_settings_reach_the_scan)
{
  Harness *h = harness_new ("%s",
      square_detector (
          HOG, "name=d max-size-width=32 max-size-height=32 boxes=window"));
  GstElement *hog = harness_get (h, "d");

  assert_equals_string (find_target (h, 16, 8, TARGET), "square 8,0 32x32");
  g_object_set (hog, "stride", 16, NULL);
  assert_equals_string (find_target (h, 16, 8, TARGET), "");
  g_object_set (hog, "stride", 8, "hit-threshold", 100.0, NULL);
  assert_equals_string (find_target (h, 16, 8, TARGET), "");

  g_object_set (hog, "hit-threshold", 0.0, "padding", 8, NULL);
  assert_contains (find_target (h, 0, 24, TARGET), "square 0,16 24x32");

  gst_util_set_object_arg (G_OBJECT (hog), "boxes", "object");
  g_object_set (hog, "padding", 0, "margin-x", -1.0, "margin-y", 0.125, NULL);
  assert_equals_string (find_target (h, 16, 8, TARGET), "square 8,4 32x24");
  harness_free (h);
}
GST_END_TEST;

static gdouble
first_score (const gchar *properties)
{
  g_autoptr (Harness) h = harness_new ("%s",
      square_detector (HOG, text_printf ("hit-threshold=-7 %s", properties)));

  harness_set_video (h, "GRAY8", 32, 32, "");
  push_target (h, 8, 8);

  g_autoptr (GstBuffer) frame = harness_pull (h);
  return gst_detect_get_details (gst_detect_get_results (frame),
      gst_buffer_get_video_region_of_interest_meta_id (frame, 0))
      ->score;
}

GST_START_TEST (hints_describe_bare_weights)
{
  gdouble usual = first_score ("");

  fail_unless (first_score ("gamma=true signed-gradients=false") == usual);
  fail_if (first_score ("gamma=false") == usual);
  fail_if (first_score ("signed-gradients=true") == usual);
}
GST_END_TEST;

GST_START_TEST (polygons_choose_where_to_look)
{
  Harness *h = harness_new ("%s",
      square_detector (__i__,
          "name=d mask=\"0,0; 0.5,0; 0.5,1; 0,1\" "
          "exclude=\"0,0.5; 1,0.5; 1,1; 0,1\""));

  assert_equals_string (find_target (h, 8, 8, TARGET), target_at (8, 8));
  assert_equals_string (find_target (h, 64, 8, TARGET), "");
  assert_equals_string (find_target (h, 8, 40, TARGET), "");

  guint64 masked = harness_stat (h, "d", "windows");
  g_object_set (harness_get (h, "d"), "mask", NULL, "exclude", "", NULL);
  assert_equals_string (find_target (h, 64, 40, TARGET), target_at (64, 40));
  /* A network looks at everything, whatever the mask. */
  if (__i__ != CNN)
    fail_unless (harness_stat (h, "d", "windows") - masked > masked / 3);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (the_motion_gate_keeps_what_stands_still)
{
  Harness *h =
      harness_new ("%s", square_detector (__i__, "name=d motion-gate=true"));

  find_target (h, 8, 8, TARGET);
  guint64 whole = harness_stat (h, "d", "windows");

  for (gint i = 0; i < 10; i++)
    assert_equals_string (find_target (h, 8, 8, TARGET), target_at (8, 8));
  fail_unless (harness_stat (h, "d", "windows") < 3 * whole);
  assert_equals_string (find_target (h, 64, 40, TARGET), target_at (64, 40));
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (frames_between_scans_carry_the_last_result)
{
  Harness *h = harness_new ("%s",
      square_detector (__i__, "name=d detect-interval=3 max-in-flight=5"));

  for (gint i = 0; i < 8; i++)
    push_target (h, 8 + 8 * i, 8);
  for (gint i = 0; i < 8; i++) {
    g_autoptr (GstBuffer) frame = harness_pull (h);
    gboolean scanned;

    assert_equals_string (
        describe_boxes (frame), target_at (8 + 24 * (i / 3), 8));
    fail_unless (gst_structure_get_boolean (
        gst_detect_get_results (frame), GST_DETECT_FIELD_SCANNED, &scanned));
    assert_equals_int (scanned, i % 3 == 0);
  }
  assert_equals_int (harness_stat (h, "d", "frames"), 8);
  assert_equals_int (harness_stat (h, "d", "skipped-frames"), 5);
  assert_equals_int (harness_stat (h, "d", "uploads"), 3);

  harness_flush (h);
  assert_equals_string (find_target (h, 8, 40, TARGET), target_at (8, 40));
  harness_set_video (h, "GRAY8", 64, 64, "");
  assert_equals_string (find_target (h, 24, 24, TARGET), target_at (24, 24));
  harness_free (h);
}
GST_END_TEST;

static gdouble
first_confidence (Harness *h)
{
  push_target (h, 8, 8);

  g_autoptr (GstBuffer) frame = harness_pull (h);
  g_autoptr (DetResults) results = read_results (frame, &h->info);

  assert_equals_int (results->objects->len, 1);
  return OBJECT (results, 0)->confidence;
}

GST_START_TEST (less_confident_objects_are_not_reported)
{
  Harness *h = harness_new ("%s", square_detector (__i__, "name=d"));
  GstElement *detector = harness_get (h, "d");
  gdouble confidence = first_confidence (h);

  g_object_set (detector, "min-confidence", confidence, NULL);
  fail_unless (first_confidence (h) == confidence);
  g_object_set (detector, "min-confidence", confidence + 1e-4, NULL);
  assert_equals_string (find_target (h, 8, 8, TARGET), "");
  g_object_set (detector, "min-confidence", -1.0, NULL);
  fail_unless (first_confidence (h) == confidence);
  harness_free (h);
}
GST_END_TEST;

static void
add_tests (TCase *tests)
{
  tcase_add_loop_test (
      tests, less_confident_objects_are_not_reported, 0, N_DETECTORS);
  tcase_add_loop_test (
      tests, sizes_and_upscale_are_in_frame_pixels, 0, N_WINDOW_DETECTORS);
  tcase_add_test (tests, hog_settings_reach_the_scan);
  tcase_add_test (tests, hints_describe_bare_weights);
  tcase_add_loop_test (tests, polygons_choose_where_to_look, 0, N_DETECTORS);
  tcase_add_loop_test (
      tests, the_motion_gate_keeps_what_stands_still, 0, N_DETECTORS);
  tcase_add_loop_test (
      tests, frames_between_scans_carry_the_last_result, 0, N_DETECTORS);
}

SUITE_MAIN (add_tests)
