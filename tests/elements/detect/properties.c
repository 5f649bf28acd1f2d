/* What each property of the detectors does, before and while they play. */

#include <gst/cudadetect/results.h>

#include "engine/device/device.h"
#include "tests/elements/detect/fixture.h"
#include "tests/support/backend.h"

static const gchar *
find_target (Rig *rig, gint x, gint y, gint side)
{
  GstBuffer *frame = rig_frame (rig);

  paint_target (frame, &rig->info, x, y, side);
  return rig_process (rig, frame);
}

static const gchar *
start_error (const gchar *element)
{
  g_autoptr (GstElement) pipeline =
      launch ("videotestsrc ! %s ! fakesink", element);

  fail_unless_equals_int (gst_element_set_state (pipeline, GST_STATE_PAUSED),
      GST_STATE_CHANGE_FAILURE);

  const gchar *text = pop_text (pipeline->bus, GST_MESSAGE_ERROR);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  return text;
}

GST_START_TEST (a_bad_model_names_the_file_and_the_cause)
{
  g_autofree gchar *cascade = NULL;

  g_file_get_contents (fixture_cascade (20, 0.9), &cascade, NULL, NULL);

  const struct {
    Detector detector;
    const gchar *path, *cause;
  } cases[] = {
    { HAAR, "/no/such/model.xml", "No such file" },
    { HOG, "/no/such/model.yml", "No such file" },
    { HOG, "peple", "daimler" },
    { HAAR, fixture_file ("empty.xml", ""), "empty" },
    { HAAR, fixture_file ("cut.xml", fixture_text ("%.300s", cascade)),
        "cut off" },
    { HAAR, fixture_file ("page.xml", "<!DOCTYPE html><html></html>"), "HTML" },
    { HAAR,
        fixture_file ("hog-cascade.xml",
            "<opencv_storage><cascade><stageType>BOOST</stageType>"
            "<featureType>HOG</featureType></cascade></opencv_storage>"),
        "HOG" },
    { HOG, fixture_cascade (20, 0.9), "cascade" },
    { HOG, fixture_weights (40), "577" },
    { HOG, fixture_weights (40), "324" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    const gchar *text = start_error (fixture_detector (
        cases[i].detector, fixture_text ("model=%s", cases[i].path)));

    assert_contains (text, cases[i].path);
    assert_contains (
        strstr (text, cases[i].path) + strlen (cases[i].path), cases[i].cause);
  }
}
END_TEST;

GST_START_TEST (bad_settings_stop_the_start)
{
  assert_contains (
      start_error (fixture_detector (HAAR, "mask=0,0;1,x;1,1")), "mask");
  assert_contains (start_error (fixture_detector (HOG, "min-size-width=17")),
      "min-size-width");
}
END_TEST;

GST_START_TEST (an_absent_gpu_is_an_error_or_one_warning)
{
  const gchar *absent =
      fixture_text ("cuda-device-id=%u", det_cuda_device_count ());
  const gchar *reason = start_error (
      fixture_detector (__i__, fixture_text ("backend=cuda %s", absent)));
  g_autoptr (Rig) rig = rig_new ("%s",
      fixture_detector (
          __i__, fixture_text ("name=d backend=auto %s", absent)));
  g_auto (GValue) active = G_VALUE_INIT;

  fail_unless (reason && strlen (reason) > 20);
  for (gint i = 0; i < 3; i++)
    fail_unless_equals_string (
        find_target (rig, 8, 8, TARGET), target_at (8, 8));
  assert_contains (pop_text (rig->bus, GST_MESSAGE_WARNING), reason);
  fail_if (pop_text (rig->bus, GST_MESSAGE_WARNING));

  g_object_get_property (
      G_OBJECT (rig_get (rig, "d")), "active-backend", &active);
  g_autofree gchar *name = gst_value_serialize (&active);
  fail_unless_equals_string (name, "cpu");
}
END_TEST;

GST_START_TEST (sizes_and_upscale_are_in_frame_pixels)
{
  g_autoptr (Rig) rig = rig_new ("%s", fixture_detector (__i__, "name=d"));
  GstElement *detector = rig_get (rig, "d");

  fail_if (strstr (find_target (rig, 16, 16, 32), "32x32"));
  g_object_set (detector, "min-size-width", 32, "max-size-width", 32,
      "max-size-height", 32, NULL);
  fail_unless_equals_string (find_target (rig, 8, 8, TARGET), "");
  fail_unless_equals_string (
      find_target (rig, 16, 16, 32), "square 16,16 32x32");

  g_object_set (detector, "min-size-width", 0, "max-size-width", 8,
      "max-size-height", 8, "upscale", 2.0, NULL);
  fail_unless_equals_string (find_target (rig, 20, 12, 8), "square 20,12 8x8");
}
END_TEST;

GST_START_TEST (hog_settings_reach_the_scan)
{
  g_autoptr (Rig) rig = rig_new ("%s",
      fixture_detector (
          HOG, "name=d max-size-width=32 max-size-height=32 boxes=window"));
  GstElement *hog = rig_get (rig, "d");

  fail_unless_equals_string (
      find_target (rig, 16, 8, TARGET), "square 8,0 32x32");
  g_object_set (hog, "stride", 16, NULL);
  fail_unless_equals_string (find_target (rig, 16, 8, TARGET), "");
  g_object_set (hog, "stride", 8, "hit-threshold", 100.0, NULL);
  fail_unless_equals_string (find_target (rig, 16, 8, TARGET), "");

  g_object_set (hog, "hit-threshold", 0.0, "padding", 8, NULL);
  assert_contains (find_target (rig, 0, 24, TARGET), "square 0,16 24x32");

  gst_util_set_object_arg (G_OBJECT (hog), "boxes", "object");
  g_object_set (hog, "padding", 0, "margin-x", -1.0, "margin-y", 0.125, NULL);
  fail_unless_equals_string (
      find_target (rig, 16, 8, TARGET), "square 8,4 32x24");
}
END_TEST;

static gdouble
first_score (const gchar *properties)
{
  g_autoptr (Rig) rig = rig_new ("%s",
      fixture_detector (HOG, fixture_text ("hit-threshold=-7 %s", properties)));

  rig_set_video (rig, "GRAY8", 32, 32, "");
  rig_push_target (rig, 8, 8);

  g_autoptr (GstBuffer) frame = gst_harness_pull (rig->harness);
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
END_TEST;

GST_START_TEST (polygons_choose_where_to_look)
{
  g_autoptr (Rig) rig = rig_new ("%s",
      fixture_detector (__i__,
          "name=d mask=\"0,0; 0.5,0; 0.5,1; 0,1\" "
          "exclude=\"0,0.5; 1,0.5; 1,1; 0,1\""));

  fail_unless_equals_string (find_target (rig, 8, 8, TARGET), target_at (8, 8));
  fail_unless_equals_string (find_target (rig, 64, 8, TARGET), "");
  fail_unless_equals_string (find_target (rig, 8, 40, TARGET), "");

  guint64 masked = rig_stat (rig, "d", "windows");
  g_object_set (rig_get (rig, "d"), "mask", NULL, "exclude", "", NULL);
  fail_unless_equals_string (
      find_target (rig, 64, 40, TARGET), target_at (64, 40));
  fail_unless (rig_stat (rig, "d", "windows") - masked > masked / 3);
}
END_TEST;

GST_START_TEST (the_motion_gate_keeps_what_stands_still)
{
  g_autoptr (Rig) rig =
      rig_new ("%s", fixture_detector (__i__, "name=d motion-gate=true"));

  find_target (rig, 8, 8, TARGET);
  guint64 whole = rig_stat (rig, "d", "windows");

  for (gint i = 0; i < 10; i++)
    fail_unless_equals_string (
        find_target (rig, 8, 8, TARGET), target_at (8, 8));
  fail_unless (rig_stat (rig, "d", "windows") < 3 * whole);
  fail_unless_equals_string (
      find_target (rig, 64, 40, TARGET), target_at (64, 40));
}
END_TEST;

GST_START_TEST (frames_between_scans_carry_the_last_result)
{
  g_autoptr (Rig) rig = rig_new ("%s",
      fixture_detector (__i__, "name=d detect-interval=3 max-in-flight=5"));

  for (gint i = 0; i < 8; i++)
    rig_push_target (rig, 8 + 8 * i, 8);
  for (gint i = 0; i < 8; i++) {
    g_autoptr (GstBuffer) frame = gst_harness_pull (rig->harness);
    gboolean scanned;

    fail_unless_equals_string (
        describe (frame), target_at (8 + 24 * (i / 3), 8));
    fail_unless (gst_structure_get_boolean (
        gst_detect_get_results (frame), GST_DETECT_FIELD_SCANNED, &scanned));
    fail_unless_equals_int (scanned, i % 3 == 0);
  }
  fail_unless_equals_int (rig_stat (rig, "d", "frames"), 8);
  fail_unless_equals_int (rig_stat (rig, "d", "skipped-frames"), 5);
  fail_unless_equals_int (rig_stat (rig, "d", "uploads"), 3);

  rig_flush (rig);
  fail_unless_equals_string (
      find_target (rig, 8, 40, TARGET), target_at (8, 40));
  rig_set_video (rig, "GRAY8", 64, 64, "");
  fail_unless_equals_string (
      find_target (rig, 24, 24, TARGET), target_at (24, 24));
}
END_TEST;

GST_START_TEST (children_are_found_only_in_their_parents)
{
  g_autoptr (Rig) rig = rig_new ("%s ! %s",
      fixture_detector (HAAR,
          fixture_text (
              "model=%s label=big max-size-width=64 max-size-height=64",
              fixture_cascade (64, 0.94))),
      fixture_detector (HAAR, "name=d within=big"));

  rig_set_video (rig, "I420", 200, 100, "");

  GstBuffer *frame = rig_frame (rig);
  paint_target (frame, &rig->info, 10, 10, 64);
  paint_target (frame, &rig->info, 100, 20, 64);
  paint_target (frame, &rig->info, 102, 22, TARGET);
  paint_target (frame, &rig->info, 176, 8, TARGET);
  fail_unless_equals_string (rig_process (rig, frame),
      "big 10,10 64x64; big 100,20 64x64; square 102,22 16x16 in 1");

  fail_unless_equals_string (find_target (rig, 102, 22, TARGET), "");
  fail_unless_equals_int (rig_stat (rig, "d", "uploads"), 1);
  fail_if (pop_text (rig->bus, GST_MESSAGE_WARNING));
}
END_TEST;

/* With cars as another detector would report them. */
static const gchar *
find_in_cars (Rig *rig, const gint *lefts, gint n_cars)
{
  GstBuffer *frame = rig_frame (rig);

  paint_target (frame, &rig->info, 64, 16, TARGET);
  for (gint i = 0; i < n_cars; i++) {
    GstVideoRegionOfInterestMeta *car =
        gst_buffer_add_video_region_of_interest_meta (
            frame, "car", lefts[i], 8, 40, 40);

    car->id = i;
    car->parent_id = -1;
  }

  const gchar *child = strstr (rig_process (rig, frame), "square");
  return child ? child : "";
}

GST_START_TEST (repeated_children_follow_their_parents)
{
  g_autoptr (Rig) rig =
      rig_new ("%s", fixture_detector (__i__, "within=car detect-interval=3"));

  fail_unless_equals_string (
      find_in_cars (rig, (gint[]){ 0, 56 }, 2), "square 64,16 16x16 in 1");
  fail_unless_equals_string (
      find_in_cars (rig, (gint[]){ 54, 0 }, 2), "square 64,16 16x16 in 0");
  fail_unless_equals_string (find_in_cars (rig, (gint[]){ 0 }, 1), "");
}
END_TEST;

GST_START_TEST (parents_that_nobody_looks_for_get_one_warning)
{
  g_autoptr (Rig) rig = rig_new ("%s ! %s", fixture_detector (HAAR, ""),
      fixture_detector (HAAR, "within=sqare"));

  for (gint i = 0; i < 3; i++)
    fail_unless_equals_string (
        find_target (rig, 8, 8, TARGET), target_at (8, 8));
  assert_contains (pop_text (rig->bus, GST_MESSAGE_WARNING), "within=sqare");
  fail_if (pop_text (rig->bus, GST_MESSAGE_WARNING));
}
END_TEST;

static void
assert_message (
    Rig *rig, const gchar *fields, const gchar *list, const gchar *item)
{
  g_autoptr (GstMessage) message =
      gst_bus_pop_filtered (rig->bus, GST_MESSAGE_ELEMENT);
  g_autoptr (GstStructure) expected = gst_structure_from_string (fields, NULL);
  const GstStructure *actual = gst_message_get_structure (message);
  const GValue *items = gst_structure_get_value (actual, list);

  fail_unless (gst_structure_is_subset (actual, expected));
  fail_unless_equals_int (gst_value_list_get_size (items), item ? 1 : 0);
  if (item) {
    g_autoptr (GstStructure) first = gst_structure_from_string (item, NULL);

    fail_unless (gst_structure_is_subset (
        gst_value_get_structure (gst_value_list_get_value (items, 0)), first));
  }
}

GST_START_TEST (messages_describe_every_frame)
{
  g_autoptr (Rig) rig = rig_new ("%s", fixture_detector (HAAR, "name=d"));
  GObject *detector = G_OBJECT (rig_get (rig, "d"));
  GstSegment segment;

  find_target (rig, 8, 8, TARGET);
  fail_if (gst_bus_pop_filtered (rig->bus, GST_MESSAGE_ELEMENT));

  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.base = 5;
  segment.time = 7;
  gst_harness_push_event (rig->harness, gst_event_new_segment (&segment));
  gst_util_set_object_arg (detector, "messages", "facedetect");
  find_target (rig, 24, 8, TARGET);
  assert_message (rig,
      "facedetect, timestamp=(guint64)40000000, duration=(guint64)40000000, "
      "stream-time=(guint64)40000007, running-time=(guint64)40000005",
      "faces", "face, x=(uint)24, y=(uint)8, width=(uint)16, height=(uint)16");
  rig_process (rig, rig_frame (rig));
  assert_message (rig, "facedetect", "faces", NULL);

  gst_util_set_object_arg (detector, "messages", "detections");
  g_object_set (detector, "label", "caf\xe9", NULL);
  find_target (rig, 24, 8, TARGET);
  assert_message (rig, "detections, scanned=true", "objects",
      "object, id=0, label=\"caf\xef\xbf\xbd\", x=(uint)24, neighbors=(uint)1");
}
END_TEST;

GST_START_TEST (the_model_changes_between_two_frames)
{
  g_autoptr (Rig) rig = rig_new (
      "%s", fixture_detector (HAAR, "name=d max-in-flight=8 max-size-width=0"));
  const gchar *models[] = { fixture_cascade (20, 0.94),
    fixture_cascade (28, 0.94) };

  for (gint i = 0; i < 24; i++) {
    GstBuffer *frame = rig_frame (rig);

    if (i % 4 == 0)
      g_object_set (
          rig_get (rig, "d"), "model", models[i / 4 % 2], "label", NULL, NULL);
    paint_target (frame, &rig->info, 8, 8, 20);
    paint_target (frame, &rig->info, 48, 8, 28);
    gst_harness_push (rig->harness, frame);
  }
  for (gint i = 0; i < 24; i++)
    fail_unless_equals_string (rig_pull (rig),
        i / 4 % 2 ? "square-28-94 48,8 28x28" : "square-20-94 8,8 20x20");
  fail_if (pop_text (rig->bus, GST_MESSAGE_WARNING));
}
END_TEST;

GST_START_TEST (weights_and_their_window_change_together)
{
  g_autoptr (Rig) rig = rig_new ("%s", fixture_detector (HOG, "name=d"));

  find_target (rig, 8, 8, TARGET);
  g_object_set (rig_get (rig, "d"), "model", fixture_weights (48),
      "window-width", 48, "window-height", 48, "max-size-width", 24,
      "max-size-height", 24, NULL);
  fail_if (pop_text (rig->bus, GST_MESSAGE_WARNING));
  assert_contains (find_target (rig, 8, 8, 48), "square 20,20 24x24");
}
END_TEST;

GST_START_TEST (a_bad_change_is_undone_with_a_warning)
{
  g_autoptr (Rig) rig = rig_new ("%s", fixture_detector (__i__, "name=d"));
  GstElement *detector = rig_get (rig, "d");
  g_autofree gchar *before = NULL;
  g_autofree gchar *after = NULL;

  find_target (rig, 8, 8, TARGET);
  g_object_get (detector, "model", &before, NULL);
  g_object_set (detector, "model", fixture_file ("new.xml", "<html/>"), NULL);
  assert_contains (pop_text (rig->bus, GST_MESSAGE_WARNING), "new.xml");
  g_object_set (detector, "mask", "0,0", NULL);
  assert_contains (pop_text (rig->bus, GST_MESSAGE_WARNING), "mask");
  fail_unless_equals_string (
      find_target (rig, 16, 8, TARGET), target_at (16, 8));

  g_object_get (detector, "model", &after, NULL);
  fail_unless_equals_string (after, before);
  g_object_set (detector, "label", "next", NULL);
  fail_unless_equals_string (
      find_target (rig, 16, 8, TARGET), "next 16,8 16x16");
  fail_if (pop_text (rig->bus, GST_MESSAGE_WARNING));
}
END_TEST;

GST_START_TEST (the_back_end_changes_without_losing_a_frame)
{
  g_autoptr (Rig) rig = rig_new ("%s", fixture_detector (__i__, "name=d"));
  GObject *detector = G_OBJECT (rig_get (rig, "d"));

  for (gint i = 0; i < 36; i++) {
    if (i % 4 == 0) {
      gst_util_set_object_arg (
          detector, "backend", i % 8 ? "cpu" : test_backend_name ());
      g_object_set (detector, "max-in-flight", i % 5, "threads", i % 3, NULL);
    }
    rig_push_target (rig, 8 + i % 9 * 8, 8);
  }
  for (gint i = 0; i < 36; i++)
    fail_unless_equals_string (rig_pull (rig), target_at (8 + i % 9 * 8, 8));
}
END_TEST;

static Suite *
make_suite (void)
{
  Suite *suite = suite_create ("properties");
  TCase *tests = tcase_create ("general");
  const gint n = N_DETECTORS;

  suite_add_tcase (suite, tests);
  tcase_add_test (tests, a_bad_model_names_the_file_and_the_cause);
  tcase_add_test (tests, bad_settings_stop_the_start);
  tcase_add_loop_test (tests, an_absent_gpu_is_an_error_or_one_warning, 0, n);
  tcase_add_loop_test (tests, sizes_and_upscale_are_in_frame_pixels, 0, n);
  tcase_add_test (tests, hog_settings_reach_the_scan);
  tcase_add_test (tests, hints_describe_bare_weights);
  tcase_add_loop_test (tests, polygons_choose_where_to_look, 0, n);
  tcase_add_loop_test (tests, the_motion_gate_keeps_what_stands_still, 0, n);
  tcase_add_loop_test (tests, frames_between_scans_carry_the_last_result, 0, n);
  tcase_add_test (tests, children_are_found_only_in_their_parents);
  tcase_add_loop_test (tests, repeated_children_follow_their_parents, 0, n);
  tcase_add_test (tests, parents_that_nobody_looks_for_get_one_warning);
  tcase_add_test (tests, messages_describe_every_frame);
  tcase_add_test (tests, the_model_changes_between_two_frames);
  tcase_add_test (tests, weights_and_their_window_change_together);
  tcase_add_loop_test (tests, a_bad_change_is_undone_with_a_warning, 0, n);
  tcase_add_loop_test (
      tests, the_back_end_changes_without_losing_a_frame, 0, n);
  return suite;
}

int
main (int argc, char **argv)
{
  return fixture_run (make_suite, argc, argv);
}
