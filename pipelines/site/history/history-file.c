#include "history-file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "history-sql.h"

#define APPLICATION_ID 0x43444869 /* "CDHi" */
#define FORMAT_VERSION 1
/* So that new events never wait long behind the removal of old ones. */
#define PRUNED_ROWS "1000"
#define PRUNED_PAGES "256"

/* A released format: docs/dashboard.md describes it, and the tests keep a file
 * of each version. Every time zone begins its hours at a quarter of one in UTC,
 * so the totals serve them all. */
static const gchar schema[] =
    "CREATE TABLE cameras (\n"
    "  id INTEGER PRIMARY KEY,\n"
    "  name TEXT NOT NULL UNIQUE);\n"
    "CREATE TABLE events (\n"
    "  id INTEGER PRIMARY KEY,\n"
    "  camera INTEGER NOT NULL REFERENCES cameras,\n"
    "  time INTEGER NOT NULL,\n"
    "  type TEXT NOT NULL,\n"
    "  name TEXT, direction TEXT, label TEXT, track INTEGER, snapshot TEXT);\n"
    "CREATE INDEX events_by_time ON events (camera, time);\n"
    "CREATE TABLE totals (\n"
    "  camera INTEGER NOT NULL REFERENCES cameras,\n"
    "  start INTEGER NOT NULL,\n"
    "  type TEXT NOT NULL, name TEXT NOT NULL,\n"
    "  direction TEXT NOT NULL, label TEXT NOT NULL,\n"
    "  count INTEGER NOT NULL,\n"
    "  PRIMARY KEY (camera, start, type, name, direction, label))\n"
    "  WITHOUT ROWID;\n"
    "CREATE TRIGGER add_to_totals AFTER INSERT ON events BEGIN\n"
    "  INSERT INTO totals VALUES (new.camera, new.time - new.time % 900000,\n"
    "    new.type, ifnull(new.name, ''), ifnull(new.direction, ''),\n"
    "    ifnull(new.label, ''), 1)\n"
    "  ON CONFLICT (camera, start, type, name, direction, label)\n"
    "  DO UPDATE SET count = count + 1;\n"
    "END;\n"
    "CREATE TABLE periods (\n"
    "  camera INTEGER NOT NULL REFERENCES cameras,\n"
    "  start INTEGER NOT NULL,\n"
    "  stop INTEGER NOT NULL,\n"
    "  outage TEXT,\n"
    "  UNIQUE (camera, start));\n";

#define CAMERA_ID "(SELECT id FROM cameras WHERE name = ?1)"
/* Naming every camera lets the indexes find the rows. */
#define ANY_CAMERA "camera IN (SELECT id FROM cameras)"

static const gchar *const prunings[] = {
  "DELETE FROM periods WHERE " ANY_CAMERA " AND start < ?1 AND stop <= ?1",
  "UPDATE OR REPLACE periods SET start = ?1 WHERE " ANY_CAMERA
  " AND start < ?1",
  "DELETE FROM totals WHERE (camera, start, type, name, direction, label) IN "
  "(SELECT camera, start, type, name, direction, label FROM totals "
  "WHERE " ANY_CAMERA " AND start < ?1 LIMIT " PRUNED_ROWS ")",
  "DELETE FROM events WHERE id IN (SELECT id FROM events WHERE " ANY_CAMERA
  " AND time < ?1 LIMIT " PRUNED_ROWS ")",
};

struct HistoryFile {
  /* Holds the claim on the file. Closing it would drop SQLite's locks too, so
   * it outlasts the connection. */
  int descriptor;
  sqlite3 *db;
  sqlite3_stmt *add_camera, *add_event, *put_period;
};

static gboolean
refuse (const gchar *cause, GError **error)
{
  g_set_error_literal (error, G_FILE_ERROR, G_FILE_ERROR_FAILED, cause);
  return FALSE;
}

