/* Divides each camera's time into periods in which it was watched, or was not.
 * It reads no clock and takes no lock. Times are in milliseconds. */

#pragma once

#include <glib.h>

#define HISTORY_MINUTE G_GINT64_CONSTANT (60000)
#define HISTORY_QUARTER (15 * HISTORY_MINUTE)
#define HISTORY_HOUR (60 * HISTORY_MINUTE)
#define HISTORY_DAY (24 * HISTORY_HOUR)

/* Ended periods that can wait for the file. Further ones become gaps. */
#define HISTORY_MAX_ENDED_PERIODS 20000

typedef struct {
  gchar *camera;
  gint64 start, end;
  gchar *outage; /* why it was not watched, or NULL if it was */
} HistoryPeriod;

typedef struct HistoryPeriods HistoryPeriods;

HistoryPeriods *history_periods_new (gint64 wall, gint64 monotonic);
void history_periods_free (HistoryPeriods *self);

/* Sets the time at which the calls below happen. Returns by how much the wall
 * clock was stepped since the last call, or 0. */
gint64 history_periods_advance (
    HistoryPeriods *self, gint64 wall, gint64 monotonic);

/* @outage is NULL for a camera that is up. It has been so for @since. */
void history_periods_set (HistoryPeriods *self, const gchar *camera,
    const gchar *outage, gint64 since);

/* A camera whose events are lost is not watched, until they are kept again. */
void history_periods_lose_events (HistoryPeriods *self, const gchar *camera);
void history_periods_keep_events (HistoryPeriods *self);

/* Whether a period has begun or ended since the last were confirmed. */
gboolean history_periods_have_changed (const HistoryPeriods *self);

/* Returns copies of the HistoryPeriods that have ended, and then of those that
 * go on. Confirm them once they are stored. */
GArray *history_periods_copy (HistoryPeriods *self);
void history_periods_confirm (HistoryPeriods *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HistoryPeriods, history_periods_free)
