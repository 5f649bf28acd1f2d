/* Frames that NVIDIA's decoder leaves in CUDA memory give the same boxes as
 * when they are downloaded. DETECT_TEST_H264 names a short clip with faces or
 * people. */

#include "tests/support/playback.h"

#define DECODER "parsebin ! h264parse ! nvh264dec"
#define BOTH "cudahaar backend=cuda ! cudahog backend=cuda name=last"
#define ON_CPU "cudahaar backend=cpu name=last"

/* Every frame must reach the detector named `last` in the same way. */
static gchar *
detect (const gchar *chain, const gchar *counted_as)
{
  g_autoptr (GstElement) pipeline = playback_new (
      "filesrc name=file ! %s ! detectjson ! fakesink name=out", chain);
  GstElement *file = element_named (pipeline, "file");

  g_object_set (file, "location", g_getenv ("DETECT_TEST_H264"), NULL);

  gchar *json = playback_to_text (pipeline);
  assert_equals_int (element_stat (pipeline, "last", counted_as),
      element_stat (pipeline, "last", "frames"));
  assert_contains (json, "\"label\"");
  return json;
}

GST_START_TEST (cuda_memory_gives_the_boxes_of_a_download)
{
  g_autofree gchar *downloaded =
      detect (DECODER " ! video/x-raw ! " BOTH, "uploads");
  g_autofree gchar *in_place = detect (DECODER " ! " BOTH, "cuda-frames");
  g_autofree gchar *shared =
      detect (DECODER " ! cudapyramid ! " BOTH, "shared-frames");

  fail_unless (g_str_equal (in_place, downloaded));
  fail_unless (g_str_equal (shared, downloaded));
}
GST_END_TEST;

GST_START_TEST (the_cpu_reads_cuda_memory)
{
  g_autofree gchar *downloaded =
      detect (DECODER " ! video/x-raw ! " ON_CPU, "uploads");
  g_autofree gchar *mapped =
      detect (DECODER " ! video/x-raw(memory:CUDAMemory) ! " ON_CPU, "uploads");

  fail_unless (g_str_equal (mapped, downloaded));
}
GST_END_TEST;

GST_START_TEST (an_overlay_gets_system_memory)
{
  g_free (detect ("decodebin ! " BOTH " ! overlay", "uploads"));
}
GST_END_TEST;

static void
add_tests (TCase *tests)
{
  if (!g_getenv ("DETECT_TEST_H264"))
    test_skip ("DETECT_TEST_H264 does not name an H.264 clip");
  if (!gst_registry_check_feature_version (
          gst_registry_get (), "nvh264dec", 1, 22, 0))
    test_skip ("GStreamer has no nvh264dec here");

  tcase_add_test (tests, cuda_memory_gives_the_boxes_of_a_download);
  tcase_add_test (tests, the_cpu_reads_cuda_memory);
  tcase_add_test (tests, an_overlay_gets_system_memory);
}

SUITE_MAIN (add_tests)
