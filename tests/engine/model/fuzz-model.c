/* Fuzzes the decoders and the loaders of one kind, FUZZ_KIND. Start it on a
 * copy of the samples folder. */

#include "engine/base/text.h"
#include "tests/engine/model/model-helpers.h"

int LLVMFuzzerTestOneInput (const guint8 *data, gsize size);

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  g_autoptr (GError) error = NULL;
  g_autofree gchar *text = det_text_decode (data, size, NULL);
  g_auto (DetModelFile) file = { .bytes = g_bytes_new (data, size) };
  g_autoptr (DetModel) model =
      det_model_read (FUZZ_KIND, &file, &one_block, "object", &error);

  g_assert_true (!text || g_utf8_validate (text, -1, NULL));
  if (model)
    assert_model_is_sound (DET_WINDOW_MODEL (model));
  else
    g_assert_true (g_utf8_validate (error->message, -1, NULL));
  return 0;
}
