/* Neither cudapyramid nor other detectors change a detector's results. */

#include "tests/support/targets.h"

#define FRAMES 3

static const gchar *
lenient_haar (gint window, const gchar *properties)
{
  return on_backend ("cudahaar",
      text_printf ("model=%s min-neighbors=1 %s", square_cascade (window, 0.4),
          properties));
}

static const gchar *
lenient_hog (gint window, const gchar *properties)
{
  return on_backend ("cudahog",
      text_printf ("model=%s window-width=%d window-height=%d min-neighbors=1 "
                   "hit-threshold=-2 %s",
          square_weights (window), window, window, properties));
}

static const gchar *
moving_ball (const gchar *format, const gchar *chain)
{
  return text_printf ("videotestsrc pattern=ball num-buffers=%d ! "
                      "video/x-raw,format=%s,width=161,height=120 ! %s ! "
                      "detectjson ! fakesink name=out",
      FRAMES, format, chain);
}

/* Each of the three detectors must find something in every frame. */
static gchar *
run_three_detectors (
    const gchar *format, const gchar *before, GstElement **pipeline)
{
  *pipeline = playback_new ("%s",
      moving_ball (format,
          text_printf ("%s ! %s ! %s ! %s", before,
              lenient_haar (16, "name=a label=a"),
              lenient_haar (24, "name=b label=b scale-factor=1.21"),
              lenient_hog (32, "name=c label=c"))));

  gchar *json = playback_to_text (*pipeline);
  g_auto (GStrv) lines = g_strsplit (json, "\n", 0);

  assert_equals_int (g_strv_length (lines), FRAMES + 1);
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
        on_backend ("cudapyramid name=p", cases[i].properties), &helped);

    assert_equals_string (actual, expected);
    assert_equals_int (sum_stat (alone, "uploads"), 3 * FRAMES);
    assert_equals_int (sum_stat (alone, "reused-levels"), 0);
    assert_equals_int (element_stat (helped, "p", "uploads"), FRAMES);
    assert_equals_int (
        sum_stat (helped, "uploads"), cases[i].shared ? 0 : 3 * FRAMES);
    if (i == 0)
      fail_unless (element_stat (helped, "a", "reused-levels") >= 20 * FRAMES);
  }
}
GST_END_TEST;

GST_START_TEST (a_filter_that_writes_pixels_voids_the_pyramid)
{
  const gchar *filters[] = { "videobalance contrast=0.6 brightness=0.1",
    "gamma gamma=3", "videoflip video-direction=horiz", "videocrop left=9",
    text_printf ("%s ! overlay", lenient_haar (20, "")) };

  for (guint i = 0; i < G_N_ELEMENTS (filters); i++) {
    g_autoptr (GstElement) alone = NULL;
    g_autoptr (GstElement) helped = NULL;
    g_autofree gchar *expected =
        run_three_detectors ("I420", filters[i], &alone);
    g_autofree gchar *actual = run_three_detectors ("I420",
        text_printf ("%s ! %s", on_backend ("cudapyramid", ""), filters[i]),
        &helped);

    assert_equals_string (actual, expected);
    assert_equals_int (sum_stat (helped, "shared-frames"), 0);
  }
}
GST_END_TEST;

GST_START_TEST (sixteen_detectors_equal_their_solo_runs)
{
  g_autoptr (GPtrArray) solos = g_ptr_array_new_with_free_func (g_free);
  GstElement *pipelines[16];
  GThread *threads[16];

  for (gint i = 0; i < 16; i++) {
    const gchar *line = moving_ball ("I420",
        i < 10 ? lenient_haar (12 + 4 * i, "min-neighbors=0")
               : lenient_hog (24 + 8 * (i - 10), "hit-threshold=-4"));
    g_autoptr (GstElement) solo = playback_new ("%s", line);
    gchar *json = playback_to_text (solo);

    assert_contains (json, "\"label\"");
    g_ptr_array_add (solos, json);
    pipelines[i] = playback_new ("%s", line);
  }
  for (gint i = 0; i < 16; i++)
    threads[i] =
        g_thread_new (NULL, (GThreadFunc) playback_to_text, pipelines[i]);
  for (gint i = 0; i < 16; i++) {
    g_autofree gchar *json = g_thread_join (threads[i]);

    assert_equals_string (json, solos->pdata[i]);
    gst_object_unref (pipelines[i]);
  }
}
GST_END_TEST;

static void
add_tests (TCase *tests)
{
  tcase_add_test (tests, three_detectors_share_one_upload);
  tcase_add_test (tests, a_filter_that_writes_pixels_voids_the_pyramid);
  tcase_add_test (tests, sixteen_detectors_equal_their_solo_runs);
}

SUITE_MAIN (add_tests)
