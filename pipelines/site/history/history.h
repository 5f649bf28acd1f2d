/* A site's events, and the times at which each camera was watched, in an
 * SQLite file. docs/dashboard.md has its format.
 *
 * A thread of its own does the writing. The functions that add to it copy their
 * arguments, may be called from any thread, and never wait for the disk. */

#pragma once

#include "history-event.h"

#define HISTORY_DEFAULT_DAYS 400
#define HISTORY_MAX_DAYS 36500
/* Events that can wait for the file. Further ones are lost. */
#define HISTORY_MAX_QUEUED_EVENTS 100000

typedef struct History History;

/* Gets a sentence for the operator when writing begins to fail, and when it
 * works again. Runs on the history's thread. */
typedef void (*HistoryTell) (const gchar *message, gpointer data);

/* Makes the file if it is missing, and keeps what is younger than @days. Fails
 * for a file that is foreign, newer or in use by another site, which it leaves
 * as it is, and in a build without SQLite. */
History *history_open (const gchar *path, guint days, HistoryTell tell,
    gpointer data, GError **error);

/* Writes what is queued, and ends every camera's watch. It waits three seconds
 * at most for a locked file. Nothing else may be using @self. */
void history_close (History *self);

void history_add_event (History *self, const HistoryEvent *event);

/* Frames of @camera are being analysed, from now on. Until the first call, it
 * is in an outage. Repeated calls change nothing. */
void history_camera_up (History *self, const gchar *camera);

/* It is lost, has ended or was removed. @why is stored and shown, so it holds
 * no password. @silence is the time since its last frame, which was part of the
 * outage already. Repeated calls change nothing. */
void history_camera_down (
    History *self, const gchar *camera, const gchar *why, GTimeSpan silence);

typedef struct {
  guint queued_events;
  guint64 lost_events;
  gchar *problem; /* why the file cannot be written, or NULL; free it */
} HistoryStatus;

HistoryStatus history_get_status (History *self);

/* The absolute path. */
const gchar *history_get_path (const History *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (History, history_close)
