/* A file that gets its name only once it is whole. One is open at a time. */

#pragma once

#include <glib.h>

typedef struct OutputFile OutputFile;

/* Has the signals that end the program remove what is unfinished, and turns
 * those of a failed write into errors. */
void output_file_handle_signals (void);

/* Fails if something other than a file has that name, or without @replace, if
 * anything has. */
gboolean output_file_check (
    const gchar *path, gboolean replace, GError **error);

/* @mode is cut by the umask. */
OutputFile *output_file_new (
    const gchar *path, guint mode, gboolean replace, GError **error);

/* Where to write, and read back, until the commit. */
const gchar *output_file_get_draft_path (const OutputFile *self);

gboolean output_file_write (
    OutputFile *self, gconstpointer data, gsize size, GError **error);

gboolean output_file_commit (OutputFile *self, GError **error);

/* Leaves nothing behind unless the file was committed. */
void output_file_free (OutputFile *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (OutputFile, output_file_free)
