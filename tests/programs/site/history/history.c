#include "history.h"

#include <glib/gstdio.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "history-file.h"
#include "history-query.h"
#include "history-sql.h"
#include "tests/support/patience.h"

static const gchar *program;
static gchar *path;
static GAsyncQueue *told;

static void
keep_message (const gchar *message, gpointer data)
{
  g_async_queue_push (told, g_strdup (message));
}

static void
expect_message (const gchar *part)
{
  g_autofree gchar *message =
      g_async_queue_timeout_pop (told, PATIENCE_SECONDS * G_TIME_SPAN_SECOND);

  if (!message || !strstr (message, part))
    g_error ("expected \"%s\", and was told \"%s\"", part, message);
}

static History *
open_history (guint days)
{
  g_autoptr (GError) error = NULL;
  History *history = history_open (path, days, keep_message, NULL, &error);

  g_assert_no_error (error);
  return history;
}

static void
run_sql (const gchar *statements)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (sqlite3) db =
      sql_open (path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, &error);

  sql_run (db, statements, &error);
  g_assert_no_error (error);
}

static gint64
ask (const gchar *statement)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (sqlite3) db = sql_open (path, SQLITE_OPEN_READONLY, &error);
  gint64 number = -1;

  sql_get_number (db, statement, &number, &error);
  g_assert_no_error (error);
  return number;
}

static void
add_crossing (History *history, gint64 time)
{
  history_add_event (history,
      &(HistoryEvent){
          time, "gate", "line-cross", "door", "in", "person", 7, NULL });
}

static gint64
milliseconds_of (const gchar *time)
{
  g_autoptr (GDateTime) parsed = g_date_time_new_from_iso8601 (time, NULL);

  return g_date_time_to_unix (parsed) * 1000;
}

static HistoryTotals *
read_totals (
    const gchar *zone_name, const gchar *day, guint n_days, gboolean by_hour)
{
  g_autoptr (GTimeZone) zone = g_time_zone_new_identifier (zone_name);
  HistoryRange range = { zone, { 0 }, n_days, by_hour };
  g_autoptr (GError) error = NULL;

  g_date_set_parse (&range.first, day);
  HistoryTotals *totals = history_read_totals (path, "gate", &range, &error);
  g_assert_no_error (error);
  return totals;
}

/* @expected has each bucket's crossings, or "-" for a gap. */
static void
expect_crossings (HistoryTotals *totals, const gchar *expected)
{
  const HistorySeries *series =
      history_totals_get_series (totals, "line-cross", "door", "in");
  g_autoptr (GString) found = g_string_new (NULL);

  for (guint i = 0; i < totals->buckets->len; i++) {
    if (g_array_index (totals->buckets, HistoryBucket, i).is_gap)
      g_string_append (found, "- ");
    else
      g_string_append_printf (found, "%u ", series->counts[i]);
  }
  g_assert_cmpstr (g_strchomp (found->str), ==, expected);
  history_totals_free (totals);
}

static void
test_events_come_back (void)
{
  const gchar *camera = "'); DROP TABLE events; -- \u00e9";
  gint64 time = (g_get_real_time () / 1000 - HISTORY_HOUR) * 1000;
  History *history = open_history (1);

  history_add_event (history,
      &(HistoryEvent){ time, camera, "line-cross", "a\"b", "out", "car",
          G_MAXINT64, "x.jpg" });
  history_add_event (
      history, &(HistoryEvent){ time, camera, "track-end", .track = 1 });
  history_add_event (
      history, &(HistoryEvent){ time, camera, "tamper", .track = -1 });
  add_crossing (history, 0);
  history_close (history);

  g_autoptr (GArray) all = history_read_events (path, camera, TRUE, 9, NULL);
  g_autoptr (GArray) few = history_read_events (path, camera, FALSE, 9, NULL);
  const HistoryEvent *events = (HistoryEvent *) few->data;
  g_assert_cmpuint (all->len, ==, 3);
  g_assert_cmpuint (few->len, ==, 2);
  g_assert_cmpstr (events[0].type, ==, "tamper");
  g_assert_null (events[0].name);
  g_assert_cmpint (events[0].track, ==, -1);
  g_assert_cmpint (events[1].time, ==, time);
  g_assert_cmpstr (events[1].name, ==, "a\"b");
  g_assert_cmpstr (events[1].direction, ==, "out");
  g_assert_cmpstr (events[1].label, ==, "car");
  g_assert_cmpint (events[1].track, ==, G_MAXINT64);
  g_assert_true (history_names_snapshot (path, camera, time / 1000, "x.jpg"));
  g_assert_false (history_names_snapshot (path, "gate", time / 1000, "x.jpg"));
}

