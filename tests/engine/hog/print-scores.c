/* Prints the exact score of every window of a gray picture, row by row.
 *
 * usage: print-scores MODEL GRAY_FILE WIDTH PADDING
 */

#include <stdio.h>

#include "tests/engine/common/window-models.h"
#include "tests/engine/hog/oracle.h"

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  g_autofree gchar *gray = NULL;
  gsize size;

  g_assert_cmpint (argc, ==, 5);

  g_autoptr (DetWindowModel) model =
      test_model_load (DET_MODEL_HOG, argv[1], NULL);

  if (!g_file_get_contents (argv[2], &gray, &size, &error)) {
    g_printerr ("%s\n", error->message);
    return 1;
  }

  gint width = g_ascii_strtoll (argv[3], NULL, 10);
  gint padding = g_ascii_strtoll (argv[4], NULL, 10);
  DetPlane level = { (guint8 *) gray, width, width, size / width };
  DetSize step = det_hog_of (model)->block_stride;
  DetPatch patch = { 0, -padding, -padding,
    (level.width + 2 * padding - model->window.width) / step.width + 1,
    (level.height + 2 * padding - model->window.height) / step.height + 1,
    step.width, step.height };
  g_autofree gdouble *scores = oracle_scores (model, &level, &patch);

  for (gint i = 0; i < patch.columns * patch.rows; i++)
    printf ("%.17g\n", scores[i]);
  return 0;
}
