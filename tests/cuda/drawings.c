/* Random drawings on the GPU against the same on the CPU, in every kind of
 * pixel format; and likewise the conversions that turn a frame. */

#include "engine/device/conversion.h"
#include "engine/device/drawing.h"
#include "engine/device/frame.h"
#include "gst/base/gstdetectcaps.h"
#include "tests/support/backend.h"

static guint n_rounds = 12;

typedef struct {
  DetDevice *cpu, *gpu;
  DetPixelFormat format;
  GRand *rand;
} Trial;

static void
set_up (Trial *t, gconstpointer name)
{
  GstVideoInfo info;

  gst_video_info_set_format (
      &info, gst_video_format_from_string (name), 64, 64);
  *t = (Trial){ det_cpu_device_open (1), test_backend_open (),
    gst_detect_pixel_format_of (&info),
    g_rand_new_with_seed (g_str_hash (name)) };
}

static void
tear_down (Trial *t, gconstpointer name)
{
  det_device_unref (t->cpu);
  det_device_unref (t->gpu);
  g_rand_free (t->rand);
}

static gint
between (Trial *t, gint least, gint most)
{
  return g_rand_int_range (t->rand, least, most + 1);
}

/* Returns its memory, which has @size bytes. */
static guint8 *
make_noise (Trial *t, DetPicture *picture, gint width, gint height, gsize *size)
{
  *picture =
      (DetPicture){ .format = t->format, .width = width, .height = height };
  *size = det_picture_lay_out (picture, NULL);

  guint8 *data = g_malloc0 (*size);

  det_picture_lay_out (picture, data);
  for (gint i = 0; i < t->format.n_components; i++) {
    DetSamples all = det_samples_of (picture, i);

    for (gint k = 0; k < all.width * all.height; k++)
      det_sample_set (&all, det_samples_at (&all, k % all.width, k / all.width),
          between (t, 0, (1 << t->format.depth) - 1));
  }
  return data;
}

static void
assert_same_samples (const DetPicture *found, const DetPicture *expected)
{
  g_assert_true (
      found->width == expected->width && found->height == expected->height);
  for (gint i = 0; i < expected->format.n_components; i++) {
    DetSamples a = det_samples_of (found, i), b = det_samples_of (expected, i);

    for (gint y = 0; y < b.height; y++) {
      for (gint x = 0; x < b.width; x++)
        g_assert_cmpint (det_sample_get (&a, det_samples_at (&a, x, y)), ==,
            det_sample_get (&b, det_samples_at (&b, x, y)));
    }
  }
}

static void
add_operation (
    Trial *t, DetDrawing *drawing, const DetPicture *plate, DetDrawnLayer layer)
{
  gint width = drawing->width, height = drawing->height;
  DetBox box = { between (t, -20, width), between (t, -20, height),
    between (t, 1, width), between (t, 1, height) };
  DetColor color = { between (t, 0, 255), between (t, 0, 255),
    between (t, 0, 255), between (t, 1, 255) };
  gint kind = between (t, 0, 7);

  if (kind <= DET_OBSCURE_PIXELATE) {
    det_drawing_obscure (drawing, box, kind);
  } else if (kind == 2) {
    det_drawing_outline (drawing, box, between (t, 1, 5), color);
  } else if (kind == 3) {
    det_drawing_copy (drawing, box.x, box.y, plate);
  } else if (kind == 4) {
    box.x = between (t, 0, width - box.width);
    box.y = between (t, 0, height - box.height);
    det_drawing_layer (drawing, box, layer);
  } else {
    det_drawing_line (drawing, box.x + 0.3, box.y + 0.8,
        between (t, -99, 3 * width) / 2.0, between (t, -99, 3 * height) / 2.0,
        between (t, 3, 60) / 7.0, color);
  }
}

