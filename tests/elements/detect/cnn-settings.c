/* Where, when and at which size a network looks. */

#include "tests/elements/detect/spots.h"

GST_START_TEST (frames_are_scaled_to_the_input_size)
{
  Harness *h = spot_harness_new ("min-confidence=0.9");

  harness_set_video (h, "RGB", 192, 128, "");
  assert_equals_string (find_target (h, 32, 16, 32), "");

  for (gint size = 0; size <= 192; size += 96) {
    GstBuffer *frame = new_spot_frame (h, SPOTS ({ 160, 96, 0x00ff00 }));

    g_object_set (harness_get (h, "d"), "input-size", size, "labels",
        size < 192 ? "red,green" : "green", NULL);
    paint (frame, &h->info, (DetBox){ 40, 24, 16, 16 }, 255, 0, 0);
    assert_equals_string (find_boxes (h, frame),
        size < 192 ? "red 32,16 32x32" : "green 160,96 16x16");
  }

  g_object_set (harness_get (h, "d"), "input-size", 7, NULL);
  harness_expect (h, GST_MESSAGE_WARNING, "input-size is 7");
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (size_limits_are_in_frame_pixels)
{
  static const struct {
    const gchar *properties;
    gboolean found;
  } cases[] = {
    { "min-size-width=32 min-size-height=32", TRUE },
    { "max-size-width=32 max-size-height=32", TRUE },
    { "min-size-width=33", FALSE },
    { "min-size-height=33", FALSE },
    { "max-size-width=31", FALSE },
    { "max-size-height=31", FALSE },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Harness) h = spot_harness_new (cases[i].properties);

    harness_set_video (h, "RGB", 192, 128, "");
    assert_equals_string (
        find_target (h, 32, 16, 32), cases[i].found ? "red 32,16 32x32" : "");
  }
}
GST_END_TEST;

GST_START_TEST (tiny_and_odd_frames_keep_their_boxes_inside)
{
  static const DetSize sizes[] = { { 1, 1 }, { 17, 9 }, { 3, 301 },
    { 4001, 1 } };
  static const gchar *const formats[] = { "NV12", "I420", "YUY2", "RGB" };
  Harness *h = spot_harness_new ("min-confidence=0");

  for (guint i = 0; i < G_N_ELEMENTS (sizes) * G_N_ELEMENTS (formats); i++) {
    DetSize size = sizes[i / G_N_ELEMENTS (formats)];

    harness_set_video (
        h, formats[i % G_N_ELEMENTS (formats)], size.width, size.height, "");

    g_autoptr (GstBuffer) frame = harness_pass (h, new_ground_frame (h));
    g_autoptr (DetResults) results = read_results (frame, &h->info);

    fail_unless (results->objects->len > 0);
    for (guint j = 0; j < results->objects->len; j++) {
      GstVideoRegionOfInterestMeta *roi =
          gst_buffer_get_video_region_of_interest_meta_id (frame, j);

      fail_unless (roi->w > 0 && roi->x + roi->w <= (guint) size.width);
      fail_unless (roi->h > 0 && roi->y + roi->h <= (guint) size.height);
    }
  }
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (the_motion_gate_follows_the_settings)
{
  Harness *h = spot_harness_new ("motion-gate=true min-confidence=0.8");
  GstElement *detector = harness_get (h, "d");

  for (gint i = 0; i < 3; i++)
    assert_equals_string (
        find_spots (h, THREE_SPOTS), "red 8,8 16x16; green 40,8 16x16");
  assert_equals_int (harness_stat (h, "d", "windows"), 12 * 8);

  g_object_set (detector, "min-confidence", -1.0, "labels", "blue", NULL);
  assert_equals_string (find_spots (h, THREE_SPOTS), "blue 64,40 16x16");
  g_object_set (detector, "labels", NULL, NULL);
  assert_equals_string (find_spots (h, THREE_SPOTS), THREE_BOXES);
  g_object_set (detector, "exclude", "0,0; 1,0; 1,0.5; 0,0.5", NULL);
  assert_equals_string (find_spots (h, THREE_SPOTS), "blue 64,40 16x16");
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (models_and_labels_change_between_two_frames)
{
  Harness *h = spot_harness_new ("max-in-flight=8");
  GstElement *detector = harness_get (h, "d");

  for (gint i = 0; i < 18; i++) {
    if (i % 6 == 0)
      g_object_set (
          detector, "model", square_network (), "labels", "face", NULL);
    else if (i % 6 == 3)
      g_object_set (
          detector, "model", colors_network (), "labels", "blue", NULL);
    push_target (h, 8 + i % 8 * 8, 8);
  }
  for (gint i = 0; i < 18; i++)
    assert_equals_string (pull_boxes (h),
        text_printf (
            "%s %d,8 16x16", i % 6 < 3 ? "face" : "blue", 8 + i % 8 * 8));
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (children_and_their_landmarks_are_in_frame_pixels)
{
  static const DetPoint corners[] = { { 47, 25 }, { 55, 25 }, { 55, 33 },
    { 47, 33 }, { 51, 29 } };
  Harness *h = harness_new ("%s", square_detector (CNN, "within=car"));
  GstBuffer *frame = new_ground_frame (h);

  paint_target (frame, &h->info, 8, 40, TARGET);
  paint_target (frame, &h->info, 43, 21, TARGET);
  add_object (frame, &h->info, make_object ("car", 0, 0, 20, 20));
  add_object (frame, &h->info, make_object ("car", 35, 5, 41, 50));

  g_autoptr (GstBuffer) searched = harness_pass (h, frame);
  g_autoptr (DetResults) results = read_results (searched, &h->info);

  assert_equals_string (describe_boxes (searched),
      "car 0,0 20x20; car 35,5 41x50; square 43,21 16x16 in 1");
  assert_equals_int (OBJECT (results, 2)->n_landmarks, 5);
  for (guint i = 0; i < G_N_ELEMENTS (corners); i++) {
    assert_near (OBJECT (results, 2)->landmarks[i].x, corners[i].x, 0.1);
    assert_near (OBJECT (results, 2)->landmarks[i].y, corners[i].y, 0.1);
  }
  harness_free (h);
}
GST_END_TEST;

static void
add_tests (TCase *tests)
{
  tcase_add_test (tests, frames_are_scaled_to_the_input_size);
  tcase_add_test (tests, size_limits_are_in_frame_pixels);
  tcase_add_test (tests, tiny_and_odd_frames_keep_their_boxes_inside);
  tcase_add_test (tests, the_motion_gate_follows_the_settings);
  tcase_add_test (tests, models_and_labels_change_between_two_frames);
  tcase_add_test (tests, children_and_their_landmarks_are_in_frame_pixels);
}

SUITE_MAIN (add_tests)
