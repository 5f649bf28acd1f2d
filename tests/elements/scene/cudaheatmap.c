/* The cudaheatmap element, its drawing and its files. */

#include <glib/gstdio.h>
#include <math.h>

#include "engine/heat/heat-colors.h"
#include "gst/base/gstdetectcaps.h"
#include "tests/elements/scene/walk.h"
#include "tests/support/backend.h"

#define WIDTH 321
#define HEIGHT 241

static gchar *folder, *csv_path, *png_path;

static TestRig *
new_rig (const gchar *properties, GstVideoFormat format)
{
  g_autofree gchar *line =
      g_strconcat ("cudaheatmap name=subject columns=32 ", properties, NULL);
  TestRig *rig = test_rig_new (line);

  test_rig_set_video (rig, format, WIDTH, HEIGHT);
  return rig;
}

static gboolean
save (TestRig *rig)
{
  gboolean saved;

  g_signal_emit_by_name (rig->element, "save", &saved);
  return saved;
}

static TestHeatSummary
summarize (TestRig *rig)
{
  g_object_set (rig->element, "csv-location", csv_path, NULL);
  g_assert_true (save (rig));
  return test_walk_take_csv (csv_path);
}

/* The heat survives a change of size, and one of device. */
static void
test_numbers_at_eos (void)
{
  g_autoptr (TestRig) rig = new_rig ("", GST_VIDEO_FORMAT_I420);

  g_object_set (rig->element, "csv-location", csv_path, NULL);
  gst_buffer_unref (test_walk (rig, 20, 40, 1));
  test_rig_set_video (rig, GST_VIDEO_FORMAT_NV12, 200, 100);
  gst_buffer_unref (test_walk (rig, 40, 50, 1));
  gst_util_set_object_arg (G_OBJECT (rig->element), "backend", "cpu");
  g_object_set (rig->element, "threads", 1, NULL);
  gst_buffer_unref (test_walk (rig, 50, 61, 1));
  gst_harness_push_event (rig->harness, gst_event_new_eos ());

  TestHeatSummary sum = test_walk_take_csv (csv_path);
  g_assert_cmpuint (sum.cells, ==, 32 * 24);
  g_assert_cmpfloat_with_epsilon (sum.seconds, 4.1, 1e-6);
  g_assert_cmpfloat_with_epsilon (sum.centre.x, 0.4, 0.002);
  g_assert_cmpfloat_with_epsilon (sum.centre.y, 0.5, 0.002);
  g_assert_cmpfloat_with_epsilon (sum.velocity.x, 0.1, 0.001);
  g_assert_cmpfloat_with_epsilon (sum.velocity.y, 0, 0.001);
}

static void
test_label_half_life_and_reset (void)
{
  g_autoptr (TestRig) rig = new_rig ("label=person", GST_VIDEO_FORMAT_GRAY8);

  gst_buffer_unref (test_walk (rig, 20, 40, 1));
  g_object_set (rig->element, "label", "face", "half-life", 0.5, NULL);
  gst_buffer_unref (test_walk (rig, 40, 50, 1));
  g_assert_cmpfloat_with_epsilon (summarize (rig).seconds, 2.0 / 4, 1e-5);

  g_object_set (rig->element, "label", "", "half-life", 0.0, NULL);
  g_signal_emit_by_name (rig->element, "reset");
  gst_buffer_unref (test_walk (rig, 70, 73, 1));
  g_assert_cmpfloat_with_epsilon (summarize (rig).seconds, 0.3, 1e-6);
}

static void
test_seek_is_no_leap (void)
{
  g_autoptr (TestRig) rig = new_rig ("", GST_VIDEO_FORMAT_GRAY8);
  GstSegment segment;

  gst_buffer_unref (test_walk (rig, 70, 80, 1));
  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_harness_push_event (rig->harness, gst_event_new_flush_start ());
  gst_harness_push_event (rig->harness, gst_event_new_flush_stop (TRUE));
  gst_harness_push_event (rig->harness, gst_event_new_segment (&segment));
  gst_buffer_unref (test_walk (rig, 10, 20, 1));
  g_assert_cmpfloat_with_epsilon (summarize (rig).velocity.x, 0.1, 0.003);
}

