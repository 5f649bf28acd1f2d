/* When the driver fails, backend=auto goes on with one warning and no frame
 * lost, and backend=cuda stops with the driver's error. Frames show where they
 * were scanned, since only the CPU finds their targets. */

#include "tests/elements/detect/on-stand-in.h"

#define FRAMES 6

typedef struct {
  guint frames, on_cpu, warnings;
  const gchar *warning, *error;
} Outcome;

static Outcome
run_frames (const gchar *chain)
{
  g_autoptr (Rig) rig = rig_new ("%s", chain);
  Outcome outcome = { 0 };
  GstBuffer *frame;
  const gchar *text;

  rig_set_video (rig, "I420", 80, 32, "");
  for (gint i = 0; i < FRAMES; i++)
    rig_push_target (rig, 8 + 8 * i, 8);
  gst_harness_push_event (rig->harness, gst_event_new_eos ());

  while ((frame = gst_harness_try_pull (rig->harness))) {
    const gchar *found = describe (frame);

    fail_unless_equals_uint64 (
        GST_BUFFER_PTS (frame), outcome.frames * FRAME_DURATION);
    if (*found || outcome.on_cpu) {
      fail_unless_equals_string (found, target_at (8 + 8 * outcome.frames, 8));
      outcome.on_cpu++;
    }
    outcome.frames++;
    gst_buffer_unref (frame);
  }

  GstMessage *message;
  while ((message = gst_bus_pop_filtered (
              rig->bus, GST_MESSAGE_WARNING | GST_MESSAGE_ERROR))) {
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

static const gchar *
name_of (CUresult result)
{
  const gchar *name;

  cuGetErrorName (result, &name);
  return name;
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
  Outcome outcome = run_frames (fixture_detector (__i__, "backend=auto"));

  fail_unless_equals_int (outcome.frames, FRAMES);
  fail_unless_equals_int (outcome.on_cpu + outcome.warnings, 0);
  fail_unless (stand_in_count_calls ("cuLaunchKernel") >= FRAMES);
  assert_driver_is_clean ();
}
END_TEST;

GST_START_TEST (auto_goes_on_with_the_cpu)
{
  for (Detector detector = 0; detector < N_DETECTORS; detector++) {
    stand_in_plan_failure (failures[__i__]);

    Outcome outcome = run_frames (fixture_detector (detector, "backend=auto"));

    fail_unless_equals_int (outcome.frames, FRAMES);
    fail_unless_equals_int (outcome.on_cpu, FRAMES - failures[__i__].first);
    fail_unless_equals_int (outcome.warnings, 1);
    assert_contains (outcome.warning, name_of (failures[__i__].result));
    fail_if (outcome.error);
    assert_driver_is_clean ();
  }
}
END_TEST;

GST_START_TEST (cuda_stops_with_the_drivers_error)
{
  stand_in_plan_failure (failures[__i__]);
  {
    g_autoptr (GstElement) pipeline = launch ("videotestsrc ! %s ! fakesink",
        fixture_detector (HAAR, "backend=cuda"));

    gst_element_set_state (pipeline, GST_STATE_PLAYING);

    g_autoptr (GstMessage) error = gst_bus_timed_pop_filtered (
        pipeline->bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_ERROR);
    gst_element_set_state (pipeline, GST_STATE_NULL);
    assert_contains (message_text (error), name_of (failures[__i__].result));
  }
  assert_driver_is_clean ();
}
END_TEST;

static void
check_outcome (const Outcome *outcome, gboolean may_fall_back, guint elements,
    const StandInFailure *failure)
{
  const gchar *name = name_of (failure->result);

  if (!may_fall_back) {
    fail_unless_equals_int (outcome->on_cpu + outcome->warnings, 0);
    if (outcome->frames < FRAMES)
      assert_contains (outcome->error, name);
    return;
  }

  fail_if (outcome->error, "call %u: %s", failure->first,
      GST_STR_NULL (outcome->error));
  fail_unless_equals_int (outcome->frames, FRAMES);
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
    { fixture_detector (HAAR, "backend=auto"), 1, TRUE, FALSE },
    { fixture_detector (HOG, "backend=auto"), 1, TRUE, FALSE },
    { fixture_detector (HAAR, "backend=auto max-in-flight=1 motion-gate=true"),
        1, TRUE, TRUE },
    { fixture_text ("%s ! %s", pyramid, fixture_detector (HOG, "backend=auto")),
        2, TRUE, TRUE },
    { fixture_text (
          "%s ! %s", pyramid, fixture_detector (HAAR, "backend=auto")),
        2, TRUE, FALSE },
    { fixture_detector (HAAR, "backend=cuda"), 1, FALSE, FALSE },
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
END_TEST;

static guint
count_allocations (void)
{
  return stand_in_count_calls ("cuMemAlloc") +
      stand_in_count_calls ("cuMemHostAlloc") +
      stand_in_count_calls ("cuEventCreate") +
      stand_in_count_calls ("cuStreamCreate");
}

GST_START_TEST (a_long_run_allocates_nothing_more)
{
  {
    g_autoptr (Rig) rig = rig_new ("cudapyramid backend=cuda ! %s ! %s",
        fixture_detector (HAAR, "backend=cuda"),
        fixture_detector (HOG, "backend=cuda"));

    for (guint i = 0; i < 1000; i++) {
      if (i == 20)
        stand_in_reset ();
      rig_process (rig, rig_frame (rig));
    }
    fail_unless_equals_int (count_allocations (), 0);
    fail_unless_equals_int (stand_in_count_calls ("cuMemcpy2D"), 980);
  }
  assert_driver_is_clean ();
}
END_TEST;

/* A stream that falls behind must not allocate, and so stall the others. */
GST_START_TEST (a_burst_after_a_calm_start_allocates_nothing)
{
  {
    g_autoptr (Rig) rig = rig_new (
        "%s", fixture_detector (__i__, "backend=cuda max-in-flight=8"));

    for (guint i = 0; i < 8; i++)
      rig_process (rig, rig_frame (rig));
    stand_in_reset ();

    gulong stall = gst_pad_add_probe (rig->harness->sinkpad,
        GST_PAD_PROBE_TYPE_BLOCK | GST_PAD_PROBE_TYPE_BUFFER, NULL, NULL, NULL);
    for (guint i = 0; i < 8; i++)
      rig_push_target (rig, 8, 8);
    gst_pad_remove_probe (rig->harness->sinkpad, stall);
    for (guint i = 0; i < 8; i++)
      rig_pull (rig);
    fail_unless_equals_int (count_allocations (), 0);
  }
  assert_driver_is_clean ();
}
END_TEST;

static Suite *
make_suite (void)
{
  Suite *suite = suite_create ("driver-faults");
  TCase *tests = tcase_create ("general");

  suite_add_tcase (suite, tests);
  tcase_add_loop_test (tests, a_working_driver_is_used, 0, N_DETECTORS);
  tcase_add_loop_test (
      tests, auto_goes_on_with_the_cpu, 0, G_N_ELEMENTS (failures));
  tcase_add_loop_test (
      tests, cuda_stops_with_the_drivers_error, 0, G_N_ELEMENTS (failures));
  tcase_add_loop_test (tests, every_call_fails_in_turn, 0, 6);
  tcase_add_test (tests, a_long_run_allocates_nothing_more);
  tcase_add_loop_test (
      tests, a_burst_after_a_calm_start_allocates_nothing, 0, N_DETECTORS);
  return suite;
}

int
main (int argc, char **argv)
{
  return fixture_run (make_suite, argc, argv);
}