/* With a crossing every five minutes, each count shows its bucket's length. */
static void
test_local_time (void)
{
  g_autoptr (GTimeZone) berlin = g_time_zone_new_identifier ("Europe/Berlin");

  if (!berlin) {
    g_test_skip ("install tzdata");
    return;
  }

  History *history = open_history (HISTORY_MAX_DAYS);
  for (gint64 time = milliseconds_of ("2024-03-29T00:00:00Z");
       time < milliseconds_of ("2024-10-30T00:00:00Z");
       time += 5 * HISTORY_MINUTE) {
    gint64 day =
        (time - milliseconds_of ("2024-03-29T00:00:00Z")) / HISTORY_DAY;

    if (day < 12 || (day > 160 && day < 166) || day > 209)
      add_crossing (history, time * 1000);
  }
  history_close (history);

#define SIX "12 12 12 12 12 12"
  expect_crossings (
      read_totals ("Europe/Berlin", "2024-03-30", 3, FALSE), "288 276 288");
  expect_crossings (
      read_totals ("Europe/Berlin", "2024-10-26", 3, FALSE), "288 300 288");
  expect_crossings (read_totals ("Europe/Berlin", "2024-03-31", 1, TRUE),
      SIX " " SIX " " SIX " 12 12 12 12 12");
  expect_crossings (read_totals ("Europe/Berlin", "2024-10-27", 1, TRUE),
      SIX " " SIX " " SIX " " SIX " 12");
  /* Midnight is left out, or 23:00 comes twice. */
  expect_crossings (
      read_totals ("America/Santiago", "2024-09-07", 3, FALSE), "288 276 288");
  expect_crossings (
      read_totals ("America/Santiago", "2024-04-05", 3, FALSE), "288 300 288");
  /* The clocks go back by half an hour. */
  expect_crossings (read_totals ("Australia/Lord_Howe", "2024-04-07", 1, TRUE),
      "12 12 6 12 12 12 12 " SIX " " SIX " " SIX);
  /* 5:45 ahead of UTC. */
  expect_crossings (
      read_totals ("Asia/Kathmandu", "2024-03-28", 3, FALSE), "- 219 288");
}

static void
expect_periods (HistoryPeriods *periods, const gchar *expected)
{
  g_autoptr (GArray) copies = history_periods_copy (periods);
  g_autoptr (GString) found = g_string_new (NULL);

  for (guint i = 0; i < copies->len; i++) {
    const HistoryPeriod *period = &g_array_index (copies, HistoryPeriod, i);

    g_string_append_printf (found, "%d-%d %s; ", (int) (period->start / 1000),
        (int) (period->end / 1000), period->outage ? period->outage : "up");
  }
  g_assert_cmpstr (found->str, ==, expected);
  history_periods_confirm (periods);
}

static void
test_periods (void)
{
  g_autoptr (HistoryPeriods) periods = history_periods_new (100000, 0);

  history_periods_set (periods, "gate", NULL, 0);
  history_periods_advance (periods, 160000, 60000);
  history_periods_set (periods, "gate", "silent", 20000);
  history_periods_advance (periods, 170000, 70000);
  history_periods_set (periods, "gate", "refused", 0);
  history_periods_set (periods, "gate", NULL, 0);
  expect_periods (periods, "100-140 up; 140-170 silent; 170-170 up; ");

  /* The time that a suspended machine or a stepped clock skips is a gap. */
  g_assert_cmpint (
      history_periods_advance (periods, 900000, 80000), ==, 720000);
  history_periods_advance (periods, 905000, 85000);
  expect_periods (periods, "170-180 up; 900-905 up; ");
}

