/* The plugin's side of <gst/cudadetect/pyramid.h>. */

#pragma once

#include "gst/base/gstdetectupload.h"

/* Replaces the pyramid of @buffer. Adds none if @upload was made from a copy
 * of the buffer's memory, or if someone is writing to that. */
void gst_detect_pyramid_meta_set (GstBuffer *buffer, GstDetectUpload *upload);

/* The upload of @buffer's present pixels, or NULL. */
GstDetectUpload *gst_detect_pyramid_meta_peek (GstBuffer *buffer);
