/* Reads a history, from any thread. @path is absolute, and times are in
 * milliseconds since 1970. */

#pragma once

#include "history-event.h"

#define HISTORY_MAX_QUERY_DAYS 400
#define HISTORY_MAX_SERIES 1024

/* Whole days of a time zone, of which @first is the first. */
typedef struct {
  GTimeZone *zone;
  GDate first;
  guint n_days;
  gboolean by_hour;
} HistoryRange;

/* An hour or a day, as long as it really is. */
typedef struct {
  gint64 start, end;
  gint64 watched; /* for how long */
  gboolean is_gap; /* never watched, and without events */
} HistoryBucket;

/* The events of one kind. The texts that they lack are empty. */
typedef struct {
  gchar *type, *name, *direction;
  guint32 counts[]; /* one for each bucket */
} HistorySeries;

typedef struct {
  GArray *buckets; /* HistoryBucket */
  GPtrArray *series; /* HistorySeries */
  GHashTable *index; /* the same, as a set */
} HistoryTotals;

HistoryTotals *history_read_totals (const gchar *path, const gchar *camera,
    const HistoryRange *range, GError **error);
void history_totals_free (HistoryTotals *self);

/* Adds the series, with zeros, if it is not there. NULL if there are too many.
 */
HistorySeries *history_totals_get_series (HistoryTotals *self,
    const gchar *type, const gchar *name, const gchar *direction);

/* Returns up to @limit HistoryEvents, the newest first. Unless @with_tracks,
 * the starts and ends of tracks are left out. The start of an outage is among
 * them, with the type "outage" and its cause as the name. */
GArray *history_read_events (const gchar *path, const gchar *camera,
    gboolean with_tracks, guint limit, GError **error);

/* Whether @camera has an event at @time with this @snapshot. */
gboolean history_names_snapshot (
    const gchar *path, const gchar *camera, gint64 time, const gchar *snapshot);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HistoryTotals, history_totals_free)
