/* A network sees the true colours of every kind of video. */

#include "gst/base/gstdetectcaps.h"
#include "tests/elements/detect/spots.h"

/* A wrong matrix or range moves one of these by far more than the tolerance. */
static const Spot muted[] = { { 8, 8, 0xa82020 }, { 40, 8, 0x209820 },
  { 64, 40, 0x202080 }, { 0 } };

static void
assert_true_colors (Harness *h, GstBuffer *frame, const gchar *what)
{
  g_autoptr (GstBuffer) searched = harness_pass (h, frame);
  g_autoptr (DetResults) results = read_results (searched, &h->info);
  const gchar *found = describe_boxes (searched);

  fail_unless (g_str_equal (found, THREE_BOXES), "%s: %s", what, found);
  for (gint i = 0; i < 3; i++) {
    gint value = muted[i].color >> (16 - 8 * i) & 255;
    gdouble expected = 1 / (1 + exp ((128 - value) / 32.0));
    gdouble actual = OBJECT (results, i)->confidence;

    fail_unless (fabs (actual - expected) < 0.02, "%s, class %d: %g, not %g",
        what, i, actual, expected);
  }
}

static void
pad_layout (GstVideoInfo *info)
{
  gsize offset = 10;

  for (guint i = 0; i < GST_VIDEO_INFO_N_PLANES (info); i++) {
    info->stride[i] += 26 + 4 * i;
    info->offset[i] = offset;
    offset += (gsize) info->stride[i] * info->height + 6;
  }
  info->size = offset;
}

/* Takes @whole, and leaves its metas behind. */
static GstBuffer *
split_memory (GstBuffer *whole, gsize cut)
{
  GstBuffer *parts = gst_buffer_append (
      gst_buffer_copy_region (
          whole, GST_BUFFER_COPY_MEMORY | GST_BUFFER_COPY_DEEP, 0, cut),
      gst_buffer_copy_region (whole, GST_BUFFER_COPY_MEMORY, cut, -1));

  gst_buffer_unref (whole);
  return parts;
}

GST_START_TEST (every_format_and_layout)
{
  g_auto (GStrv) formats = g_strsplit (GST_DETECT_FORMATS, ", ", -1);
  Harness *h = spot_harness_new ("");
  GstVideoInfo *info = &h->info;

  for (gchar **format = formats; *format; format++) {
    if (g_str_has_prefix (*format, "GRAY"))
      continue;
    harness_set_video (h, *format, 96, 63, "");
    assert_true_colors (h, new_spot_frame (h, muted), *format);
    pad_layout (info);
    assert_true_colors (
        h, new_spot_frame (h, muted), text_printf ("padded %s", *format));
    if (GST_VIDEO_INFO_N_PLANES (info) == 1)
      continue;

    GstBuffer *frame =
        split_memory (new_spot_frame (h, muted), info->offset[1]);

    gst_buffer_add_video_meta_full (frame, 0, GST_VIDEO_INFO_FORMAT (info),
        info->width, info->height, GST_VIDEO_INFO_N_PLANES (info), info->offset,
        info->stride);
    assert_true_colors (h, frame, text_printf ("%s in two memories", *format));
  }
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (a_plane_may_span_memories)
{
  Harness *h = spot_harness_new ("");

  harness_set_video (h, "I420", 96, 64, "");
  assert_true_colors (h,
      split_memory (new_spot_frame (h, muted), h->info.offset[2] + 101),
      "I420");
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (every_matrix_and_range)
{
  static const gchar *const formats[] = { "NV12", "YUY2", "P010_10LE" };
  static const gchar *const colorimetries[] = { "bt601", "bt709", "bt2020",
    "smpte240m", "1:4:0:0", "1:3:0:0", "1:6:0:0" };
  Harness *h = spot_harness_new ("");

  for (guint f = 0; f < G_N_ELEMENTS (formats); f++) {
    for (guint c = 0; c < G_N_ELEMENTS (colorimetries); c++) {
      harness_set_video (h, formats[f], 96, 64,
          text_printf (",colorimetry=%s", colorimetries[c]));
      assert_true_colors (h, new_spot_frame (h, muted),
          text_printf ("%s %s", formats[f], colorimetries[c]));
    }
  }
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (luma_range_overrides_the_caps)
{
  Harness *h = spot_harness_new ("luma-range=full");

  harness_set_video (h, "I420", 96, 64, ",colorimetry=bt601");
  h->info.colorimetry.range = GST_VIDEO_COLOR_RANGE_0_255;
  assert_true_colors (h, new_spot_frame (h, muted), "I420");
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (gray_is_all_three_colors)
{
  static const gchar *const names[] = { "red", "green", "blue" };
  Harness *h = spot_harness_new (text_printf ("labels=%s", names[__i__]));

  harness_set_video (h, "GRAY8", 96, 64, "");
  assert_equals_string (
      find_spots (h, SPOTS ({ 8, 8, 0x6c6c6c }, { 40, 8, 0x5c5c5c })),
      text_printf ("%s 8,8 16x16", names[__i__]));
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (a_buffer_without_its_chroma_is_an_error)
{
  Harness *h = spot_harness_new ("max-in-flight=1");

  harness_set_video (h, "NV12", 96, 64, "");

  GstBuffer *frame = new_spot_frame (h, muted);

  if (__i__)
    gst_buffer_remove_meta (frame, &gst_buffer_get_video_meta (frame)->meta);
  gst_buffer_set_size (frame, h->info.size - 1);
  assert_equals_int (gst_harness_push (h->gst, frame), GST_FLOW_ERROR);
  harness_expect (h, GST_MESSAGE_ERROR, "does not hold a 96x64 picture");
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (a_pyramid_shares_its_colors)
{
  static const gchar *const formats[] = { "I420", "BGRx", "P010_10LE" };
  Harness *h = harness_new ("%s ! %s ! queue ! %s",
      on_backend ("cudapyramid", "name=p"),
      square_detector (HAAR, "name=gray min-confidence=1"), spot_detector (""));

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    harness_set_video (h, formats[i], 96, 64, "");
    assert_true_colors (h, new_spot_frame (h, muted), formats[i]);
  }
  assert_equals_int (harness_stat (h, "p", "uploads"), 3);
  assert_equals_int (harness_stat (h, "gray", "shared-frames"), 3);
  assert_equals_int (harness_stat (h, "d", "shared-frames"), 3);
  assert_equals_int (harness_stat (h, "d", "uploads"), 0);
  harness_free (h);
}
GST_END_TEST;

static void
add_tests (TCase *tests)
{
  tcase_add_test (tests, every_format_and_layout);
  tcase_add_test (tests, a_plane_may_span_memories);
  tcase_add_test (tests, every_matrix_and_range);
  tcase_add_test (tests, luma_range_overrides_the_caps);
  tcase_add_loop_test (tests, gray_is_all_three_colors, 0, 3);
  tcase_add_loop_test (tests, a_buffer_without_its_chroma_is_an_error, 0, 2);
  tcase_add_test (tests, a_pyramid_shares_its_colors);
}

SUITE_MAIN (add_tests)
