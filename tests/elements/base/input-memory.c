/* The pinned and managed memory that elements offer upstream. */

#include <gst/cudadetect/pyramid.h>

#include "tests/support/on-stand-in.h"
#include "tests/support/targets.h"

#define FRAMES 100

/* Where the host sees the first pixel. */
static gconstpointer
pixels_of (GstBuffer *buffer)
{
  GstMapInfo map;

  fail_unless (gst_buffer_map (buffer, &map, GST_MAP_READ));

  gconstpointer pixels = map.data;
  gst_buffer_unmap (buffer, &map);
  return pixels;
}

static GstAllocator *
offered_allocator (Harness *h)
{
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (&h->info);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  GstAllocator *allocator = NULL;

  fail_unless (gst_pad_peer_query (h->gst->srcpad, query));
  if (gst_query_get_n_allocation_params (query) > 0)
    gst_query_parse_nth_allocation_param (query, 0, &allocator, NULL);
  return allocator;
}

static GstBuffer *
frame_from (Harness *h, GstAllocator *allocator)
{
  GstBuffer *frame = gst_buffer_new_allocate (allocator, h->info.size, NULL);

  gst_buffer_memset (frame, 0, GROUND, h->info.size);
  paint_target (frame, &h->info, 8, 8, TARGET);
  return frame;
}

static const struct {
  const gchar *name;
  StandInKind kind;
} memories[] = {
  { "pinned", STAND_IN_PINNED_MEMORY },
  { "managed", STAND_IN_MANAGED_MEMORY },
  { "system", STAND_IN_ANY },
};