static void
test_outages (void)
{
  History *history = open_history (1);

  history_camera_up (history, "gate");
  WAIT_UNTIL (ask ("SELECT count(*) FROM periods WHERE stop > start") == 1);
  history_camera_down (history, "gate", "It hung up.", 0);
  history_close (history);

  g_autoptr (GArray) events =
      history_read_events (path, "gate", FALSE, 9, NULL);
  g_assert_cmpuint (events->len, ==, 1);
  g_assert_cmpstr (g_array_index (events, HistoryEvent, 0).type, ==, "outage");
  g_assert_cmpstr (
      g_array_index (events, HistoryEvent, 0).name, ==, "It hung up.");
  g_assert_cmpint (ask ("SELECT count(*) FROM periods"), ==, 2);
}

/* Never change this file, or what is expected of it: users have such files. */
static void
test_version_1 (void)
{
  g_autofree gchar *content = NULL;
  gsize size;

  g_assert_true (g_file_get_contents (
      g_test_get_filename (G_TEST_DIST, "version-1.db", NULL), &content, &size,
      NULL));
  g_assert_true (g_file_set_contents (path, content, size, NULL));

  History *history = open_history (HISTORY_MAX_DAYS);
  add_crossing (history, milliseconds_of ("2026-01-05T09:10:00Z") * 1000);
  history_close (history);

  /* It was watched from 8:00 to 10:30, and from 13:00 to 15:00. */
  HistoryTotals *totals = read_totals ("UTC", "2026-01-05", 1, TRUE);
  g_assert_cmpint (g_array_index (totals->buckets, HistoryBucket, 10).watched,
      ==, 30 * HISTORY_MINUTE);
  expect_crossings (totals, "- - - - - - - - 2 1 0 - - 1 0 - - - - - - - - -");

  g_autoptr (GArray) events = history_read_events (path, "gate", TRUE, 9, NULL);
  const HistoryEvent *newest = (HistoryEvent *) events->data;
  g_assert_cmpuint (events->len, ==, 7);
  g_assert_cmpstr (newest[0].snapshot, ==, "gate.jpg");
  g_assert_cmpstr (newest[1].name, ==, "It hung up.");
  g_assert_cmpstr (newest[2].name, ==, "door");
}

static void
test_retention (void)
{
  gint64 now = g_get_real_time ();
  History *history = open_history (30);

  for (guint i = 0; i < 5000; i++)
    add_crossing (history, now - 20 * G_TIME_SPAN_DAY + i * G_TIME_SPAN_MINUTE);
  add_crossing (history, now - 9 * G_TIME_SPAN_DAY);
  history_close (history);
  run_sql ("INSERT INTO periods VALUES (1, 5, 6, NULL)");
  gint64 n_pages = ask ("PRAGMA page_count");

  history = open_history (10);
  WAIT_UNTIL (ask ("SELECT count(*) FROM events") == 1);
  WAIT_UNTIL (ask ("PRAGMA page_count") < n_pages / 4);
  history_close (history);
  g_assert_cmpint (ask ("SELECT sum(count) FROM totals"), ==, 1);
  g_assert_cmpint (ask ("SELECT count(*) FROM periods"), ==, 0);
}

static void
expect_refusal (const gchar *cause)
{
  g_autofree gchar *before = NULL, *after = NULL;
  g_autoptr (GError) error = NULL;
  gsize size_before, size_after;

  g_assert_true (g_file_get_contents (path, &before, &size_before, NULL));
  g_assert_null (history_open (path, 1, keep_message, NULL, &error));
  g_assert_nonnull (strstr (error->message, cause));
  g_assert_true (g_file_get_contents (path, &after, &size_after, NULL));
  g_assert_cmpmem (before, size_before, after, size_after);
  g_unlink (path);
}

static void
test_refusals (void)
{
  g_autoptr (GError) error = NULL;

  g_file_set_contents (path, "[camera gate]\n", -1, NULL);
  expect_refusal ("not a history");
  run_sql ("CREATE TABLE events (x)");
  expect_refusal ("not a history");
  history_close (open_history (1));
  run_sql ("PRAGMA user_version = 2");
  expect_refusal ("newer release");
  history_close (open_history (1));
  g_assert_cmpint (truncate (path, 5000), ==, 0);
  expect_refusal ("malformed");

  History *first = open_history (1);
  g_assert_null (history_open (path, 1, keep_message, NULL, &error));
  g_assert_nonnull (strstr (error->message, "another cudadetect-site"));
  history_close (first);
}

