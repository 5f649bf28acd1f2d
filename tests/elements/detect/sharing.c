/* Neither cudapyramid nor other detectors change a detector's results. */

#include <gst/cudadetect/pyramid.h>

#include "tests/elements/detect/fixture.h"
#include "tests/support/backend.h"

#define FRAMES 3

static const gchar *
lenient_haar (gint window, const gchar *properties)
{
  return fixture_element ("cudahaar",
      fixture_text ("model=%s min-neighbors=1 %s",
          fixture_cascade (window, 0.4), properties));
}

static const gchar *
lenient_hog (gint window, const gchar *properties)
{
  return fixture_element ("cudahog",
      fixture_text ("model=%s window-width=%d window-height=%d min-neighbors=1 "
                    "hit-threshold=-2 %s",
          fixture_weights (window), window, window, properties));
}

static const gchar *
moving_ball (const gchar *format, const gchar *chain)
{
  return fixture_text ("videotestsrc pattern=ball num-buffers=%d ! "
                       "video/x-raw,format=%s,width=161,height=120 ! %s ! "
                       "detectjson ! fakesink name=out",
      FRAMES, format, chain);
}

/* Each of the three detectors must find something in every frame. */
static gchar *
run_three_detectors (
    const gchar *format, const gchar *before, GstElement **pipeline)
{
  *pipeline = launch ("%s",
      moving_ball (format,
          fixture_text ("%s ! %s ! %s ! %s", before,
              lenient_haar (16, "name=a label=a"),
              lenient_haar (24, "name=b label=b scale-factor=1.21"),
              lenient_hog (32, "name=c label=c"))));

  gchar *json = play_to_text (*pipeline);
  g_auto (GStrv) lines = g_strsplit (json, "\n", 0);

  fail_unless_equals_int (g_strv_length (lines), FRAMES + 1);
  for (gint i = 0; i < FRAMES; i++) {
    assert_contains (lines[i], "\"label\":\"a\"");
    assert_contains (lines[i], "\"label\":\"b\"");
    assert_contains (lines[i], "\"label\":\"c\"");
  }
  return json;
}

static guint64
sum_stat (GstElement *pipeline, const gchar *field)
{
  return element_stat (pipeline, "a", field) +
      element_stat (pipeline, "b", field) + element_stat (pipeline, "c", field);
}

GST_START_TEST (three_detectors_share_one_upload)
{
  static const struct {
    const gchar *format, *properties;
    gboolean shared;
  } cases[] = {
    { "I420", "", TRUE },
    { "GRAY8", "", TRUE },
    { "BGRx", "scale-factor=1.05", TRUE },
    { "YUY2", "levels-per-octave=3", TRUE },
    { "I420", "luma-range=full", FALSE },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstElement) alone = NULL;
    g_autoptr (GstElement) helped = NULL;
    g_autofree gchar *expected =
        run_three_detectors (cases[i].format, "identity", &alone);
    g_autofree gchar *actual = run_three_detectors (cases[i].format,
        fixture_element ("cudapyramid name=p", cases[i].properties), &helped);

    fail_unless_equals_string (actual, expected);
    fail_unless_equals_int (sum_stat (alone, "uploads"), 3 * FRAMES);
    fail_unless_equals_int (sum_stat (alone, "reused-levels"), 0);
    fail_unless_equals_int (element_stat (helped, "p", "uploads"), FRAMES);
    fail_unless_equals_int (
        sum_stat (helped, "uploads"), cases[i].shared ? 0 : 3 * FRAMES);
    if (i == 0)
      fail_unless (element_stat (helped, "a", "reused-levels") >= 20 * FRAMES);
  }
}
END_TEST;

GST_START_TEST (a_filter_that_writes_pixels_voids_the_pyramid)
{
  const gchar *filters[] = { "videobalance contrast=0.6 brightness=0.1",
    "gamma gamma=3", "videoflip video-direction=horiz", "videocrop left=9",
    fixture_text ("%s ! overlay", lenient_haar (20, "")) };

  for (guint i = 0; i < G_N_ELEMENTS (filters); i++) {
    g_autoptr (GstElement) alone = NULL;
    g_autoptr (GstElement) helped = NULL;
    g_autofree gchar *expected =
        run_three_detectors ("I420", filters[i], &alone);
    g_autofree gchar *actual = run_three_detectors ("I420",
        fixture_text (
            "%s ! %s", fixture_element ("cudapyramid", ""), filters[i]),
        &helped);

    fail_unless_equals_string (actual, expected);
    fail_unless_equals_int (sum_stat (helped, "shared-frames"), 0);
  }
}
END_TEST;

GST_START_TEST (a_pyramid_on_another_back_end_is_left_alone)
{
  g_autoptr (Rig) rig = rig_new (
      "cudapyramid backend=cpu ! %s", fixture_detector (HAAR, "name=d"));

  rig_push_target (rig, 8, 8);
  fail_unless_equals_string (rig_pull (rig), target_at (8, 8));
  fail_unless_equals_int (rig_stat (rig, "d", "shared-frames"),
      g_str_equal (test_backend_name (), "cpu"));
}
END_TEST;

static GstBuffer *
pull_pyramid (Rig *rig)
{
  rig_push_target (rig, 8, 8);
  return gst_harness_pull (rig->harness);
}

