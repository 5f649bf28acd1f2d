/* The JSON format of docs/metadata.md. */

#pragma once

#include <gst/gst.h>

#include "engine/base/results.h"

typedef struct {
  const gchar *source;
  guint64 number;
  GstClockTime pts;
  gint width, height;
} GstDetectJsonFrame;

/* Appends one line of valid UTF-8, whatever the labels and the locale are. */
void gst_detect_json_append_line (
    GString *line, const GstDetectJsonFrame *frame, const DetResults *results);
