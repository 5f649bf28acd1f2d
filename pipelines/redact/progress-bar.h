/* Shows on standard error how far a run is, and how long it will take. */

#pragma once

#include <glib.h>

/* Work is in any unit. */
typedef struct {
  gdouble total_work, finished_work, file_work;
  guint n_files, file_number;
  gint64 started, shown; /* monotonic microseconds */
  gboolean is_terminal, is_visible;
} ProgressBar;

void progress_bar_init (ProgressBar *self, guint n_files, gdouble total_work);
void progress_bar_begin_file (ProgressBar *self, gdouble work);

/* @done is the share of the current file. */
void progress_bar_update (ProgressBar *self, gdouble done);

/* Makes room for other text. */
void progress_bar_erase (ProgressBar *self);
