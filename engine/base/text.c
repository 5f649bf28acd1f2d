#include "engine/base/text.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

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

static gchar *
read_file (const gchar *path, gsize max_size, GError **error)
{
  g_autoptr (GError) cause = NULL;
  g_autofree gchar *data = NULL;
  GStatBuf info;
  gsize size;

  if (g_stat (path, &info) != 0) {
    g_set_error_literal (error, DET_ERROR, DET_ERROR_FILE, g_strerror (errno));
    return NULL;
  }
  if (!S_ISREG (info.st_mode)) {
    g_set_error (error, DET_ERROR, DET_ERROR_FILE, "this is %s",
        S_ISDIR (info.st_mode) ? "a folder, not a file" : "not a regular file");
    return NULL;
  }
  if ((guint64) info.st_size > max_size) {
    g_set_error (error, DET_ERROR, DET_ERROR_LIMIT,
        "the file has %" G_GUINT64_FORMAT
        " bytes, and the limit is %" G_GSIZE_FORMAT,
        (guint64) info.st_size, max_size);
    return NULL;
  }
  if (!g_file_get_contents (path, &data, &size, &cause)) {
    g_set_error_literal (error, DET_ERROR, DET_ERROR_FILE, cause->message);
    return NULL;
  }
  return det_text_decode ((const guint8 *) data, size, error);
}

gchar *
det_text_read_file (const gchar *path, gsize max_size, GError **error)
{
  gchar *text = read_file (path, max_size, error);

  if (!text) {
    g_autofree gchar *shown = g_filename_display_name (path);

    g_prefix_error (error, "%s: ", shown);
  }
  return text;
}
