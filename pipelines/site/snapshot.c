#include "snapshot.h"

#include "console.h"
#include "engine/base/lock.h"
#include "snapshot-folder.h"

/* Of the frames that wait. Files leave most of the room to live cameras. */
#define ROOMY_FRAMES 4
#define MAX_WAITING_BYTES (512 << 20)

#define CORES_PER_THREAD 4
#define HURRY_POLL (100 * G_TIME_SPAN_MILLISECOND)
#define PRUNE_INTERVAL (10 * G_TIME_SPAN_SECOND)
#define COMPLAINT_INTERVAL G_TIME_SPAN_MINUTE

typedef struct {
  Still frame;
  gsize size;
  GValue events;
  GPtrArray *names;
} SnapshotJob;

struct Snapshots {
  const SnapshotSettings *settings;
  SnapshotFolder *folder;
  GPtrArray *threads;

  GMutex lock;
  GCond added, saved;
  GQueue jobs;
  guint n_waiting; /* with those that are being saved */
  gsize bytes;
  gboolean closing;
  guint64 n_lost;
  gint64 next_complaint;
};

static void
note_loss_locked (Snapshots *self, const gchar *cause)
{
  self->n_lost++;
  if (g_get_monotonic_time () < self->next_complaint)
    return;
  self->next_complaint = g_get_monotonic_time () + COMPLAINT_INTERVAL;
  console_tell ("The snapshots of %" G_GUINT64_FORMAT " frames are lost: %s",
      self->n_lost, cause);
}

static GBytes *
encode_with_box (const Still *frame, const GValue *event, GError **error)
{
  g_auto (Still) alone = { 0 };
  gint64 track = -1;

  gst_structure_get_int64 (gst_value_get_structure (event), "track", &track);
  still_copy (frame, &alone);
  still_keep_track (&alone, track);
  return still_encode (&alone, STILL_MAX_SIDE, TRUE, error);
}

static gboolean
save_job (Snapshots *self, SnapshotJob *job, GError **error)
{
  g_autoptr (GBytes) jpeg = NULL;

  if (self->settings->hide_faces && !still_hide_faces (&job->frame, error))
    return FALSE;
  for (guint i = 0; i < job->names->len; i++) {
    if (!job->names->pdata[i])
      continue;
    if (self->settings->box) {
      g_clear_pointer (&jpeg, g_bytes_unref);
      jpeg = encode_with_box (
          &job->frame, gst_value_array_get_value (&job->events, i), error);
    } else if (!jpeg) {
      jpeg = still_encode (&job->frame, STILL_MAX_SIDE, FALSE, error);
    }
    if (!jpeg ||
        !snapshot_folder_save (self->folder, job->names->pdata[i], jpeg, error))
      return FALSE;
  }
  return TRUE;
}

static void
do_job (Snapshots *self, SnapshotJob *job)
{
  g_autoptr (GError) error = NULL;
  gboolean saved = save_job (self, job, &error);
  gsize size = job->size;

  still_clear (&job->frame);
  g_value_unset (&job->events);
  g_ptr_array_unref (job->names);
  g_free (job);

  DET_HOLD (&self->lock);
  if (!saved)
    note_loss_locked (self, error->message);
  self->bytes -= size;
  self->n_waiting--;
  g_cond_broadcast (&self->saved);
}

static gpointer
save_snapshots (gpointer data)
{
  Snapshots *self = data;

  while (TRUE) {
    snapshot_folder_prune (self->folder);

    g_mutex_lock (&self->lock);
    if (!self->closing && self->jobs.length == 0)
      g_cond_wait_until (
          &self->added, &self->lock, g_get_monotonic_time () + PRUNE_INTERVAL);
    SnapshotJob *job = g_queue_pop_head (&self->jobs);
    gboolean closing = self->closing;
    g_mutex_unlock (&self->lock);

    if (job)
      do_job (self, job);
    else if (closing)
      return NULL;
  }
}

