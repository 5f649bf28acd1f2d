#include "history-sql.h"

#define BUSY_MILLISECONDS 900

sqlite3 *
sql_open (const gchar *path, int flags, GError **error)
{
  g_autoptr (sqlite3) db = NULL;

  if (sqlite3_open_v2 (path, &db, flags | SQLITE_OPEN_NOMUTEX, NULL) !=
      SQLITE_OK) {
    sql_fail (db, error);
    return NULL;
  }
  sqlite3_busy_timeout (db, BUSY_MILLISECONDS);
  return g_steal_pointer (&db);
}

gboolean
sql_fail (sqlite3 *db, GError **error)
{
  g_set_error_literal (
      error, G_FILE_ERROR, G_FILE_ERROR_IO, sqlite3_errmsg (db));
  return FALSE;
}

gboolean
sql_run (sqlite3 *db, const gchar *statements, GError **error)
{
  return sqlite3_exec (db, statements, NULL, NULL, NULL) == SQLITE_OK ||
      sql_fail (db, error);
}

sqlite3_stmt *
sql_prepare (sqlite3 *db, const gchar *statement, GError **error)
{
  sqlite3_stmt *prepared = NULL;

  if (sqlite3_prepare_v2 (db, statement, -1, &prepared, NULL) != SQLITE_OK)
    sql_fail (db, error);
  return prepared;
}

void
sql_bind (sqlite3_stmt *statement, const gchar *types, ...)
{
  va_list values;

  va_start (values, types);
  for (int i = 0; types[i]; i++) {
    if (types[i] == 'i')
      sqlite3_bind_int64 (statement, i + 1, va_arg (values, gint64));
    else
      sqlite3_bind_text (
          statement, i + 1, va_arg (values, const gchar *), -1, SQLITE_STATIC);
  }
  va_end (values);
}

gboolean
sql_finish (sqlite3_stmt *statement, GError **error)
{
  gboolean done = sqlite3_step (statement) == SQLITE_DONE ||
      sql_fail (sqlite3_db_handle (statement), error);

  sqlite3_reset (statement);
  return done;
}

gboolean
sql_get_number (
    sqlite3 *db, const gchar *statement, gint64 *number, GError **error)
{
  g_autoptr (sqlite3_stmt) query = sql_prepare (db, statement, error);

  if (!query)
    return FALSE;
  if (sqlite3_step (query) != SQLITE_ROW)
    return sql_fail (db, error);
  *number = sqlite3_column_int64 (query, 0);
  return TRUE;
}

const gchar *
sql_get_text (sqlite3_stmt *statement, int column)
{
  const gchar *text = (const gchar *) sqlite3_column_text (statement, column);

  return text ? text : "";
}

gchar *
sql_copy_text (sqlite3_stmt *statement, int column)
{
  return g_strdup ((const gchar *) sqlite3_column_text (statement, column));
}
