/* The GPU's cascades against the CPU's, which are tested against OpenCV. */

#include "tests/cuda/pair.h"
#include "tests/support/backend.h"

#define PACKAGED "/usr/share/opencv4/"
#define XML "\\.xml$"

static guint
compare_frame (Pair *pair, guint index, guint min_neighbors)
{
  DetWindowSettings settings = det_window_settings_for_model (pair->model);
  DetPicture picture = clip_frame (index);

  settings.min_neighbors = min_neighbors;
  return pair_compare (pair, &settings, &picture, NULL);
}

static guint
compare_crops (Pair *pair, guint count)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (count);
  guint n_hits = 0;

  while (count-- > 0)
    n_hits += pair_compare_at_random (
        pair, det_window_settings_for_model (pair->model), rand);
  return n_hits;
}

/* The first frames run on the table-driven kernel, the rest on generated code.
 */
static void
test_model (gconstpointer path)
{
  g_autoptr (Pair) pair = pair_new (DET_MODEL_CASCADE, path);
  guint last = clip_frame_count () - 1;
  guint n_hits = compare_frame (pair, 0, 0) + compare_frame (pair, last, 0);

  pair_settle (pair);
  n_hits += compare_frame (pair, 0, 0) + compare_frame (pair, last, 0);
  compare_frame (pair, last, 3);
  n_hits += compare_crops (pair, 8);
  g_assert_cmpuint (n_hits, >, 0);
  g_test_message ("%u hits", n_hits);
}

static void
test_many_hits (gconstpointer path)
{
  g_autoptr (Pair) pair = pair_new (DET_MODEL_CASCADE, path);
  guint n_hits = compare_crops (pair, 3);

  pair_settle (pair);
  n_hits += compare_crops (pair, 12);
  g_assert_cmpuint (n_hits, >, 0);
  g_test_message ("%u hits", n_hits);
}

static void
test_clips (gconstpointer name)
{
  g_autoptr (Pair) pair = pair_new (DET_MODEL_CASCADE, name);
  guint n_boxes = 0;

  pair_settle (pair);
  for (guint i = 0; i < clip_frame_count (); i++) {
    compare_frame (pair, i, 0);
    n_boxes += compare_frame (pair, i, 3);
  }
  g_assert_cmpuint (n_boxes, >, clip_frame_count ());
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  test_backend_require ();

  g_autofree gchar *cut = g_build_filename (clip_folder (), "cut", NULL);
  g_autofree gchar *made_up =
      g_build_filename (clip_folder (), "made-up", NULL);

  add_test_for_files ("/haar", PACKAGED "haarcascades", XML, test_model);
  add_test_for_files ("/lbp", PACKAGED "lbpcascades", XML, test_model);
  add_test_for_files ("/cut", cut, XML, test_many_hits);
  add_test_for_files ("/made-up", made_up, XML, test_many_hits);
  g_test_add_data_func ("/clips/default", "frontalface_default", test_clips);
  g_test_add_data_func ("/clips/alt2", "frontalface_alt2", test_clips);
  g_test_add_data_func ("/clips/lbp", "lbpcascade_frontalface", test_clips);
  /* HOG models and HOG cascades have "hog" in their names. */
  add_test_for_users_models ("^(?!.*hog).*" XML, test_model);
  return run_comparisons ();
}
