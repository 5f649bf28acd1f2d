/* A million frames, or DETECT_TEST_FRAMES of them, without growth in memory. */

#include "tests/support/memory-gauge.h"
#include "tests/support/targets.h"

static guint
count_frames (void)
{
  const gchar *text = g_getenv ("DETECT_TEST_FRAMES");
  guint64 count = 1000000;

  fail_unless (!text ||
      g_ascii_string_to_unsigned (text, 10, 10, G_MAXINT, &count, NULL));
  return count;
}

static GstPadProbeReturn
count_and_drop (GstPad *pad, GstPadProbeInfo *info, gpointer found)
{
  *(guint *) found += gst_buffer_get_n_meta (
      info->data, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE);
  return GST_PAD_PROBE_DROP;
}

GST_START_TEST (many_frames_keep_memory_flat)
{
  Harness *h = harness_new ("%s ! %s",
      on_backend ("cudapyramid", "max-in-flight=1 scale-factor=1.2"),
      square_detector (HAAR, "max-in-flight=16"));
  guint count = count_frames (), found = 0;
  MemoryGauge warm = { 0 };

  harness_set_video (h, "I420", 20, 20, "");

  g_autoptr (GstBuffer) empty = new_ground_frame (h);
  g_autoptr (GstBuffer) full = new_ground_frame (h);

  paint_target (full, &h->info, 0, 0, TARGET);
  gst_pad_add_probe (
      h->gst->sinkpad, GST_PAD_PROBE_TYPE_BUFFER, count_and_drop, &found, NULL);
  for (guint i = 0; i < count; i++) {
    memory_gauge_watch (&warm, i, count);
    if (gst_pad_push (h->gst->srcpad, gst_buffer_ref (i % 10 ? empty : full)) !=
        GST_FLOW_OK)
      fail ("frame %u was refused", i);
  }
  harness_push_eos (h);
  memory_gauge_watch (&warm, count, count);
  assert_equals_int (found, count / 10);
  harness_free (h);
}
GST_END_TEST;

static void
add_tests (TCase *tests)
{
  tcase_add_test (tests, many_frames_keep_memory_flat);
}

SUITE_MAIN (add_tests)
