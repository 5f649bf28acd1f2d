/* The GPU's HOG against the CPU's, which is tested against OpenCV. */

#include "tests/cuda/pair.h"
#include "tests/support/backend.h"

static void
test_clips (gconstpointer name)
{
  g_autoptr (Pair) pair = pair_new (DET_MODEL_HOG, name);
  DetWindowSettings settings = det_window_settings_for_model (pair->model);
  guint n_objects = 0;

  for (guint i = 0; i < clip_frame_count (); i++) {
    DetPicture picture = clip_frame (i);

    for (settings.min_neighbors = 0; settings.min_neighbors <= 2;
         settings.min_neighbors += 2)
      n_objects += pair_compare (pair, &settings, &picture, NULL);
  }
  g_assert_cmpuint (n_objects, >, clip_frame_count ());
}

/* Every other crop compares the score of every window. */
static void
test_crops (gconstpointer name)
{
  static const guint strides[] = { 8, 8, 4, 16, 6, 12 };
  g_autoptr (Pair) pair = pair_new (DET_MODEL_HOG, name);
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  DetWindowSettings settings = det_window_settings_for_model (pair->model);
  guint n_hits = 0;

  for (guint i = 0; i < 24; i++) {
    settings.hit_threshold = i % 2 ? -100 : -2;
    settings.stride = strides[i / 2 % G_N_ELEMENTS (strides)];
    settings.padding =
        g_rand_boolean (rand) ? g_rand_int_range (rand, 1, 40) : 0;
    n_hits += pair_compare_at_random (pair, settings, rand);
  }
  g_assert_cmpuint (n_hits, >, 1000);
}

/* With the threshold at a window's score, the GPU must use exact arithmetic. */
static void
test_threshold_on_a_score (void)
{
  g_autoptr (Pair) pair = pair_new (DET_MODEL_HOG, "people");
  DetWindowSettings settings = det_window_settings_for_model (pair->model);
  DetPicture picture = clip_frame (0);

  picture.width = picture.height = 400;
  settings.min_neighbors = 0;
  settings.hit_threshold = -2;
  g_assert_cmpuint (pair_compare (pair, &settings, &picture, NULL), >, 40);

  g_autoptr (GArray) hits = g_array_copy (pair->objects[1]);
  for (guint i = 0; i < 40; i++) {
    settings.hit_threshold = g_array_index (hits, DetObject, i).score;
    pair_compare (pair, &settings, &picture, NULL);
  }
}

static void
test_batches (void)
{
  g_autoptr (Pair) pair = pair_new (DET_MODEL_HOG, "people");
  DetWindowSettings settings = det_window_settings_for_model (pair->model);
  DetPicture picture = clip_frame (0);

  settings.min_neighbors = 0;
  /* The first level alone is more than a batch. */
  settings.upscale = 4.4;
  settings.scale_factor = 1.3;
  g_assert_cmpuint (pair_compare (pair, &settings, &picture, NULL), >, 100);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  test_backend_require ();

  g_autofree gchar *made_up = g_build_filename (clip_folder (), "hog", NULL);

  g_test_add_data_func ("/built-in/crops/people", "people", test_crops);
  g_test_add_data_func ("/built-in/crops/daimler", "daimler", test_crops);
  g_test_add_func ("/built-in/threshold-on-a-score", test_threshold_on_a_score);
  g_test_add_func ("/built-in/batches", test_batches);
  add_test_for_files ("/made-up", made_up, ".", test_crops);
  g_test_add_data_func ("/built-in/clips/people", "people", test_clips);
  g_test_add_data_func ("/built-in/clips/daimler", "daimler", test_clips);
  add_test_for_users_models ("^hog", test_crops);
  return run_comparisons ();
}
