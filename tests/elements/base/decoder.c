/* Frames that NVIDIA's decoder leaves in CUDA memory give the same boxes and
 * pixels as when they are downloaded. DETECT_TEST_H264 names a short clip with
 * faces or people. */

#include <gst/video/video.h>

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

static GstPadProbeReturn
add_pixels (GstPad *pad, GstPadProbeInfo *probe, gpointer checksum)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  GstVideoInfo info;
  GstVideoFrame frame;

  fail_unless (gst_video_info_from_caps (&info, caps));
  fail_unless (gst_video_frame_map (&frame, &info, probe->data, GST_MAP_READ));
  for (gint plane = 0; plane < 2; plane++) {
    for (gssize y = 0; y < info.height >> plane; y++)
      g_checksum_update (checksum,
          (guint8 *) frame.data[plane] + y * frame.info.stride[plane],
          info.width);
  }
  gst_video_frame_unmap (&frame);
  return GST_PAD_PROBE_OK;
}

/* Of the NV12 frames that reach the element `out`, in @memory. */
static gchar *
checksum_of (const gchar *memory, const gchar *chain)
{
  g_autoptr (GstElement) pipeline = playback_new (
      "filesrc name=file ! " DECODER " ! video/x-raw(memory:%s) ! %s", memory,
      chain);
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_MD5);

  g_object_set (element_named (pipeline, "file"), "location",
      g_getenv ("DETECT_TEST_H264"), NULL);
  gst_pad_add_probe (element_named (pipeline, "out")->sinkpads->data,
      GST_PAD_PROBE_TYPE_BUFFER, add_pixels, checksum, NULL);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  playback_await_eos (pipeline);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  return g_strdup (g_checksum_get_string (checksum));
}

#define TRACKED "cudahog ! detecttrack ! "

static const gchar *const painters[] = {
  TRACKED "overlay show-grid=true ! fakesink name=out",
  TRACKED "overlay mode=blur lead-seconds=0.2 ! fakesink name=out",
  TRACKED "overlay mode=pixelate ! fakesink name=out",
  TRACKED "cudaheatmap arrows=true ! fakesink name=out",
  "cudahog orientation=90r hit-threshold=-1 ! overlay ! fakesink name=out",
};

GST_START_TEST (the_gpu_draws_the_pixels_of_the_cpu)
{
  g_autofree gchar *plain = checksum_of ("CUDAMemory", "fakesink name=out");
  g_autofree gchar *on_gpu = checksum_of ("CUDAMemory", painters[__i__]);
  g_autofree gchar *on_cpu = checksum_of ("SystemMemory", painters[__i__]);

  assert_equals_string (on_gpu, on_cpu);
  fail_if (g_str_equal (on_gpu, plain));
}
GST_END_TEST;

GST_START_TEST (another_branch_keeps_its_pixels)
{
  g_autofree gchar *plain = checksum_of ("CUDAMemory", "fakesink name=out");
  g_autofree gchar *beside = checksum_of ("CUDAMemory",
      "tee name=t ! overlay mode=fill ! fakesink async=false t. ! fakesink "
      "name=out async=false");

  assert_equals_string (beside, plain);
}
GST_END_TEST;

GST_START_TEST (the_overlay_downloads_only_for_who_needs_it)
{
  g_free (detect ("decodebin ! " BOTH " ! overlay", "cuda-frames"));
  g_free (detect ("decodebin ! " BOTH " ! overlay ! tee name=t ! queue ! "
                  "filesink location=/dev/null t. ! queue",
      "uploads"));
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
  tcase_add_loop_test (
      tests, the_gpu_draws_the_pixels_of_the_cpu, 0, G_N_ELEMENTS (painters));
  tcase_add_test (tests, another_branch_keeps_its_pixels);
  tcase_add_test (tests, the_overlay_downloads_only_for_who_needs_it);
}

SUITE_MAIN (add_tests)
