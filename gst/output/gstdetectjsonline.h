/* The JSON format of docs/metadata.md. */

#pragma once

#include <gst/gst.h>

#include "engine/base/results.h"
#include "gst/output/gstdetectcalendar.h"

#define GST_DETECT_NO_FRAME_NUMBER G_MAXUINT64

typedef struct {
  const gchar *source;
  guint64 number; /* or GST_DETECT_NO_FRAME_NUMBER */
  GstClockTime pts;
  gint64 date; /* microseconds since 1970, or GST_DETECT_NO_DATE */
  gint width, height;
} GstDetectJsonFrame;

/* Appends one line of valid UTF-8, whatever the labels and the locale are. */
void gst_detect_json_append_line (
    GString *line, const GstDetectJsonFrame *frame, const DetResults *results);