GST_START_TEST (an_application_reads_the_levels)
{
  Rig *rig =
      rig_new ("%s", fixture_element ("cudapyramid", "levels-per-octave=2"));
  g_autoptr (GstBuffer) frame = pull_pyramid (rig);
  static const DetSize sizes[] = { { 96, 64 }, { 68, 45 }, { 48, 32 },
    { 34, 23 }, { 24, 16 } };

  rig_free (rig);

  const GstDetectPyramidMeta *pyramid = gst_detect_pyramid_get (frame);
  gboolean on_host = g_str_equal (test_backend_name (), "cpu");

  fail_unless_equals_int (pyramid->cuda_context == NULL, on_host);
  fail_unless_equals_int (pyramid->n_levels, G_N_ELEMENTS (sizes));
  for (guint i = 0; i < pyramid->n_levels; i++) {
    const GstDetectPyramidLevel *level = &pyramid->levels[i];
    gint middle = 16 * level->width / 96;

    fail_unless_equals_int (level->width, sizes[i].width);
    fail_unless_equals_int (level->height, sizes[i].height);
    if (on_host) {
      fail_unless_equals_int (level->data[0], GROUND);
      fail_unless_equals_int (
          level->data[middle * level->stride + middle], GROUND + 150);
    }
  }
}
END_TEST;

GST_START_TEST (the_meta_follows_the_pixels)
{
  g_autoptr (Rig) rig = rig_new ("%s", fixture_element ("cudapyramid", ""));
  g_autoptr (GstBuffer) written = pull_pyramid (rig);
  g_autoptr (GstBuffer) released = pull_pyramid (rig);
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
  fail_unless_equals_pointer (gst_buffer_peek_memory (released, 0), pixels);
}
END_TEST;

GST_START_TEST (pyramids_are_bounded_and_return)
{
  g_autoptr (Rig) rig = rig_new ("%s ! %s",
      fixture_element ("cudapyramid", "name=p max-frames=3"),
      fixture_detector (HAAR, ""));
  g_autoptr (GPtrArray) held =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_buffer_unref);

  for (guint i = 0; i < 6; i++) {
    g_ptr_array_add (held, pull_pyramid (rig));
    fail_unless_equals_string (describe (held->pdata[i]), target_at (8, 8));
    fail_unless_equals_int (
        gst_detect_pyramid_get (held->pdata[i]) != NULL, i < 3);
  }
  fail_unless_equals_int (rig_stat (rig, "p", "skipped-frames"), 3);

  const guint8 *level = gst_detect_pyramid_get (held->pdata[0])->levels[1].data;
  g_ptr_array_remove_index (held, 0);

  g_autoptr (GstBuffer) next = pull_pyramid (rig);
  fail_unless (gst_detect_pyramid_get (next)->levels[1].data == level);
}
END_TEST;

/* The target appears at half its size in the smallest level, which is on top.
 */
GST_START_TEST (show_draws_the_levels)
{
  static const gchar *const formats[] = { "GRAY8", "I420", "UYVY", "BGRx",
    "P010_10LE" };
  g_autoptr (Rig) rig = rig_new ("%s ! %s",
      fixture_element ("cudapyramid", "show=true scale-factor=2"),
      fixture_detector (HAAR, ""));

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    rig_set_video (
        rig, formats[i], 96, 60, i % 2 ? ",interlace-mode=interleaved" : "");

    GstBuffer *frame = rig_frame (rig);
    paint_target (frame, &rig->info, 8, 8, 2 * TARGET);
    paint_target (frame, &rig->info, 64, 40, TARGET);
    fail_unless_equals_string (
        rig_process (rig, frame), "square 4,4 16x16; square 64,40 16x16");
  }
}
END_TEST;

GST_START_TEST (sixteen_detectors_equal_their_solo_runs)
{
  g_autoptr (GPtrArray) solos = g_ptr_array_new_with_free_func (g_free);
  GstElement *pipelines[16];
  GThread *threads[16];

  for (gint i = 0; i < 16; i++) {
    const gchar *line = moving_ball ("I420",
        i < 10 ? lenient_haar (12 + 4 * i, "min-neighbors=0")
               : lenient_hog (24 + 8 * (i - 10), "hit-threshold=-4"));
    g_autoptr (GstElement) solo = launch ("%s", line);
    gchar *json = play_to_text (solo);

    assert_contains (json, "\"label\"");
    g_ptr_array_add (solos, json);
    pipelines[i] = launch ("%s", line);
  }
  for (gint i = 0; i < 16; i++)
    threads[i] = g_thread_new (NULL, (GThreadFunc) play_to_text, pipelines[i]);
  for (gint i = 0; i < 16; i++) {
    g_autofree gchar *json = g_thread_join (threads[i]);

    fail_unless_equals_string (json, solos->pdata[i]);
    gst_object_unref (pipelines[i]);
  }
}
END_TEST;

static Suite *
make_suite (void)
{
  Suite *suite = suite_create ("sharing");
  TCase *tests = tcase_create ("general");

  suite_add_tcase (suite, tests);
  tcase_add_test (tests, three_detectors_share_one_upload);
  tcase_add_test (tests, a_filter_that_writes_pixels_voids_the_pyramid);
  tcase_add_test (tests, a_pyramid_on_another_back_end_is_left_alone);
  tcase_add_test (tests, an_application_reads_the_levels);
  tcase_add_test (tests, the_meta_follows_the_pixels);
  tcase_add_test (tests, pyramids_are_bounded_and_return);
  tcase_add_test (tests, show_draws_the_levels);
  tcase_add_test (tests, sixteen_detectors_equal_their_solo_runs);
  return suite;
}

int
main (int argc, char **argv)
{
  return fixture_run (make_suite, argc, argv);
}
