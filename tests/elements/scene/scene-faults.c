/* The scene elements on a stand-in driver that fails. Its kernels do nothing,
 * so only frames that the CPU took over leave heat or keypoints. */

#include "config.h"

#include "tests/elements/scene/walk.h"
#include "tests/support/on-stand-in.h"

#define FRAMES 10

static const StandInFailure failures[] = {
  { CUDA_ERROR_NO_BINARY_FOR_GPU, "cuModuleLoad", 0, TRUE },
  { CUDA_ERROR_OUT_OF_MEMORY, "cuMemAlloc", 1, TRUE },
  { CUDA_ERROR_OUT_OF_MEMORY, "cuMemHostAlloc", 0, TRUE },
  { CUDA_ERROR_ILLEGAL_ADDRESS, "cuLaunchKernel", 6, TRUE },
  { CUDA_ERROR_ILLEGAL_ADDRESS, "cuMemcpyDtoH", 4, TRUE },
  { CUDA_ERROR_ILLEGAL_ADDRESS, "cuEventRecord", 5, TRUE },
};

static Harness *
start_on_cpu (const gchar *element)
{
  return new_scene (text_printf ("%s backend=cpu", element), "GRAY8", 128, 96);
}

static void
plan_failure (Harness *h, const gchar *backend, const StandInFailure *failure)
{
  gst_util_set_object_arg (G_OBJECT (h->element), "backend", backend);
  stand_in_plan_failure (*failure);
}

GST_START_TEST (the_heat_is_kept)
{
  Harness *h = start_on_cpu ("cudaheatmap");
  gint on_cpu = FRAMES;

  gst_buffer_unref (walk (h, 0, FRAMES, 1));
  plan_failure (h, "auto", &failures[__i__]);
  for (gint frame = FRAMES; frame < 2 * FRAMES; frame++) {
    gst_buffer_unref (walk (h, frame, frame + 1, 1));
    on_cpu += stand_in_has_failed ();
  }
  g_object_set (h->element, "csv-location", CSV_PATH, NULL);
  harness_push_eos (h);

  assert_near (take_heat_csv ().seconds, (gdouble) on_cpu / SCENE_RATE, 1e-6);
  harness_expect (
      h, GST_MESSAGE_WARNING, driver_error_name (failures[__i__].result));
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (the_heat_map_stops)
{
  Harness *h = start_on_cpu ("cudaheatmap");
  GstFlowReturn flow = GST_FLOW_OK;

  plan_failure (h, "cuda", &failures[__i__]);
  for (gint frame = 0; frame < FRAMES && flow == GST_FLOW_OK; frame++)
    flow = gst_harness_push (h->gst, new_walk_frame (h, 0.5, 0.5, 1));
  assert_equals_int (flow, GST_FLOW_ERROR);
  harness_expect (
      h, GST_MESSAGE_ERROR, driver_error_name (failures[__i__].result));
  harness_free (h);
}
GST_END_TEST;

#ifdef HAVE_HESSIAN
GST_START_TEST (keypoints_go_on)
{
  Harness *h = start_on_cpu ("cudahessian tamper=true");
  g_autoptr (DetResults) results = det_results_new ();

  plan_failure (h, "auto", &failures[__i__]);
  for (gint frame = 0; frame < FRAMES; frame++) {
    g_autoptr (GstBuffer) buffer =
        harness_stamp (h, new_frame (&h->info, 0, 0));

    for (gint y = 44; y <= 52; y++)
      gst_buffer_memset (buffer, y * 128 + 60, 255, 9);
    buffer = harness_pass (h, buffer);
    gst_detect_results_read (buffer, &h->info, results);
  }
  ck_assert_int_gt (results->keypoints->len, 0);
  harness_expect (
      h, GST_MESSAGE_WARNING, driver_error_name (failures[__i__].result));
  harness_free (h);
}
GST_END_TEST;
#endif

static void
add_tests (TCase *tests)
{
  const gint n = G_N_ELEMENTS (failures);

  tcase_add_checked_fixture (tests, NULL, assert_driver_is_clean);
  tcase_add_loop_test (tests, the_heat_is_kept, 0, n);
  tcase_add_loop_test (tests, the_heat_map_stops, 0, n);
#ifdef HAVE_HESSIAN
  tcase_add_loop_test (tests, keypoints_go_on, 0, n);
#endif
}

SUITE_MAIN (add_tests)