static void
test_drawings (Trial *t, gconstpointer name)
{
  g_autoptr (DetDrawing) drawing = det_drawing_new ();
  guint8 levels[23 * 17];
  DetInk inks[DET_LAYER_LEVELS];
  DetPicture plate, expected, found;
  gsize size;
  G_GNUC_UNUSED g_autofree guint8 *plate_data =
      make_noise (t, &plate, 76, 20, &size);

  for (guint i = 0; i < sizeof levels; i++)
    levels[i] = MAX (between (t, -500, 255), 0);

  for (guint round = 0; round < n_rounds; round++) {
    g_autoptr (GError) error = NULL;
    gint most = round % 3 == 2 ? 20 : 300;
    g_autofree guint8 *data = make_noise (
        t, &expected, between (t, 1, most), between (t, 1, most), &size);
    guint8 *pinned =
        t->gpu->ops->input_alloc (t->gpu, DET_MEMORY_PINNED, size, NULL);

    found = expected;
    det_picture_lay_out (&found, memcpy (pinned, data, size));
    det_drawing_begin (drawing, &t->format, found.width, found.height);
    for (gint i = 0; i < DET_LAYER_LEVELS; i++)
      inks[i] = det_drawing_ink (drawing, (DetColor){ i, 255 - i, 3 * i, i });
    det_drawing_obscure (drawing,
        (DetBox){ 0, 0, (found.width + 1) / 2, found.height },
        DET_OBSCURE_BLUR);
    for (gint i = between (t, 1, 24); i > 0; i--)
      add_operation (
          t, drawing, &plate, (DetDrawnLayer){ { levels, 23, 21, 17 }, inks });

    t->cpu->ops->draw (t->cpu, drawing, &expected, NULL);
    t->gpu->ops->draw (t->gpu, drawing, &found, &error);
    g_assert_no_error (error);
    assert_same_samples (&found, &expected);
    t->gpu->ops->input_free (t->gpu, DET_MEMORY_PINNED, pinned);
  }
}

static void
test_conversions (Trial *t, gconstpointer name)
{
  g_autoptr (DetFrame) frame = det_frame_new (t->gpu, NULL);

  for (DetOrientation turn = 0; turn < DET_N_ORIENTATIONS; turn++) {
    g_autoptr (GError) error = NULL;
    DetPicture source;
    gsize size;
    G_GNUC_UNUSED g_autofree guint8 *data =
        make_noise (t, &source, between (t, 1, 99), between (t, 1, 99), &size);
    DetBand band = { 1 << (t->format.depth - 3), 1 << (t->format.depth - 1) };
    DetConversion conversion =
        det_conversion_plan (&source, turn, turn % 3 ? NULL : &band, turn % 2);
    DetPicture found = conversion.target;

    size = det_picture_lay_out (&found, NULL);

    g_autofree guint8 *converted = g_malloc (2 * size);

    det_picture_lay_out (&conversion.target, converted);
    det_picture_lay_out (&found, converted + size);
    t->cpu->ops->convert (t->cpu, &conversion, &source);
    det_frame_load_converted (frame, &source, &conversion,
        turn % 2 ? DET_FRAME_COLOR : DET_FRAME_GRAY, &error);
    for (gint i = 0; i < found.format.n_planes && !error; i++) {
      DetPlane from = det_picture_plane (&frame->color, i),
               to = det_picture_plane (&found, i);

      frame->ops->download (frame, &from, &to, &error);
    }
    g_assert_no_error (error);
    assert_same_samples (&found, &conversion.target);
  }
}

int
main (int argc, char **argv)
{
  static const gchar *const formats[] = { "GRAY8", "NV12", "I420", "Y444",
    "YUY2", "YUV9", "A420", "RGB", "BGRx", "ARGB", "GBR", "P010_10LE",
    "I422_12LE", "Y444_16LE", "GRAY16_BE" };

  g_test_init (&argc, &argv, NULL);
  test_backend_require ();
  if (g_test_thorough ())
    n_rounds *= 10;
  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    g_autofree gchar *drawings = g_strconcat ("/drawings/", formats[i], NULL);
    g_autofree gchar *conversions =
        g_strconcat ("/conversions/", formats[i], NULL);

    g_test_add (drawings, Trial, formats[i], set_up, test_drawings, tear_down);
    g_test_add (
        conversions, Trial, formats[i], set_up, test_conversions, tear_down);
  }
  return g_test_run ();
}
