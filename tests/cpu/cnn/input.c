/* Holds the input of a network to det_input_pixel(), for every kind of format.
 */

#include "cpu/cnn/input-rows.h"
#include "tests/cpu/checkasm.h"
#include "tests/support/made-up-network.h"

/* As far as a filter's padding may reach beyond the input. */
#define RIM 3

static void
check_box (const DetInputRoutines *routines, const DetInput *input,
    const DetPicture *picture, DetBox box)
{
  gssize stride = (gssize) box.width * DET_COLORS;
  g_auto (CheckOutput) output =
      check_output_new (stride * box.height * sizeof (float));
  DetTensorView view = { output.data, box, DET_COLORS, DET_COLORS, stride, -1 };
  DetScratch scratch = { 0 };

  det_cpu_read_input (routines, input, picture, &view, &scratch);
  det_scratch_clear (&scratch);

  for (gint y = box.y; y < box.y + box.height; y++) {
    for (gint x = box.x; x < box.x + box.width; x++) {
      gboolean inside =
          x >= 0 && x < input->size.width && y >= 0 && y < input->size.height;
      guint32 pixel = inside ? det_input_pixel (input, picture, x, y) : 0;

      for (gint c = 0; c < DET_COLORS; c++)
        g_assert_cmpfloat (
            det_view_at (&view, x, y)[c], ==, pixel >> 8 * c & 255);
    }
  }
}

static DetSize
some_size (gint round)
{
  return (DetSize){ g_test_rand_int_range (1, round % 4 ? 200 : 4),
    g_test_rand_int_range (1, round % 3 ? 20 : 3) };
}

static void
check_format (const DetPixelFormat *format, gboolean scaled, GRand *rand)
{
  for (gint round = 0; round < 60; round++) {
    DetPicture *picture = test_noise_new (format, some_size (round), rand);
    DetSize size = some_size (round / 2);
    DetInput input = test_input_make_up (picture, size, scaled, rand);
    DetBox boxes[] = {
      { -RIM, -RIM, size.width + 2 * RIM, size.height + 2 * RIM },
      { g_rand_int_range (rand, -RIM, size.width + RIM), 0, 1 + round, 3 },
    };

    for (guint i = 0; i < G_N_ELEMENTS (boxes); i++) {
      check_box (&det_input_routines_plain, &input, picture, boxes[i]);
      check_box (DET_CPU_ROUTINES (&det_input_routines, det_cpu_flags ()),
          &input, picture, boxes[i]);
    }
    test_noise_free (picture);
  }
}

static void
test_formats (gconstpointer scaled)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (g_test_rand_int ());

  for (guint i = 0; i < test_n_pixel_formats; i++)
    check_format (&test_pixel_formats[i], GPOINTER_TO_INT (scaled), rand);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func (
      "/input/unscaled", GINT_TO_POINTER (FALSE), test_formats);
  g_test_add_data_func ("/input/scaled", GINT_TO_POINTER (TRUE), test_formats);
  return g_test_run ();
}
