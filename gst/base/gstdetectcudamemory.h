/* Uses the CUDA memory and contexts of GStreamer's nvcodec elements, without
 * linking to their library. */

#pragma once

#include <gst/gst.h>

#include "engine/device/device.h"

/* Maps CUDA memory at its address on the device. */
#define GST_DETECT_MAP_CUDA (GST_MAP_FLAG_LAST << 1)

/* The CUcontext that holds @memory, or NULL for any other kind of memory. */
gpointer gst_detect_cuda_memory_context (GstMemory *memory);

/* These two take only memory that has such a context. */
DetDevice *gst_detect_cuda_memory_open_device (
    GstMemory *memory, GError **error);

/* Returns the CUstream behind which the pixels are complete, or waits for that
 * and returns NULL. Call it once the memory is mapped, which may start an
 * upload.
 */
gpointer gst_detect_cuda_memory_follow (GstMemory *memory);

/* Opens the GPU @ordinal in the `gst.cuda.context` that the pipeline shares,
 * as a second context costs hundreds of megabytes; or else in its primary one.
 */
DetDevice *gst_detect_cuda_open_shared_device (
    GstElement *element, gint ordinal, GError **error);
