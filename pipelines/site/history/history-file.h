/* The history's file: its format, and what changes it. For one thread at a
 * time. Times are in milliseconds. */

#pragma once

#include "history-periods.h"
#include "history-event.h"

typedef struct HistoryFile HistoryFile;

/* @path is absolute. */
HistoryFile *history_file_open (const gchar *path, GError **error);
void history_file_close (HistoryFile *self);

/* Stores all of the HistoryEvents and HistoryPeriods, or none. A period
 * replaces the one with its camera and start. @periods may be NULL. */
gboolean history_file_write (HistoryFile *self, const GPtrArray *events,
    const GArray *periods, GError **error);

/* Removes some of what is older than @cutoff, the start of a quarter of an
 * hour, and gives its space back. Sets @done if none is left. */
gboolean history_file_prune (
    HistoryFile *self, gint64 cutoff, gboolean *done, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HistoryFile, history_file_close)
