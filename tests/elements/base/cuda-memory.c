/* CUDA memory from GStreamer's own library, on the stand-in driver. */

#include <dlfcn.h>
#include <gst/cudadetect/pyramid.h>

#include "tests/support/on-stand-in.h"
#include "tests/support/targets.h"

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
decode_frame (Harness *h, GstObject *context)
{
  g_autoptr (GstBufferPool) pool = cuda.buffer_pool_new (context);
  GstStructure *config = gst_buffer_pool_get_config (pool);
  GstCaps *caps = gst_caps_from_string (
      "video/x-raw(memory:CUDAMemory),format=NV12,width=96,height=64");
  GstBuffer *frame = NULL;
  GstMapInfo map;

  gst_buffer_pool_config_set_params (config, caps, 96 * 64 * 3 / 2, 0, 0);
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
  harness_set_caps (h, caps);

  gint stride = gst_buffer_get_video_meta (frame)->stride[0];
  fail_unless (gst_buffer_map (frame, &map, GST_MAP_WRITE | MAP_CUDA));
  memset (map.data, GROUND, map.size);
  for (gint y = 12; y < 20; y++)
    memset (map.data + y * stride + 12, BRIGHT, 8);
  gst_buffer_unmap (frame, &map);
  stand_in_reset ();
  return frame;
}

GST_START_TEST (frames_are_read_where_they_are)
{
  Harness *h = harness_new ("%s ! cudapyramid name=p luma-range=full",
      square_detector (__i__, "name=d backend=auto"));

  /* A new decoder brings a new context, and the old one must go. */
  for (gint i = 0; i < 3; i++) {
    g_autoptr (GstObject) context = cuda.context_new (0);
    g_autoptr (GstBuffer) frame = harness_pass (h, decode_frame (h, context));
    const GstDetectPyramidMeta *pyramid = gst_detect_pyramid_get (frame);
    const GstDetectPyramidLevel *gray = pyramid->levels;

    fail_unless (pyramid->cuda_context == cuda.context_get_handle (context));
    assert_equals_int (stand_in_kind_of (gray->data), STAND_IN_DEVICE_MEMORY);
    assert_equals_int (gray->data[16 * gray->stride + 16], BRIGHT);
    assert_equals_int (stand_in_count_calls ("cuMemcpy2D"), 0);
    assert_equals_int (stand_in_count_objects (STAND_IN_CONTEXT), 1);
    if (cuda.stream_new)
      assert_equals_int (stand_in_count_calls ("cuStreamSynchronize"), 1);
  }
  assert_equals_int (harness_stat (h, "d", "cuda-frames"), 3);
  assert_equals_int (harness_stat (h, "d", "uploads"), 0);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (the_kind_of_memory_may_change)
{
  Harness *h = harness_new (
      "cudapyramid ! %s", square_detector (__i__, "name=d backend=cuda"));
  g_autoptr (GstObject) context = cuda.context_new (0);

  for (gint i = 0; i < 3; i++) {
    harness_set_video (h, "I420", 96, 64, "");
    push_target (h, 8, 8);
    gst_harness_push (h->gst, decode_frame (h, context));
  }
  for (gint i = 0; i < 6; i++)
    pull_boxes (h);
  assert_equals_int (harness_stat (h, "d", "shared-frames"), 6);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (a_frame_to_turn_goes_by_the_host)
{
  Harness *h = harness_new (
      "%s", square_detector (__i__, "name=d backend=cuda orientation=90r"));
  g_autoptr (GstObject) context = cuda.context_new (0);

  find_boxes (h, decode_frame (h, context));
  assert_equals_int (harness_stat (h, "d", "uploads"), 1);
  assert_equals_int (stand_in_count_objects (STAND_IN_CONTEXT), 1);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (the_cpu_downloads_them)
{
  Detector detector = __i__ / 2;
  gboolean falls_back = __i__ % 2;
  Harness *h = harness_new ("%s",
      square_detector (detector, falls_back ? "backend=auto" : "backend=cpu"));
  g_autoptr (GstObject) context = cuda.context_new (0);
  GstBuffer *frame = decode_frame (h, context);

  stand_in_plan_failure ((StandInFailure){
      CUDA_ERROR_OUT_OF_MEMORY, launch_call_of (detector), 0, TRUE });
  assert_equals_string (find_boxes (h, frame), target_at (8, 8));
  assert_equals_int (stand_in_has_failed (), falls_back);
  if (falls_back)
    harness_expect (h, GST_MESSAGE_WARNING, "CUDA_ERROR_OUT_OF_MEMORY");
  harness_free (h);
}
GST_END_TEST;

static void
open_library (void)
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
  g_assert_true (cuda.load_library ());
  cuda.memory_init_once ();
}

static void
add_tests (TCase *tests)
{
  open_library ();
  tcase_add_checked_fixture (tests, NULL, assert_driver_is_clean);
  tcase_add_loop_test (tests, frames_are_read_where_they_are, 0, N_DETECTORS);
  tcase_add_loop_test (tests, the_kind_of_memory_may_change, 0, N_DETECTORS);
  tcase_add_loop_test (tests, a_frame_to_turn_goes_by_the_host, 0, N_DETECTORS);
  tcase_add_loop_test (tests, the_cpu_downloads_them, 0, 2 * N_DETECTORS);
}

SUITE_MAIN (add_tests)
