/* Runs the engine's drawings on video buffers. */

#pragma once

#include <gst/video/video.h>

#include "engine/device/device.h"
#include "engine/device/drawing.h"

/* Empties @drawing for a frame of @info, with one of GST_DETECT_FORMATS. */
void gst_detect_drawing_begin (DetDrawing *drawing, const GstVideoInfo *info);

/* Draws on the writable @buffer, which loses its pyramid. An empty drawing
 * leaves it alone, since mapping may copy the pixels. */
gboolean gst_detect_drawing_run (const DetDrawing *drawing, DetDevice *device,
    GstBuffer *buffer, const GstVideoInfo *info, GError **error);
