/* The engine's drawing on GStreamer's frames, without an element. */

#include "engine/draw/font.h"
#include "gst/base/gstdetectcaps.h"
#include "gst/base/gstdetectdrawing.h"
#include "tests/support/buffers.h"
#include "tests/support/suite.h"

static void
run_drawing (
    const DetDrawing *drawing, GstBuffer *buffer, const GstVideoInfo *info)
{
  g_autoptr (DetDevice) cpu = det_cpu_device_open (1);

  fail_unless (gst_detect_drawing_run (drawing, cpu, buffer, info, NULL));
}

/* Paints @color, and has GStreamer's converter say what it shows. */
static void
check_color (const GstVideoInfo *info, DetColor color, gboolean as_layer)
{
  GstVideoInfo rgba = video_info ("RGBA", info->width, info->height);
  g_autoptr (GstBuffer) painted = new_frame (info, 0, 0);
  g_autoptr (GstBuffer) converted = new_frame (&rgba, 0, 0);
  GstVideoConverter *converter = gst_video_converter_new (info, &rgba,
      gst_structure_new ("options", GST_VIDEO_CONVERTER_OPT_DITHER_METHOD,
          GST_TYPE_VIDEO_DITHER_METHOD, GST_VIDEO_DITHER_NONE, NULL));
  g_autoptr (DetDrawing) drawing = det_drawing_new ();
  DetInk inks[DET_LAYER_LEVELS] = { 0 };
  guint8 level = 1;
  GstVideoFrame from, to;
  const guint8 *shown;

  gst_detect_drawing_begin (drawing, info);
  inks[level] = det_drawing_ink (drawing, color);
  if (as_layer)
    det_drawing_layer (drawing, (DetBox){ 0, 0, info->width, info->height },
        (DetDrawnLayer){ { &level, 1, 1, 1 }, inks });
  else
    det_drawing_fill (drawing, (DetBox){ 0, 0, 9, 9 }, color);
  run_drawing (drawing, painted, info);
  fail_unless (gst_video_frame_map (&from, info, painted, GST_MAP_READ));
  fail_unless (gst_video_frame_map (&to, &rgba, converted, GST_MAP_WRITE));
  gst_video_converter_frame (converter, &from, &to);

  shown = (guint8 *) to.data[0] + rgba.size - 4;
  for (gint i = 0; i < (GST_VIDEO_INFO_HAS_ALPHA (info) ? 4 : 3); i++)
    fail_unless (ABS (shown[i] - ((guint8 *) &color)[i]) <= 4,
        "%s shows %d for %d", GST_VIDEO_INFO_NAME (info), shown[i],
        ((guint8 *) &color)[i]);
  gst_video_frame_unmap (&from);
  gst_video_frame_unmap (&to);
  gst_video_converter_free (converter);
}

GST_START_TEST (colors_follow_matrix_and_range)
{
  g_auto (GStrv) formats = g_strsplit (GST_DETECT_FORMATS, ", ", -1);
  const gchar *colorimetries[] = { "bt601", "bt709", "1:4:0:0", "2:6:0:0" };
  const DetColor colors[] = { { 200, 40, 90, 255 }, { 0, 0, 255, 255 } };

  for (gchar **format = formats; *format; format++) {
    for (guint i = 0; i < 2 * G_N_ELEMENTS (colorimetries); i++) {
      GstVideoInfo info = video_info (*format, 5, 3);

      if (GST_VIDEO_INFO_IS_YUV (&info))
        gst_video_colorimetry_from_string (
            &info.colorimetry, colorimetries[i / 2]);
      check_color (&info,
          GST_VIDEO_INFO_IS_GRAY (&info) ? (DetColor){ 240, 240, 240, 255 }
                                         : colors[i % 2],
          i % 2);
    }
  }
}
GST_END_TEST;

static GstBuffer *
draw_lines (const GstVideoInfo *info)
{
  GstBuffer *buffer = new_frame (info, 200, 0);
  g_autoptr (DetDrawing) drawing = det_drawing_new ();

  gst_detect_drawing_begin (drawing, info);
  det_drawing_arrow (drawing, -3, 2, 20, 29, 3, (DetColor){ 255, 0, 90, 200 });
  run_drawing (drawing, buffer, info);
  return buffer;
}

/* Four-byte pixels are blended whole, and the others by the sample. */
GST_START_TEST (lines_are_the_same_in_every_rgb_order)
{
  const gchar *formats[] = { "BGRx", "xRGB", "RGBA", "ABGR" };
  GstVideoInfo rgb = video_info ("RGB", 32, 32);
  GstVideoInfo info = video_info (formats[__i__], 32, 32);
  g_autoptr (GstBuffer) expected = draw_lines (&rgb);
  g_autoptr (GstBuffer) drawn = draw_lines (&info);
  guint n_drawn = 0;

  for (gint i = 0; i < 32 * 32 * 3; i++) {
    guint8 value;

    gst_buffer_extract (expected, i, &value, 1);
    n_drawn += value != 200;
    fail_if (gst_buffer_memcmp (
        drawn, i / 3 * 4 + info.finfo->poffset[i % 3], &value, 1));
  }
  ck_assert_int_gt (n_drawn, 300);
}
GST_END_TEST;

GST_START_TEST (the_built_in_font_tells_all_characters_apart)
{
  g_autoptr (GHashTable) seen = g_hash_table_new_full (
      g_bytes_hash, g_bytes_equal, (GDestroyNotify) g_bytes_unref, NULL);

  for (gchar text[] = " "; text[0] <= '~'; text[0]++) {
    DetPlane mask = det_stroke_font_render (text, 14);

    fail_unless (g_hash_table_add (seen,
                     g_bytes_new_take (mask.data, mask.stride * mask.height)),
        "%s", text);
  }
}
GST_END_TEST;

static void
add_tests (TCase *tests)
{
  tcase_add_test (tests, colors_follow_matrix_and_range);
  tcase_add_loop_test (tests, lines_are_the_same_in_every_rgb_order, 0, 4);
  tcase_add_test (tests, the_built_in_font_tells_all_characters_apart);
}

SUITE_MAIN (add_tests)