/* How many samples of the first component in @box are no longer the ground. */
static guint
count_drawn (TestRig *rig, GstBuffer *buffer, DetBox box)
{
  const GstVideoInfo *info = &rig->info;
  guint8 ground = TEST_WALK_GROUND;
  guint count = 0;

  for (gint y = box.y; y < box.y + box.height; y++)
    for (gint x = box.x; x < box.x + box.width; x++)
      count += gst_buffer_memcmp (buffer,
                   GST_VIDEO_INFO_COMP_OFFSET (info, 0) + y * info->stride[0] +
                       x * GST_VIDEO_INFO_COMP_PSTRIDE (info, 0),
                   &ground, 1) != 0;
  return count;
}

static const DetBox on_path = { 100, 118, 40, 4 }, sky = { 0, 0, WIDTH, 90 },
                    corner = { 0, 200, 100, 41 };

static void
test_draws_on_every_format (void)
{
  g_auto (GStrv) names = g_strsplit (GST_DETECT_FORMATS, ", ", 0);

  for (gchar **name = names; *name; name++) {
    g_autoptr (TestRig) rig =
        new_rig ("", gst_video_format_from_string (*name));
    g_autoptr (GstBuffer) last = test_walk (rig, 28, 48, 1);

    g_assert_cmpuint (count_drawn (rig, last, on_path), ==, 40 * 4);
    g_assert_cmpuint (count_drawn (rig, last, corner), >, 2000);
    g_assert_cmpuint (count_drawn (rig, last, sky), ==, 0);
  }
}

static void
test_path_shows_beside_hot_spot (void)
{
  g_autoptr (TestRig) rig = new_rig ("opacity=1", GST_VIDEO_FORMAT_GRAY8);

  for (gint i = 0; i < 300; i++)
    gst_buffer_unref (
        test_rig_pass (rig, test_walk_new_frame (rig, 0.9, 0.1, 2)));
  g_autoptr (GstBuffer) last = test_walk (rig, 0, 100, 1);
  guint8 gray;

  gst_buffer_extract (last, 120 * rig->info.stride[0] + 120, &gray, 1);
  g_assert_cmpuint (gray, >, 90);
}

static void
test_arrows_alone (void)
{
  g_autoptr (TestRig) rig =
      new_rig ("opacity=0 arrows=true", GST_VIDEO_FORMAT_GRAY8);
  g_autoptr (GstBuffer) last = test_walk (rig, 20, 60, 1);
  DetBox beside_path = { 100, 105, 40, 30 };

  g_assert_cmpuint (count_drawn (rig, last, beside_path), >, 100);
  g_assert_cmpuint (count_drawn (rig, last, corner), ==, 0);
}

/* Wherever the path runs between the rows of arrows. */
static void
test_arrows_on_a_fine_grid (void)
{
  for (gint y = 116; y < 126; y += 3) {
    g_autoptr (TestRig) rig =
        new_rig ("columns=512 opacity=0 arrows=true", GST_VIDEO_FORMAT_GRAY8);
    g_autoptr (GstBuffer) last = NULL;

    for (gint percent = 20; percent < 60; percent++) {
      gst_clear_buffer (&last);
      last = test_rig_pass (rig,
          test_walk_new_frame (rig, percent / 100.0, (gdouble) y / HEIGHT, 1));
    }
    g_assert_cmpuint (
        count_drawn (rig, last, (DetBox){ 100, y - 1, 40, 2 }), >, 40);
  }
}

static void
test_fading_shows (void)
{
  g_autoptr (TestRig) rig = new_rig ("half-life=1", GST_VIDEO_FORMAT_GRAY8);
  g_autoptr (GstBuffer) fresh = test_walk (rig, 28, 48, 1);

  g_assert_cmpuint (count_drawn (rig, fresh, on_path), ==, 40 * 4);
  rig->next_pts += 20 * GST_SECOND;
  g_autoptr (GstBuffer) faded =
      test_rig_pass (rig, test_rig_new_frame (rig, TEST_WALK_GROUND));

  g_assert_cmpfloat (summarize (rig).seconds, >, 0);
  g_assert_cmpuint (count_drawn (rig, faded, on_path), ==, 0);
}

