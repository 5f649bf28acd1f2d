/* One small comparison with the CPU, for the sanitizer, which is too slow for
 * whole frames. It still has several tiles, and reaches every kernel.
 *
 * usage: one-crop cascade|hog MODEL
 */

#include "tests/cuda/pair.h"
#include "tests/support/backend.h"

int
main (int argc, char **argv)
{
  test_backend_require ();
  g_assert_cmpint (argc, ==, 3);

  gboolean is_hog = g_str_equal (argv[1], "hog");
  g_autoptr (Pair) pair =
      pair_new (is_hog ? DET_MODEL_HOG : DET_MODEL_CASCADE, argv[2]);
  DetWindowSettings settings = det_window_settings_for_model (pair->model);
  DetPicture picture = clip_frame (0);

  picture.width = 2 * pair->model->window.width + 141;
  picture.height = 2 * pair->model->window.height + 61;
  picture.planes[0] += 150 * picture.strides[0] + 100;
  picture.format.limited_range = true;
  settings.min_neighbors = 0;
  settings.scale_factor = 2.02;
  settings.hit_threshold = -100;
  settings.padding = 8;

  guint n_hits = pair_compare (pair, &settings, &picture, NULL);

  /* Again with generated code, or with a window that must be scored exactly. */
  pair_settle (pair);
  if (is_hog) {
    g_assert_cmpuint (n_hits, >, 0);
    settings.hit_threshold =
        g_array_index (pair->objects[1], DetObject, 0).score;
  }
  pair_compare (pair, &settings, &picture, NULL);
  return 0;
}
