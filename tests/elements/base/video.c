/* Every kind of video gives the boxes of its targets. */

#include "gst/base/gstdetectcaps.h"
#include "tests/support/targets.h"

static void
pad_rows_and_planes (GstVideoInfo *info, gint extra)
{
  gsize offset = 3 * extra;

  for (guint i = 0; i < GST_VIDEO_INFO_N_PLANES (info); i++) {
    info->stride[i] += extra;
    info->offset[i] = offset;
    offset += (gsize) info->stride[i] * info->height;
  }
  info->size = offset;
}

GST_START_TEST (every_format_width_and_stride)
{
  static const gint widths[] = { 96, 97, 99, 719 };
  g_auto (GStrv) formats = g_strsplit (GST_DETECT_FORMATS, ", ", -1);
  Harness *h = harness_new ("%s", square_detector (__i__, ""));

  for (guint w = 0; w < G_N_ELEMENTS (widths); w++) {
    for (guint f = 0; formats[f]; f++) {
      gint right = (widths[w] - 24) / 8 * 8;

      harness_set_video (h, formats[f], widths[w], 65, "");
      for (gint extra = 0; extra <= 26; extra += 26) {
        if (extra > 0)
          pad_rows_and_planes (&h->info, extra);

        GstBuffer *frame = new_ground_frame (h);
        paint_target (frame, &h->info, 8, 8, TARGET);
        paint_target (frame, &h->info, right, 40, TARGET);
        if (extra == 0)
          gst_buffer_remove_meta (
              frame, &gst_buffer_get_video_meta (frame)->meta);

        const gchar *found = find_boxes (h, frame);
        const gchar *first = target_at (8, 8), *second = target_at (right, 40);

        /* A network puts the more confident one first. */
        fail_unless (found == text_printf ("%s; %s", first, second) ||
                (__i__ == CNN &&
                    found == text_printf ("%s; %s", second, first)),
            "%s, %d wide, %d more a row: %s", formats[f], widths[w], extra,
            found);
      }
    }
  }
  harness_free (h);
}
GST_END_TEST;

/* A cascade ignores a square that is less than 22 above its ground. */
GST_START_TEST (gray_values_are_right_in_every_format)
{
  g_auto (GStrv) formats = g_strsplit (GST_DETECT_FORMATS, ", ", -1);
  Harness *h = harness_new ("%s", square_detector (HAAR, ""));

  for (guint f = 0; formats[f]; f++) {
    harness_set_video (h, formats[f], 96, 64, "");

    GstBuffer *frame = new_ground_frame (h);
    paint (
        frame, &h->info, (DetBox){ 12, 12, 8, 8 }, GROUND + 90, GROUND, GROUND);
    paint (frame, &h->info, (DetBox){ 52, 12, 8, 8 }, GROUND, GROUND,
        GROUND + 140);
    fail_unless (find_boxes (h, frame) == target_at (8, 8), "%s", formats[f]);
  }
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (limited_range_is_expanded)
{
  static const struct {
    const gchar *format, *caps, *property;
    gboolean expanded;
  } cases[] = {
    { "I420", "", "", TRUE },
    { "I420", ",colorimetry=1:4:0:0", "", FALSE },
    { "I420", ",colorimetry=1:0:0:0", "", FALSE },
    { "I420", ",colorimetry=2:0:0:0", "", TRUE },
    { "I420", "", "luma-range=full", FALSE },
    { "I420", ",colorimetry=1:4:0:0", "luma-range=limited", TRUE },
    { "P010_10LE", "", "", TRUE },
    { "P010_10LE", ",colorimetry=1:4:0:0", "", FALSE },
    { "Y444_12LE", "", "", TRUE },
    { "Y444_12LE", ",colorimetry=1:0:0:0", "", FALSE },
    { "GRAY8", ",colorimetry=bt601", "", FALSE },
    { "GRAY8", "", "luma-range=limited", TRUE },
    { "RGB", "", "luma-range=limited", FALSE },
  };
  const gint faint = GROUND + 20;

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Harness) h =
        harness_new ("%s", square_detector (HAAR, cases[i].property));

    harness_set_video (h, cases[i].format, 96, 64, cases[i].caps);

    GstBuffer *frame = new_ground_frame (h);
    paint (frame, &h->info, (DetBox){ 12, 12, 8, 8 }, faint, faint, faint);
    assert_equals_string (
        find_boxes (h, frame), cases[i].expanded ? target_at (8, 8) : "");
  }
}
GST_END_TEST;

