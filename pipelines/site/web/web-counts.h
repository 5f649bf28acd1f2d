/* What the page and the metrics both read from a WebCamera. */

#pragma once

#include "web.h"

#define WEB_N_CAMERA_STATES (WEB_CAMERA_FAILED + 1)

typedef struct {
  const gchar *name;
  gboolean is_line;
  guint64 in, out;
  guint occupancy;
} WebCount;

const gchar *web_name_state (WebCameraState state);

/* Fills @count from the camera's line or zone at @index, if it has one. */
gboolean web_get_count (const WebCamera *camera, guint index, WebCount *count);
