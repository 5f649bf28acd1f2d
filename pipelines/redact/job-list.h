/* Turns the command line's inputs into pairs of an input and an output. */

#pragma once

#include <glib.h>

typedef struct {
  gchar *input, *output;
  goffset size;
  guint mode; /* for the output */
  gboolean is_from_folder, is_into_folder;
  gchar *problem; /* why it cannot be done, or NULL */
} RedactJob;

/* An array of RedactJob. @output and @report may be NULL. No job without a
 * problem writes to an input, to another's output or to the report. */
GPtrArray *job_list_new (
    gchar **inputs, const gchar *output, const gchar *report, GError **error);
