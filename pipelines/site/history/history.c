#include "history.h"

#include "history-file.h"

#define WRITE_INTERVAL (250 * G_TIME_SPAN_MILLISECOND)
#define RETRY_INTERVAL G_TIME_SPAN_SECOND
/* How often the file learns that the periods go on, if nothing else happens. */
#define HEARTBEAT (5 * G_TIME_SPAN_SECOND)
/* Leaves the disk and a core to others while much is being removed. */
#define PRUNE_INTERVAL (20 * G_TIME_SPAN_MILLISECOND)
#define EVENTS_PER_WRITE 5000

struct History {
  gchar *path;
  gint64 retention; /* in milliseconds */
  HistoryTell tell;
  gpointer tell_data;
  GThread *thread;

  /* The thread's own. */
  HistoryFile *file;
  gint64 next_heartbeat, pruned_to;
  guint64 n_lost_told;
  gboolean overflow_told;

  GMutex lock;
  GCond wake;
  GQueue events; /* HistoryEvent; they stay until they are stored */
  HistoryPeriods *periods;
  gint64 clock_doubted_until; /* monotonic */
  guint64 n_lost;
  gchar *problem; /* only the thread changes it */
  gboolean closing;
};

static void
advance_locked (History *self)
{
  gint64 monotonic = g_get_monotonic_time ();
  gint64 step = history_periods_advance (
      self->periods, g_get_real_time () / 1000, monotonic / 1000);

  /* A clock that is years ahead for a moment must not empty the file. */
  if (step > HISTORY_DAY)
    self->clock_doubted_until = monotonic + G_TIME_SPAN_DAY;
}

static void G_GNUC_PRINTF (2, 3)
    tell_operator (History *self, const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree gchar *news = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_autofree gchar *name = g_filename_display_name (self->path);
  g_autofree gchar *message = g_strdup_printf ("%s: %s", name, news);
  self->tell (message, self->tell_data);
}

/* Sets @more if events are left that were there before. */
static gboolean
write_some (History *self, gboolean last, gboolean *more, GError **error)
{
  g_autoptr (GPtrArray) events = g_ptr_array_new ();
  g_autoptr (GArray) periods = NULL;
  gint64 now = g_get_monotonic_time ();

  g_mutex_lock (&self->lock);
  advance_locked (self);
  for (GList *link = self->events.head; link && events->len < EVENTS_PER_WRITE;
       link = link->next)
    g_ptr_array_add (events, link->data);
  *more = events->len < self->events.length;
  /* The file never calls a time watched before it has that time's events. */
  if (!*more &&
      (last || self->problem || now >= self->next_heartbeat ||
          history_periods_have_changed (self->periods)))
    periods = history_periods_copy (self->periods);
  g_mutex_unlock (&self->lock);

  if (events->len == 0 && !periods)
    return TRUE;
  if (!history_file_write (self->file, events, periods, error))
    return FALSE;

  g_mutex_lock (&self->lock);
  for (guint i = 0; i < events->len; i++)
    g_free (g_queue_pop_head (&self->events));
  if (periods) {
    history_periods_confirm (self->periods);
    history_periods_keep_events (self->periods);
    self->next_heartbeat = now + HEARTBEAT;
  }
  g_mutex_unlock (&self->lock);
  return TRUE;
}

static gboolean
write_all (History *self, gboolean last, GError **error)
{
  gboolean more = TRUE;

  while (more) {
    if (!write_some (self, last, &more, error))
      return FALSE;
  }
  return TRUE;
}

/* Returns whether more is to be removed at once. */
static gboolean
prune_some (History *self, GError **error)
{
  gint64 cutoff = g_get_real_time () / 1000 - self->retention;
  gboolean doubted, done;

  /* After the time was read, so that a step before that is seen. */
  g_mutex_lock (&self->lock);
  advance_locked (self);
  doubted = g_get_monotonic_time () < self->clock_doubted_until;
  g_mutex_unlock (&self->lock);

  cutoff -= cutoff % HISTORY_QUARTER;
  if (doubted || cutoff == self->pruned_to ||
      !history_file_prune (self->file, cutoff, &done, error))
    return FALSE;
  if (done)
    self->pruned_to = cutoff;
  return !done;
}

static void
tell_of_changes (History *self, const GError *error)
{
  g_mutex_lock (&self->lock);
  g_autofree gchar *earlier = self->problem;
  guint64 n_lost = self->n_lost - self->n_lost_told;
  self->problem = error ? g_strdup (error->message) : NULL;
  g_mutex_unlock (&self->lock);

  if (error && !earlier)
    tell_operator (self,
        "cannot be written: %s. Up to %d events wait, and the cameras go on",
        error->message, HISTORY_MAX_QUEUED_EVENTS);
  if (error && n_lost > 0 && !self->overflow_told)
    tell_operator (self, "no more events can wait, so new ones are lost");
  self->overflow_told = error && n_lost > 0;
  if (!error && (earlier || n_lost > 0)) {
    tell_operator (self,
        "is being written again; %" G_GUINT64_FORMAT " events were lost",
        n_lost);
    self->n_lost_told += n_lost;
  }
}

