#pragma once

#include <glib.h>

/* The fields of an event in the JSON lines. Those that it lacks are NULL. */
typedef struct {
  gint64 time; /* as of g_get_real_time(), or 0 for now */
  const gchar *camera, *type, *name, *direction, *label;
  gint64 track; /* or -1 */
  const gchar *snapshot; /* the name of its file */
} HistoryEvent;
