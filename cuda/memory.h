/* Device and pinned memory that is kept from frame to frame. */

#pragma once

#include "cuda/stream.h"
#include "engine/device/device.h"

/* Kernels reach pinned memory at its host address. */
gpointer det_cuda_alloc (DetMemoryKind kind, gsize size, GError **error);
void det_cuda_free (DetMemoryKind kind, gpointer data);

/* Starts zeroed. */
typedef struct {
  gpointer data;
  gsize size;
  DetMemoryKind kind;
} DetCudaBuffer;

/* Makes it hold at least @size bytes. Growing loses the content, and first
 * waits for @user, the one stream that may still be working on it. */
gboolean det_cuda_buffer_reserve (DetCudaBuffer *buffer, DetMemoryKind kind,
    gsize size, DetCudaStream *user, GError **error);
void det_cuda_buffer_clear (DetCudaBuffer *buffer);

/* Makes it a device copy of @data, and waits for that. */
gboolean det_cuda_buffer_upload (DetCudaBuffer *buffer, gconstpointer data,
    gsize size, DetCudaStream *stream, GError **error);

/* A small array for kernels that is uploaded only when its bytes change, so
 * stray padding costs an upload at worst. Starts zeroed. */
typedef struct {
  DetCudaBuffer host, device;
  gsize size;
} DetCudaTable;

/* The work that used the previous content must have ended. */
gboolean det_cuda_table_set (DetCudaTable *table, gconstpointer data,
    gsize size, DetCudaStream *stream, GError **error);
void det_cuda_table_clear (DetCudaTable *table);
