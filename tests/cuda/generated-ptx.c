/* The PTX that is generated for a model assembles, and keeps its values in
 * registers. That needs no GPU; cascades.c checks what the code decides.
 *
 * usage: generated-ptx PTXAS
 */

#include <string.h>

#include <glib/gstdio.h>

#include "cuda/cascade/generator.h"
#include "cuda/cascade/shape.h"
#include "tests/engine/common/window-models.h"

static const gchar *ptxas;

static gchar *
generate (const gchar *name)
{
  g_autoptr (DetWindowModel) model =
      test_model_load (DET_MODEL_CASCADE, name, NULL);
  DetCudaDevice turing = { .shared_per_multiprocessor = 64 << 10,
    .shared_per_block = 64 << 10 };
  DetCascadeArguments constants = { 0 };

  g_assert_true (det_tile_shape_choose (&turing, model, &constants.shape));

  DetIntegralLayout layout = det_tile_shape_layout (&constants.shape);
  g_autofree DetPlacedNode *nodes =
      det_cascade_place (det_cascade_of (model), &layout);
  constants.cascade = (DetDeviceCascade){ .window = model->window,
    .is_lbp = det_cascade_of (model)->is_lbp,
    .has_tilted = det_cascade_of (model)->has_tilted,
    .has_trees = det_cascade_of (model)->nodes->tree_size > 1,
    .n_queued = 4 };
  return det_generate_kernel (7, &constants, det_cascade_of (model), nodes, 4);
}

static void
test_assembles (gconstpointer name)
{
  g_autofree gchar *ptx = generate (name), *path = NULL, *report = NULL;
  gint status;

  g_assert_false (g_regex_match_simple ("generated: (?!stage)", ptx, 0, 0));
  g_assert_null (strstr (ptx, DET_PTX_STAGE ("3")));
  g_assert_nonnull (strstr (ptx, DET_PTX_STAGE ("4")));

  /* Even as the PTX of CUDA 11.0, whichever toolkit has made it. */
  g_autoptr (GRegex) version =
      g_regex_new ("^\\.version \\d+\\.0$", G_REGEX_MULTILINE, 0, NULL);
  g_autofree gchar *oldest =
      g_regex_replace_literal (version, ptx, -1, 0, ".version 7.0", 0, NULL);

  g_assert_nonnull (strstr (oldest, ".version 7.0"));

  g_assert_true (g_close (g_file_open_tmp ("XXXXXX.ptx", &path, NULL), NULL));
  g_assert_true (g_file_set_contents (path, oldest, -1, NULL));
  const gchar *command[] = { ptxas, "-arch=sm_75", "--warn-on-spills", "-o",
    "/dev/null", path, NULL };
  g_assert_true (g_spawn_sync (NULL, (gchar **) command, NULL, 0, NULL, NULL,
      NULL, &report, &status, NULL));
  g_unlink (path);
  g_assert_cmpstr (report, ==, "");
  g_assert_cmpint (status, ==, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  ptxas = argv[1];

  g_test_add_data_func ("/stumps", "frontalface_default", test_assembles);
  g_test_add_data_func ("/tilted-trees", "eye_tree_eyeglasses", test_assembles);
  g_test_add_data_func ("/lbp", "lbpcascade_frontalface", test_assembles);
  return g_test_run ();
}