static void
test_no_legend_on_a_small_frame (void)
{
  g_autoptr (TestRig) rig = new_rig ("", GST_VIDEO_FORMAT_GRAY8);

  test_rig_set_video (rig, GST_VIDEO_FORMAT_GRAY8, 160, 120);
  g_autoptr (GstBuffer) last = test_walk (rig, 28, 48, 1);

  g_assert_cmpuint (count_drawn (rig, last, (DetBox){ 50, 59, 20, 2 }), ==, 40);
  g_assert_cmpuint (count_drawn (rig, last, (DetBox){ 0, 80, 160, 40 }), ==, 0);
}

static void
test_no_copy_unless_it_draws (void)
{
  g_autoptr (TestRig) rig = new_rig ("opacity=0", GST_VIDEO_FORMAT_I420);

  gst_buffer_unref (test_walk (rig, 20, 30, 1));
  g_autoptr (GstBuffer) shared = test_walk_new_frame (rig, 0.3, 0.5, 1);
  g_autoptr (GstBuffer) out = test_rig_pass (rig, gst_buffer_copy (shared));

  g_assert_true (
      gst_buffer_peek_memory (out, 0) == gst_buffer_peek_memory (shared, 0));
}

static void
test_png (void)
{
  g_autoptr (GstElementFactory) encoder = gst_element_factory_find ("pngenc");

  if (!encoder) {
    g_test_skip ("pngenc is missing: install gstreamer1.0-plugins-good");
    return;
  }

  g_autoptr (TestRig) rig = new_rig ("opacity=0", GST_VIDEO_FORMAT_YUY2);
  g_autoptr (GstCaps) png = gst_caps_new_empty_simple ("image/png");
  gchar *data;
  gsize size;

  g_object_set (rig->element, "png-location", png_path, NULL);
  gst_buffer_unref (test_walk (rig, 20, 60, 1));
  g_assert_true (save (rig));
  g_assert_true (g_file_get_contents (png_path, &data, &size, NULL));
  g_assert_cmpint (g_remove (png_path), ==, 0);

  GstHarness *decoder = gst_harness_new ("pngdec");
  gst_harness_set_src_caps (decoder, g_steal_pointer (&png));
  g_autoptr (GstBuffer) picture =
      gst_harness_push_and_pull (decoder, gst_buffer_new_wrapped (data, size));
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (decoder->sinkpad);
  GstVideoInfo info;
  guint8 hot[3], cold[3];

  g_assert_true (gst_video_info_from_caps (&info, caps));
  g_assert_cmpint (info.width, ==, WIDTH);
  g_assert_cmpint (info.height, ==, HEIGHT);
  gst_buffer_extract (picture, 120 * info.stride[0] + 3 * 128, hot, 3);
  gst_buffer_extract (picture, 20 * info.stride[0] + 3 * 128, cold, 3);
  g_assert_cmpuint (MIN (hot[0], hot[1]), >, 220);
  g_assert_cmpuint (cold[0] + cold[1] + cold[2], ==, 0);
  gst_harness_teardown (decoder);
}

static void
test_save_failures (void)
{
  g_autoptr (TestRig) rig = new_rig ("", GST_VIDEO_FORMAT_GRAY8);
  g_autofree gchar *astray = g_build_filename (folder, "no", "heat.csv", NULL);

  g_assert_false (save (rig));
  test_rig_expect (rig, GST_MESSAGE_WARNING, "no frame");
  gst_buffer_unref (test_walk (rig, 20, 23, 1));
  g_assert_false (save (rig));
  test_rig_expect (rig, GST_MESSAGE_WARNING, "csv-location");

  g_object_set (
      rig->element, "png-location", folder, "csv-location", csv_path, NULL);
  g_assert_false (save (rig));
  test_rig_expect (rig, GST_MESSAGE_WARNING, "not a regular file");
  g_assert_cmpfloat_with_epsilon (
      test_walk_take_csv (csv_path).seconds, 0.3, 1e-6);

  g_object_set (
      rig->element, "png-location", NULL, "csv-location", astray, NULL);
  gst_harness_push_event (rig->harness, gst_event_new_eos ());
  test_rig_expect (rig, GST_MESSAGE_ERROR, astray);

  gst_element_set_state (rig->harness->element, GST_STATE_NULL);
  g_assert_cmpfloat_with_epsilon (summarize (rig).seconds, 0.3, 1e-6);
  g_object_set (rig->element, "csv-location", astray, NULL);
  g_assert_cmpint (
      gst_element_set_state (rig->harness->element, GST_STATE_PLAYING), ==,
      GST_STATE_CHANGE_FAILURE);
  test_rig_expect (rig, GST_MESSAGE_ERROR, astray);
  gst_element_set_state (rig->harness->element, GST_STATE_NULL);
  g_object_set (rig->element, "csv-location", NULL, NULL);
  gst_element_set_state (rig->harness->element, GST_STATE_PLAYING);
}

