/* What detecttrack and detectzones do for a network's boxes, and for no others.
 */

#include "tests/elements/track/visit.h"

static void
add_box (Harness *h, GstBuffer *frame, const gchar *label, gint x,
    gdouble confidence, gboolean neural)
{
  DetObject object = make_object (label, x - 40, 100, 80, 60);

  object.confidence = confidence;
  object.neural = neural;
  add_object (frame, &h->info, object);
}

/* Passes a frame with a box at @x, and a weaker one on it if there is a @second
 * label. */
static DetResults *
show (Harness *h, const gchar *first, const gchar *second, gint x,
    gboolean neural)
{
  GstBuffer *in = new_person_frame (h, NOBODY);

  add_box (h, in, first, x, 0.9, neural);
  if (second)
    add_box (h, in, second, x + 4, 0.8, neural);

  g_autoptr (GstBuffer) out = harness_pass (h, in);

  return read_results (out, &h->info);
}

#define assert_label(results, index, name) \
  assert_equals_string ( \
      g_quark_to_string (OBJECT (results, index)->label), name)

GST_START_TEST (a_car_that_is_a_truck_by_turns_keeps_its_track_and_label)
{
  Harness *h = start_gate ("detecttrack", NULL);

  for (gint i = 0; i < 20; i++) {
    g_autoptr (DetResults) results =
        show (h, i % 2 ? "truck" : "car", NULL, 300 + 10 * i, TRUE);

    assert_equals_int (results->objects->len, 1);
    if (i > 0) {
      assert_equals_int (OBJECT (results, 0)->track, 1);
      assert_label (results, 0, "car");
    }
  }
  expect_log (h, "track-start 1;in 1;");
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (two_boxes_are_one_object_only_if_a_network_confuses_them)
{
  static const struct {
    const gchar *first, *second;
    gboolean neural;
    guint n_objects;
  } cases[] = {
    { "car", "truck", TRUE, 1 },
    { "motorcycle", "bicycle", TRUE, 1 },
    { "person", "bicycle", TRUE, 2 },
    { "car", "bicycle", TRUE, 2 },
    { "car", "truck", FALSE, 2 },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    Harness *h = start_gate ("detecttrack", NULL);

    for (gint x = 300; x < 500; x += 10) {
      g_autoptr (DetResults) results =
          show (h, cases[i].first, cases[i].second, x, cases[i].neural);

      assert_equals_int (results->objects->len, cases[i].n_objects);
      assert_label (results, 0, cases[i].first);
    }
    assert_equals_uint64 (count_of (h, "door", "in"), cases[i].n_objects);
    harness_free (h);
  }
}
GST_END_TEST;

GST_START_TEST (zones_follow_the_label_that_wins)
{
  Harness *h = start_gate ("detecttrack", NULL);

  g_object_set (harness_get (h, "zones"), "config",
      temporary_file ("classes.ini",
          "[line cars]\npoints=0.5,1; 0.5,0\nlabels=car\n"
          "[line trucks]\npoints=0.5,1; 0.5,0\nlabels=truck\n"
          "[zone parked]\npoints=0,0; 1,0; 1,1; 0,1\nlabels=car\n"),
      NULL);
  for (gint i = 0; i < 30; i++) {
    det_results_free (
        show (h, i < 4 ? "car" : "truck", NULL, 200 + 10 * i, TRUE));
    if (i == 3)
      assert_equals_uint64 (count_of (h, "parked", "occupancy"), 1);
  }
  assert_equals_uint64 (count_of (h, "cars", "in"), 0);
  assert_equals_uint64 (count_of (h, "trucks", "in"), 1);
  assert_equals_uint64 (count_of (h, "parked", "occupancy"), 0);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (a_network_must_be_surer_of_what_stands_still)
{
  static const struct {
    gboolean neural;
    gdouble confidence;
    gint speed;
    const gchar *log;
  } cases[] = {
    { TRUE, 0.55, 0, "" },
    { TRUE, 0.7, 0, "track-start 1;" },
    { TRUE, 0.4, 10, "track-start 1;" },
    { FALSE, 0.55, 0, "track-start 1;" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    Harness *h = start_gate ("detecttrack", NULL);

    for (gint j = 0; j < 20; j++) {
      GstBuffer *frame = new_person_frame (h, NOBODY);

      add_box (h, frame, "person", 100 + cases[i].speed * j,
          cases[i].confidence, cases[i].neural);
      gst_buffer_unref (harness_pass (h, frame));
    }
    expect_log (h, cases[i].log);
    harness_free (h);
  }
}
GST_END_TEST;

static guint
count_predictions (gboolean neural)
{
  Harness *h = start_gate ("detecttrack", NULL);
  guint count = 0;

  for (gint x = 100; x < 300; x += 10)
    det_results_free (show (h, "person", NULL, x, neural));
  for (guint i = 0; i < 20; i++) {
    g_autoptr (GstBuffer) out = harness_pass (h, new_person_frame (h, NOBODY));
    g_autoptr (DetResults) results = read_results (out, &h->info);

    count += results->objects->len;
  }
  harness_free (h);
  return count;
}

GST_START_TEST (what_a_network_misses_is_predicted_for_less_long)
{
  guint count = count_predictions (TRUE);

  fail_unless (count > 0 && count < count_predictions (FALSE));
}
GST_END_TEST;

GST_START_TEST (boxes_that_never_start_a_track_earn_one_warning)
{
  static const struct {
    gboolean neural, beside_a_track;
    guint n_frames;
    const gchar *log;
  } cases[] = {
    { FALSE, FALSE, 200, "warning: *'logo'* 0.30. *start-confidence*hits.;" },
    { FALSE, FALSE, 20, "warning: *'logo'*;" },
    { FALSE, FALSE, 5, "" },
    { TRUE, FALSE, 200, "warning: *'logo'*;" },
    { FALSE, TRUE, 200, "track-start 1;warning: *'logo'*;track-end 1;" },
    /* A network has many classes, and is unsure of some in any scene. */
    { TRUE, TRUE, 200, "track-start 1;track-end 1;" },
  };
  Harness *h = start_gate ("detecttrack drop-untracked=true", NULL);

  for (guint i = 0; i < cases[__i__].n_frames; i++) {
    GstBuffer *in = new_person_frame (h, NOBODY);

    add_box (h, in, "logo", 100, 0.3, cases[__i__].neural);
    if (cases[__i__].beside_a_track)
      add_box (h, in, "car", 300, 0.9, cases[__i__].neural);
    gst_buffer_unref (harness_pass (h, in));
    if (i == 60 && __i__ == 0)
      expect_log (h, cases[0].log);
  }
  gst_harness_push_event (h->gst, gst_event_new_eos ());
  expect_log (h, __i__ == 0 ? "" : cases[__i__].log);
  harness_free (h);
}
GST_END_TEST;

static void
add_tests (TCase *tests)
{
  tcase_add_loop_test (
      tests, boxes_that_never_start_a_track_earn_one_warning, 0, 6);
  tcase_add_test (
      tests, a_car_that_is_a_truck_by_turns_keeps_its_track_and_label);
  tcase_add_test (
      tests, two_boxes_are_one_object_only_if_a_network_confuses_them);
  tcase_add_test (tests, zones_follow_the_label_that_wins);
  tcase_add_test (tests, a_network_must_be_surer_of_what_stands_still);
  tcase_add_test (tests, what_a_network_misses_is_predicted_for_less_long);
}

SUITE_MAIN (add_tests)
