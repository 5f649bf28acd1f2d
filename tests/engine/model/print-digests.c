/* Prints a line for each model: its digest, or why it does not load. A HOG
 * model without a descriptor has a window of 16x16.
 *
 * usage: print-digests hog|cascade FILE...
 */

#include "tests/engine/model/model-helpers.h"

int
main (int argc, char **argv)
{
  for (gint i = 2; i < argc; i++) {
    g_autoptr (GError) error = NULL;
    g_autoptr (DetModel) model = det_model_load (
        g_str_equal (argv[1], "hog") ? DET_MODEL_HOG : DET_MODEL_CASCADE,
        argv[i], &one_block, &error);

    g_print ("%s\n", model ? model->digest : error->message);
  }
  return 0;
}
