#include "engine/base/file.h"

#include <errno.h>
#include <glib/gstdio.h>

static GBytes *
read_file (const gchar *path, gsize max_size, GError **error)
{
  g_autoptr (GError) cause = NULL;
  gchar *data;
  GStatBuf info;
  gsize size;

  if (g_stat (path, &info) != 0) {
    gint code = errno;

    g_set_error_literal (error, DET_ERROR,
        det_error_of_reading (g_file_error_from_errno (code)),
        g_strerror (code));
    return NULL;
  }
  if (!S_ISREG (info.st_mode)) {
    g_set_error (error, DET_ERROR, DET_ERROR_READ, "this is %s",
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
    g_set_error_literal (
        error, DET_ERROR, det_error_of_reading (cause->code), cause->message);
    return NULL;
  }
  return g_bytes_new_take (data, size);
}

GBytes *
det_file_read (const gchar *path, gsize max_size, GError **error)
{
  GBytes *bytes = read_file (path, max_size, error);

  if (!bytes)
    det_error_name_file (error, path);
  return bytes;
}
