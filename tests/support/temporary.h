/* Text and files that a test does not have to clean up. */

#pragma once

#include <glib.h>

/* Equal texts have the same address. */
const gchar *text_printf (const gchar *format, ...) G_GNUC_PRINTF (1, 2);

/* Each test has its own. */
const gchar *temporary_folder (void);
/* The path of @name in that folder, whether or not the file exists. */
const gchar *temporary_path (const gchar *name);
/* Writes or replaces that file, and returns its path. */
const gchar *temporary_file (const gchar *name, const gchar *content);

/* Removes the folder. Fails if it holds a file that the test did not name. */
void temporary_clean_up (void);
