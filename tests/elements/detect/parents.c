/* A detector that looks only within the objects of another. */

#include "tests/support/targets.h"

GST_START_TEST (children_are_found_only_in_their_parents)
{
  Harness *h = harness_new ("%s ! %s",
      square_detector (HAAR,
          text_printf (
              "model=%s label=big max-size-width=64 max-size-height=64",
              square_cascade (64, 0.94))),
      square_detector (HAAR, "name=d within=big"));

  harness_set_video (h, "I420", 200, 100, "");

  GstBuffer *frame = new_ground_frame (h);
  paint_target (frame, &h->info, 10, 10, 64);
  paint_target (frame, &h->info, 100, 20, 64);
  paint_target (frame, &h->info, 102, 22, TARGET);
  paint_target (frame, &h->info, 176, 8, TARGET);
  assert_equals_string (find_boxes (h, frame),
      "big 10,10 64x64; big 100,20 64x64; square 102,22 16x16 in 1");

  assert_equals_string (find_target (h, 102, 22, TARGET), "");
  assert_equals_int (harness_stat (h, "d", "uploads"), 1);
  harness_free (h);
}
GST_END_TEST;

/* With cars as another detector would report them. */
static const gchar *
find_in_cars (Harness *h, const gint *lefts, gint n_cars)
{
  GstBuffer *frame = new_ground_frame (h);

  paint_target (frame, &h->info, 64, 16, TARGET);
  for (gint i = 0; i < n_cars; i++) {
    GstVideoRegionOfInterestMeta *car =
        gst_buffer_add_video_region_of_interest_meta (
            frame, "car", lefts[i], 8, 40, 40);

    car->id = i;
    car->parent_id = -1;
  }

  const gchar *child = strstr (find_boxes (h, frame), "square");
  return child ? child : "";
}

GST_START_TEST (repeated_children_follow_their_parents)
{
  Harness *h = harness_new (
      "%s", square_detector (__i__, "within=car detect-interval=3"));

  assert_equals_string (
      find_in_cars (h, (gint[]){ 0, 56 }, 2), "square 64,16 16x16 in 1");
  assert_equals_string (
      find_in_cars (h, (gint[]){ 54, 0 }, 2), "square 64,16 16x16 in 0");
  assert_equals_string (find_in_cars (h, (gint[]){ 0 }, 1), "");
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (parents_that_nobody_looks_for_get_one_warning)
{
  Harness *h = harness_new ("%s ! %s", square_detector (HAAR, ""),
      square_detector (HAAR, "within=sqare"));

  for (gint i = 0; i < 3; i++)
    assert_equals_string (find_target (h, 8, 8, TARGET), target_at (8, 8));
  harness_expect (h, GST_MESSAGE_WARNING, "within=sqare");
  harness_free (h);
}
GST_END_TEST;

static void
add_tests (TCase *tests)
{
  tcase_add_test (tests, children_are_found_only_in_their_parents);
  tcase_add_loop_test (
      tests, repeated_children_follow_their_parents, 0, N_DETECTORS);
  tcase_add_test (tests, parents_that_nobody_looks_for_get_one_warning);
}

SUITE_MAIN (add_tests)
