/* Reads any bytes as a state file. What is accepted must survive a rewrite. */

#include "engine/base/text.h"
#include "engine/zones/tally.h"

int LLVMFuzzerTestOneInput (const guint8 *data, size_t size);

static gchar *
rewrite (const guint8 *data, gsize size)
{
  g_autoptr (GError) error = NULL;
  g_autofree gchar *text = det_text_decode (data, size, &error);
  g_autoptr (DetTally) tally = text ? det_tally_parse (text, &error) : NULL;

  g_assert (tally ? !error : g_utf8_validate (error->message, -1, NULL));
  return tally ? det_tally_format (tally) : NULL;
}

int
LLVMFuzzerTestOneInput (const guint8 *data, size_t size)
{
  g_autofree gchar *first = rewrite (data, size);

  if (first) {
    g_autofree gchar *second = rewrite ((const guint8 *) first, strlen (first));

    g_assert (g_strcmp0 (first, second) == 0);
  }
  return 0;
}
