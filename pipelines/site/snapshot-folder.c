#include "snapshot-folder.h"

#include <errno.h>
#include <glib/gstdio.h>

#include "engine/base/lock.h"

/* Leaves room for the rest in a name of 255 bytes. */
#define MAX_CAMERA_BYTES 180
#define NAME_PATTERN "^.+_(\\d{8}T\\d{6}\\.\\d{6}Z)_\\d+_[a-z-]+\\.jpg$"

typedef struct {
  gint64 time;
  guint64 size;
  gchar name[];
} SavedSnapshot;

struct SnapshotFolder {
  gchar *path;
  GTimeSpan max_age;
  guint64 max_bytes;
  GRegex *names;

  GMutex lock;
  gboolean is_listed;
  GQueue files; /* SavedSnapshot, the oldest first; empty without limits */
  guint64 bytes;
};

SnapshotFolder *
snapshot_folder_open (
    const gchar *path, GTimeSpan max_age, guint64 max_bytes, GError **error)
{
  if (g_mkdir_with_parents (path, 0750) != 0 || g_access (path, W_OK) != 0) {
    gint cause = errno;

    g_set_error (error, G_FILE_ERROR, g_file_error_from_errno (cause),
        "Cannot save snapshots in %s: %s", path, g_strerror (cause));
    return NULL;
  }

  SnapshotFolder *self = g_new0 (SnapshotFolder, 1);
  self->path = g_strdup (path);
  self->max_age = max_age;
  self->max_bytes = max_bytes;
  self->names = g_regex_new (NAME_PATTERN, G_REGEX_RAW, 0, NULL);
  g_mutex_init (&self->lock);
  return self;
}

void
snapshot_folder_free (SnapshotFolder *self)
{
  g_queue_clear_full (&self->files, g_free);
  g_mutex_clear (&self->lock);
  g_regex_unref (self->names);
  g_free (self->path);
  g_free (self);
}

gchar *
snapshot_folder_make_name (
    const gchar *camera, GDateTime *time, guint index, const gchar *type)
{
  g_autofree gchar *safe = g_uri_escape_string (camera, NULL, TRUE);
  g_autofree gchar *stamp = g_date_time_format (time, "%Y%m%dT%H%M%S.%fZ");
  const gchar *end;

  g_utf8_validate (safe, (gssize) MIN (strlen (safe), MAX_CAMERA_BYTES), &end);
  return g_strdup_printf (
      "%.*s_%s_%u_%s.jpg", (gint) (end - safe), safe, stamp, index, type);
}

/* Its age is read from its name, which survives a copy of the folder. */
static void
remember_locked (SnapshotFolder *self, const gchar *name)
{
  g_autofree gchar *path = g_build_filename (self->path, name, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  GStatBuf status;

  if (!g_regex_match (self->names, name, 0, &match) ||
      g_lstat (path, &status) != 0 || !S_ISREG (status.st_mode))
    return;

  g_autofree gchar *stamp = g_match_info_fetch (match, 1);
  g_autoptr (GDateTime) time = g_date_time_new_from_iso8601 (stamp, NULL);
  if (!time)
    return;

  SavedSnapshot *file = g_malloc (sizeof *file + strlen (name) + 1);
  file->time = g_date_time_to_unix (time) * G_USEC_PER_SEC +
      g_date_time_get_microsecond (time);
  file->size = status.st_size;
  memcpy (file->name, name, strlen (name) + 1);
  g_queue_push_tail (&self->files, file);
  self->bytes += file->size;
}

static gint
compare_times (gconstpointer a, gconstpointer b, gpointer data)
{
  const SavedSnapshot *first = a, *second = b;

  return (first->time > second->time) - (first->time < second->time);
}

static void
list_locked (SnapshotFolder *self)
{
  g_autoptr (GDir) dir = g_dir_open (self->path, 0, NULL);

  for (const gchar *name; dir && (name = g_dir_read_name (dir));)
    remember_locked (self, name);
  g_queue_sort (&self->files, compare_times, NULL);
  self->is_listed = TRUE;
}

static void
prune_locked (SnapshotFolder *self, guint64 room)
{
  gint64 now = g_get_real_time ();
  const SavedSnapshot *oldest;

  if (!self->is_listed && (self->max_age || self->max_bytes))
    list_locked (self);
  while ((oldest = g_queue_peek_head (&self->files)) &&
      ((self->max_age && now - oldest->time > self->max_age) ||
          (self->max_bytes && self->bytes + room > self->max_bytes))) {
    g_autofree gchar *path = g_build_filename (self->path, oldest->name, NULL);

    g_unlink (path);
    self->bytes -= oldest->size;
    g_free (g_queue_pop_head (&self->files));
  }
}

void
snapshot_folder_prune (SnapshotFolder *self)
{
  DET_HOLD (&self->lock);

  prune_locked (self, 0);
}

gboolean
snapshot_folder_save (
    SnapshotFolder *self, const gchar *name, GBytes *jpeg, GError **error)
{
  g_autofree gchar *path = g_build_filename (self->path, name, NULL);
  gsize size;
  const gchar *data = g_bytes_get_data (jpeg, &size);
  DET_HOLD (&self->lock);

  if (self->max_bytes && size > self->max_bytes) {
    g_set_error (error, G_FILE_ERROR, G_FILE_ERROR_NOSPC,
        "One picture is larger than --snapshot-megabytes");
    return FALSE;
  }
  prune_locked (self, size);
  if (!g_file_set_contents (path, data, (gssize) size, error))
    return FALSE;
  if (self->is_listed)
    remember_locked (self, name);
  return TRUE;
}
