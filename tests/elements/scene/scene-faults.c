/* The scene elements on a stand-in driver that fails. Its kernels do nothing,
 * so only frames that the CPU took over leave heat or keypoints. */

#include "config.h"

#include <glib/gstdio.h>

#include "tests/support/stand-in/stand-in.h"
#include "tests/elements/scene/walk.h"

#define FRAMES 10

static const StandInFailure failures[] = {
  { CUDA_ERROR_NO_BINARY_FOR_GPU, "cuModuleLoad", 0, TRUE },
  { CUDA_ERROR_OUT_OF_MEMORY, "cuMemAlloc", 1, TRUE },
  { CUDA_ERROR_OUT_OF_MEMORY, "cuMemHostAlloc", 0, TRUE },
  { CUDA_ERROR_ILLEGAL_ADDRESS, "cuLaunchKernel", 6, TRUE },
  { CUDA_ERROR_ILLEGAL_ADDRESS, "cuMemcpyDtoH", 4, TRUE },
  { CUDA_ERROR_ILLEGAL_ADDRESS, "cuEventRecord", 5, TRUE },
};

static void
plan_failure (TestRig *rig, const gchar *backend, const StandInFailure *failure)
{
  gst_util_set_object_arg (G_OBJECT (rig->element), "backend", backend);
  stand_in_plan_failure (*failure);
}

/* Expects one message with the driver's error, and nothing left of the GPU. */
static void
finish (TestRig *rig, GstMessageType type, const StandInFailure *failure)
{
  const gchar *name;

  cuGetErrorName (failure->result, &name);
  test_rig_expect (rig, type, name);
  test_rig_free (rig);
  g_assert_cmpstr (stand_in_misuse (), ==, NULL);
  g_assert_cmpuint (stand_in_count_objects (STAND_IN_ANY), ==, 0);
}

static TestRig *
new_rig (const gchar *line)
{
  TestRig *rig = test_rig_new (line);

  test_rig_set_video (rig, GST_VIDEO_FORMAT_GRAY8, 128, 96);
  return rig;
}

static void
test_heat_is_kept (void)
{
  g_autofree gchar *folder = g_dir_make_tmp (NULL, NULL);
  g_autofree gchar *path = g_build_filename (folder, "heat.csv", NULL);

  for (guint i = 0; i < G_N_ELEMENTS (failures); i++) {
    TestRig *rig = new_rig ("cudaheatmap name=subject");
    gint on_cpu = FRAMES;

    gst_buffer_unref (test_walk (rig, 0, FRAMES, 1));
    plan_failure (rig, "auto", &failures[i]);
    for (gint frame = FRAMES; frame < 2 * FRAMES; frame++) {
      gst_buffer_unref (test_walk (rig, frame, frame + 1, 1));
      on_cpu += stand_in_has_failed ();
    }
    g_object_set (rig->element, "csv-location", path, NULL);
    gst_harness_push_event (rig->harness, gst_event_new_eos ());

    g_assert_cmpfloat_with_epsilon (test_walk_take_csv (path).seconds,
        (gdouble) on_cpu / TEST_RIG_RATE, 1e-6);
    finish (rig, GST_MESSAGE_WARNING, &failures[i]);
  }
  g_rmdir (folder);
}

static void
test_heat_map_stops (void)
{
  for (guint i = 0; i < G_N_ELEMENTS (failures); i++) {
    TestRig *rig = new_rig ("cudaheatmap name=subject");
    GstFlowReturn flow = GST_FLOW_OK;

    plan_failure (rig, "cuda", &failures[i]);
    for (gint frame = 0; frame < FRAMES && flow == GST_FLOW_OK; frame++)
      flow = gst_harness_push (
          rig->harness, test_walk_new_frame (rig, 0.5, 0.5, 1));
    g_assert_cmpint (flow, ==, GST_FLOW_ERROR);
    finish (rig, GST_MESSAGE_ERROR, &failures[i]);
  }
}

#ifdef HAVE_HESSIAN
static void
test_keypoints_go_on (void)
{
  g_autoptr (DetResults) results = det_results_new ();

  for (guint i = 0; i < G_N_ELEMENTS (failures); i++) {
    TestRig *rig = new_rig ("cudahessian name=subject tamper=true");

    plan_failure (rig, "auto", &failures[i]);
    for (gint frame = 0; frame < FRAMES; frame++) {
      g_autoptr (GstBuffer) buffer = test_rig_new_frame (rig, 0);

      for (gint y = 44; y <= 52; y++)
        gst_buffer_memset (buffer, y * 128 + 60, 255, 9);
      buffer = test_rig_pass (rig, buffer);
      gst_detect_results_read (buffer, &rig->info, results);
    }
    g_assert_cmpuint (results->keypoints->len, >, 0);
    finish (rig, GST_MESSAGE_WARNING, &failures[i]);
  }
}
#endif

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  gst_init (NULL, NULL);

  g_test_add_func ("/driver-faults/heat-is-kept", test_heat_is_kept);
  g_test_add_func ("/driver-faults/heat-map-stops", test_heat_map_stops);
#ifdef HAVE_HESSIAN
  g_test_add_func ("/driver-faults/keypoints-go-on", test_keypoints_go_on);
#endif
  return g_test_run ();
}
