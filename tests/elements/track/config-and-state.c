/* The two files of detectzones: its lines and zones, and its saved counts. */

#include "tests/elements/track/visit.h"

#define STATE_NAME "counts"
#define STATE_PATH temporary_path (STATE_NAME)

GST_START_TEST (a_new_config_applies_unless_it_is_bad)
{
  Harness *h = start_gate ("detecttrack", NULL);

  stroll (h, 300, 380);
  temporary_file (CONFIG_NAME, "[line door]\npoints=0,5,1; 0,5,0");
  g_object_set (harness_get (h, "zones"), "config", CONFIG_PATH, NULL);
  stroll (h, 380, 450);
  expect_log (h,
      "track-start 1;warning: *gate.ini: line 2, group [line door], key "
      "points: *;in 1;");

  temporary_file (CONFIG_NAME, "[line door]\npoints=0.6,1; 0.6,0");
  g_object_set (harness_get (h, "zones"), "config", CONFIG_PATH, NULL);
  stroll (h, 450, 700);
  expect_log (h, "in 1;");
  assert_equals_uint64 (count_of (h, "door", "in"), 2);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (pixels_are_scaled_and_a_turned_frame_gets_a_warning)
{
  Harness *h = start_gate ("detecttrack", NULL);

  temporary_file (
      CONFIG_NAME, "[frame]\nsize=1600x800\n[line door]\npoints=400,800,400,0");
  g_object_set (harness_get (h, "zones"), "config", CONFIG_PATH, NULL);
  stroll (h, 100, 180);
  expect_log (h, "track-start 1;");
  stroll (h, 180, 260);
  expect_log (h, "in 1;");

  temporary_file (
      CONFIG_NAME, "[frame]\nsize=400x800\n[line door]\npoints=300,800,300,0");
  g_object_set (harness_get (h, "zones"), "config", CONFIG_PATH, NULL);
  stroll (h, 260, 300);
  expect_log (h,
      "warning: The zone file is for a frame of 400x800, but the video is "
      "stored as 800x400. Take the points from a picture that is not turned.;");
  harness_free (h);
}
GST_END_TEST;

typedef struct {
  Harness *h;
  const gchar *config;
  gint rounds, done; /* atomic */
} Meddler;

static gpointer
meddle (gpointer data)
{
  Meddler *meddler = data;

  while (!g_atomic_int_get (&meddler->done)) {
    g_object_set (harness_get (meddler->h, "zones"), "config", meddler->config,
        "margin", 0.25, NULL);
    count_of (meddler->h, "door", "in");
    g_atomic_int_inc (&meddler->rounds);
    g_usleep (100);
  }
  return NULL;
}

GST_START_TEST (the_config_may_come_from_another_thread)
{
  Harness *h = start_gate ("detecttrack", STATE_PATH);
  Meddler meddler = { .h = h, .config = CONFIG_PATH };
  GThread *thread = g_thread_new ("meddle", meddle, &meddler);

  for (guint i = 0; i < 20; i++) {
    gint rounds = g_atomic_int_get (&meddler.rounds);

    stroll (h, 300, 700);
    WAIT_UNTIL (g_atomic_int_get (&meddler.rounds) > rounds);
    stroll (h, 700, 300);
  }
  g_atomic_int_set (&meddler.done, TRUE);
  g_thread_join (thread);
  assert_equals_uint64 (count_of (h, "door", "out"), 20);
  assert_equals_uint64 (count_of (h, "yard", "in"), 20);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (counts_survive_a_restart)
{
  temporary_file (STATE_NAME, "");
  for (guint run = 1; run <= 3; run++) {
    g_autoptr (Harness) h = start_gate ("detecttrack", STATE_PATH);

    stroll (h, 300, 500);
    assert_equals_uint64 (count_of (h, "door", "in"), run);
    if (run == 3)
      g_signal_emit_by_name (harness_get (h, "zones"), "reset-counts");
    harness_stop (h);
    expect_log (h, "track-start 1;in 1;track-end 1;");
  }

  Harness *h = start_gate ("detecttrack", STATE_PATH);
  assert_equals_uint64 (count_of (h, "door", "in"), 0);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (counts_can_be_reset_while_stopped)
{
  Harness *h = start_gate ("detecttrack", STATE_PATH);

  stroll (h, 300, 500);
  for (guint resets = 0; resets < 2; resets++) {
    gst_element_set_state (harness_get (h, "zones"), GST_STATE_READY);
    if (resets)
      g_signal_emit_by_name (harness_get (h, "zones"), "reset-counts");
    gst_element_set_state (harness_get (h, "zones"), GST_STATE_PLAYING);
    assert_equals_uint64 (count_of (h, "door", "in"), 1 - resets);
  }
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (a_state_that_cannot_be_saved_gets_a_warning)
{
  Harness *h = start_gate ("detecttrack", temporary_path ("absent/counts"));

  stroll (h, 300, 500);
  harness_push_eos (h);
  expect_log (h, "*warning: *absent/counts cannot be saved*");
  assert_equals_uint64 (count_of (h, "door", "in"), 1);
  harness_free (h);
}
GST_END_TEST;

static void
expect_no_start (const gchar *config, const gchar *pattern)
{
  g_autoptr (Harness) h = harness_new_stopped ("detectzones");

  g_object_set (h->element, "config", config, "state-file", STATE_PATH, NULL);
  harness_fail_to_start (h);
  expect_log (h, pattern);
}

GST_START_TEST (bad_files_stop_the_start)
{
  const gchar *newer = "[state]\nversion=2\n";
  g_autofree gchar *content = NULL;

  expect_no_start (NULL, "error: *set the property config*");
  expect_no_start ("absent.ini", "error: absent.ini: *");

  temporary_file (STATE_NAME, newer);
  expect_no_start (temporary_file (CONFIG_NAME, GATE_CONFIG),
      "error: *counts: line 2, *newer*");
  fail_unless (g_file_get_contents (STATE_PATH, &content, NULL, NULL));
  assert_equals_string (content, newer);
}
GST_END_TEST;

static void
add_tests (TCase *tests)
{
  tcase_add_test (tests, a_new_config_applies_unless_it_is_bad);
  tcase_add_test (tests, pixels_are_scaled_and_a_turned_frame_gets_a_warning);
  tcase_add_test (tests, the_config_may_come_from_another_thread);
  tcase_add_test (tests, counts_survive_a_restart);
  tcase_add_test (tests, counts_can_be_reset_while_stopped);
  tcase_add_test (tests, a_state_that_cannot_be_saved_gets_a_warning);
  tcase_add_test (tests, bad_files_stop_the_start);
}

SUITE_MAIN (add_tests)
