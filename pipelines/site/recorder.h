/* Keeps the cameras' events and outages: in the history, and as snapshots. */

#pragma once

#include "history.h"
#include "snapshot.h"

typedef struct {
  Snapshots *snapshots; /* or NULL */

  GRWLock lock; /* so that the history can close under a camera that hangs */
  History *history; /* or NULL */
} Recorder;

/* Records the events of @frame, and names their snapshots in its @line. With a
 * @hurry, it waits for room until that is set. */
void recorder_add_events (Recorder *self, const gchar *camera,
    const Still *frame, GstBuffer **line, const gint *hurry);

/* As history_camera_up() and history_camera_down(). */
void recorder_camera_up (Recorder *self, const gchar *camera);
void recorder_camera_down (
    Recorder *self, const gchar *camera, const gchar *why, GTimeSpan silence);

/* Later events are not kept in it. */
void recorder_close_history (Recorder *self);
