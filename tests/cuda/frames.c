/* Gray planes, levels and cell means on the GPU against those on the CPU. */

#include "engine/device/frame.h"
#include "tests/engine/common/pixel-formats.h"
#include "tests/support/backend.h"

static DetPlane
append_plane (GByteArray *bytes, gint width, gint height)
{
  guint start = bytes->len;

  g_byte_array_set_size (bytes, start + width * height);
  return (DetPlane){ bytes->data + start, width, width, height };
}

/* Everything that a frame can tell about a picture, back to back. */
static GByteArray *
describe (DetFrame *frame, const DetPicture *picture, const DetSize *sizes,
    guint n_sizes, gint cell)
{
  g_autoptr (GError) error = NULL;
  GByteArray *bytes = g_byte_array_new ();

  g_assert_true (det_frame_load (frame, picture, DET_FRAME_GRAY, &error));
  g_assert_true (det_frame_build_levels (frame, sizes, n_sizes, &error));
  for (guint i = 0; i < n_sizes; i++) {
    DetPlane host = append_plane (bytes, sizes[i].width, sizes[i].height);

    g_assert_true (frame->ops->download (
        frame, &g_array_index (frame->levels, DetPlane, i), &host, &error));
  }

  DetPlane means = append_plane (bytes, (picture->width + cell - 1) / cell,
      (picture->height + cell - 1) / cell);
  g_assert_true (frame->ops->cell_means (frame, cell, &means, &error));
  return bytes;
}

static void
test_frames (gconstpointer data)
{
  DetMemoryKind memory = GPOINTER_TO_INT (data);
  g_autoptr (DetDevice) cpu = det_cpu_device_open (0);
  g_autoptr (DetDevice) gpu = test_backend_open ();
  g_autoptr (DetFrame) on_cpu = det_frame_new (cpu, NULL);
  g_autoptr (DetFrame) on_gpu = det_frame_new (gpu, NULL);
  g_autoptr (GRand) rand = g_rand_new_with_seed (memory);

  for (guint i = 0; i < 6 * G_N_ELEMENTS (pixel_formats); i++) {
    DetPicture picture = {
      .format = pixel_formats[i % G_N_ELEMENTS (pixel_formats)].format,
      .width = g_rand_int_range (rand, 1, 400),
      .height = g_rand_int_range (rand, 1, 100),
    };
    DetSize sizes[4] = { { picture.width, picture.height } };

    for (guint k = 1; k < G_N_ELEMENTS (sizes); k++)
      sizes[k] = (DetSize){ g_rand_int_range (rand, 1, 500),
        g_rand_int_range (rand, 1, 120) };
    /* Gray needs only the first plane. */
    picture.strides[0] = det_picture_plane (&picture, 0).width +
        2 * g_rand_int_range (rand, 0, 9);

    gsize size = (gsize) picture.strides[0] * picture.height;
    guint8 *pixels = gpu->ops->input_alloc (gpu, DET_MEMORY_PINNED, size, NULL);
    for (gsize k = 0; k < size; k++)
      pixels[k] = g_rand_int (rand);
    picture.planes[0] = pixels;

    gint cell = g_rand_int_range (rand, 1, 20);
    g_autoptr (GByteArray) expected =
        describe (on_cpu, &picture, sizes, G_N_ELEMENTS (sizes), cell);
    picture.memory = memory;
    g_autoptr (GByteArray) found =
        describe (on_gpu, &picture, sizes, G_N_ELEMENTS (sizes), cell);

    g_assert_cmpmem (found->data, found->len, expected->data, expected->len);
    gpu->ops->input_free (gpu, DET_MEMORY_PINNED, pixels);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  test_backend_require ();

  g_test_add_data_func (
      "/pageable", GINT_TO_POINTER (DET_MEMORY_HOST), test_frames);
  g_test_add_data_func (
      "/pinned", GINT_TO_POINTER (DET_MEMORY_PINNED), test_frames);
  /* Kernels can read pinned memory in place, as they do a decoder's. */
  g_test_add_data_func (
      "/in-place", GINT_TO_POINTER (DET_MEMORY_DEVICE), test_frames);
  return g_test_run ();
}
