#include "history-query.h"

#include "history-periods.h"
#include "history-sql.h"

#define OF_CAMERA "camera = (SELECT id FROM cameras WHERE name = ?1)"
/* So that a camera which has only tracks is not searched for a year back. */
#define SEARCHED_EVENTS "20000"
#define SEARCHED_PERIODS "2000"

/* Walks through the quarters of an hour in UTC, and so needs no local time to
 * exist, or to exist only once. */
static GArray *
make_buckets (const HistoryRange *range)
{
  GArray *buckets = g_array_new (FALSE, FALSE, sizeof (HistoryBucket));
  gint64 length = range->by_hour ? HISTORY_HOUR : HISTORY_DAY;
  gint64 last_index = 0, last_offset = 0;
  GDate epoch = { 0 };

  g_date_set_dmy (&epoch, 1, G_DATE_JANUARY, 1970);
  gint64 from = g_date_days_between (&epoch, &range->first) * HISTORY_DAY;
  gint64 to = from + range->n_days * HISTORY_DAY;

  for (gint64 utc = from - HISTORY_DAY; utc < to + HISTORY_DAY;
       utc += HISTORY_QUARTER) {
    gint interval = g_time_zone_find_interval (
        range->zone, G_TIME_TYPE_UNIVERSAL, utc / 1000);
    gint64 offset = g_time_zone_get_offset (range->zone, interval) * 1000;
    gint64 local = utc + offset;

    if (local < from || local >= to)
      continue;
    if (buckets->len == 0 || local / length != last_index ||
        (range->by_hour && offset != last_offset))
      g_array_append_vals (buckets, &(HistoryBucket){ utc, utc, 0, TRUE }, 1);
    g_array_index (buckets, HistoryBucket, buckets->len - 1).end =
        utc + HISTORY_QUARTER;
    last_index = local / length;
    last_offset = offset;
  }
  return buckets;
}

static void
free_series (gpointer data)
{
  HistorySeries *series = data;

  g_free (series->type);
  g_free (series->name);
  g_free (series->direction);
  g_free (series);
}

static guint
hash_series (gconstpointer data)
{
  const HistorySeries *series = data;

  return g_str_hash (series->type) + 31 * g_str_hash (series->name) +
      g_str_hash (series->direction);
}

static gboolean
is_same_series (gconstpointer first, gconstpointer second)
{
  const HistorySeries *a = first, *b = second;

  return g_str_equal (a->name, b->name) && g_str_equal (a->type, b->type) &&
      g_str_equal (a->direction, b->direction);
}

void
history_totals_free (HistoryTotals *self)
{
  g_array_unref (self->buckets);
  g_hash_table_unref (self->index);
  g_ptr_array_unref (self->series);
  g_free (self);
}

HistorySeries *
history_totals_get_series (HistoryTotals *self, const gchar *type,
    const gchar *name, const gchar *direction)
{
  HistorySeries wanted = { (gchar *) type, (gchar *) name,
    (gchar *) direction };
  HistorySeries *series = g_hash_table_lookup (self->index, &wanted);

  if (series || self->series->len == HISTORY_MAX_SERIES)
    return series;

  series = g_malloc0 (sizeof *series + self->buckets->len * sizeof (guint32));
  series->type = g_strdup (type);
  series->name = g_strdup (name);
  series->direction = g_strdup (direction);
  g_ptr_array_add (self->series, series);
  g_hash_table_add (self->index, series);
  return series;
}

/* Binds the camera, and the start and end of the buckets. */
static sqlite3_stmt *
prepare_for_buckets (sqlite3 *db, const gchar *statement, const gchar *camera,
    const GArray *buckets, GError **error)
{
  sqlite3_stmt *query = sql_prepare (db, statement, error);

  if (query)
    sql_bind (query, "tii", camera,
        g_array_index (buckets, HistoryBucket, 0).start,
        g_array_index (buckets, HistoryBucket, buckets->len - 1).end);
  return query;
}

static gboolean
read_counts (
    HistoryTotals *self, sqlite3 *db, const gchar *camera, GError **error)
{
  g_autoptr (sqlite3_stmt) query = prepare_for_buckets (db,
      "SELECT start, count, type, name, direction FROM totals WHERE " OF_CAMERA
      " AND start >= ?2 AND start < ?3 ORDER BY start",
      camera, self->buckets, error);
  HistoryBucket *buckets = (HistoryBucket *) self->buckets->data;
  guint index = 0;
  int status;

  if (!query)
    return FALSE;
  while ((status = sqlite3_step (query)) == SQLITE_ROW) {
    HistorySeries *series =
        history_totals_get_series (self, sql_get_text (query, 2),
            sql_get_text (query, 3), sql_get_text (query, 4));

    if (!series) {
      g_set_error (error, G_FILE_ERROR, G_FILE_ERROR_FAILED,
          "These days have more than %d kinds of event; ask for fewer days",
          HISTORY_MAX_SERIES);
      return FALSE;
    }
    while (index + 1 < self->buckets->len &&
        sqlite3_column_int64 (query, 0) >= buckets[index].end)
      index++;
    series->counts[index] += sqlite3_column_int64 (query, 1);
    buckets[index].is_gap = FALSE;
  }
  return status == SQLITE_DONE || sql_fail (db, error);
}