/* Returns FALSE once the history is being closed. */
static gboolean
rest (History *self, GTimeSpan span)
{
  gint64 deadline = g_get_monotonic_time () + span;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (&self->lock);

  while (
      !self->closing && g_cond_wait_until (&self->wake, &self->lock, deadline))
    continue;
  return !self->closing;
}

static gpointer
keep_writing (gpointer data)
{
  History *self = data;
  g_autoptr (GError) error = NULL;
  GTimeSpan pause;

  do {
    /* Removal goes on while writing fails, because it makes room. */
    gboolean written = write_all (self, FALSE, &error);
    gboolean pruning = prune_some (self, written ? &error : NULL);

    tell_of_changes (self, error);
    pause = pruning ? PRUNE_INTERVAL : error ? RETRY_INTERVAL : WRITE_INTERVAL;
    g_clear_error (&error);
  } while (rest (self, pause));

  if (write_all (self, TRUE, &error))
    tell_of_changes (self, NULL);
  else
    tell_operator (self,
        "cannot be written: %s. %" G_GUINT64_FORMAT " events are lost",
        error->message, self->n_lost - self->n_lost_told + self->events.length);
  return NULL;
}

History *
history_open (const gchar *path, guint days, HistoryTell tell, gpointer data,
    GError **error)
{
  g_return_val_if_fail (days >= 1 && tell, NULL);

  /* SQLite gives some relative names, such as ":memory:", another meaning. */
  g_autofree gchar *folder = g_get_current_dir ();
  g_autofree gchar *absolute = g_path_is_absolute (path)
      ? g_strdup (path)
      : g_build_filename (folder, path, NULL);
  HistoryFile *file = history_file_open (absolute, error);

  if (!file) {
    g_autofree gchar *name = g_filename_display_name (path);

    g_prefix_error (error, "%s: ", name);
    return NULL;
  }

  History *self = g_new0 (History, 1);
  self->path = g_steal_pointer (&absolute);
  self->retention = days * HISTORY_DAY;
  self->tell = tell;
  self->tell_data = data;
  self->file = file;
  self->periods = history_periods_new (
      g_get_real_time () / 1000, g_get_monotonic_time () / 1000);
  g_mutex_init (&self->lock);
  g_cond_init (&self->wake);
  self->thread = g_thread_new ("history", keep_writing, self);
  return self;
}

void
history_close (History *self)
{
  g_mutex_lock (&self->lock);
  self->closing = TRUE;
  g_cond_signal (&self->wake);
  g_mutex_unlock (&self->lock);
  g_thread_join (self->thread);

  history_file_close (self->file);
  history_periods_free (self->periods);
  g_queue_clear_full (&self->events, g_free);
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->wake);
  g_free (self->problem);
  g_free (self->path);
  g_free (self);
}

/* One block, with the texts behind the structure. */
static HistoryEvent *
copy_event (const HistoryEvent *event)
{
  HistoryEvent fields = *event;
  const gchar **texts[] = { &fields.camera, &fields.type, &fields.name,
    &fields.direction, &fields.label, &fields.snapshot };
  gsize size = sizeof fields;

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    size += *texts[i] ? strlen (*texts[i]) + 1 : 0;

  HistoryEvent *copy = g_malloc (size);
  gchar *space = (gchar *) (copy + 1);
  for (guint i = 0; i < G_N_ELEMENTS (texts); i++) {
    const gchar *text = *texts[i];

    if (text) {
      *texts[i] = space;
      space = g_stpcpy (space, text) + 1;
    }
  }
  *copy = fields;
  return copy;
}

void
history_add_event (History *self, const HistoryEvent *event)
{
  g_return_if_fail (event->camera && event->type);

  HistoryEvent *copy = copy_event (event);
  gint64 now = g_get_real_time ();

  /* An event in the future would never expire. */
  if (copy->time <= 0 || copy->time > now)
    copy->time = now;

  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (&self->lock);
  if (self->events.length < HISTORY_MAX_QUEUED_EVENTS) {
    g_queue_push_tail (&self->events, copy);
  } else {
    history_periods_lose_events (self->periods, event->camera);
    self->n_lost++;
    g_free (copy);
  }
}

static void
set_outage (
    History *self, const gchar *camera, const gchar *outage, GTimeSpan since)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (&self->lock);

  advance_locked (self);
  history_periods_set (self->periods, camera, outage, MAX (since, 0) / 1000);
}

void
history_camera_up (History *self, const gchar *camera)
{
  set_outage (self, camera, NULL, 0);
}

void
history_camera_down (
    History *self, const gchar *camera, const gchar *why, GTimeSpan silence)
{
  set_outage (self, camera, why ? why : "", silence);
}

HistoryStatus
history_get_status (History *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (&self->lock);

  return (HistoryStatus){ self->events.length, self->n_lost,
    g_strdup (self->problem) };
}

const gchar *
history_get_path (const History *self)
{
  return self->path;
}
