/* Fuzzes the ONNX reader and the compiler. Start it on a folder that
 * write-seeds.py has filled. */

#include "tests/engine/onnx/network-soundness.h"

#define MAX_MESSAGE_BYTES 400

int LLVMFuzzerTestOneInput (const guint8 *data, gsize size);

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) bytes = g_bytes_new_static (data, size);
  g_autoptr (DetNetwork) network = det_network_from_onnx (bytes, &error);
  g_autoptr (DetProgram) program = network
      ? det_program_new (network,
            (DetSize){ 3 * network->size_multiple, network->size_multiple },
            &error)
      : NULL;

  if (program) {
    g_assert_no_error (error);
    assert_program_is_sound (program);
  } else {
    g_assert_true (g_utf8_validate (error->message, -1, NULL));
    g_assert_cmpuint (strlen (error->message), <=, MAX_MESSAGE_BYTES);
  }
  return 0;
}