static gboolean
read_watched_time (
    HistoryTotals *self, sqlite3 *db, const gchar *camera, GError **error)
{
  /* Of the periods that began more than a day before, only the last matters. */
  g_autoptr (sqlite3_stmt) query = prepare_for_buckets (db,
      "SELECT start, stop FROM periods WHERE " OF_CAMERA
      " AND start >= ifnull((SELECT max(start) FROM periods WHERE " OF_CAMERA
      " AND start < ?2 - 86400000), 0) AND start < ?3 AND outage IS NULL "
      "ORDER BY start",
      camera, self->buckets, error);
  HistoryBucket *buckets = (HistoryBucket *) self->buckets->data;
  /* Periods overlap where the clock was set back. */
  gint64 reached = buckets[0].start;
  guint index = 0;
  int status;

  if (!query)
    return FALSE;
  while ((status = sqlite3_step (query)) == SQLITE_ROW) {
    gint64 start = sqlite3_column_int64 (query, 0);
    gint64 stop = sqlite3_column_int64 (query, 1);

    reached = MAX (reached, start);
    while (reached < stop && index < self->buckets->len) {
      HistoryBucket *bucket = &buckets[index];

      if (reached >= bucket->end) {
        index++;
      } else {
        bucket->watched += MIN (stop, bucket->end) - reached;
        bucket->is_gap = FALSE;
        reached = MIN (stop, bucket->end);
      }
    }
  }
  return status == SQLITE_DONE || sql_fail (db, error);
}

HistoryTotals *
history_read_totals (const gchar *path, const gchar *camera,
    const HistoryRange *range, GError **error)
{
  g_autoptr (HistoryTotals) self = g_new0 (HistoryTotals, 1);

  self->buckets = make_buckets (range);
  self->series = g_ptr_array_new_with_free_func (free_series);
  self->index = g_hash_table_new (hash_series, is_same_series);
  /* A zone that moves across the date line leaves a day out. */
  if (self->buckets->len == 0)
    return g_steal_pointer (&self);

  g_autoptr (sqlite3) db = sql_open (path, SQLITE_OPEN_READONLY, error);
  if (!db || !sql_run (db, "BEGIN", error) ||
      !read_counts (self, db, camera, error) ||
      !read_watched_time (self, db, camera, error))
    return NULL;
  return g_steal_pointer (&self);
}

static void
clear_event (gpointer data)
{
  HistoryEvent *event = data;

  g_free ((gchar *) event->type);
  g_free ((gchar *) event->name);
  g_free ((gchar *) event->direction);
  g_free ((gchar *) event->label);
  g_free ((gchar *) event->snapshot);
}

/* A long outage is several periods, of which the first is its event. */
static const gchar latest_events[] =
    "SELECT time * 1000, type, name, direction, label, ifnull(track, -1), "
    "snapshot, id FROM (SELECT * FROM (SELECT * FROM events WHERE " OF_CAMERA
    " AND time <= ?2 ORDER BY time DESC, id DESC LIMIT " SEARCHED_EVENTS ") "
    "WHERE ?3 OR type NOT GLOB 'track-*' LIMIT ?4) "
    "UNION ALL "
    "SELECT start * 1000, 'outage', outage, NULL, NULL, -1, NULL, 1e18 FROM "
    "(SELECT start, outage, lag(outage) OVER earlier IS outage AND "
    "lag(stop) OVER earlier IS start AS goes_on FROM "
    "(SELECT * FROM periods WHERE " OF_CAMERA
    " AND start <= ?2 ORDER BY start DESC LIMIT " SEARCHED_PERIODS ") "
    "WINDOW earlier AS (ORDER BY start)) "
    "WHERE outage NOT NULL AND NOT goes_on "
    "ORDER BY 1 DESC, 8 DESC LIMIT ?4";

GArray *
history_read_events (const gchar *path, const gchar *camera,
    gboolean with_tracks, guint limit, GError **error)
{
  g_autoptr (GArray) events = g_array_new (FALSE, FALSE, sizeof (HistoryEvent));
  g_autoptr (sqlite3) db = sql_open (path, SQLITE_OPEN_READONLY, error);
  g_autoptr (sqlite3_stmt) query =
      db ? sql_prepare (db, latest_events, error) : NULL;
  int status;

  if (!query)
    return NULL;
  /* What a clock that was far ahead left behind is not recent. */
  sql_bind (query, "tiii", camera, g_get_real_time () / 1000 + HISTORY_HOUR,
      (gint64) with_tracks, (gint64) limit);

  g_array_set_clear_func (events, clear_event);
  while ((status = sqlite3_step (query)) == SQLITE_ROW) {
    HistoryEvent event = { sqlite3_column_int64 (query, 0), camera,
      sql_copy_text (query, 1), sql_copy_text (query, 2),
      sql_copy_text (query, 3), sql_copy_text (query, 4),
      sqlite3_column_int64 (query, 5), sql_copy_text (query, 6) };

    g_array_append_val (events, event);
  }
  if (status != SQLITE_DONE) {
    sql_fail (db, error);
    return NULL;
  }
  return g_steal_pointer (&events);
}

gboolean
history_names_snapshot (
    const gchar *path, const gchar *camera, gint64 time, const gchar *snapshot)
{
  g_autoptr (sqlite3) db = sql_open (path, SQLITE_OPEN_READONLY, NULL);
  g_autoptr (sqlite3_stmt) query = db
      ? sql_prepare (db,
            "SELECT 1 FROM events WHERE " OF_CAMERA
            " AND time = ?2 AND snapshot = ?3",
            NULL)
      : NULL;

  if (!query)
    return FALSE;
  sql_bind (query, "tit", camera, time, snapshot);
  return sqlite3_step (query) == SQLITE_ROW;
}