static void
test_warns_once_without_tracks (void)
{
  g_autoptr (TestRig) rig = new_rig ("", GST_VIDEO_FORMAT_GRAY8);

  gst_buffer_unref (test_walk (rig, 10, 90, DET_NONE));
  test_rig_expect (rig, GST_MESSAGE_WARNING, "detecttrack");
}

/* By CIE's L*, which is not the scale that the map was made in. */
static gdouble
lightness (DetColor color)
{
  return 116 *
      cbrt (0.2126 * pow (color.red / 255.0, 2.2) +
          0.7152 * pow (color.green / 255.0, 2.2) +
          0.0722 * pow (color.blue / 255.0, 2.2)) -
      16;
}

static void
test_colors_are_even (void)
{
  gdouble mean =
      (lightness (det_heat_color (1)) - lightness (det_heat_color (0))) / 10;

  g_assert_cmpfloat (mean, >, 7);
  for (gint i = 0; i < 10; i++) {
    DetColor color = det_heat_color (i / 10.0);

    g_assert_cmpuint (MIN (color.red, MIN (color.green, color.blue)), >, 0);
    g_assert_cmpfloat_with_epsilon (
        lightness (det_heat_color ((i + 1) / 10.0)) - lightness (color), mean,
        0.15 * mean);
  }
}

int
main (int argc, char **argv)
{
  test_backend_require ();
  g_test_init (&argc, &argv, NULL);
  gst_init (NULL, NULL);
  /* The plugin registers the metas that the tests put on their frames. */
  gst_object_unref (gst_plugin_load_by_name ("cudadetect"));
  folder = g_dir_make_tmp ("heat é XXXXXX", NULL);
  csv_path = g_build_filename (folder, "heat.csv", NULL);
  png_path = g_build_filename (folder, "heat.png", NULL);

  g_test_add_func ("/cudaheatmap/numbers-at-eos", test_numbers_at_eos);
  g_test_add_func (
      "/cudaheatmap/label-half-life-reset", test_label_half_life_and_reset);
  g_test_add_func ("/cudaheatmap/seek", test_seek_is_no_leap);
  g_test_add_func ("/cudaheatmap/formats", test_draws_on_every_format);
  g_test_add_func ("/cudaheatmap/hot-spot", test_path_shows_beside_hot_spot);
  g_test_add_func ("/cudaheatmap/arrows-alone", test_arrows_alone);
  g_test_add_func ("/cudaheatmap/fine-arrows", test_arrows_on_a_fine_grid);
  g_test_add_func ("/cudaheatmap/fading-shows", test_fading_shows);
  g_test_add_func ("/cudaheatmap/small-frame", test_no_legend_on_a_small_frame);
  g_test_add_func ("/cudaheatmap/no-copy", test_no_copy_unless_it_draws);
  g_test_add_func ("/cudaheatmap/png", test_png);
  g_test_add_func ("/cudaheatmap/save-failures", test_save_failures);
  g_test_add_func ("/cudaheatmap/no-tracks", test_warns_once_without_tracks);
  g_test_add_func ("/cudaheatmap/colors", test_colors_are_even);
  int status = g_test_run ();

  /* This fails if a temporary file was left behind. */
  g_assert_cmpint (g_rmdir (folder), ==, 0);
  return status;
}
