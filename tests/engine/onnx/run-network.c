/* Compiles an ONNX file for one size, checks the program and describes it.
 * Given a file of RGB bytes of that size, it also runs one pass on the back end
 * under test, and writes the DetCandidates.
 *
 * usage: run-network NETWORK WIDTH HEIGHT [PICTURE CANDIDATES MIN_CONFIDENCE]
 */

#include <stdio.h>
#include <stdlib.h>

#include "engine/base/file.h"
#include "engine/cnn/runner.h"
#include "tests/engine/onnx/network-soundness.h"
#include "tests/support/backend.h"

#define EXIT_REFUSED 2

static void
describe (const DetProgram *program)
{
  static const gchar *const families[] = { "yunet", "yolox", "yolov5",
    "yolov8" };
  static const gchar *const kinds[] = { "stem", "dense", "depthwise",
    "depth-point", "point-depth", "max-pool", "combine", "attention" };
  const DetNetwork *network = program->network;

  printf ("family %s\n", families[network->heads.family]);
  printf ("declared %dx%d\n", network->declared_size.width,
      network->declared_size.height);
  printf ("multiple %d\n", network->size_multiple);
  printf ("arena %zu\n", program->arena_values);
  for (GStrv name = network->class_names; name && *name; name++)
    printf ("name %s\n", *name);
  for (guint i = 0; i < network->n_steps; i++) {
    const DetStep *step = &network->steps[i];

    printf ("step %s%s%s\n", kinds[step->kind],
        step->addend == DET_NO_TENSOR ? "" : "+addend",
        step->second_output == DET_NO_TENSOR ? "" : "+second");
  }
}

static DetPicture
picture_of_rgb (GBytes *bytes, DetSize size)
{
  g_assert_cmpuint (
      g_bytes_get_size (bytes), ==, (gsize) size.width * size.height * 3);
  return (DetPicture){
    .format = { .is_rgb = TRUE,
        .n_planes = 1,
        .n_components = 3,
        .depth = 8,
        .components = { { .offset = 0, .step = 3 }, { .offset = 1, .step = 3 },
            { .offset = 2, .step = 3 } } },
    .width = size.width,
    .height = size.height,
    .planes = { (guint8 *) g_bytes_get_data (bytes, NULL) },
    .strides = { size.width * 3 },
  };
}

static gboolean
run (DetProgram *program, const gchar *picture_path, const gchar *result_path,
    gfloat min_confidence, GError **refusal)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) bytes = det_file_read (picture_path, G_MAXINT, &error);
  g_assert_no_error (error);

  DetSize size = program->size;
  DetPicture picture = picture_of_rgb (bytes, size);
  DetPass pass = { .program = program,
    .input = { .source = { 0, 0, size.width, size.height },
        .scaled = size,
        .size = size } };
  det_input_prepare (&pass.input, &picture.format);

  g_autoptr (DetDevice) device = test_backend_open ();
  g_autoptr (DetFrame) frame = det_frame_new (device, &error);
  g_assert_no_error (error);
  det_frame_load (frame, &picture, DET_FRAME_COLOR, &error);
  g_assert_no_error (error);

  DetRunner *runner =
      device->ops->runner_new (device, program->network, &error);
  g_assert_no_error (error);
  DetInference *inference = runner->ops->inference_new (runner, &error);
  g_assert_no_error (error);
  *inference = (DetInference){ frame, &pass, .n_passes = 1,
    .selection.min_confidence = min_confidence };
  memset (
      inference->selection.classes, 0xff, sizeof inference->selection.classes);

  g_autoptr (GArray) found = g_array_new (FALSE, FALSE, sizeof (DetCandidate));
  gboolean ok = runner->ops->submit (runner, inference, refusal) &&
      runner->ops->collect (runner, inference, found, refusal) &&
      g_file_set_contents (result_path, found->data,
          (gssize) (found->len * sizeof (DetCandidate)), refusal);
  runner->ops->inference_free (runner, inference);
  runner->ops->free (runner);
  return ok;
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  test_backend_require ();
  g_assert_true (argc == 4 || argc == 7);

  DetSize size = { (gint32) strtol (argv[2], NULL, 10),
    (gint32) strtol (argv[3], NULL, 10) };
  g_autoptr (GBytes) bytes = det_file_read (argv[1], G_MAXINT, &error);
  g_autoptr (DetNetwork) network =
      bytes ? det_network_from_onnx (bytes, &error) : NULL;
  g_autoptr (DetProgram) program =
      network ? det_program_new (network, size, &error) : NULL;

  if (!program ||
      (argc == 7 &&
          !run (program, argv[4], argv[5], strtof (argv[6], NULL), &error))) {
    printf ("%s %s\n",
        error->code == DET_ERROR_FORMAT       ? "format"
            : error->code == DET_ERROR_LIMIT  ? "limit"
            : error->code == DET_ERROR_DEVICE ? "device"
                                              : "other",
        error->message);
    return EXIT_REFUSED;
  }
  g_assert_true (det_onnx_recognise (bytes));
  assert_program_is_sound (program);
  describe (program);
  return 0;
}
