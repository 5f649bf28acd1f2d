/* Finds the GPUs, and gives all the decoders on each one CUDA context. */

#pragma once

#include <gst/gst.h>

/* It must outlast the feeds that use it. */
typedef struct {
  guint number;
  GstContext *context; /* of its decoders, or NULL if none of them works */
} Gpu;

/* Returns the Gpus that can scan a frame, and makes decodebin prefer their
 * H.264 and H.265 decoders. */
GPtrArray *gpus_find (void);

Gpu *gpu_new (guint number);
void gpu_free (Gpu *self);

/* In these two, @self is NULL for a camera on the CPU. */
void gpu_lend_context (const Gpu *self, GstElement *pipeline);

/* Frames are scanned where they are decoded, so a camera must pass over the
 * decoders of the other GPUs. */
gboolean gpu_allows_decoder (const Gpu *self, GstElementFactory *factory);
