/* Frames that NVIDIA's decoder leaves in CUDA memory give the same boxes as
 * when they are downloaded. DETECT_TEST_H264 names a short clip with faces or
 * people.
 */

#include "tests/elements/detect/fixture.h"
#include "tests/support/backend.h"

#define DECODER "parsebin ! h264parse ! nvh264dec"
#define BOTH "cudahaar backend=cuda ! cudahog backend=cuda name=last"
#define ON_CPU "cudahaar backend=cpu name=last"

/* Every frame must reach the detector named `last` in the same way. */
static gchar *
detect (const gchar *chain, const gchar *counted_as)
{
  g_autoptr (GstElement) pipeline =
      launch ("filesrc name=file ! %s ! detectjson ! fakesink name=out", chain);
  g_autoptr (GstElement) file =
      gst_bin_get_by_name (GST_BIN (pipeline), "file");

  g_object_set (file, "location", g_getenv ("DETECT_TEST_H264"), NULL);

  gchar *json = play_to_text (pipeline);
  fail_unless_equals_int (element_stat (pipeline, "last", counted_as),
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
END_TEST;

GST_START_TEST (the_cpu_reads_cuda_memory)
{
  g_autofree gchar *downloaded =
      detect (DECODER " ! video/x-raw ! " ON_CPU, "uploads");
  g_autofree gchar *mapped =
      detect (DECODER " ! video/x-raw(memory:CUDAMemory) ! " ON_CPU, "uploads");

  fail_unless (g_str_equal (mapped, downloaded));
}
END_TEST;

GST_START_TEST (an_overlay_gets_system_memory)
{
  g_free (detect ("decodebin ! " BOTH " ! overlay", "uploads"));
}
END_TEST;

static Suite *
make_suite (void)
{
  if (!gst_registry_check_feature_version (
          gst_registry_get (), "nvh264dec", 1, 22, 0))
    test_skip ("GStreamer has no nvh264dec here");

  Suite *suite = suite_create ("decoder");
  TCase *tests = tcase_create ("general");

  suite_add_tcase (suite, tests);
  tcase_add_test (tests, cuda_memory_gives_the_boxes_of_a_download);
  tcase_add_test (tests, the_cpu_reads_cuda_memory);
  tcase_add_test (tests, an_overlay_gets_system_memory);
  return suite;
}

int
main (int argc, char **argv)
{
  if (!g_getenv ("DETECT_TEST_H264"))
    test_skip ("DETECT_TEST_H264 does not name an H.264 clip");

  return fixture_run (make_suite, argc, argv);
}
