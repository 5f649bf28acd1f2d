/* CUDA memory from GStreamer's own library, on the stand-in driver. */

#include <dlfcn.h>
#include <gst/cudadetect/pyramid.h>

#include "tests/support/on-stand-in.h"
#include "tests/support/targets.h"

#define MAP_CUDA (GST_MAP_FLAG_LAST << 1)
#define CUDA_CAPS \
  "video/x-raw(memory:CUDAMemory),format=NV12,width=96,height=64"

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
  GstCaps *caps = gst_caps_from_string (CUDA_CAPS);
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
      assert_equals_int (stand_in_count_calls ("cuStreamSynchronize"), 0);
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

GST_START_TEST (a_frame_is_turned_where_it_is)
{
  Harness *h = harness_new (
      "%s", square_detector (__i__, "name=d backend=cuda orientation=90r"));
  g_autoptr (GstObject) context = cuda.context_new (0);

  find_boxes (h, decode_frame (h, context));
  assert_equals_int (harness_stat (h, "d", "cuda-frames"), 1);
  assert_equals_int (stand_in_count_calls ("cuMemcpy2D"), 0);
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

/* With no detector before it, it hides every frame whole. */
#define HIDER \
  "overlay mode=fill ! capsfilter caps=video/x-raw(memory:CUDAMemory)"

static Harness *
start_hider (void)
{
  Harness *h = harness_new_stopped (HIDER);

  harness_start (h, gst_caps_from_string (CUDA_CAPS));
  return h;
}

GST_START_TEST (the_overlay_draws_where_the_frame_is)
{
  gboolean is_shared = __i__;
  Harness *h = start_hider ();
  g_autoptr (GstObject) context = cuda.context_new (0);
  GstBuffer *frame = decode_frame (h, context);
  G_GNUC_UNUSED g_autoptr (GstBuffer) held =
      is_shared ? gst_buffer_ref (frame) : NULL;
  const GstMemory *decoded = gst_buffer_peek_memory (frame, 0);
  g_autoptr (GstBuffer) hidden = harness_pass (h, frame);
  GstMemory *memory = gst_buffer_peek_memory (hidden, 0);

  fail_unless (gst_memory_is_type (memory, "gst.cuda.memory"));
  assert_equals_int (memory != decoded, is_shared);
  assert_equals_int (stand_in_count_calls ("cuLaunchKernel"), 1);
  assert_equals_int (stand_in_count_calls ("cuMemcpy2D"), is_shared);
  assert_equals_int (
      stand_in_count_calls ("cuStreamWaitEvent"), cuda.stream_new != NULL);
  harness_ignore_messages (h);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (the_cpu_hides_what_the_gpu_cannot)
{
  const gchar *calls[] = { "cuModuleLoadData", "cuLaunchKernel",
    "cuEventQuery" };
  Harness *h = start_hider ();
  g_autoptr (GstObject) context = cuda.context_new (0);
  GstBuffer *frame = decode_frame (h, context);
  gint stride = gst_buffer_get_video_meta (frame)->stride[0];
  guint8 target;

  stand_in_plan_failure (
      (StandInFailure){ CUDA_ERROR_OUT_OF_MEMORY, calls[__i__], 0, TRUE });
  g_autoptr (GstBuffer) hidden = harness_pass (h, frame);

  fail_unless (stand_in_has_failed ());
  assert_equals_int (
      gst_buffer_extract (hidden, 16 * stride + 16, &target, 1), 1);
  assert_equals_int (target, 16);
  harness_ignore_messages (h);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (a_broken_gpu_lets_no_frame_through)
{
  Harness *h = start_hider ();
  g_autoptr (GstObject) context = cuda.context_new (0);
  GstBuffer *frame = decode_frame (h, context);

  stand_in_plan_failure (
      (StandInFailure){ CUDA_ERROR_ILLEGAL_ADDRESS, "cuMemcpy", 0, TRUE });
  assert_equals_int (
      gst_harness_push (h->gst, harness_stamp (h, frame)), GST_FLOW_ERROR);
  assert_equals_int (gst_harness_buffers_received (h->gst), 0);

  g_autoptr (GstMessage) error = harness_pop_message (h, GST_MESSAGE_ERROR);

  assert_contains (message_text (error), "cannot be written to");
  harness_ignore_messages (h);
  harness_free (h);
}
GST_END_TEST;

static const struct {
  const gchar *line;
  gboolean takes_cuda;
} consumers[] = {
  { "fakesink", TRUE },
  { "queue ! detecttrack ! fakesink", TRUE },
  { "detectjson ! filesink", TRUE },
  { "video/x-raw(memory:CUDAMemory) ! queue ! appsink", TRUE },
  { "tee name=t ! fakesink t. ! detectjson ! fdsink", TRUE },
  { "tee name=t ! fakesink t. ! fdsink", FALSE },
  { "fakesink signal-handoffs=true", FALSE },
  { "filesink", FALSE },
  { "queue ! cudahaar ! detecttrack ! appsink", FALSE },
  { "videoconvert ! jpegenc ! fakesink", FALSE },
  { "queue", TRUE },
};

/* A decoder sends CUDA memory as soon as it is offered. */
GST_START_TEST (only_who_expects_cuda_memory_gets_it)
{
  g_autoptr (GstElement) pipeline =
      playback_new ("overlay name=o ! %s", consumers[__i__].line);
  g_autoptr (GstCaps) offered =
      gst_pad_query_caps (element_named (pipeline, "o")->sinkpads->data, NULL);
  g_autoptr (GstCaps) caps = gst_caps_from_string (CUDA_CAPS);

  fail_if (gst_caps_is_empty (offered));
  assert_equals_int (
      gst_caps_can_intersect (offered, caps), consumers[__i__].takes_cuda);
}
GST_END_TEST;

GST_START_TEST (a_line_may_insist_on_cuda_memory)
{
  g_autoptr (GstElement) pipeline =
      playback_new ("fakesrc ! " CUDA_CAPS
                    " ! detecttrack ! overlay name=o ! queue ! appsink");
  g_autoptr (GstCaps) caps = gst_caps_from_string (CUDA_CAPS);

  fail_unless (gst_pad_query_accept_caps (
      element_named (pipeline, "o")->sinkpads->data, caps));
}
GST_END_TEST;

GST_START_TEST (uploads_go_to_the_shared_context)
{
  Harness *h = harness_new_stopped ("cudapyramid backend=cuda");
  g_autoptr (GstObject) context = cuda.context_new (0);
  g_autoptr (GstContext) shared = gst_context_new ("gst.cuda.context", TRUE);

  gst_structure_set (gst_context_writable_structure (shared),
      "gst.cuda.context", G_OBJECT_TYPE (context), context, NULL);
  gst_element_set_context (h->element, shared);
  harness_start (h,
      gst_caps_from_string (
          "video/x-raw,format=GRAY8,width=96,height=64,framerate=25/1"));
  push_target (h, 8, 8);

  g_autoptr (GstBuffer) frame = harness_pull (h);

  fail_unless (gst_detect_pyramid_get (frame)->cuda_context ==
      cuda.context_get_handle (context));
  assert_equals_int (stand_in_count_objects (STAND_IN_CONTEXT), 1);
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
  tcase_add_loop_test (tests, a_frame_is_turned_where_it_is, 0, N_DETECTORS);
  tcase_add_loop_test (tests, the_cpu_downloads_them, 0, 2 * N_DETECTORS);
  tcase_add_loop_test (tests, the_overlay_draws_where_the_frame_is, 0, 2);
  tcase_add_loop_test (tests, the_cpu_hides_what_the_gpu_cannot, 0, 3);
  tcase_add_test (tests, a_broken_gpu_lets_no_frame_through);
  tcase_add_loop_test (
      tests, only_who_expects_cuda_memory_gets_it, 0, G_N_ELEMENTS (consumers));
  tcase_add_test (tests, a_line_may_insist_on_cuda_memory);
  tcase_add_test (tests, uploads_go_to_the_shared_context);
}

SUITE_MAIN (add_tests)
