/* Reads any bytes as a zone file, and counts an object's walk with the result.
 */

#include "engine/base/text.h"
#include "engine/zones/passage.h"
#include "engine/zones/tally.h"

int LLVMFuzzerTestOneInput (const guint8 *data, size_t size);

static void
walk (const GArray *shapes)
{
  for (guint i = 0; i < shapes->len; i++) {
    const DetShape *shape = &g_array_index (shapes, DetShape, i);
    DetMovement step = { .frame = { 640, 480 }, .margin = 5 };
    DetPassage passage = { 0 };

    det_shape_takes_label (shape, g_quark_from_static_string ("person"));
    for (guint n = 0; n < 8; n++) {
      step.from = step.to;
      step.to = (DetPoint){ n / 8.0, n / 9.0 };
      det_passage_step (&passage, shape, &step);
    }
    det_passage_end (&passage, shape);
  }
}

/* Every name must come back from the state file as it went in. */
static void
save_and_load (const GArray *shapes)
{
  g_autoptr (DetTally) tally = det_tally_new (), loaded = NULL;
  g_autofree gchar *saved = NULL, *text = NULL;

  for (guint i = 0; i < shapes->len; i++) {
    const DetShape *shape = &g_array_index (shapes, DetShape, i);

    det_tally_get (tally, shape->is_line, shape->name)->in = i + 1;
  }
  saved = det_tally_format (tally);
  text = det_text_decode ((const guint8 *) saved, strlen (saved), NULL);
  loaded = det_tally_parse (text, NULL);
  g_assert (loaded);
  for (guint i = 0; i < shapes->len; i++) {
    const DetShape *shape = &g_array_index (shapes, DetShape, i);

    g_assert (det_tally_get (loaded, shape->is_line, shape->name)->in == i + 1);
  }
}

int
LLVMFuzzerTestOneInput (const guint8 *data, size_t size)
{
  g_autoptr (GError) error = NULL;
  g_autofree gchar *text = det_text_decode (data, size, &error);
  g_autoptr (GArray) shapes = text ? det_shapes_parse (text, &error) : NULL;

  g_assert (shapes ? !error : g_utf8_validate (error->message, -1, NULL));
  if (shapes) {
    walk (shapes);
    save_and_load (shapes);
  }
  return 0;
}
