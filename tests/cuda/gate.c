/* The motion gate on the GPU against the CPU's: with real movement, both must
 * find the same windows due, and the same hits in them. */

#include "tests/cuda/pair.h"
#include "tests/support/backend.h"

#define N_FRAMES 8

typedef struct {
  const DetModelKind *kind;
  const gchar *model; /* a name, or a path in the clips' folder */
  gdouble upscale;
  guint stride;
} Case;

/* People walk through this part. Its rows do not start on whole words. */
static DetPicture
street (guint index)
{
  DetPicture picture = clip_frame (index);

  picture.planes[0] += 130 * picture.strides[0] + 101;
  picture.width = 421;
  picture.height = 263;
  return picture;
}

static void
test_case (gconstpointer data)
{
  const Case *own = data;
  g_autofree gchar *path = strchr (own->model, '/')
      ? g_build_filename (clip_folder (), own->model, NULL)
      : g_strdup (own->model);
  g_autoptr (Pair) pair = pair_new (own->kind, path);
  DetWindowSettings settings = det_window_settings_for_model (pair->model);
  g_autoptr (GArray) parents = test_objects_new ();
  guint64 whole = 0;

  settings.parent.motion_gate = TRUE;
  settings.min_neighbors = 0;
  settings.scale_factor = 1.5;
  settings.hit_threshold = -2;
  settings.upscale = own->upscale;
  settings.stride = own->stride;
  for (guint i = 0; i < N_FRAMES; i++) {
    DetPicture picture = street (i);

    if (i == N_FRAMES / 2)
      pair_settle (pair);
    g_assert_cmpuint (pair_compare (pair, &settings, &picture, NULL), >, 10);
    if (i == 0)
      whole = pair->n_windows;
    else
      g_assert_true (pair->n_windows > 0 && pair->n_windows < whole);
  }

  DetPicture last = street (N_FRAMES - 1);

  /* That look was odd, so the next one has to do what it put off. */
  g_assert_cmpuint (pair_compare (pair, &settings, &last, NULL), >, 10);
  g_assert_cmpuint (pair->n_windows, >, 0);
  g_assert_cmpuint (pair_compare (pair, &settings, &last, NULL), >, 10);
  g_assert_cmpuint (pair->n_windows, ==, 0);

  /* After a still frame, the GPU queues no scan until it knows of a change. */
  DetPicture first = street (0);

  g_assert_cmpuint (pair_compare (pair, &settings, &last, NULL), >, 10);
  g_assert_cmpuint (pair->n_windows, ==, 0);
  g_assert_cmpuint (pair_compare (pair, &settings, &first, NULL), >, 10);
  g_assert_cmpuint (pair->n_windows, >, 0);

  /* One parent keeps its history, and the other never has any. */
  for (guint i = 0; i < 4; i++) {
    DetPicture picture = street (i);

    g_array_set_size (parents, 0);
    test_objects_add (parents, 0, (DetBox){ 3 * i, 5, 100, 150 });
    test_objects_add (parents, 1, (DetBox){ 90, 10, 300, 240 });
    g_assert_cmpuint (pair_compare (pair, &settings, &picture, parents), >, 0);
  }
}

int
main (int argc, char **argv)
{
  const Case cases[] = {
    { DET_MODEL_CASCADE, "cut/haarcascade_frontalface_default.xml", 1, 8 },
    { DET_MODEL_CASCADE, "cut/lbpcascade_frontalface.xml", 1.3, 8 },
    { DET_MODEL_CASCADE, "cut/haarcascade_fullbody.xml", 1, 8 },
    { DET_MODEL_HOG, "people", 1.5, 8 },
    { DET_MODEL_HOG, "daimler", 1, 12 },
    { DET_MODEL_HOG, "hog/three_cells.yml", 1, 8 },
  };

  g_test_init (&argc, &argv, NULL);
  test_backend_require ();
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree gchar *name = g_strconcat ("/", cases[i].model, NULL);

    g_test_add_data_func (name, &cases[i], test_case);
  }
  return run_comparisons ();
}
