#include "output-file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "failure.h"

struct OutputFile {
  gchar *path, *folder, *draft_path;
  int fd;
  gboolean replace;
};

/* A draft has no name where the file system allows that, so that not even a
 * crash leaves it behind. Otherwise it has this one. */
static gchar draft_name[PATH_MAX];
static gint draft_has_name;

static void
remove_draft (void)
{
  if (g_atomic_int_get (&draft_has_name))
    unlink (draft_name);
  g_atomic_int_set (&draft_has_name, FALSE);
}

static void
end_by_signal (int number)
{
  remove_draft ();
  signal (number, SIG_DFL);
  raise (number);
}

void
output_file_handle_signals (void)
{
  static const int endings[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT };

  for (gsize i = 0; i < G_N_ELEMENTS (endings); i++) {
    /* Under nohup, a hang-up stays ignored. */
    if (signal (endings[i], end_by_signal) == SIG_IGN && endings[i] == SIGHUP)
      signal (SIGHUP, SIG_IGN);
  }
  signal (SIGXFSZ, SIG_IGN);
  signal (SIGPIPE, SIG_IGN);
}

static gboolean
fail_to_write (const gchar *path, int number, GError **error)
{
  g_autofree gchar *shown = make_printable (path);

  if (number == EEXIST)
    return fail (error, "%s exists; --force replaces it", shown);
  return fail (error, "Could not write %s: %s", shown, g_strerror (number));
}

gboolean
output_file_check (const gchar *path, gboolean replace, GError **error)
{
  g_autofree gchar *shown = make_printable (path);
  struct stat status;

  if (lstat (path, &status) != 0)
    return errno == ENOENT || fail_to_write (path, errno, error);
  if (stat (path, &status) == 0 && !S_ISREG (status.st_mode))
    return fail (error, "%s exists, and is not a file", shown);
  return replace || fail_to_write (path, EEXIST, error);
}

static void
name_draft (const OutputFile *self)
{
  g_autofree gchar *unique = g_uuid_string_random ();

  g_snprintf (
      draft_name, sizeof draft_name, "%s/.%s.part", self->folder, unique);
  g_atomic_int_set (&draft_has_name, TRUE);
}

OutputFile *
output_file_new (
    const gchar *path, guint mode, gboolean replace, GError **error)
{
  if (!output_file_check (path, replace, error))
    return NULL;

  g_autoptr (OutputFile) self = g_new0 (OutputFile, 1);

  self->path = g_strdup (path);
  self->folder = g_path_get_dirname (path);
  self->replace = replace;
  self->fd = access ("/proc/self/fd", F_OK) == 0
      ? open (self->folder, O_TMPFILE | O_RDWR | O_CLOEXEC, mode)
      : -1;
  if (self->fd >= 0) {
    self->draft_path = g_strdup_printf ("/proc/self/fd/%d", self->fd);
    return g_steal_pointer (&self);
  }

  name_draft (self);
  self->draft_path = g_strdup (draft_name);
  self->fd = open (draft_name, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
  if (self->fd < 0) {
    fail_to_write (path, errno, error);
    return NULL;
  }
  return g_steal_pointer (&self);
}

const gchar *
output_file_get_draft_path (const OutputFile *self)
{
  return self->draft_path;
}

gboolean
output_file_write (
    OutputFile *self, gconstpointer data, gsize size, GError **error)
{
  for (gsize done = 0; done < size;) {
    gssize written = write (self->fd, (const gchar *) data + done, size - done);

    if (written < 0)
      return fail_to_write (self->path, errno, error);
    done += written;
  }
  return TRUE;
}

static int
link_draft (const OutputFile *self, const gchar *path)
{
  return linkat (AT_FDCWD, self->draft_path, AT_FDCWD, path, AT_SYMLINK_FOLLOW);
}

static int
rename_without_replacing (const gchar *from, const gchar *to)
{
  struct stat status;

  if (renameat2 (AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0)
    return 0;
  /* Network file systems lack that flag. */
  if (lstat (to, &status) != 0)
    return rename (from, to);
  errno = EEXIST;
  return -1;
}

static int
give_name (OutputFile *self)
{
  if (!g_atomic_int_get (&draft_has_name)) {
    if (!self->replace)
      return link_draft (self, self->path);
    name_draft (self);
    if (link_draft (self, draft_name) != 0)
      return -1;
  }
  return self->replace ? rename (draft_name, self->path)
                       : rename_without_replacing (draft_name, self->path);
}

gboolean
output_file_commit (OutputFile *self, GError **error)
{
  if (fsync (self->fd) != 0 || give_name (self) != 0)
    return fail_to_write (self->path, errno, error);
  return TRUE;
}

void
output_file_free (OutputFile *self)
{
  if (self->fd >= 0)
    close (self->fd);
  remove_draft ();
  g_free (self->path);
  g_free (self->folder);
  g_free (self->draft_path);
  g_free (self);
}