static void
test_locked_file (void)
{
  History *history = open_history (1);
  g_autoptr (sqlite3) db = sql_open (path, SQLITE_OPEN_READWRITE, NULL);

  WAIT_UNTIL (sql_run (db, "BEGIN IMMEDIATE", NULL));
  history_camera_up (history, "gate");
  for (guint i = 0; i < HISTORY_MAX_QUEUED_EVENTS + 3; i++)
    add_crossing (history, 0);
  expect_message ("cannot be written: database is locked");
  expect_message ("new ones are lost");
  sql_run (db, "COMMIT", NULL);
  expect_message ("again; 3 events were lost");
  history_close (history);
  g_assert_cmpint (
      ask ("SELECT sum(count) FROM totals"), ==, HISTORY_MAX_QUEUED_EVENTS);
}

static void
test_full_disk (void)
{
  History *history = open_history (1);
  struct rlimit usual;

  getrlimit (RLIMIT_FSIZE, &usual);
  signal (SIGXFSZ, SIG_IGN);
  setrlimit (RLIMIT_FSIZE, &(struct rlimit){ 100000, usual.rlim_max });
  for (guint i = 0; i < 4000; i++)
    add_crossing (history, 0);
  g_autofree gchar *failure =
      g_async_queue_timeout_pop (told, PATIENCE_SECONDS * G_TIME_SPAN_SECOND);
  setrlimit (RLIMIT_FSIZE, &usual);

  g_assert_nonnull (strstr (failure, "cannot be written"));
  expect_message ("again; 0 events were lost");
  history_close (history);
  g_assert_cmpint (ask ("SELECT count(*) FROM events"), ==, 4000);
}

static void
write_until_killed (void)
{
  History *history = open_history (1);
  gint64 deadline = patience_deadline ();

  history_camera_up (history, "gate");
  for (gint64 track = 1; g_get_monotonic_time () < deadline; track++) {
    history_add_event (
        history, &(HistoryEvent){ 0, "gate", "track-start", .track = track });
    g_usleep (200);
  }
}

static void
test_kill (void)
{
  const gchar *arguments[] = { program, "--write", path, NULL };
  GPid child;

  history_close (open_history (1));
  g_assert_true (g_spawn_async (NULL, (gchar **) arguments, NULL,
      G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, &child, NULL));
  WAIT_UNTIL (ask ("SELECT count(*) FROM events") > 1500);
  kill (child, SIGKILL);
  waitpid (child, NULL, 0);

  history_close (open_history (1));
  gint64 n_events = ask ("SELECT count(*) FROM events");
  g_assert_cmpint (n_events, >, 1500);
  g_assert_cmpint (ask ("SELECT max(track) FROM events"), ==, n_events);
  g_assert_cmpint (ask ("SELECT sum(count) FROM totals"), ==, n_events);
  g_assert_cmpint (ask ("SELECT count(*) FROM periods"), ==, 1);
  g_assert_true (
      ask ("SELECT integrity_check = 'ok' FROM pragma_integrity_check"));
}

static void
run_in_folder (gconstpointer test)
{
  g_autofree gchar *folder = g_dir_make_tmp ("history-XXXXXX", NULL);

  path = g_build_filename (folder, "history.db", NULL);
  ((GTestFunc) test) ();

  g_autoptr (GDir) files = g_dir_open (folder, 0, NULL);
  for (const gchar *name; (name = g_dir_read_name (files));) {
    g_autofree gchar *file = g_build_filename (folder, name, NULL);

    g_unlink (file);
  }
  g_rmdir (folder);
  g_free (path);
  g_assert_cmpint (g_async_queue_length (told), ==, 0);
}

int
main (int argc, char **argv)
{
  program = argv[0];
  told = g_async_queue_new_full (g_free);
  if (argc == 3 && g_str_equal (argv[1], "--write")) {
    path = argv[2];
    write_until_killed ();
    return 1;
  }

  g_test_init (&argc, &argv, NULL);
#define ADD(name) \
  g_test_add_data_func ("/history/" #name, test_##name, run_in_folder)
  ADD (events_come_back);
  ADD (local_time);
  ADD (periods);
  ADD (outages);
  ADD (version_1);
  ADD (retention);
  ADD (refusals);
  ADD (locked_file);
  ADD (full_disk);
  ADD (kill);
  return g_test_run ();
}
