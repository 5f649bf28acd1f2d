/* One frame, over and over with several in flight, gives one result. */

#include "tests/cuda/pair.h"
#include "tests/support/backend.h"

#define REPEATS 2000

static void
test_frozen (const DetModelKind *kind, const gchar *name)
{
  g_autoptr (Pair) pair = pair_new (kind, name);
  DetWindowSettings settings = det_window_settings_for_model (pair->model);
  DetPicture picture =
      clip_frame (kind == DET_MODEL_HOG ? 0 : clip_frame_count () - 1);
  DetSearch *searches[PAIR_IN_FLIGHT];

  settings.min_neighbors = 0;
  g_assert_cmpuint (pair_compare (pair, &settings, &picture, NULL), >, 0);

  for (guint i = 0; i < PAIR_IN_FLIGHT; i++)
    searches[i] = test_search_another (pair->searches[1]);
  for (guint i = 0; i < REPEATS + PAIR_IN_FLIGHT; i++) {
    DetSearch *search = searches[i % PAIR_IN_FLIGHT];

    if (i == REPEATS / 10)
      pair_settle (pair);
    if (i >= PAIR_IN_FLIGHT) {
      g_autoptr (GArray) objects = test_search_collect (search, NULL);

      test_objects_assert_equal (objects, pair->objects[1], 0);
    }
    if (i < REPEATS)
      test_search_submit (search, &settings, pair->frames[1], NULL);
  }
  for (guint i = 0; i < PAIR_IN_FLIGHT; i++)
    det_search_free (searches[i]);
}

static void
test_cascade (gconstpointer name)
{
  test_frozen (DET_MODEL_CASCADE, name);
}

static void
test_hog (gconstpointer name)
{
  test_frozen (DET_MODEL_HOG, name);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  test_backend_require ();

  g_test_add_data_func ("/haar", "frontalface_default", test_cascade);
  g_test_add_data_func ("/lbp", "lbpcascade_frontalface", test_cascade);
  g_test_add_data_func ("/hog", "people", test_hog);
  return run_comparisons ();
}