gboolean
snapshots_check (const SnapshotSettings *settings, GError **error)
{
  GstVideoInfo info;

  gst_video_info_set_format (&info, GST_VIDEO_FORMAT_GRAY8, 64, 64);

  g_auto (Still) trial = { gst_buffer_new_allocate (NULL, info.size, NULL),
    gst_video_info_to_caps (&info), GST_VIDEO_ORIENTATION_IDENTITY };
  g_autoptr (GBytes) jpeg = NULL;

  gst_buffer_memset (trial.buffer, 0, 0, info.size);
  if (!settings->hide_faces || still_hide_faces (&trial, error))
    jpeg = still_encode (&trial, STILL_MAX_SIDE, settings->box, error);
  g_prefix_error (error, "Cannot make snapshots: ");
  return jpeg != NULL;
}

Snapshots *
snapshots_new (const SnapshotSettings *settings, GError **error)
{
  SnapshotFolder *folder = snapshot_folder_open (settings->folder,
      (GTimeSpan) (settings->days * G_TIME_SPAN_DAY),
      (guint64) (settings->megabytes * 1e6), error);

  if (!folder)
    return NULL;

  Snapshots *self = g_new0 (Snapshots, 1);
  self->settings = settings;
  self->folder = folder;
  self->threads = g_ptr_array_new ();
  g_mutex_init (&self->lock);
  g_cond_init (&self->added);
  g_cond_init (&self->saved);
  for (guint i = 0; i < g_get_num_processors (); i += CORES_PER_THREAD)
    g_ptr_array_add (
        self->threads, g_thread_new ("snapshots", save_snapshots, self));
  return self;
}

void
snapshots_free (Snapshots *self)
{
  g_mutex_lock (&self->lock);
  self->closing = TRUE;
  g_cond_broadcast (&self->added);
  g_mutex_unlock (&self->lock);

  for (guint i = 0; i < self->threads->len; i++)
    g_thread_join (self->threads->pdata[i]);
  g_ptr_array_unref (self->threads);
  snapshot_folder_free (self->folder);
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->added);
  g_cond_clear (&self->saved);
  g_free (self);
}

void
snapshots_wait_for_room (Snapshots *self, const gint *hurry)
{
  DET_HOLD (&self->lock);

  while (self->n_waiting >= ROOMY_FRAMES && !g_atomic_int_get (hurry))
    g_cond_wait_until (
        &self->saved, &self->lock, g_get_monotonic_time () + HURRY_POLL);
}

/* Returns FALSE if none is wanted. */
static gboolean
name_files (const Snapshots *self, const gchar *camera, const GValue *events,
    GPtrArray *names)
{
  const gchar *const *types = (const gchar *const *) self->settings->types;
  g_autoptr (GDateTime) now = g_date_time_new_now_utc ();
  gboolean any = FALSE;

  for (guint i = 0; i < names->len; i++) {
    const gchar *type = gst_structure_get_string (
        gst_value_get_structure (gst_value_array_get_value (events, i)),
        "type");

    if (!types || g_strv_contains (types, type)) {
      names->pdata[i] = snapshot_folder_make_name (camera, now, i, type);
      any = TRUE;
    }
  }
  return any;
}

GPtrArray *
snapshots_add (Snapshots *self, const gchar *camera, const Still *frame,
    const GValue *events)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);

  g_ptr_array_set_size (names, (gint) gst_value_array_get_size (events));
  if (!name_files (self, camera, events, names))
    return NULL;

  DET_HOLD (&self->lock);
  if (self->bytes > MAX_WAITING_BYTES) {
    note_loss_locked (self,
        "events come faster than their pictures are saved; see "
        "--snapshot-events");
    return NULL;
  }

  SnapshotJob *job = g_new0 (SnapshotJob, 1);
  still_copy (frame, &job->frame);
  job->size = gst_buffer_get_size (frame->buffer);
  g_value_copy (events, g_value_init (&job->events, GST_TYPE_ARRAY));
  job->names = g_ptr_array_ref (names);
  g_queue_push_tail (&self->jobs, job);
  self->bytes += job->size;
  self->n_waiting++;
  g_cond_signal (&self->added);
  return g_steal_pointer (&names);
}

guint
snapshots_count_waiting (Snapshots *self)
{
  DET_HOLD (&self->lock);

  return self->n_waiting;
}
