#include "service.h"

#include <glib-unix.h>

#include "console.h"
#include "dashboard-host.h"
#include "feed.h"
#include "host-system.h"

#define TICK_MS 50
#define RATE_INTERVAL (5 * G_TIME_SPAN_SECOND)
#define HEALTH_INTERVAL (250 * G_TIME_SPAN_MILLISECOND)
/* For sources to take leave of their cameras, after all else is done. */
#define FEED_PATIENCE (2 * G_TIME_SPAN_SECOND)
/* What hangs keeps its memory and its files, until a restart frees them. */
#define MAX_HANGING 100

typedef struct {
  GPtrArray *all, *own; /* CameraEntry */
  GError *error;
} LoadedList;

typedef struct {
  const SiteOptions *options;
  GPtrArray *gpus;
  Recorder recorder;
  DashboardHost host;
  Roster *roster;
  Web *web;
  gint is_serving; /* atomic */

  gboolean wants_reload;
  GThread *loader;
  gint has_loaded; /* atomic */
  LoadedList loaded;

  gint64 next_rates, next_health;
  gboolean is_unhealthy;
  gint64 deadline; /* of the stop that was asked for, or 0 */
} Service;

static void
loaded_list_clear (LoadedList *self)
{
  g_clear_pointer (&self->all, g_ptr_array_unref);
  g_clear_pointer (&self->own, g_ptr_array_unref);
  g_clear_error (&self->error);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (LoadedList, loaded_list_clear)

static gboolean
load_list (const SiteOptions *options, LoadedList *list, GError **error)
{
  if (!(list->all = list_load_checked (options->list, &options->rules, error)))
    return FALSE;
  list->own = g_ptr_array_new ();
  for (guint i = options->rules.shard; i < list->all->len;
       i += options->rules.n_shards)
    g_ptr_array_add (list->own, list->all->pdata[i]);
  return system_reserve_files (list->own, options->listen != NULL, error);
}

static gboolean
check_all (const SiteOptions *options, LoadedList *list, GError **error)
{
  const WebSettings web = { options->listen, options->token_file, NULL,
    options->snapshots.folder };

  return load_list (options, list, error) &&
      (!options->listen || web_check (&web, error)) &&
      (!options->snapshots.folder ||
          snapshots_check (&options->snapshots, error));
}

gboolean
service_check (const SiteOptions *options, GError **error)
{
  g_auto (LoadedList) list = { 0 };

  if (!check_all (options, &list, error))
    return FALSE;
  console_tell ("%s is right, and has %u camera%s", options->list,
      list.all->len, list.all->len == 1 ? "" : "s");
  return TRUE;
}

/* Checking reads models, which takes too long for the main thread. */
static gpointer
load_again (gpointer data)
{
  Service *self = data;

  load_list (self->options, &self->loaded, &self->loaded.error);
  g_atomic_int_set (&self->has_loaded, TRUE);
  return NULL;
}

static void
use_loaded_list (Service *self)
{
  const LoadedList *list = &self->loaded;

  if (list->error) {
    console_tell ("The old list stays in use. %s", list->error->message);
  } else {
    guint n_changes = roster_update (self->roster, list->own, list->all);

    console_tell ("Reloaded the list: running %u of %u cameras, with %u new, "
                  "changed or gone",
        list->own->len, list->all->len, n_changes);
  }
}

static void
tend_reload (Service *self)
{
  if (self->loader && g_atomic_int_get (&self->has_loaded)) {
    g_thread_join (g_steal_pointer (&self->loader));
    if (!self->deadline)
      use_loaded_list (self);
    loaded_list_clear (&self->loaded);
  }
  if (self->wants_reload && !self->loader && !self->deadline) {
    self->wants_reload = FALSE;
    g_atomic_int_set (&self->has_loaded, FALSE);
    self->loader = g_thread_new ("reload", load_again, self);
  }
}

static void
tend_health (Service *self)
{
  g_autoptr (GPtrArray) cameras = roster_get_cameras (self->roster);
  guint n_hanging =
      feed_count_stopping () + roster_count_leaving (self->roster);
  gboolean is_unhealthy = n_hanging > MAX_HANGING + 2 * cameras->len;

  if (is_unhealthy && !self->is_unhealthy)
    console_tell (
        "%u sources do not stop; the program needs a restart", n_hanging);
  self->is_unhealthy = is_unhealthy;
  if (is_unhealthy)
    return;
  dashboard_host_note_health (&self->host);
  if (g_getenv ("WATCHDOG_USEC"))
    system_notify ("WATCHDOG=1");
}

static gboolean
on_tick (gpointer data)
{
  Service *self = data;
  gint64 now = g_get_monotonic_time ();

  tend_reload (self);
  roster_tend (self->roster);
  if (now >= self->next_health) {
    self->next_health = now + HEALTH_INTERVAL;
    tend_health (self);
  }
  if (now >= self->next_rates) {
    self->next_rates = now + RATE_INTERVAL;
    roster_print_rates (self->roster, FALSE);
  }
  return G_SOURCE_CONTINUE;
}

static gboolean
on_hang_up (gpointer data)
{
  ((Service *) data)->wants_reload = TRUE;
  return G_SOURCE_CONTINUE;
}

/* Whoever asks twice does not want to wait. */
static gboolean
on_stop_signal (gpointer data)
{
  Service *self = data;
  gint64 now = g_get_monotonic_time ();

  if (!self->deadline)
    system_notify ("STOPPING=1");
  self->deadline = self->deadline ? MIN (self->deadline, now + G_USEC_PER_SEC)
                                  : now + roster_ask_to_stop (self->roster);
  return G_SOURCE_CONTINUE;
}

static gboolean
is_late (const Service *self)
{
  return self->deadline && g_get_monotonic_time () > self->deadline;
}

static gboolean
is_at_rest (Service *self)
{
  Snapshots *snapshots = self->recorder.snapshots;

  return roster_is_idle (self->roster) && !self->loader &&
      (!snapshots || snapshots_count_waiting (snapshots) == 0) &&
      printer_count_waiting (console_get_output ()) == 0;
}

/* The page is still wanted after the last file has ended. */
static gboolean
has_work (Service *self)
{
  return !is_at_rest (self) || (self->options->listen && !self->deadline);
}

static gpointer
stop_web (gpointer data)
{
  Service *self = data;

  web_stop (self->web);
  g_atomic_int_set (&self->is_serving, FALSE);
  return NULL;
}

static gboolean
is_serving (Service *self)
{
  return g_atomic_int_get (&self->is_serving);
}

static void
tell_of_history (const gchar *message, gpointer data)
{
  console_tell ("%s", message);
}

static gboolean
open_service (Service *self, const LoadedList *list, GError **error)
{
  const SiteOptions *options = self->options;
  Recorder *recorder = &self->recorder;

  self->gpus = gpus_find ();
  self->host.roster = self->roster =
      roster_new (self->gpus, recorder, options->listen != NULL);
  roster_update (self->roster, list->own, list->all);

  if (options->history &&
      !(recorder->history = history_open (options->history,
            options->history_days, tell_of_history, NULL, error)))
    return FALSE;
  if (options->snapshots.folder &&
      !(recorder->snapshots = snapshots_new (&options->snapshots, error)))
    return FALSE;

  const WebSettings web = { options->listen, options->token_file,
    recorder->history, options->snapshots.folder };
  if (options->listen &&
      !(self->web = dashboard_host_serve (&self->host, &web, error)))
    return FALSE;
  self->is_serving = self->web != NULL;

  console_tell ("Running %u of %u cameras, on %u GPUs", list->own->len,
      list->all->len, self->gpus->len);
  if (self->web)
    console_tell ("The page is at %s", web_get_url (self->web));
  return TRUE;
}

static void
close_service (Service *self)
{
  recorder_close_history (&self->recorder);
  g_clear_pointer (&self->roster, roster_free);
  g_clear_pointer (&self->recorder.snapshots, snapshots_free);
  g_rw_lock_clear (&self->recorder.lock);
  g_clear_pointer (&self->gpus, g_ptr_array_unref);
}

/* Returns FALSE if threads are left that may use what close_service() frees. */
static gboolean
serve (Service *self)
{
  g_autoptr (GThread) web_stopper = NULL;

  self->next_rates = g_get_monotonic_time () + RATE_INTERVAL;
  roster_tend (self->roster);
  system_notify ("READY=1");
  while (has_work (self) && !is_late (self)) {
    g_main_context_iteration (NULL, TRUE);
    if (self->deadline && self->web && !web_stopper)
      web_stopper = g_thread_new ("web-stop", stop_web, self);
  }

  gboolean is_done = is_at_rest (self);
  roster_print_rates (self->roster, TRUE);

  gint64 end = g_get_monotonic_time () + FEED_PATIENCE;
  while (!is_late (self) &&
      (is_serving (self) ||
          (feed_count_stopping () > 0 && g_get_monotonic_time () < end)))
    g_main_context_iteration (NULL, TRUE);
  return is_done && !is_serving (self) && feed_count_stopping () == 0;
}

G_GNUC_NORETURN static void
abandon (Service *self, gboolean ok)
{
  console_flush ();

  guint n_lines = printer_count_waiting (console_get_output ());
  if (n_lines > 0)
    console_tell (
        "The standard output has not taken the last %u lines", n_lines);
  if (!roster_is_idle (self->roster))
    console_tell ("Some cameras have not stopped in time");
  if (!is_serving (self))
    recorder_close_history (&self->recorder);
  console_flush ();
  _exit (ok ? EXIT_SUCCESS : EXIT_FAILURE);
}

gboolean
service_run (const SiteOptions *options, GError **error)
{
  Service self = { .options = options };
  g_auto (LoadedList) list = { 0 };

  g_rw_lock_init (&self.recorder.lock);
  /* The first list may take a while, and is about to be read anyway. */
  signal (SIGHUP, SIG_IGN);
  gboolean ok =
      check_all (options, &list, error) && open_service (&self, &list, error);

  if (ok) {
    const guint sources[] = { g_unix_signal_add (SIGHUP, on_hang_up, &self),
      g_unix_signal_add (SIGINT, on_stop_signal, &self),
      g_unix_signal_add (SIGTERM, on_stop_signal, &self),
      g_timeout_add (TICK_MS, on_tick, &self) };
    gboolean is_clean = serve (&self);

    ok = !roster_has_failures (self.roster);
    if (!is_clean)
      abandon (&self, ok);
    close_service (&self);
    for (guint i = 0; i < G_N_ELEMENTS (sources); i++)
      g_source_remove (sources[i]);
  } else {
    close_service (&self);
  }
  return ok;
}
