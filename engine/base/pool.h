/* The threads that every device of the process shares. */

#pragma once

#include <glib.h>

#define DET_MAX_WORKERS 64

/* Tasks that run at the same time have different numbers of @worker. */
typedef void (*DetTask) (gpointer data, guint index, guint worker);

/* How many workers can run at once. */
guint det_pool_cores (void);

/* Runs @task for every index below @count, handed out in order, and returns
 * when all have ended. The caller is one of the at most @workers threads. */
void det_pool_run (guint workers, DetTask task, gpointer data, guint count);