static gboolean
check_format (gint64 application, gint64 version, GError **error)
{
  if (application != APPLICATION_ID || version < 1)
    return refuse (
        "this is not a history of cudadetect-site, and is left as it is",
        error);
  if (version > FORMAT_VERSION) {
    g_set_error (error, G_FILE_ERROR, G_FILE_ERROR_FAILED,
        "this history is from a newer release, and is left as it is: its "
        "format is %" G_GINT64_FORMAT ", and this program knows %d",
        version, FORMAT_VERSION);
    return FALSE;
  }
  return TRUE;
}

/* SQLite may write to a file merely to open it, so the header comes first. */
static gboolean
claim (HistoryFile *self, const gchar *path, GError **error)
{
  enum {
    USER_VERSION = 15,
    APPLICATION = 17
  };
  guint32 header[25] = { 0 };
  struct stat status;

  self->descriptor = open (path, O_RDWR | O_CREAT | O_CLOEXEC, 0640);
  if (self->descriptor < 0 || fstat (self->descriptor, &status) != 0)
    return refuse (g_strerror (errno), error);
  if (!S_ISREG (status.st_mode))
    return refuse ("this is not a regular file", error);
  if (flock (self->descriptor, LOCK_EX | LOCK_NB) != 0)
    return refuse (errno == EWOULDBLOCK
            ? "another cudadetect-site uses this history; give each its own"
            : g_strerror (errno),
        error);
  if (read (self->descriptor, header, sizeof header) < 0)
    return refuse (g_strerror (errno), error);
  return status.st_size == 0 ||
      check_format (GUINT32_FROM_BE (header[APPLICATION]),
          GUINT32_FROM_BE (header[USER_VERSION]), error);
}

/* In one transaction, so that a crash leaves an empty file or a whole one. */
static gboolean
create (sqlite3 *db, GError **error)
{
  g_autofree gchar *statements =
      g_strdup_printf ("BEGIN; PRAGMA auto_vacuum = INCREMENTAL; "
                       "PRAGMA application_id = %d; PRAGMA user_version = %d; "
                       "%s COMMIT",
          APPLICATION_ID, FORMAT_VERSION, schema);

  return sql_run (db, statements, error);
}

static gboolean
prepare_statements (HistoryFile *self, GError **error)
{
  self->add_camera = sql_prepare (
      self->db, "INSERT OR IGNORE INTO cameras (name) VALUES (?1)", error);
  if (!self->add_camera)
    return FALSE;
  self->add_event = sql_prepare (self->db,
      "INSERT INTO events (camera, time, type, name, direction, label, track, "
      "snapshot) VALUES (" CAMERA_ID
      ", ?2, ?3, ?4, ?5, ?6, nullif(?7, -1), ?8)",
      error);
  if (!self->add_event)
    return FALSE;
  self->put_period = sql_prepare (self->db,
      "INSERT INTO periods (camera, start, stop, outage) VALUES (" CAMERA_ID
      ", ?2, ?3, ?4) ON CONFLICT (camera, start) "
      "DO UPDATE SET stop = ?3, outage = ?4",
      error);
  return self->put_period != NULL;
}