GST_START_TEST (each_kind_of_memory_takes_its_own_way)
{
  StandInKind kind = memories[__i__].kind;
  Harness *h =
      harness_new ("cudapyramid backend=cuda memory=%s", memories[__i__].name);
  g_autoptr (GstAllocator) allocator = offered_allocator (h);
  g_autoptr (GstBuffer) frame = harness_pass (h, frame_from (h, allocator));
  const GstDetectPyramidLevel *gray = gst_detect_pyramid_get (frame)->levels;
  gboolean in_place = kind == STAND_IN_MANAGED_MEMORY;

  assert_equals_int (stand_in_kind_of (pixels_of (frame)), kind);
  assert_equals_int (gray->data == pixels_of (frame), in_place);
  assert_equals_int (stand_in_count_calls ("cuMemcpy2D"), !in_place);
  if (!in_place)
    assert_equals_int (stand_in_last_source () == pixels_of (frame),
        kind == STAND_IN_PINNED_MEMORY);
  assert_equals_int (gray->data[16 * gray->stride + 16], BRIGHT);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (a_jetson_reads_pinned_memory_in_place)
{
  g_setenv (STAND_IN_JETSON, "1", TRUE);
  Harness *h = harness_new ("cudapyramid backend=cuda memory=managed");
  g_autoptr (GstAllocator) allocator = offered_allocator (h);
  g_autoptr (GstBuffer) frame = harness_pass (h, frame_from (h, allocator));

  assert_equals_int (
      stand_in_kind_of (pixels_of (frame)), STAND_IN_PINNED_MEMORY);
  fail_unless (
      gst_detect_pyramid_get (frame)->levels->data == pixels_of (frame));
  g_unsetenv (STAND_IN_JETSON);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (real_sources_take_it_and_it_is_recycled)
{
  guint memory = __i__ % G_N_ELEMENTS (memories);
  Detector detector = __i__ / G_N_ELEMENTS (memories);
  static const gchar *const sources[] = { "identity",
    "videoconvert ! video/x-raw,format=NV12", "jpegenc ! jpegdec" };

  for (guint i = 0; i < G_N_ELEMENTS (sources); i++) {
    GstElement *pipeline = playback_new (
        "videotestsrc num-buffers=%d ! "
        "video/x-raw,format=I420,width=96,height=64 ! "
        "%s ! %s ! videoconvert ! video/x-raw,format=RGB ! fakesink name=out",
        FRAMES, sources[i],
        square_detector (detector,
            text_printf (
                "name=d backend=cuda memory=%s", memories[memory].name)));

    g_free (playback_to_text (pipeline));
    assert_equals_int (element_stat (pipeline, "d", "direct-uploads"),
        memories[memory].kind == STAND_IN_ANY ? 0 : FRAMES);
    fail_unless (stand_in_count_calls ("cuMemHostAlloc") +
            stand_in_count_calls ("cuMemAllocManaged") <
        FRAMES / 2);
    gst_object_unref (pipeline);
    assert_driver_is_clean ();
  }
}
GST_END_TEST;

GST_START_TEST (copies_and_parts_stay_pinned_and_outlive_the_element)
{
  Harness *h = harness_new ("cudapyramid backend=cuda");
  g_autoptr (GstAllocator) allocator = offered_allocator (h);
  g_autoptr (GstBuffer) frame = frame_from (h, allocator);

  harness_free (h);

  g_autoptr (GstBuffer) copy = gst_buffer_copy_deep (frame);
  g_autoptr (GstBuffer) part =
      gst_buffer_copy_region (frame, GST_BUFFER_COPY_MEMORY, 96, 96);

  assert_equals_int (
      stand_in_kind_of (pixels_of (copy)), STAND_IN_PINNED_MEMORY);
  fail_if (gst_buffer_memcmp (copy, 0, pixels_of (frame), 96 * 64));
  fail_unless (pixels_of (part) == (const guint8 *) pixels_of (frame) + 96);
}
GST_END_TEST;

GST_START_TEST (ordinary_memory_fills_in)
{
  Harness *h = harness_new ("cudapyramid backend=cuda");
  g_autoptr (GstAllocator) allocator = offered_allocator (h);
  g_autoptr (GstBufferList) held = gst_buffer_list_new ();

  stand_in_plan_failure (
      (StandInFailure){ CUDA_ERROR_OUT_OF_MEMORY, "cuMemHostAlloc", 1, FALSE });
  for (guint i = 0; i < 100; i++) {
    GstBuffer *frame = frame_from (h, allocator);

    assert_equals_int (stand_in_kind_of (pixels_of (frame)),
        i == 1 || i > 48 ? STAND_IN_ANY : STAND_IN_PINNED_MEMORY);
    gst_buffer_list_add (held, frame);
  }
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (the_cpu_finishes_frames_in_the_gpus_memory)
{
  Harness *h = harness_new ("%s",
      square_detector (__i__ / G_N_ELEMENTS (memories),
          text_printf ("backend=auto memory=%s",
              memories[__i__ % G_N_ELEMENTS (memories)].name)));
  g_autoptr (GstAllocator) allocator = offered_allocator (h);
  GstBuffer *frame = frame_from (h, allocator);

  stand_in_plan_failure ((StandInFailure){ CUDA_ERROR_ILLEGAL_ADDRESS,
      launch_call_of (__i__ / G_N_ELEMENTS (memories)), 0, TRUE });
  assert_equals_string (find_boxes (h, frame), target_at (8, 8));
  harness_expect (h, GST_MESSAGE_WARNING, "CUDA_ERROR_ILLEGAL_ADDRESS");
  fail_if (offered_allocator (h));
  harness_free (h);
}
GST_END_TEST;

static void
add_tests (TCase *tests)
{
  tcase_add_checked_fixture (tests, NULL, assert_driver_is_clean);
  tcase_add_loop_test (
      tests, each_kind_of_memory_takes_its_own_way, 0, G_N_ELEMENTS (memories));
  tcase_add_test (tests, a_jetson_reads_pinned_memory_in_place);
  tcase_add_loop_test (tests, real_sources_take_it_and_it_is_recycled, 0,
      N_DETECTORS * G_N_ELEMENTS (memories));
  tcase_add_test (tests, copies_and_parts_stay_pinned_and_outlive_the_element);
  tcase_add_test (tests, ordinary_memory_fills_in);
  tcase_add_loop_test (tests, the_cpu_finishes_frames_in_the_gpus_memory, 0,
      N_DETECTORS * G_N_ELEMENTS (memories));
}

SUITE_MAIN (add_tests)
