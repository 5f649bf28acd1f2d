/* What cudaheatmap draws on the video. */

#include "engine/heat/heat-colors.h"
#include "gst/base/gstdetectcaps.h"
#include "tests/elements/scene/walk.h"

/* How many samples of the first component in @box are no longer the ground. */
static guint
count_drawn (Harness *h, GstBuffer *buffer, DetBox box)
{
  const GstVideoInfo *info = &h->info;
  const guint8 ground[] = { WALK_GROUND, WALK_GROUND };
  gsize sample_size = GST_VIDEO_INFO_COMP_DEPTH (info, 0) > 8 ? 2 : 1;
  guint count = 0;

  for (gint y = box.y; y < box.y + box.height; y++)
    for (gint x = box.x; x < box.x + box.width; x++)
      count += gst_buffer_memcmp (buffer,
                   GST_VIDEO_INFO_COMP_OFFSET (info, 0) + y * info->stride[0] +
                       x * GST_VIDEO_INFO_COMP_PSTRIDE (info, 0),
                   ground, sample_size) != 0;
  return count;
}

static const DetBox on_path = { 100, 118, 40, 4 },
                    sky = { 0, 0, HEAT_WIDTH, 90 },
                    corner = { 0, 200, 100, 41 };

GST_START_TEST (draws_on_every_format)
{
  g_auto (GStrv) names = g_strsplit (GST_DETECT_FORMATS, ", ", 0);

  for (gchar **name = names; *name; name++) {
    g_autoptr (Harness) h = new_heat_map ("", *name);
    g_autoptr (GstBuffer) last = walk (h, 28, 48, 1);

    assert_equals_int (count_drawn (h, last, on_path), 40 * 4);
    ck_assert_int_gt (count_drawn (h, last, corner), 2000);
    assert_equals_int (count_drawn (h, last, sky), 0);
  }
}
GST_END_TEST;

GST_START_TEST (a_path_shows_beside_a_hot_spot)
{
  Harness *h = new_heat_map ("opacity=1", "GRAY8");

  for (gint i = 0; i < 300; i++)
    gst_buffer_unref (harness_pass (h, new_walk_frame (h, 0.9, 0.1, 2)));
  g_autoptr (GstBuffer) last = walk (h, 0, 100, 1);
  guint8 gray;

  gst_buffer_extract (last, 120 * h->info.stride[0] + 120, &gray, 1);
  ck_assert_int_gt (gray, 90);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (arrows_show_without_heat)
{
  Harness *h = new_heat_map ("opacity=0 arrows=true", "GRAY8");
  g_autoptr (GstBuffer) last = walk (h, 20, 60, 1);
  DetBox beside_path = { 100, 105, 40, 30 };

  ck_assert_int_gt (count_drawn (h, last, beside_path), 100);
  assert_equals_int (count_drawn (h, last, corner), 0);
  harness_free (h);
}
GST_END_TEST;

/* Wherever the path runs between the rows of arrows. */
GST_START_TEST (arrows_show_on_a_fine_grid)
{
  for (gint y = 116; y < 126; y += 3) {
    g_autoptr (Harness) h =
        new_heat_map ("columns=512 opacity=0 arrows=true", "GRAY8");
    g_autoptr (GstBuffer) last = NULL;

    for (gint percent = 20; percent < 60; percent++) {
      gst_clear_buffer (&last);
      last = harness_pass (
          h, new_walk_frame (h, percent / 100.0, (gdouble) y / HEAT_HEIGHT, 1));
    }
    ck_assert_int_gt (count_drawn (h, last, (DetBox){ 100, y - 1, 40, 2 }), 40);
  }
}
GST_END_TEST;

GST_START_TEST (fading_shows)
{
  Harness *h = new_heat_map ("half-life=1", "GRAY8");
  g_autoptr (GstBuffer) fresh = walk (h, 28, 48, 1);

  assert_equals_int (count_drawn (h, fresh, on_path), 40 * 4);
  h->next_pts += 20 * GST_SECOND;

  /* One or two late timestamps may be strays, which must not wipe the map. */
  for (gint i = 0; i < 3; i++) {
    g_autoptr (GstBuffer) later = harness_pass (
        h, harness_stamp (h, new_frame (&h->info, WALK_GROUND, 0)));

    assert_equals_int (count_drawn (h, later, on_path), i < 2 ? 40 * 4 : 0);
  }
  fail_unless (summarize_heat (h).seconds > 0);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (no_legend_on_a_small_frame)
{
  Harness *h = new_heat_map ("", "GRAY8");

  harness_set_video (h, "GRAY8", 160, 120, "");
  g_autoptr (GstBuffer) last = walk (h, 28, 48, 1);

  assert_equals_int (count_drawn (h, last, (DetBox){ 50, 59, 20, 2 }), 40);
  assert_equals_int (count_drawn (h, last, (DetBox){ 0, 80, 160, 40 }), 0);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (no_copy_unless_it_draws)
{
  Harness *h = new_heat_map ("opacity=0", "I420");

  gst_buffer_unref (walk (h, 20, 30, 1));
  g_autoptr (GstBuffer) shared = new_walk_frame (h, 0.3, 0.5, 1);
  g_autoptr (GstBuffer) out = harness_pass (h, gst_buffer_copy (shared));

  fail_unless (
      gst_buffer_peek_memory (out, 0) == gst_buffer_peek_memory (shared, 0));
  harness_free (h);
}
GST_END_TEST;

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

GST_START_TEST (colors_are_even)
{
  gdouble mean =
      (lightness (det_heat_color (1)) - lightness (det_heat_color (0))) / 10;

  fail_unless (mean > 7);
  for (gint i = 0; i < 10; i++) {
    DetColor color = det_heat_color (i / 10.0);

    ck_assert_int_gt (MIN (color.red, MIN (color.green, color.blue)), 0);
    assert_near (
        lightness (det_heat_color ((i + 1) / 10.0)) - lightness (color), mean,
        0.15 * mean);
  }
}
GST_END_TEST;

static void
add_tests (TCase *tests)
{
  tcase_add_test (tests, draws_on_every_format);
  tcase_add_test (tests, a_path_shows_beside_a_hot_spot);
  tcase_add_test (tests, arrows_show_without_heat);
  tcase_add_test (tests, arrows_show_on_a_fine_grid);
  tcase_add_test (tests, fading_shows);
  tcase_add_test (tests, no_legend_on_a_small_frame);
  tcase_add_test (tests, no_copy_unless_it_draws);
  tcase_add_test (tests, colors_are_even);
}

SUITE_MAIN (add_tests)
