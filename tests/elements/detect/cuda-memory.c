/* CUDA memory from GStreamer's own library, on the stand-in driver. */

#include <dlfcn.h>
#include <gst/cudadetect/pyramid.h>

#include "tests/elements/detect/on-stand-in.h"
#include "tests/support/backend.h"

#define MAP_CUDA (GST_MAP_FLAG_LAST << 1)

/* Opened locally, as by a plugin, so that the elements have to find it. */
static struct {
  gboolean (*load_library) (void);
  void (*memory_init_once) (void);
  GstObject *(*context_new) (guint device);
  gpointer (*context_get_handle) (GstObject *context);
  GstBufferPool *(*buffer_pool_new) (GstObject *context);
  /* From 1.24. */
  GstMiniObject *(*stream_new) (GstObject *context);
  void (*set_stream) (GstStructure *config, GstMiniObject *stream);
} cuda;

/* Like a decoder's frame: NV12, written on the device, with a target at 8,8. */
static GstBuffer *
decode_frame (Rig *rig, GstObject *context)
{
  g_autoptr (GstBufferPool) pool = cuda.buffer_pool_new (context);
  GstStructure *config = gst_buffer_pool_get_config (pool);
  GstCaps *caps = gst_caps_from_string (
      "video/x-raw(memory:CUDAMemory),format=NV12,width=96,height=64");
  GstBuffer *frame = NULL;
  GstMapInfo map;

  gst_video_info_from_caps (&rig->info, caps);
  gst_buffer_pool_config_set_params (config, caps, rig->info.size, 0, 0);
  gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  if (cuda.stream_new) {
    GstMiniObject *stream = cuda.stream_new (context);

    cuda.set_stream (config, stream);
    gst_mini_object_unref (stream);
  }
  fail_unless (gst_buffer_pool_set_config (pool, config) &&
      gst_buffer_pool_set_active (pool, TRUE));
  gst_buffer_pool_acquire_buffer (pool, &frame, NULL);
  gst_buffer_pool_set_active (pool, FALSE);
  gst_harness_set_src_caps (rig->harness, caps);

  gint stride = gst_buffer_get_video_meta (frame)->stride[0];
  fail_unless (gst_buffer_map (frame, &map, GST_MAP_WRITE | MAP_CUDA));
  memset (map.data, GROUND, map.size);
  for (gint y = 12; y < 20; y++)
    memset (map.data + y * stride + 12, GROUND + 150, 8);
  gst_buffer_unmap (frame, &map);
  stand_in_reset ();
  return frame;
}

GST_START_TEST (frames_are_read_where_they_are)
{
  {
    g_autoptr (Rig) rig = rig_new ("%s ! cudapyramid name=p luma-range=full",
        fixture_detector (HAAR, "name=d backend=auto"));

    /* A new decoder brings a new context, and the old one must go. */
    for (gint i = 0; i < 3; i++) {
      g_autoptr (GstObject) context = cuda.context_new (0);
      g_autoptr (GstBuffer) frame =
          gst_harness_push_and_pull (rig->harness, decode_frame (rig, context));
      const GstDetectPyramidMeta *pyramid = gst_detect_pyramid_get (frame);
      const GstDetectPyramidLevel *gray = pyramid->levels;

      fail_unless (pyramid->cuda_context == cuda.context_get_handle (context));
      fail_unless_equals_int (
          stand_in_kind_of (gray->data), STAND_IN_DEVICE_MEMORY);
      fail_unless_equals_int (gray->data[16 * gray->stride + 16], GROUND + 150);
      fail_unless_equals_int (stand_in_count_calls ("cuMemcpy2D"), 0);
      fail_unless_equals_int (stand_in_count_objects (STAND_IN_CONTEXT), 1);
      if (cuda.stream_new)
        fail_unless_equals_int (
            stand_in_count_calls ("cuStreamSynchronize"), 1);
    }
    fail_unless_equals_int (rig_stat (rig, "d", "cuda-frames"), 3);
    fail_unless_equals_int (rig_stat (rig, "d", "uploads"), 0);
    fail_if (pop_text (rig->bus, GST_MESSAGE_WARNING));
  }
  assert_driver_is_clean ();
}
END_TEST;

GST_START_TEST (the_kind_of_memory_may_change)
{
  {
    g_autoptr (Rig) rig = rig_new (
        "cudapyramid ! %s", fixture_detector (HOG, "name=d backend=cuda"));
    g_autoptr (GstObject) context = cuda.context_new (0);

    for (gint i = 0; i < 3; i++) {
      rig_set_video (rig, "I420", 96, 64, "");
      rig_push_target (rig, 8, 8);
      gst_harness_push (rig->harness, decode_frame (rig, context));
    }
    for (gint i = 0; i < 6; i++)
      rig_pull (rig);
    fail_unless_equals_int (rig_stat (rig, "d", "shared-frames"), 6);
  }
  assert_driver_is_clean ();
}
END_TEST;

GST_START_TEST (the_cpu_downloads_them)
{
  {
    g_autoptr (Rig) rig = rig_new (
        "%s", fixture_detector (HAAR, __i__ ? "backend=auto" : "backend=cpu"));
    g_autoptr (GstObject) context = cuda.context_new (0);
    GstBuffer *frame = decode_frame (rig, context);

    stand_in_plan_failure (
        (StandInFailure){ CUDA_ERROR_OUT_OF_MEMORY, "cuLaunch", 0, TRUE });
    fail_unless_equals_string (rig_process (rig, frame), target_at (8, 8));
    fail_unless_equals_int (stand_in_has_failed (), __i__);
  }
  assert_driver_is_clean ();
}
END_TEST;

static Suite *
make_suite (void)
{
  Suite *suite = suite_create ("cuda-memory");
  TCase *tests = tcase_create ("general");

  g_assert_true (cuda.load_library ());
  cuda.memory_init_once ();
  suite_add_tcase (suite, tests);
  tcase_add_test (tests, frames_are_read_where_they_are);
  tcase_add_test (tests, the_kind_of_memory_may_change);
  tcase_add_loop_test (tests, the_cpu_downloads_them, 0, 2);
  return suite;
}

int
main (int argc, char **argv)
{
  void *library = dlopen ("libgstcuda-1.0.so.0", RTLD_LAZY | RTLD_LOCAL);

  if (!library)
    test_skip ("libgstcuda is missing: install GStreamer's bad plugins");
  cuda.load_library = dlsym (library, "gst_cuda_load_library");
  cuda.memory_init_once = dlsym (library, "gst_cuda_memory_init_once");
  cuda.context_new = dlsym (library, "gst_cuda_context_new");
  cuda.context_get_handle = dlsym (library, "gst_cuda_context_get_handle");
  cuda.buffer_pool_new = dlsym (library, "gst_cuda_buffer_pool_new");
  cuda.stream_new = dlsym (library, "gst_cuda_stream_new");
  cuda.set_stream = dlsym (library, "gst_buffer_pool_config_set_cuda_stream");
  return fixture_run (make_suite, argc, argv);
}
