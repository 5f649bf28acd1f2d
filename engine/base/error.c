#include "engine/base/error.h"

GQuark
det_error_quark (void)
{
  return g_quark_from_static_string ("det-error-quark");
}

DetError
det_error_of_reading (GFileError cause)
{
  return cause == G_FILE_ERROR_NOENT || cause == G_FILE_ERROR_NOTDIR
      ? DET_ERROR_NOT_FOUND
      : DET_ERROR_READ;
}

DetError
det_error_of_writing (GFileError cause)
{
  return cause == G_FILE_ERROR_NOSPC ? DET_ERROR_NO_SPACE : DET_ERROR_WRITE;
}

void
det_error_name_file (GError **error, const gchar *path)
{
  g_autofree gchar *shown = g_filename_display_name (path);

  g_prefix_error (error, "%s: ", shown);
}
