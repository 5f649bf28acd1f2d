#include "engine/base/text.h"

#include <string.h>

#include "engine/base/file.h"

/* Without a BOM, UTF-16 shows in the zero byte of an ASCII first character. */
static const gchar *
guess_encoding (const guint8 *data, gsize size)
{
  if (size >= 2 && size % 2 == 0) {
    if ((data[0] == 0xff && data[1] == 0xfe) || (data[0] && !data[1]))
      return "UTF-16LE";
    if ((data[0] == 0xfe && data[1] == 0xff) || (!data[0] && data[1]))
      return "UTF-16BE";
  }
  return g_utf8_validate_len ((const gchar *) data, size, NULL) ? "UTF-8"
                                                                : "ISO-8859-1";
}

static gboolean
is_binary (const gchar *text, gsize length)
{
  for (gsize i = 0; i < length; i++)
    if ((guchar) text[i] < '\b')
      return TRUE;
  return FALSE;
}

static void
unify_line_ends (gchar *text)
{
  gchar *out = text;

  for (const gchar *in = text; *in; in++)
    if (in[0] != '\r' || in[1] != '\n')
      *out++ = *in == '\r' ? '\n' : *in;
  *out = '\0';
}

gchar *
det_text_decode (const guint8 *data, gsize size, GError **error)
{
  static const gchar bom[] = "\xef\xbb\xbf";
  const gsize bom_size = sizeof bom - 1;
  gsize length = 0;

  /* An editor may have put it before text that is not UTF-8. */
  if (size >= bom_size && memcmp (data, bom, bom_size) == 0) {
    data += bom_size;
    size -= bom_size;
  }
  if (size == 0)
    return g_strdup ("");

  g_autofree gchar *text = g_convert ((const gchar *) data, size, "UTF-8",
      guess_encoding (data, size), NULL, &length, NULL);

  if (!text || is_binary (text, length)) {
    g_set_error (error, DET_ERROR, DET_ERROR_FORMAT,
        "the file is binary or compressed, not text");
    return NULL;
  }
  if (g_str_has_prefix (text, bom))
    memmove (text, text + bom_size, length - bom_size + 1);
  unify_line_ends (text);
  return g_steal_pointer (&text);
}

gchar *
det_text_read_file (const gchar *path, gsize max_size, GError **error)
{
  g_autoptr (GBytes) bytes = det_file_read (path, max_size, error);

  if (!bytes)
    return NULL;

  gchar *text = det_text_decode (
      g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), error);
  if (!text)
    det_error_name_file (error, path);
  return text;
}
