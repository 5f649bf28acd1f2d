/* Fits any raw video to the detectors. It converts a format that they do not
 * take. It shows them a stretched picture in its true shape, and scales it back
 * after them, so that results are in the camera's own pixels.
 *
 * The converters are linked in only while they are needed, since GStreamer
 * 1.22's lets no CUDA memory through. */

#pragma once

#include <gst/gst.h>

typedef struct Adapter Adapter;

/* The detectors of @pipeline lie between the linked pads @before and @after,
 * which are both source pads. Free it once the pipeline has stopped. */
Adapter *adapter_new (
    GstElement *pipeline, GstPad *before, GstPad *after, GError **error);
void adapter_free (Adapter *self);
