/* Reads the CUDA memory of GStreamer's nvcodec elements, without linking to
 * their library. */

#pragma once

#include <gst/gst.h>

#include "engine/device/device.h"

/* The CUcontext that holds @memory, or NULL for any other kind of memory. */
gpointer gst_detect_cuda_memory_context (GstMemory *memory);

/* These two take only memory that has such a context. */
DetDevice *gst_detect_cuda_memory_open_device (
    GstMemory *memory, GError **error);

/* Maps the device's address for reading, once the producer has finished. */
gboolean gst_detect_cuda_memory_map (GstMemory *memory, GstMapInfo *map);
