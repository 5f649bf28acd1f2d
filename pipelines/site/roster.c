#include "roster.h"

#include "engine/base/lock.h"

struct Roster {
  GPtrArray *gpus;
  Recorder *recorder;
  gboolean is_shown, is_stopping;

  GMutex lock;
  GPtrArray *cameras; /* replaced under the lock, and never changed */

  GPtrArray *leaving;
  gint64 leaving_deadline;
};

static GPtrArray *
new_cameras (void)
{
  return g_ptr_array_new_with_free_func ((GDestroyNotify) camera_unref);
}

Roster *
roster_new (GPtrArray *gpus, Recorder *recorder, gboolean is_shown)
{
  Roster *self = g_new0 (Roster, 1);

  self->gpus = gpus;
  self->recorder = recorder;
  self->is_shown = is_shown;
  self->cameras = new_cameras ();
  self->leaving = new_cameras ();
  g_mutex_init (&self->lock);
  return self;
}

void
roster_free (Roster *self)
{
  g_ptr_array_unref (self->cameras);
  g_ptr_array_unref (self->leaving);
  g_mutex_clear (&self->lock);
  g_free (self);
}

GPtrArray *
roster_get_cameras (Roster *self)
{
  DET_HOLD (&self->lock);

  return g_ptr_array_ref (self->cameras);
}

Camera *
roster_find (Roster *self, const gchar *name)
{
  g_autoptr (GPtrArray) cameras = roster_get_cameras (self);

  for (guint i = 0; i < cameras->len; i++) {
    if (g_str_equal (camera_get_entry (cameras->pdata[i])->name, name))
      return camera_ref (cameras->pdata[i]);
  }
  return NULL;
}

static gboolean
is_failed (Camera *camera)
{
  return camera_status_get_state (camera_get_status (camera)) ==
      WEB_CAMERA_FAILED;
}

/* What made a camera fail may have been mended in another file. But a video
 * that has been read in part would be counted twice. */
static gboolean
can_stay (Camera *camera, const CameraEntry *entry)
{
  return entry_equal (camera_get_entry (camera), entry) &&
      (!is_failed (camera) ||
          (!entry->address.live &&
              camera_status_count_frames (camera_get_status (camera)) > 0));
}

static void
dismiss (Roster *self, Camera *camera, gboolean is_removed)
{
  gint64 deadline =
      g_get_monotonic_time () + camera_ask_to_stop (camera, is_removed);

  self->leaving_deadline = MAX (self->leaving_deadline, deadline);
  g_ptr_array_add (self->leaving, camera_ref (camera));
}

guint
roster_update (Roster *self, const GPtrArray *own, const GPtrArray *all)
{
  g_autoptr (GPtrArray) before = self->cameras;
  g_autoptr (GHashTable) left = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) listed = g_hash_table_new (g_str_hash, g_str_equal);
  GPtrArray *cameras = new_cameras ();
  GHashTableIter iter;
  gpointer name, camera;
  guint n_changes = 0;

  for (guint i = 0; i < before->len; i++)
    g_hash_table_insert (
        left, camera_get_entry (before->pdata[i])->name, before->pdata[i]);
  for (guint i = 0; i < all->len; i++)
    g_hash_table_add (listed, ((CameraEntry *) all->pdata[i])->name);

  for (guint i = 0; i < own->len; i++) {
    CameraEntry *entry = own->pdata[i];

    camera = g_hash_table_lookup (left, entry->name);
    if (camera && can_stay (camera, entry)) {
      g_hash_table_remove (left, entry->name);
      camera_ask_to_read_zones (camera);
      g_ptr_array_add (cameras, camera_ref (camera));
    } else {
      n_changes += camera == NULL;
      g_ptr_array_add (
          cameras, camera_new (entry, self->recorder, self->is_shown));
    }
  }

  g_hash_table_iter_init (&iter, left);
  while (g_hash_table_iter_next (&iter, &name, &camera))
    dismiss (self, camera, !g_hash_table_contains (listed, name));

  DET_HOLD (&self->lock);
  self->cameras = cameras;
  return n_changes + g_hash_table_size (left);
}

static guint
count_cameras_on (const Roster *self, const Gpu *gpu)
{
  guint count = 0;

  for (guint i = 0; i < self->cameras->len; i++)
    count += camera_get_gpu (self->cameras->pdata[i]) == gpu;
  return count;
}

/* The one that its detector asks for, or else that with the fewest cameras. */
static const Gpu *
choose_gpu (const Roster *self, const CameraEntry *entry)
{
  gint64 wanted = g_ascii_strtoll (
      entry_get (entry, "detector.cuda-device-id", "-1"), NULL, 0);
  const Gpu *best = NULL;
  guint fewest = G_MAXUINT;

  for (guint i = 0; i < self->gpus->len; i++) {
    const Gpu *gpu = self->gpus->pdata[i];
    guint count = count_cameras_on (self, gpu);

    if (gpu->number == wanted)
      return gpu;
    if (count < fewest) {
      best = gpu;
      fewest = count;
    }
  }
  return best;
}

void
roster_tend (Roster *self)
{
  for (guint i = self->leaving->len; i-- > 0;) {
    if (!camera_is_running (self->leaving->pdata[i]))
      g_ptr_array_remove_index_fast (self->leaving, i);
  }

  /* A new camera may take over a state file, a device or a client id. */
  if (self->is_stopping ||
      (self->leaving->len > 0 &&
          g_get_monotonic_time () < self->leaving_deadline))
    return;
  for (guint i = 0; i < self->cameras->len; i++) {
    Camera *camera = self->cameras->pdata[i];

    if (!camera_has_started (camera))
      camera_start (camera, choose_gpu (self, camera_get_entry (camera)));
  }
}

GTimeSpan
roster_ask_to_stop (Roster *self)
{
  GTimeSpan longest = MAX (self->leaving_deadline - g_get_monotonic_time (), 0);

  self->is_stopping = TRUE;
  for (guint i = 0; i < self->cameras->len; i++) {
    GTimeSpan patience = camera_ask_to_stop (self->cameras->pdata[i], FALSE);

    longest = MAX (longest, patience);
  }
  return longest;
}

gboolean
roster_is_idle (Roster *self)
{
  for (guint i = 0; i < self->cameras->len; i++) {
    Camera *camera = self->cameras->pdata[i];

    if (camera_has_started (camera) ? camera_is_running (camera)
                                    : !self->is_stopping)
      return FALSE;
  }
  return self->leaving->len == 0;
}

gboolean
roster_has_failures (Roster *self)
{
  for (guint i = 0; i < self->cameras->len; i++) {
    if (is_failed (self->cameras->pdata[i]))
      return TRUE;
  }
  return FALSE;
}

guint
roster_count_leaving (const Roster *self)
{
  return self->leaving->len;
}

void
roster_print_rates (Roster *self, gboolean of_all)
{
  for (guint i = 0; i < self->cameras->len; i++) {
    Camera *camera = self->cameras->pdata[i];

    if (of_all || camera_is_running (camera))
      camera_status_print_rate (camera_get_status (camera));
  }
}
