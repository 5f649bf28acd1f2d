/* Turning a picture moves each sample where its box goes. */

#include "cpu/device.h"
#include "engine/device/samples.h"
#include "engine/device/conversion.h"
#include "tests/engine/common/pixel-formats.h"

/* Exactly as large as the planes, so that a sanitizer sees any step outside. */
static guint8 *
give_planes (DetPicture *picture)
{
  gsize size = det_picture_lay_out (picture, NULL);
  guint8 *bytes = g_malloc (size);
  gint bits = picture->format.depth + picture->format.shift;

  for (gsize i = 0; i < size; i++)
    bytes[i] =
        g_test_rand_int () & (i % 2 && bits > 8 ? 255 >> (16 - bits) : 255);
  det_picture_lay_out (picture, bytes);
  return bytes;
}

static void
compare_component (const DetPicture *stored, const DetPicture *upright,
    gint index, DetOrientation turn)
{
  DetSamples from = det_samples_in (
      stored, index, (DetBox){ 0, 0, stored->width, stored->height });
  DetSamples to = det_samples_in (
      upright, index, (DetBox){ 0, 0, upright->width, upright->height });

  g_assert_cmpint (to.width * to.height, ==, from.width * from.height);
  for (gint y = 0; y < from.height; y++) {
    for (gint x = 0; x < from.width; x++) {
      DetBox at = det_box_to_upright (
          (DetBox){ x, y, 1, 1 }, turn, (DetSize){ from.width, from.height });

      g_assert_cmpint (det_sample_get (&to, det_samples_at (&to, at.x, at.y)),
          ==, det_sample_get (&from, det_samples_at (&from, x, y)));
    }
  }
}

static void
test_format (gconstpointer data)
{
  static const DetSize sizes[] = { { 1, 1 }, { 16, 8 }, { 136, 72 },
    { 67, 131 } };
  const NamedFormat *named = data;
  g_autoptr (DetDevice) device = det_cpu_device_new (3, det_cpu_flags ());

  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++) {
    DetPicture stored = { .format = named->format,
      .width = sizes[i].width,
      .height = sizes[i].height };
    G_GNUC_UNUSED g_autofree guint8 *source = give_planes (&stored);

    for (DetOrientation turn = 0; turn < DET_N_ORIENTATIONS; turn++) {
      DetConversion plan = det_conversion_plan (&stored, turn, NULL, TRUE);
      G_GNUC_UNUSED g_autofree guint8 *target = give_planes (&plan.target);

      device->ops->convert (device, &plan, &stored);
      for (gint c = 0; c < MIN (named->format.n_components, 3); c++)
        compare_component (&stored, &plan.target, c, turn);
    }
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (pixel_formats); i++) {
    g_autofree gchar *path =
        g_strconcat ("/conversion/", pixel_formats[i].name, NULL);

    g_test_add_data_func (path, &pixel_formats[i], test_format);
  }
  return g_test_run ();
}
