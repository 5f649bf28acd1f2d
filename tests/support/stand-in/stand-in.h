/* A libcuda.so.1 for machines without a GPU. Its memory is the host's, copies
 * happen at once, and kernels do nothing, so that a scan on it finds nothing.
 * It fails on request, and checks how it is used. */

#pragma once

#include <cuda.h>
#include <glib.h>

#define STAND_IN_API __attribute__ ((visibility ("default")))

/* With this variable set, managed memory is not shared with running kernels. */
#define STAND_IN_JETSON "STAND_IN_JETSON"

typedef enum {
  STAND_IN_CONTEXT,
  STAND_IN_MODULE,
  STAND_IN_STREAM,
  STAND_IN_EVENT,
  STAND_IN_GRAPH,
  STAND_IN_GRAPH_EXEC,
  STAND_IN_DEVICE_MEMORY,
  STAND_IN_PINNED_MEMORY,
  STAND_IN_MANAGED_MEMORY,
  STAND_IN_ANY,
} StandInKind;

typedef struct {
  CUresult result;
  const gchar *prefix; /* of the names of the calls that count; NULL for all */
  guint first; /* of those, from 0 */
  gboolean lasting; /* all later ones fail too */
} StandInFailure;

/* Also starts the counts of calls afresh. */
STAND_IN_API void stand_in_plan_failure (StandInFailure failure);
/* Plans no failure. */
STAND_IN_API void stand_in_reset (void);
STAND_IN_API guint stand_in_count_calls (const gchar *prefix);
STAND_IN_API gboolean stand_in_has_failed (void);

STAND_IN_API guint stand_in_count_objects (StandInKind kind);
/* Of the allocation that @address is in, or STAND_IN_ANY. */
STAND_IN_API StandInKind stand_in_kind_of (gconstpointer address);
/* Where the latest picture was copied from, by cuMemcpy2DAsync. */
STAND_IN_API gconstpointer stand_in_last_source (void);

/* Describes the first misuse, or a context that is still pushed, or is NULL. */
STAND_IN_API const gchar *stand_in_misuse (void);