static gboolean
connect_to (HistoryFile *self, const gchar *path, GError **error)
{
  gint64 n_pages, application, version;

  if (!(self->db = sql_open (path, SQLITE_OPEN_READWRITE, error)))
    return FALSE;

  /* A newer release may have left its version in the write-ahead log. */
  sqlite3_db_config (self->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
  if (!sql_get_number (self->db, "PRAGMA page_count", &n_pages, error) ||
      (n_pages == 0 && !create (self->db, error)) ||
      !sql_get_number (
          self->db, "PRAGMA application_id", &application, error) ||
      !sql_get_number (self->db, "PRAGMA user_version", &version, error) ||
      !check_format (application, version, error) ||
      !prepare_statements (self, error))
    return FALSE;
  sqlite3_db_config (self->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);

  /* With a log, readers and the writer do not wait for each other. */
  return sql_run (self->db,
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; "
      "PRAGMA journal_size_limit = 4194304",
      error);
}

HistoryFile *
history_file_open (const gchar *path, GError **error)
{
  g_autoptr (HistoryFile) self = g_new0 (HistoryFile, 1);

  if (!claim (self, path, error) || !connect_to (self, path, error))
    return NULL;
  return g_steal_pointer (&self);
}

void
history_file_close (HistoryFile *self)
{
  sqlite3_finalize (self->add_camera);
  sqlite3_finalize (self->add_event);
  sqlite3_finalize (self->put_period);
  sqlite3_close (self->db);
  if (self->descriptor >= 0)
    close (self->descriptor);
  g_free (self);
}

static gboolean
begin (HistoryFile *self, GError **error)
{
  int moved = 0;

  sqlite3_file_control (self->db, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
  if (moved)
    return refuse ("the file was moved or deleted, so restart", error);
  return sql_run (self->db, "BEGIN IMMEDIATE", error);
}

static gboolean
end (HistoryFile *self, gboolean ok, GError **error)
{
  if (ok && sql_run (self->db, "COMMIT", error))
    return TRUE;
  sql_run (self->db, "ROLLBACK", NULL);
  /* On a full disk, this lets the log use its own space again. */
  sqlite3_wal_checkpoint (self->db, NULL);
  return FALSE;
}

static gboolean
add_camera (HistoryFile *self, const gchar *name, GError **error)
{
  sql_bind (self->add_camera, "t", name);
  return sql_finish (self->add_camera, error);
}

gboolean
history_file_write (HistoryFile *self, const GPtrArray *events,
    const GArray *periods, GError **error)
{
  gboolean ok = TRUE;

  if (!begin (self, error))
    return FALSE;
  for (guint i = 0; ok && i < events->len; i++) {
    const HistoryEvent *event = events->pdata[i];

    sql_bind (self->add_event, "tittttit", event->camera, event->time / 1000,
        event->type, event->name, event->direction, event->label, event->track,
        event->snapshot);
    ok = add_camera (self, event->camera, error) &&
        sql_finish (self->add_event, error);
  }
  for (guint i = 0; ok && periods && i < periods->len; i++) {
    const HistoryPeriod *period = &g_array_index (periods, HistoryPeriod, i);

    sql_bind (self->put_period, "tiit", period->camera, period->start,
        period->end, period->outage);
    ok = add_camera (self, period->camera, error) &&
        sql_finish (self->put_period, error);
  }
  return end (self, ok, error);
}

static gboolean
delete_old_rows (
    HistoryFile *self, gint64 cutoff, gint64 *n_rows, GError **error)
{
  for (guint i = 0; i < G_N_ELEMENTS (prunings); i++) {
    g_autoptr (sqlite3_stmt) pruning =
        sql_prepare (self->db, prunings[i], error);

    if (!pruning)
      return FALSE;
    sql_bind (pruning, "i", cutoff);
    if (!sql_finish (pruning, error))
      return FALSE;
    *n_rows += sqlite3_changes (self->db);
  }
  return TRUE;
}

gboolean
history_file_prune (
    HistoryFile *self, gint64 cutoff, gboolean *done, GError **error)
{
  gint64 n_rows = 0, free_before = 0, free_after = 0;

  if (!begin (self, error))
    return FALSE;
  gboolean ok = delete_old_rows (self, cutoff, &n_rows, error) &&
      sql_get_number (self->db, "PRAGMA freelist_count", &free_before, error) &&
      sql_run (
          self->db, "PRAGMA incremental_vacuum(" PRUNED_PAGES ")", error) &&
      sql_get_number (self->db, "PRAGMA freelist_count", &free_after, error);
  *done = n_rows == 0 && free_after == free_before;
  return end (self, ok, error);
}
