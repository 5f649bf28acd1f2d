/* The levels that cudapyramid puts on a frame, and how long they last. */

#include <gst/cudadetect/pyramid.h>

#include "tests/support/targets.h"

GST_START_TEST (a_pyramid_on_another_back_end_is_left_alone)
{
  Harness *h = harness_new (
      "cudapyramid backend=cpu ! %s", square_detector (HAAR, "name=d"));

  push_target (h, 8, 8);
  assert_equals_string (pull_boxes (h), target_at (8, 8));
  assert_equals_int (harness_stat (h, "d", "shared-frames"),
      g_str_equal (test_backend_name (), "cpu"));
  harness_free (h);
}
GST_END_TEST;

static GstBuffer *
pull_pyramid (Harness *h)
{
  push_target (h, 8, 8);
  return harness_pull (h);
}

GST_START_TEST (an_application_reads_the_levels)
{
  Harness *h =
      harness_new ("%s", on_backend ("cudapyramid", "levels-per-octave=2"));
  g_autoptr (GstBuffer) frame = pull_pyramid (h);
  static const DetSize sizes[] = { { 96, 64 }, { 68, 45 }, { 48, 32 },
    { 34, 23 }, { 24, 16 } };

  harness_free (h);

  const GstDetectPyramidMeta *pyramid = gst_detect_pyramid_get (frame);
  gboolean on_host = g_str_equal (test_backend_name (), "cpu");

  assert_equals_int (pyramid->cuda_context == NULL, on_host);
  assert_equals_int (pyramid->n_levels, G_N_ELEMENTS (sizes));
  for (guint i = 0; i < pyramid->n_levels; i++) {
    const GstDetectPyramidLevel *level = &pyramid->levels[i];
    gint middle = 16 * level->width / 96;

    assert_equals_int (level->width, sizes[i].width);
    assert_equals_int (level->height, sizes[i].height);
    if (on_host) {
      assert_equals_int (level->data[0], GROUND);
      assert_equals_int (level->data[middle * level->stride + middle], BRIGHT);
    }
  }
}
GST_END_TEST;

GST_START_TEST (the_meta_follows_the_pixels)
{
  Harness *h = harness_new ("%s", on_backend ("cudapyramid", ""));
  g_autoptr (GstBuffer) written = pull_pyramid (h);
  g_autoptr (GstBuffer) released = pull_pyramid (h);
  GstBuffer *shallow = gst_buffer_copy (written);
  g_autoptr (GstBuffer) deep = gst_buffer_copy_deep (written);

  fail_unless (gst_detect_pyramid_get (shallow));
  fail_if (gst_detect_pyramid_get (deep));
  gst_buffer_unref (shallow);

  fail_unless (gst_detect_pyramid_get (written));
  gst_buffer_memset (written, 0, 0, 1);
  fail_if (gst_detect_pyramid_get (written));

  GstMemory *pixels = gst_buffer_peek_memory (released, 0);
  gst_detect_pyramid_remove (released);
  gst_buffer_memset (released, 0, 0, 1);
  assert_equals_pointer (gst_buffer_peek_memory (released, 0), pixels);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (pyramids_are_bounded_and_return)
{
  Harness *h =
      harness_new ("%s ! %s", on_backend ("cudapyramid", "name=p max-frames=3"),
          square_detector (HAAR, ""));
  g_autoptr (GPtrArray) held =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_buffer_unref);

  for (guint i = 0; i < 6; i++) {
    g_ptr_array_add (held, pull_pyramid (h));
    assert_equals_string (describe_boxes (held->pdata[i]), target_at (8, 8));
    assert_equals_int (gst_detect_pyramid_get (held->pdata[i]) != NULL, i < 3);
  }
  assert_equals_int (harness_stat (h, "p", "skipped-frames"), 3);

  const guint8 *level = gst_detect_pyramid_get (held->pdata[0])->levels[1].data;
  g_ptr_array_remove_index (held, 0);

  g_autoptr (GstBuffer) next = pull_pyramid (h);
  fail_unless (gst_detect_pyramid_get (next)->levels[1].data == level);
  harness_free (h);
}
GST_END_TEST;

/* The smallest level is drawn on top, and has the target at half its size. */
GST_START_TEST (show_draws_the_levels)
{
  static const gchar *const formats[] = { "GRAY8", "I420", "UYVY", "BGRx",
    "P010_10LE" };
  Harness *h = harness_new ("%s ! %s",
      on_backend ("cudapyramid", "show=true scale-factor=2"),
      square_detector (HAAR, ""));

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    harness_set_video (
        h, formats[i], 96, 60, i % 2 ? ",interlace-mode=interleaved" : "");

    GstBuffer *frame = new_ground_frame (h);
    paint_target (frame, &h->info, 8, 8, 2 * TARGET);
    paint_target (frame, &h->info, 64, 40, TARGET);
    assert_equals_string (
        find_boxes (h, frame), "square 4,4 16x16; square 64,40 16x16");
  }
  harness_free (h);
}
GST_END_TEST;

static void
add_tests (TCase *tests)
{
  tcase_add_test (tests, a_pyramid_on_another_back_end_is_left_alone);
  tcase_add_test (tests, an_application_reads_the_levels);
  tcase_add_test (tests, the_meta_follows_the_pixels);
  tcase_add_test (tests, pyramids_are_bounded_and_return);
  tcase_add_test (tests, show_draws_the_levels);
}

SUITE_MAIN (add_tests)
