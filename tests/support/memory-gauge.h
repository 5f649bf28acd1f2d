/* Checks that a loop leaves the memory of the host and the GPU as it was. */

#pragma once

#include <glib.h>

typedef struct {
  gint64 host, device; /* bytes in use */
} MemoryGauge;

/* Call it before each of @count steps and after the last. The first quarter of
 * them may fill caches and pools. */
void memory_gauge_watch (MemoryGauge *warm, guint step, guint count);
