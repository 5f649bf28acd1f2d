/* The bus messages of the detectors. */

#pragma once

#include <gst/base/gstbasetransform.h>

#include "gst/detect/gstdetectoptions.h"

/* Posts the message of this @kind, if any, for one frame's DetObjects. */
void gst_detect_post_objects (GstBaseTransform *element, GstDetectMessages kind,
    GstBuffer *buffer, const GArray *objects, gboolean scanned);
