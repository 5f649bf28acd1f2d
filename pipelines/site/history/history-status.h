/* What a reader needs to know of a history that is being written. */

#pragma once

#include "history.h"

/* Events that can wait for the file. Further ones are lost. */
#define HISTORY_MAX_QUEUED_EVENTS 100000

typedef struct {
  guint queued_events;
  guint64 lost_events;
  gchar *problem; /* why the file cannot be written, or NULL; free it */
} HistoryStatus;

HistoryStatus history_get_status (History *self);

/* The absolute path. */
const gchar *history_get_path (const History *self);
