/* When the driver fails, backend=auto goes on with one warning and no frame
 * lost, and backend=cuda stops with the driver's error. Frames show where they
 * were scanned, since only the CPU finds their targets. */

#include "tests/support/on-stand-in.h"
#include "tests/support/targets.h"

#define FRAMES 6

typedef struct {
  guint frames, on_cpu, warnings;
  const gchar *warning, *error;
} Outcome;

static Outcome
run_frames (const gchar *chain)
{
  g_autoptr (Harness) h = harness_new ("%s", chain);
  Outcome outcome = { 0 };
  GstBuffer *frame;
  const gchar *text;

  harness_set_video (h, "I420", 80, 32, "");
  for (gint i = 0; i < FRAMES; i++)
    push_target (h, 8 + 8 * i, 8);
  harness_push_eos (h);

  while ((frame = gst_harness_try_pull (h->gst))) {
    const gchar *found = describe_boxes (frame);

    assert_equals_uint64 (
        GST_BUFFER_PTS (frame), outcome.frames * FRAME_DURATION);
    if (*found || outcome.on_cpu) {
      assert_equals_string (found, target_at (8 + 8 * outcome.frames, 8));
      outcome.on_cpu++;
    }
    outcome.frames++;
    gst_buffer_unref (frame);
  }

  GstMessage *message;
  while ((message = harness_pop_message (h, HARNESS_PROBLEMS))) {
    text = message_text (message);
    if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING) {
      outcome.warning = text;
      outcome.warnings++;
    } else if (!outcome.error) {
      outcome.error = text;
    }
    gst_message_unref (message);
  }
  return outcome;
}

static const StandInFailure failures[] = {
  { CUDA_ERROR_NO_DEVICE, "cuInit", 0, TRUE },
  { CUDA_ERROR_NO_BINARY_FOR_GPU, "cuModuleLoad", 0, TRUE },
  { CUDA_ERROR_OUT_OF_MEMORY, "cuMemAlloc", 0, TRUE },
  { CUDA_ERROR_OUT_OF_MEMORY, "cuMemHostAlloc", 0, TRUE },
  { CUDA_ERROR_ILLEGAL_ADDRESS, "cuStreamWaitEvent", FRAMES - 2, TRUE },
};

GST_START_TEST (a_working_driver_is_used)
{
  Outcome outcome = run_frames (square_detector (__i__, "backend=auto"));

  assert_equals_int (outcome.frames, FRAMES);
  assert_equals_int (outcome.on_cpu + outcome.warnings, 0);
  fail_unless (stand_in_count_calls (launch_call_of (__i__)) >= FRAMES);
}
GST_END_TEST;

GST_START_TEST (auto_goes_on_with_the_cpu)
{
  for (Detector detector = 0; detector < N_DETECTORS; detector++) {
    stand_in_plan_failure (failures[__i__]);

    Outcome outcome = run_frames (square_detector (detector, "backend=auto"));

    assert_equals_int (outcome.frames, FRAMES);
    assert_equals_int (outcome.on_cpu, FRAMES - failures[__i__].first);
    assert_equals_int (outcome.warnings, 1);
    assert_contains (
        outcome.warning, driver_error_name (failures[__i__].result));
    fail_if (outcome.error);
    assert_driver_is_clean ();
  }
}
GST_END_TEST;

GST_START_TEST (cuda_stops_with_the_drivers_error)
{
  stand_in_plan_failure (failures[__i__]);
  g_autoptr (GstElement) pipeline = playback_new (
      "videotestsrc ! %s ! fakesink", square_detector (HAAR, "backend=cuda"));

  gst_element_set_state (pipeline, GST_STATE_PLAYING);

  const gchar *error = playback_await_error (pipeline);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  assert_contains (error, driver_error_name (failures[__i__].result));
}
GST_END_TEST;

static void
check_outcome (const Outcome *outcome, gboolean may_fall_back, guint elements,
    const StandInFailure *failure)
{
  const gchar *name = driver_error_name (failure->result);

  if (!may_fall_back) {
    assert_equals_int (outcome->on_cpu + outcome->warnings, 0);
    if (outcome->frames < FRAMES)
      assert_contains (outcome->error, name);
    return;
  }

  fail_if (outcome->error, "call %u: %s", failure->first,
      GST_STR_NULL (outcome->error));
  assert_equals_int (outcome->frames, FRAMES);
  fail_unless (outcome->warnings <= elements);
  if (outcome->warnings > 0 || outcome->on_cpu > 0)
    assert_contains (outcome->warning, name);
  if (outcome->warnings == elements)
    fail_unless (outcome->on_cpu > 0);
}

