/* SQLite's calls, with GErrors. */

#pragma once

#include <glib.h>
#include <sqlite3.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC (sqlite3, sqlite3_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (sqlite3_stmt, sqlite3_finalize)

/* The connection is for one thread at a time. @path is absolute. */
sqlite3 *sql_open (const gchar *path, int flags, GError **error);

/* Sets @error to the connection's last one, and returns FALSE. */
gboolean sql_fail (sqlite3 *db, GError **error);

gboolean sql_run (sqlite3 *db, const gchar *statements, GError **error);
sqlite3_stmt *sql_prepare (sqlite3 *db, const gchar *statement, GError **error);

/* Binds ?1, ?2 and so on: a gint64 for each 'i' in @types, and for each 't' a
 * text, or NULL, that lasts while the statement runs. */
void sql_bind (sqlite3_stmt *statement, const gchar *types, ...);

/* Runs a statement to its end, and resets it. */
gboolean sql_finish (sqlite3_stmt *statement, GError **error);

/* The one number that @statement gives. */
gboolean sql_get_number (
    sqlite3 *db, const gchar *statement, gint64 *number, GError **error);

/* It lasts until the next step, and is empty for NULL. */
const gchar *sql_get_text (sqlite3_stmt *statement, int column);

/* A copy, or NULL. */
gchar *sql_copy_text (sqlite3_stmt *statement, int column);
