/* The pixel routines: SIMD against scalar. */

#include "cpu/pixels.h"

#include "tests/cpu/checkasm.h"

static const struct {
  const gchar *name;
  DetLumaFormat format;
} formats[] = {
  { "I420", { DET_LUMA_8_BIT, 1, { 0 }, 0, true } },
  { "YUY2, full range", { DET_LUMA_8_BIT, 2, { 0 }, 0, false } },
  { "UYVY", { DET_LUMA_8_BIT, 2, { 1 }, 0, true } },
  { "AYUV", { DET_LUMA_8_BIT, 4, { 1 }, 0, true } },
  { "P010", { DET_LUMA_10_BIT, 2, { 0 }, 6, true } },
  { "P010, full range", { DET_LUMA_10_BIT, 2, { 0 }, 6, false } },
  { "I420_10LE", { DET_LUMA_10_BIT, 2, { 0 }, 0, true } },
  { "I420_10LE, full range", { DET_LUMA_10_BIT, 2, { 0 }, 0, false } },
  { "RGB", { DET_LUMA_RGB, 3, { 0, 1, 2 }, 0, false } },
  { "BGRx", { DET_LUMA_RGB, 4, { 2, 1, 0 }, 0, false } },
  { "xRGB", { DET_LUMA_RGB, 4, { 1, 2, 3 }, 0, false } },
};

static DetPixelRoutines scalar, simd;

static void
compare_luma (const DetLumaFormat *format, const guint8 *row, gint width)
{
  g_auto (CheckOutput) expected = check_output_new (width);
  g_auto (CheckOutput) actual = check_output_new (width);

  scalar.luma (format, row, expected.data, width);
  simd.luma (format, row, actual.data, width);
  check_outputs_equal (actual, expected);
}

static void
test_luma_widths (void)
{
  if (!check_has_simd ())
    return;
  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    for (gint width = 1; width < 100; width++) {
      g_autofree guint8 *row = check_input_new (
          width * formats[i].format.pixel_bytes, width % CHECK_N_PATTERNS);

      compare_luma (&formats[i].format, row, width);
    }
  }
}

static void
test_luma_values (void)
{
  const gint width = 65536 + 32;

  if (!check_has_simd ())
    return;
  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    const DetLumaFormat *format = &formats[i].format;
    g_autofree guint8 *row =
        check_input_new (width * format->pixel_bytes, CHECK_RANDOM);
    guint8 gray[1920];

    CHECK_TIME (
        "scalar luma, 1920 pixels", scalar.luma (format, row, gray, 1920));
    CHECK_TIME (formats[i].name, simd.luma (format, row, gray, 1920));
    compare_luma (format, row, width);

    for (gint x = 0; x < width; x++)
      ((guint16 *) row)[x * format->pixel_bytes / 2] = x;
    compare_luma (format, row, width);
  }
}

static DetPlane
plane_new (gint width, gint height, CheckPattern pattern)
{
  gint stride = width + g_test_rand_int_range (0, 3);

  return (DetPlane){ check_input_new (stride * (height - 1) + width, pattern),
    stride, width, height };
}

static void
compare_resize (const DetPlane *source, DetSize size, const DetBox *part)
{
  gint stride = part->width + 5;
  g_auto (CheckOutput) expected = check_output_new (stride * part->height);
  g_auto (CheckOutput) actual = check_output_new (stride * part->height);

  scalar.resize (source, size, part->x, part->y,
      &(DetPlane){ expected.data, stride, part->width, part->height });
  simd.resize (source, size, part->x, part->y,
      &(DetPlane){ actual.data, stride, part->width, part->height });
  check_outputs_equal (actual, expected);
}

/* Every width from a 40th of the source's to more than twice it. */
static void
test_resize (void)
{
  static const gint widths[] = { 1, 15, 16, 17, 47, 391, 672 };

  if (!check_has_simd ())
    return;
  for (guint i = 0; i < G_N_ELEMENTS (widths); i++) {
    for (gint width = 1; width < 2 * widths[i] + 40; width++) {
      DetPlane source = plane_new (widths[i], g_test_rand_int_range (1, 6),
          width % 3 ? CHECK_RANDOM : CHECK_EXTREMES);
      DetSize size = { width, g_test_rand_int_range (1, 6) };
      gint x = g_test_rand_int_range (0, size.width);
      gint y = g_test_rand_int_range (0, size.height);

      compare_resize (&source, size, &(DetBox){ 0, 0, width, size.height });
      compare_resize (&source, size,
          &(DetBox){ x, y, g_test_rand_int_range (0, width - x) + 1,
              size.height - y });
      g_free (source.data);
    }
  }
}

static void
test_resize_tile (void)
{
  static const DetSize sizes[] = { { 1745, 982 }, { 640, 360 }, { 274, 154 } };

  if (!check_has_simd ())
    return;

  DetPlane source = plane_new (1920, 1080, CHECK_RANDOM);
  DetPlane tile = plane_new (150, 150, CHECK_BLACK);
  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++) {
    compare_resize (&source, sizes[i], &(DetBox){ 100, 3, 150, 150 });
    CHECK_TIME ("scalar resize, 150x150",
        scalar.resize (&source, sizes[i], 0, 0, &tile));
    CHECK_TIME ("SIMD resize", simd.resize (&source, sizes[i], 0, 0, &tile));
  }
  g_free (source.data);
  g_free (tile.data);
}

static void
test_add_row (void)
{
  if (!check_has_simd ())
    return;
  for (gint width = 1; width < 70; width++) {
    g_autofree guint8 *row = check_input_new (width, width % CHECK_N_PATTERNS);
    g_auto (CheckOutput) expected = check_output_new (4 * width);
    g_auto (CheckOutput) actual = check_output_new (4 * width);

    scalar.add_row (row, expected.data, width);
    simd.add_row (row, actual.data, width);
    check_outputs_equal (actual, expected);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  scalar = det_pixel_routines (0);
  simd = det_pixel_routines (det_cpu_flags ());
  g_test_add_func ("/pixels/luma/widths", test_luma_widths);
  g_test_add_func ("/pixels/luma/values", test_luma_values);
  g_test_add_func ("/pixels/resize/widths", test_resize);
  g_test_add_func ("/pixels/resize/tile", test_resize_tile);
  g_test_add_func ("/pixels/add-row", test_add_row);
  return g_test_run ();
}
