#include "history-periods.h"

/* A smaller difference between the clocks is slewing, or a leap second. */
#define MIN_STEP 2000
/* Less than the shortest retention, which so never cuts a period that goes on.
 */
#define MAX_LENGTH (12 * HISTORY_HOUR)
#define LOSING "Its events could not be written to the history."

typedef struct {
  HistoryPeriod period;
  gchar *outage; /* as the camera gave it */
  gboolean losing;
} HistoryWatch;

struct HistoryPeriods {
  gint64 wall, monotonic;
  GHashTable *watches; /* from a camera's name to its HistoryWatch */
  GArray *ended; /* HistoryPeriod */
  guint n_ended_copied;
  guint64 n_changes, n_changes_copied, n_changes_confirmed;
};

static void
clear_period (gpointer data)
{
  HistoryPeriod *period = data;

  g_free (period->camera);
  g_free (period->outage);
}

static GArray *
new_period_array (void)
{
  GArray *periods = g_array_new (FALSE, FALSE, sizeof (HistoryPeriod));

  g_array_set_clear_func (periods, clear_period);
  return periods;
}

static void
append_period (GArray *periods, const HistoryPeriod *period, gint64 end)
{
  HistoryPeriod copy = { g_strdup (period->camera), period->start,
    MAX (end, period->start), g_strdup (period->outage) };

  g_array_append_val (periods, copy);
}

static void
free_watch (gpointer data)
{
  HistoryWatch *watch = data;

  clear_period (&watch->period);
  g_free (watch->outage);
  g_free (watch);
}

HistoryPeriods *
history_periods_new (gint64 wall, gint64 monotonic)
{
  HistoryPeriods *self = g_new0 (HistoryPeriods, 1);

  self->wall = wall;
  self->monotonic = monotonic;
  self->watches =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, free_watch);
  self->ended = new_period_array ();
  return self;
}

void
history_periods_free (HistoryPeriods *self)
{
  g_hash_table_unref (self->watches);
  g_array_unref (self->ended);
  g_free (self);
}

static const gchar *
outage_of (const HistoryWatch *watch)
{
  return watch->outage ? watch->outage : watch->losing ? LOSING : NULL;
}

static void
begin_period (HistoryPeriods *self, HistoryWatch *watch, gint64 start)
{
  g_free (watch->period.outage);
  watch->period.outage = g_strdup (outage_of (watch));
  watch->period.start = start;
  self->n_changes++;
}

static void
split_period (
    HistoryPeriods *self, HistoryWatch *watch, gint64 end, gint64 start)
{
  if (self->ended->len < HISTORY_MAX_ENDED_PERIODS)
    append_period (self->ended, &watch->period, end);
  begin_period (self, watch, start);
}

static void
follow_state (HistoryPeriods *self, HistoryWatch *watch, gint64 since)
{
  gint64 moment = MAX (self->wall - since, watch->period.start);

  if (g_strcmp0 (watch->period.outage, outage_of (watch)) != 0)
    split_period (self, watch, moment, moment);
}

gint64
history_periods_advance (HistoryPeriods *self, gint64 wall, gint64 monotonic)
{
  gint64 expected = self->wall + (monotonic - self->monotonic);
  gint64 step = ABS (wall - expected) < MIN_STEP ? 0 : wall - expected;
  HistoryWatch *watch;
  GHashTableIter iter;

  g_hash_table_iter_init (&iter, self->watches);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &watch)) {
    if (step != 0 || wall - watch->period.start >= MAX_LENGTH)
      split_period (self, watch, wall - step, wall);
  }
  self->wall = wall;
  self->monotonic = monotonic;
  return step;
}

void
history_periods_set (HistoryPeriods *self, const gchar *camera,
    const gchar *outage, gint64 since)
{
  HistoryWatch *watch = g_hash_table_lookup (self->watches, camera);

  if (!watch) {
    watch = g_new0 (HistoryWatch, 1);
    watch->period.camera = g_strdup (camera);
    watch->outage = g_strdup (outage);
    g_hash_table_insert (self->watches, watch->period.camera, watch);
    begin_period (self, watch, self->wall);
  } else if (!watch->outage != !outage) {
    g_free (watch->outage);
    watch->outage = g_strdup (outage);
    follow_state (self, watch, since);
  }
}

void
history_periods_lose_events (HistoryPeriods *self, const gchar *camera)
{
  HistoryWatch *watch = g_hash_table_lookup (self->watches, camera);

  if (watch) {
    watch->losing = TRUE;
    follow_state (self, watch, 0);
  }
}

void
history_periods_keep_events (HistoryPeriods *self)
{
  HistoryWatch *watch;
  GHashTableIter iter;

  g_hash_table_iter_init (&iter, self->watches);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &watch)) {
    watch->losing = FALSE;
    follow_state (self, watch, 0);
  }
}

gboolean
history_periods_have_changed (const HistoryPeriods *self)
{
  return self->n_changes != self->n_changes_confirmed;
}

GArray *
history_periods_copy (HistoryPeriods *self)
{
  GArray *copies = new_period_array ();
  HistoryWatch *watch;
  GHashTableIter iter;

  for (guint i = 0; i < self->ended->len; i++) {
    const HistoryPeriod *ended = &g_array_index (self->ended, HistoryPeriod, i);

    append_period (copies, ended, ended->end);
  }
  g_hash_table_iter_init (&iter, self->watches);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &watch))
    append_period (copies, &watch->period, self->wall);
  self->n_ended_copied = self->ended->len;
  self->n_changes_copied = self->n_changes;
  return copies;
}

void
history_periods_confirm (HistoryPeriods *self)
{
  g_array_remove_range (self->ended, 0, self->n_ended_copied);
  self->n_ended_copied = 0;
  self->n_changes_confirmed = self->n_changes_copied;
}
