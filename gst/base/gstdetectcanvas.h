#pragma once

#include <gst/video/video.h>

#include "engine/draw/canvas.h"

/* A canvas on the pixels of @frame, which is mapped for reading and writing and
 * has one of GST_DETECT_FORMATS. It lasts until the frame is unmapped. */
DetCanvas gst_detect_canvas_from_frame (const GstVideoFrame *frame);