/* A target at 40,24 that is 90 counts warmer than its ground, beside a dead and
 * a stuck pixel. */
static GstBuffer *
new_thermal_frame (Harness *h, gint ground)
{
  GstBuffer *buffer = new_ground_frame (h);
  GstVideoFrame frame;

  fail_unless (gst_video_frame_map (&frame, &h->info, buffer, GST_MAP_WRITE));
  for (gint y = 0; y < h->info.height; y++)
    for (gint x = 0; x < h->info.width; x++)
      set_sample (&frame, 0, x, y,
          ground + 90 * (x >= 44 && x < 52 && y >= 28 && y < 36));
  set_sample (&frame, 0, 0, 0, 0);
  set_sample (&frame, 0, 95, 0, G_MAXUINT16);
  gst_video_frame_unmap (&frame);
  return buffer;
}

GST_START_TEST (a_narrow_band_is_stretched_on_request)
{
  Harness *h = harness_new ("%s", square_detector (__i__ / 2, "name=d"));

  harness_set_video (h, __i__ % 2 ? "GRAY16_BE" : "GRAY16_LE", 96, 64, "");
  for (gint i = 0; i < 2; i++)
    assert_equals_string (find_boxes (h, new_thermal_frame (h, 7700)), "");
  harness_expect (h, GST_MESSAGE_WARNING, "stretch=true");

  g_object_set (harness_get (h, "d"), "stretch", TRUE, NULL);
  for (gint ground = 7700; ground < 65000; ground += 28000)
    assert_equals_string (
        find_boxes (h, new_thermal_frame (h, ground)), target_at (40, 24));
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (size_changes_with_frames_in_flight)
{
  static const DetSize sizes[] = { { 96, 64 }, { 320, 240 }, { 48, 40 },
    { 640, 48 }, { 96, 64 } };
  Harness *h = harness_new ("%s", square_detector (__i__, "max-in-flight=4"));

  for (guint i = 0; i < 3 * G_N_ELEMENTS (sizes); i++) {
    DetSize size = sizes[i / 3];

    if (i % 3 == 0)
      harness_set_video (
          h, i % 2 ? "NV12" : "BGR", size.width, size.height, "");
    push_target (h, size.width - 24, size.height - 24);
  }
  for (guint i = 0; i < 3 * G_N_ELEMENTS (sizes); i++)
    assert_equals_string (pull_boxes (h),
        target_at (sizes[i / 3].width - 24, sizes[i / 3].height - 24));
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (frames_smaller_than_the_window_pass)
{
  static const DetSize sizes[] = { { 1, 1 }, { 15, 15 }, { 2, 300 },
    { 300, 2 } };
  Harness *h = harness_new (
      "%s ! %s", on_backend ("cudapyramid", ""), square_detector (__i__, ""));

  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++) {
    harness_set_video (h, "I420", sizes[i].width, sizes[i].height, "");
    assert_equals_string (find_boxes (h, new_ground_frame (h)), "");
  }
  harness_set_video (h, "I420", 32, 32, "");
  push_target (h, 8, 8);
  assert_equals_string (pull_boxes (h), target_at (8, 8));
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (boxes_are_in_stored_pixels)
{
  static const gchar *const caps[] = { ",interlace-mode=interleaved",
    ",interlace-mode=mixed", ",pixel-aspect-ratio=16/11",
    ",pixel-aspect-ratio=1/2" };
  Harness *h = harness_new ("%s", square_detector (__i__, ""));

  for (guint i = 0; i < G_N_ELEMENTS (caps); i++) {
    harness_set_video (h, "I420", 96, 64, caps[i]);
    push_target (h, 56, 24);
    assert_equals_string (pull_boxes (h), target_at (56, 24));
  }
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (luma_may_span_memories)
{
  Harness *h = harness_new (
      "%s ! %s", on_backend ("cudapyramid", ""), square_detector (__i__, ""));
  g_autoptr (GstBuffer) whole = new_ground_frame (h);
  const gsize cut = 96 * 31 + 5;

  paint_target (whole, &h->info, 24, 24, TARGET);
  assert_equals_string (
      find_boxes (h,
          gst_buffer_append (
              gst_buffer_copy_region (
                  whole, GST_BUFFER_COPY_MEMORY | GST_BUFFER_COPY_DEEP, 0, cut),
              gst_buffer_copy_region (whole, GST_BUFFER_COPY_MEMORY, cut, -1))),
      target_at (24, 24));
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (pixels_are_not_copied_after_a_tee)
{
  Harness *h = harness_new ("%s ! %s ! %s", on_backend ("cudapyramid", ""),
      square_detector (HAAR, ""), square_detector (HOG, ""));

  for (gint i = 0; i < 10; i++) {
    g_autoptr (GstBuffer) other_branch = new_ground_frame (h);

    paint_target (other_branch, &h->info, 8, 8, TARGET);

    g_autoptr (GstBuffer) result =
        harness_pass (h, gst_buffer_ref (other_branch));
    assert_equals_pointer (gst_buffer_peek_memory (result, 0),
        gst_buffer_peek_memory (other_branch, 0));
    assert_equals_string (
        describe_boxes (result), "square 8,8 16x16; square 8,8 16x16");
    assert_equals_string (describe_boxes (other_branch), "");
  }
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (a_short_buffer_is_an_error)
{
  Harness *h =
      harness_new ("%s", square_detector (__i__ / 2, "max-in-flight=1"));

  assert_equals_int (
      gst_harness_push (h->gst,
          gst_buffer_new_allocate (NULL, __i__ % 2 ? 96 * 64 - 1 : 0, NULL)),
      GST_FLOW_ERROR);
  harness_expect (h, GST_MESSAGE_ERROR, "does not hold a 96x64 picture");
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (a_frame_past_the_limits_is_an_error)
{
  Harness *h =
      harness_new ("%s", square_detector (HAAR, "max-in-flight=1 upscale=16"));

  harness_set_video (h, "GRAY8", 2000, 32, "");
  assert_equals_int (push_target (h, 8, 8), GST_FLOW_ERROR);
  harness_expect (h, GST_MESSAGE_ERROR, "32000x512");

  g_autoptr (GstCaps) wide =
      gst_caps_from_string ("video/x-raw,format=GRAY8,width=20000,height=8");
  gst_harness_push_event (h->gst, gst_event_new_caps (wide));
  harness_expect (h, GST_MESSAGE_ERROR, "20000x8");
  harness_free (h);
}
GST_END_TEST;

static void
add_tests (TCase *tests)
{
  tcase_add_loop_test (tests, every_format_width_and_stride, 0, N_DETECTORS);
  tcase_add_test (tests, gray_values_are_right_in_every_format);
  tcase_add_test (tests, limited_range_is_expanded);
  tcase_add_loop_test (
      tests, a_narrow_band_is_stretched_on_request, 0, 2 * N_DETECTORS);
  tcase_add_loop_test (
      tests, size_changes_with_frames_in_flight, 0, N_DETECTORS);
  tcase_add_loop_test (
      tests, frames_smaller_than_the_window_pass, 0, N_DETECTORS);
  tcase_add_loop_test (tests, boxes_are_in_stored_pixels, 0, N_DETECTORS);
  tcase_add_loop_test (tests, luma_may_span_memories, 0, N_DETECTORS);
  tcase_add_test (tests, pixels_are_not_copied_after_a_tee);
  tcase_add_loop_test (tests, a_short_buffer_is_an_error, 0, 2 * N_DETECTORS);
  tcase_add_test (tests, a_frame_past_the_limits_is_an_error);
}

SUITE_MAIN (add_tests)