/* Some calls, such as those that free, fail without any harm. */
GST_START_TEST (every_call_fails_in_turn)
{
  const gchar *pyramid = "cudapyramid backend=auto scale-factor=2";
  const struct {
    const gchar *chain;
    guint elements;
    gboolean may_fall_back, lasting;
  } cases[] = {
    { square_detector (HAAR, "backend=auto"), 1, TRUE, FALSE },
    { square_detector (HOG, "backend=auto"), 1, TRUE, FALSE },
    { square_detector (HAAR, "backend=auto max-in-flight=1 motion-gate=true"),
        1, TRUE, TRUE },
    { text_printf ("%s ! %s", pyramid, square_detector (HOG, "backend=auto")),
        2, TRUE, TRUE },
    { text_printf ("%s ! %s", pyramid, square_detector (HAAR, "backend=auto")),
        2, TRUE, FALSE },
    { square_detector (HAAR, "backend=cuda"), 1, FALSE, FALSE },
    { square_detector (CNN, "backend=auto"), 1, TRUE, FALSE },
    { square_detector (CNN, "backend=auto max-in-flight=1 motion-gate=true"), 1,
        TRUE, TRUE },
    { text_printf ("%s ! %s", pyramid, square_detector (CNN, "backend=auto")),
        2, TRUE, TRUE },
    { square_detector (CNN, "backend=cuda"), 1, FALSE, FALSE },
  };
  StandInFailure failure = { .lasting = cases[__i__].lasting };
  guint noticed = 0;

  failure.result =
      failure.lasting ? CUDA_ERROR_ILLEGAL_ADDRESS : CUDA_ERROR_OUT_OF_MEMORY;
  /* A harness needs an element that starts, which takes two calls. */
  failure.first = cases[__i__].may_fall_back ? 0 : 2;
  for (gboolean reached = TRUE; reached; failure.first++) {
    stand_in_plan_failure (failure);

    Outcome outcome = run_frames (cases[__i__].chain);

    reached = stand_in_has_failed ();
    check_outcome (
        &outcome, cases[__i__].may_fall_back, cases[__i__].elements, &failure);
    noticed += outcome.warnings > 0 || outcome.error;
    assert_driver_is_clean ();
  }
  g_print ("%u calls failed in turn, %u of them with effect\n", failure.first,
      noticed);
  fail_unless (noticed > failure.first / 2);
}
GST_END_TEST;

static guint
count_allocations (void)
{
  return stand_in_count_calls ("cuMemAlloc") +
      stand_in_count_calls ("cuMemHostAlloc") +
      stand_in_count_calls ("cuEventCreate") +
      stand_in_count_calls ("cuGraphCreate") +
      stand_in_count_calls ("cuStreamCreate");
}

GST_START_TEST (a_long_run_allocates_nothing_more)
{
  /* Generated code would arrive at any time, and need graphs of its own. */
  g_setenv ("GST_DETECT_PTX", "off", TRUE);

  Harness *h = harness_new ("cudapyramid backend=cuda ! %s ! %s",
      square_detector (HAAR, "backend=cuda"),
      square_detector (__i__, "backend=cuda"));

  for (guint i = 0; i < 1000; i++) {
    if (i == 20)
      stand_in_reset ();
    find_boxes (h, new_ground_frame (h));
  }
  assert_equals_int (count_allocations (), 0);
  assert_equals_int (stand_in_count_calls ("cuMemcpy2D"), 980);
  harness_free (h);
}
GST_END_TEST;

/* A stream that falls behind must not allocate, and so stall the others. */
GST_START_TEST (a_burst_after_a_calm_start_allocates_nothing)
{
  Harness *h = harness_new (
      "%s", square_detector (__i__, "backend=cuda max-in-flight=8"));

  for (guint i = 0; i < 8; i++)
    find_boxes (h, new_ground_frame (h));
  stand_in_reset ();

  gulong stall = gst_pad_add_probe (h->gst->sinkpad,
      GST_PAD_PROBE_TYPE_BLOCK | GST_PAD_PROBE_TYPE_BUFFER, NULL, NULL, NULL);
  for (guint i = 0; i < 8; i++)
    push_target (h, 8, 8);
  gst_pad_remove_probe (h->gst->sinkpad, stall);
  for (guint i = 0; i < 8; i++)
    pull_boxes (h);
  assert_equals_int (count_allocations (), 0);
  harness_free (h);
}
GST_END_TEST;

static void
add_tests (TCase *tests)
{
  tcase_add_checked_fixture (tests, NULL, assert_driver_is_clean);
  tcase_add_loop_test (tests, a_working_driver_is_used, 0, N_DETECTORS);
  tcase_add_loop_test (
      tests, auto_goes_on_with_the_cpu, 0, G_N_ELEMENTS (failures));
  tcase_add_loop_test (
      tests, cuda_stops_with_the_drivers_error, 0, G_N_ELEMENTS (failures));
  tcase_add_loop_test (
      tests, every_call_fails_in_turn, 0, N_DETECTORS > CNN ? 10 : 6);
  tcase_add_loop_test (
      tests, a_long_run_allocates_nothing_more, HOG, N_DETECTORS);
  tcase_add_loop_test (
      tests, a_burst_after_a_calm_start_allocates_nothing, 0, N_DETECTORS);
}

SUITE_MAIN (add_tests)
