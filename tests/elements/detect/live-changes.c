/* A detector's model and back end change while it plays. */

#include "tests/support/targets.h"

GST_START_TEST (the_model_changes_between_two_frames)
{
  Harness *h = harness_new (
      "%s", square_detector (HAAR, "name=d max-in-flight=8 max-size-width=0"));
  const gchar *models[] = { square_cascade (20, 0.94),
    square_cascade (28, 0.94) };

  for (gint i = 0; i < 24; i++) {
    GstBuffer *frame = new_ground_frame (h);

    if (i % 4 == 0)
      g_object_set (harness_get (h, "d"), "model", models[i / 4 % 2], "label",
          NULL, NULL);
    paint_target (frame, &h->info, 8, 8, 20);
    paint_target (frame, &h->info, 48, 8, 28);
    gst_harness_push (h->gst, frame);
  }
  for (gint i = 0; i < 24; i++)
    assert_equals_string (pull_boxes (h),
        i / 4 % 2 ? "square-28-94 48,8 28x28" : "square-20-94 8,8 20x20");
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (weights_and_their_window_change_together)
{
  Harness *h = harness_new ("%s", square_detector (HOG, "name=d"));

  find_target (h, 8, 8, TARGET);
  g_object_set (harness_get (h, "d"), "model", square_weights (48),
      "window-width", 48, "window-height", 48, "max-size-width", 24,
      "max-size-height", 24, NULL);
  harness_expect_silence (h);
  assert_contains (find_target (h, 8, 8, 48), "square 20,20 24x24");
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (a_bad_change_is_undone_with_a_warning)
{
  Harness *h = harness_new ("%s", square_detector (__i__, "name=d"));
  GstElement *detector = harness_get (h, "d");
  g_autofree gchar *before = NULL;
  g_autofree gchar *after = NULL;

  find_target (h, 8, 8, TARGET);
  g_object_get (detector, "model", &before, NULL);
  g_object_set (detector, "model", temporary_file ("new.xml", "<html/>"), NULL);
  harness_expect (h, GST_MESSAGE_WARNING, "new.xml");
  g_object_set (detector, "mask", "0,0", NULL);
  harness_expect (h, GST_MESSAGE_WARNING, "mask");
  assert_equals_string (find_target (h, 16, 8, TARGET), target_at (16, 8));

  g_object_get (detector, "model", &after, NULL);
  assert_equals_string (after, before);
  g_object_set (detector, "label", "next", NULL);
  assert_equals_string (find_target (h, 16, 8, TARGET), "next 16,8 16x16");
  harness_free (h);
}
GST_END_TEST;

static gpointer
set_label (gpointer detector)
{
  g_object_set (detector, "label", "other", NULL);
  return NULL;
}

GST_START_TEST (a_bad_change_leaves_that_of_another_thread)
{
  Harness *h = harness_new ("%s", square_detector (HAAR, "name=d"));
  GObject *detector = G_OBJECT (harness_get (h, "d"));
  g_autofree gchar *label = NULL;
  guint interval;

  /* Both threads' changes are then announced at once, as when they race. */
  g_object_freeze_notify (detector);
  g_object_set (detector, "detect-interval", 5, "model", "/no/such.xml", NULL);
  g_thread_join (g_thread_new ("other", set_label, detector));
  g_object_get (detector, "label", &label, NULL);
  assert_equals_string (label, "other");
  g_object_thaw_notify (detector);

  harness_expect (h, GST_MESSAGE_WARNING, "such.xml");
  g_object_get (detector, "detect-interval", &interval, NULL);
  assert_equals_int (interval, 1);
  assert_equals_string (find_target (h, 16, 8, TARGET), "other 16,8 16x16");
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (the_back_end_changes_without_losing_a_frame)
{
  Harness *h = harness_new ("%s", square_detector (__i__, "name=d"));
  GObject *detector = G_OBJECT (harness_get (h, "d"));

  for (gint i = 0; i < 36; i++) {
    if (i % 4 == 0) {
      gst_util_set_object_arg (
          detector, "backend", i % 8 ? "cpu" : test_backend_name ());
      g_object_set (detector, "max-in-flight", i % 5, "threads", i % 3, NULL);
    }
    push_target (h, 8 + i % 9 * 8, 8);
  }
  for (gint i = 0; i < 36; i++)
    assert_equals_string (pull_boxes (h), target_at (8 + i % 9 * 8, 8));
  harness_free (h);
}
GST_END_TEST;

static void
add_tests (TCase *tests)
{
  tcase_add_test (tests, the_model_changes_between_two_frames);
  tcase_add_test (tests, a_bad_change_leaves_that_of_another_thread);
  tcase_add_test (tests, weights_and_their_window_change_together);
  tcase_add_loop_test (
      tests, a_bad_change_is_undone_with_a_warning, 0, N_DETECTORS);
  tcase_add_loop_test (
      tests, the_back_end_changes_without_losing_a_frame, 0, N_DETECTORS);
}

SUITE_MAIN (add_tests)
