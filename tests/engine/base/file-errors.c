/* Each way in which a file can fail has its own error code. */

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "engine/base/error.h"
#include "engine/base/file.h"

static void
assert_read_fails (const gchar *path, DetError code)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (det_file_read (path, 100, &error));
  g_assert_error (error, DET_ERROR, (gint) code);
  g_assert_true (g_str_has_prefix (error->message, path));
}

static void
test_missing (void)
{
  assert_read_fails ("/proc/missing", DET_ERROR_NOT_FOUND);
  assert_read_fails ("/dev/null/below-a-file", DET_ERROR_NOT_FOUND);
}

static void
test_unreadable (void)
{
  assert_read_fails (g_get_tmp_dir (), DET_ERROR_READ);
  /* File modes do not stop root, so no real file can give this cause. */
  g_assert_cmpint (
      det_error_of_reading (G_FILE_ERROR_ACCES), ==, DET_ERROR_READ);
}

static void
test_full_disk (void)
{
  gint file = open ("/dev/full", O_WRONLY);

  if (file < 0) {
    g_test_skip ("there is no /dev/full");
    return;
  }

  gssize written = write (file, "x", 1);
  GFileError cause = g_file_error_from_errno (errno);

  g_assert_no_errno (close (file));
  g_assert_cmpint (written, ==, -1);
  g_assert_cmpint (det_error_of_writing (cause), ==, DET_ERROR_NO_SPACE);
}

static void
test_unwritable (void)
{
  static const GFileError causes[] = { G_FILE_ERROR_ACCES, G_FILE_ERROR_ROFS,
    G_FILE_ERROR_NOENT };

  for (guint i = 0; i < G_N_ELEMENTS (causes); i++)
    g_assert_cmpint (det_error_of_writing (causes[i]), ==, DET_ERROR_WRITE);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/file-errors/missing", test_missing);
  g_test_add_func ("/file-errors/unreadable", test_unreadable);
  g_test_add_func ("/file-errors/full-disk", test_full_disk);
  g_test_add_func ("/file-errors/unwritable", test_unwritable);
  return g_test_run ();
}
