#include "tests/cuda/pair.h"

#include "tests/support/backend.h"

#define FRAME_BYTES ((gsize) CLIP_WIDTH * CLIP_HEIGHT)

static guint n_comparisons;

const gchar *
clip_folder (void)
{
  const gchar *folder = g_getenv ("DETECT_TEST_CLIPS");

  if (!folder || !g_file_test (folder, G_FILE_TEST_IS_DIR))
    test_skip ("there are no clips: run this through tests/cuda/with-data");
  return folder;
}

static GMappedFile *
clip (guint index)
{
  static const gchar *const names[] = { "street-1080p.gray",
    "faces-1080p.gray" };
  static GMappedFile *clips[2];

  if (!clips[index]) {
    g_autofree gchar *path =
        g_build_filename (clip_folder (), names[index], NULL);

    clips[index] = g_mapped_file_new (path, FALSE, NULL);
    g_assert_nonnull (clips[index]);
    g_assert_cmpuint (g_mapped_file_get_length (clips[index]), >=, FRAME_BYTES);
  }
  return clips[index];
}

guint
clip_frame_count (void)
{
  return 2 *
      (MIN (g_mapped_file_get_length (clip (0)),
           g_mapped_file_get_length (clip (1))) /
          FRAME_BYTES);
}

DetPicture
clip_frame (guint index)
{
  guint per_clip = clip_frame_count () / 2;
  DetPlane gray = { (guint8 *) g_mapped_file_get_contents (
                        clip (index / per_clip)) +
        index % per_clip * FRAME_BYTES,
    CLIP_WIDTH, CLIP_WIDTH, CLIP_HEIGHT };

  return det_picture_of_gray (&gray, DET_MEMORY_HOST);
}

static void
fail_without_files (gconstpointer folder)
{
  g_error ("there are no models for this test in %s", (const gchar *) folder);
}

void
add_test_for_files (const gchar *name, const gchar *folder, const gchar *regex,
    GTestDataFunc test)
{
  g_autoptr (GDir) listing = g_dir_open (folder, 0, NULL);
  guint n_added = 0;

  for (const gchar *file; listing && (file = g_dir_read_name (listing));) {
    g_autofree gchar *path = g_strdup_printf ("%s/%s", name, file);

    if (g_regex_match_simple (regex, file, 0, 0)) {
      g_test_add_data_func_full (
          path, g_build_filename (folder, file, NULL), test, g_free);
      n_added++;
    }
  }
  if (n_added == 0)
    g_test_add_data_func_full (
        name, g_strdup (folder), fail_without_files, g_free);
}

static void
skip_users_models (void)
{
  test_skip ("no folder of users' models: configure with -Dtest-models=FOLDER");
}

void
add_test_for_users_models (const gchar *regex, GTestDataFunc test)
{
  const gchar *folder = g_getenv ("DETECT_TEST_MODELS");

  if (folder && *folder)
    add_test_for_files ("/users", folder, regex, test);
  else
    g_test_add_func ("/users/none", skip_users_models);
}

int
run_comparisons (void)
{
  int status = g_test_run ();

  if (n_comparisons > 0)
    return status;
  g_printerr ("nothing was compared\n");
  return 1;
}

Pair *
pair_new (const DetModelKind *kind, const gchar *model)
{
  g_autoptr (GError) error = NULL;
  Pair *pair = g_new (Pair, 1);

  pair->model = test_model_load (kind, model, NULL);
  for (gint i = 0; i < 2; i++) {
    g_autoptr (DetDevice) device =
        i == 0 ? det_cpu_device_open (0) : test_backend_open ();

    pair->searches[i] = test_search_new (device, pair->model, PAIR_IN_FLIGHT);
    pair->frames[i] = det_frame_new (device, &error);
    g_assert_no_error (error);
    pair->objects[i] = test_objects_new ();
  }
  return pair;
}

void
pair_free (Pair *pair)
{
  for (gint i = 0; i < 2; i++) {
    det_search_free (pair->searches[i]);
    det_frame_free (pair->frames[i]);
    g_array_unref (pair->objects[i]);
  }
  test_model_unref (pair->model);
  g_free (pair);
}

void
pair_settle (Pair *pair)
{
  det_detector_settle (pair->searches[1]->detector);
}

guint
pair_compare (Pair *pair, const DetWindowSettings *settings,
    const DetPicture *picture, const GArray *parents)
{
  g_autoptr (GError) error = NULL;
  DetSearchReport reports[2];

  for (gint i = 0; i < 2; i++) {
    det_frame_load (pair->frames[i], picture, DET_FRAME_GRAY, &error);
    g_assert_no_error (error);
    test_search_submit (pair->searches[i], settings, pair->frames[i], parents);
    g_array_unref (pair->objects[i]);
    pair->objects[i] = test_search_collect (pair->searches[i], &reports[i]);
  }
  g_assert_cmpuint (reports[1].windows, ==, reports[0].windows);
  pair->n_windows = reports[0].windows;
  test_objects_assert_equal (pair->objects[1], pair->objects[0],
      pair->model->parent.kind == DET_MODEL_HOG ? 1e-4 : 0);
  n_comparisons++;
  return pair->objects[0]->len;
}

static DetBox
random_box (GRand *rand, DetSize least, DetSize within)
{
  DetBox box = {
    .width = g_rand_int_range (rand, MIN (least.width, within.width),
        MIN (least.width + 400, within.width) + 1),
    .height = g_rand_int_range (rand, MIN (least.height, within.height),
        MIN (least.height + 300, within.height) + 1),
  };

  box.x = g_rand_int_range (rand, 0, within.width - box.width + 1);
  box.y = g_rand_int_range (rand, 0, within.height - box.height + 1);
  return box;
}

guint
pair_compare_at_random (Pair *pair, DetWindowSettings settings, GRand *rand)
{
  DetSize least = { pair->model->window.width - 2,
    pair->model->window.height - 2 };
  DetBox crop = random_box (rand, least, (DetSize){ CLIP_WIDTH, CLIP_HEIGHT });
  DetPicture picture =
      clip_frame (g_rand_int_range (rand, 0, clip_frame_count ()));
  g_autoptr (GArray) parents = NULL;
  g_autoptr (DetMask) mask = NULL;

  picture.planes[0] += crop.y * picture.strides[0] + crop.x;
  picture.width = crop.width;
  picture.height = crop.height;
  settings.min_neighbors = 0;
  settings.scale_factor = g_rand_double_range (rand, 1.08, 1.6);

  switch (g_rand_int_range (rand, 0, 6)) {
    case 0:
      settings.upscale = g_rand_double_range (rand, 1.1, 2);
      break;
    case 1:
      settings.parent.mask = mask =
          det_mask_parse ("0.1,0.2; 0.9,0.1; 0.5,0.9", NULL, NULL);
      g_assert_nonnull (mask);
      break;
    case 2:
      parents = test_objects_new ();
      for (gint id = 0; id < 3; id++)
        test_objects_add (parents, id,
            random_box (rand, least, (DetSize){ crop.width, crop.height }));
      break;
    default:
      break;
  }
  return pair_compare (pair, &settings, &picture, parents);
}
