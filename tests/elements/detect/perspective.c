/* The property `perspective`. tests/engine/window has what it learns. */

#include "tests/support/targets.h"

/* A target, a quarter of the frame high, fits in the lower rows only. */
#define LOW "0.375,0.05; 0.875,0.25"
#define CHECK_INTERVAL 16

static const gchar *
read_perspective (Harness *h)
{
  g_autofree gchar *text = NULL;

  g_object_get (harness_get (h, "d"), "perspective", &text, NULL);
  return text_printf ("%s", text ? text : "");
}

GST_START_TEST (it_is_given_and_changed_while_playing)
{
  Harness *h = harness_new (
      "%s", square_detector (__i__, "name=d perspective=\"" LOW "\""));

  assert_equals_string (find_target (h, 16, 40, TARGET), target_at (16, 40));
  assert_equals_string (find_target (h, 16, 8, TARGET), "");

  g_object_set (harness_get (h, "d"), "perspective", "0.5,0.2", NULL);
  harness_expect (h, GST_MESSAGE_WARNING, "two pairs");
  assert_equals_string (read_perspective (h), LOW);
  assert_equals_string (find_target (h, 16, 8, TARGET), "");

  g_object_set (harness_get (h, "d"), "perspective", "none", NULL);
  assert_equals_string (find_target (h, 16, 8, TARGET), target_at (16, 8));
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (it_is_of_the_upright_picture)
{
  Harness *h = harness_new (
      "%s", square_detector (__i__, "orientation=180 perspective=\"" LOW "\""));

  assert_equals_string (find_target (h, 16, 8, TARGET), target_at (16, 8));
  assert_equals_string (find_target (h, 16, 40, TARGET), "");
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (bad_text_stops_the_start)
{
  static const gchar *const cases[][2] = { { "yes", "perspective is auto" },
    { "0.3,0.1", "two pairs" }, { "0.3,0.1; 0.5,0.2; 1,0.3", "two pairs" },
    { "0.3,0.1; 0.3,0.2", "rows must differ" }, { "0.3,0; 1,0", "above 0" },
    { "300,60; 576,140", "fractions" }, { "0,3,0,1; 1,0,25", "perspective" },
    { "nan,0.1; 1,0.2", "perspective" }, { "0.3,-0.1; 1,0.2", "perspective" } };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Harness) h = harness_new_stopped (square_detector (
        HAAR, text_printf ("perspective=\"%s\"", cases[i][0])));

    harness_fail_to_start (h);
    harness_expect (h, GST_MESSAGE_ERROR, cases[i][1]);
  }
}
GST_END_TEST;

GST_START_TEST (one_that_leaves_nothing_to_scan_earns_one_warning)
{
  Harness *h = harness_new (
      "%s", square_detector (HAAR, "perspective=\"0,0.01; 1,0.02\""));

  assert_equals_string (find_target (h, 16, 8, TARGET), "");
  assert_equals_string (find_target (h, 16, 8, TARGET), "");
  harness_expect (h, GST_MESSAGE_WARNING, "perspective allows none");
  harness_free (h);
}
GST_END_TEST;

static void
count_call (guint *count)
{
  ++*count;
}

GST_START_TEST (what_auto_has_learnt_can_be_read_and_given)
{
  Harness *h = harness_new (
      "%s", square_detector (HOG, "name=d perspective=auto max-in-flight=1"));
  GstElement *detector = harness_get (h, "d");
  guint n_notices = 0;

  g_signal_connect_swapped (
      detector, "notify::perspective", G_CALLBACK (count_call), &n_notices);
  assert_equals_string (read_perspective (h), "auto");
  for (gint y = 8; y <= 40; y += 8)
    for (gint x = 8; x <= 72; x += 8)
      assert_equals_string (find_target (h, x, y, TARGET), target_at (x, y));
  /* What it has seen counts from the next whole scan. */
  for (gint i = 0; i < CHECK_INTERVAL; i++)
    find_target (h, 8, 40, TARGET);
  fail_unless (n_notices > 0);

  const gchar *learnt = read_perspective (h);

  assert_equals_string (learnt, "0.375,0.250; 0.875,0.250");
  g_object_set (detector, "perspective", learnt, NULL);
  assert_equals_string (find_target (h, 16, 8, TARGET), target_at (16, 8));
  g_object_set (detector, "perspective", "auto", NULL);
  assert_equals_string (find_target (h, 16, 8, TARGET), target_at (16, 8));
  assert_equals_string (read_perspective (h), "auto");
  harness_free (h);
}
GST_END_TEST;

static void
add_tests (TCase *tests)
{
  tcase_add_loop_test (
      tests, it_is_given_and_changed_while_playing, 0, N_WINDOW_DETECTORS);
  tcase_add_loop_test (
      tests, it_is_of_the_upright_picture, 0, N_WINDOW_DETECTORS);
  tcase_add_test (tests, bad_text_stops_the_start);
  tcase_add_test (tests, one_that_leaves_nothing_to_scan_earns_one_warning);
  tcase_add_test (tests, what_auto_has_learnt_can_be_read_and_given);
}

SUITE_MAIN (add_tests)
