#include "cuda/memory.h"

#include <string.h>

gpointer
det_cuda_alloc (DetMemoryKind kind, gsize size, GError **error)
{
  CUdeviceptr address;
  gpointer data;

  if (kind == DET_MEMORY_PINNED)
    return DET_CU (error, cuMemHostAlloc, &data, size,
               CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP)
        ? data
        : NULL;

  gboolean allocated = kind == DET_MEMORY_MANAGED
      ? DET_CU (error, cuMemAllocManaged, &address, size, CU_MEM_ATTACH_GLOBAL)
      : DET_CU (error, cuMemAlloc, &address, size);
  return allocated ? (gpointer) (guintptr) address : NULL;
}

void
det_cuda_free (DetMemoryKind kind, gpointer data)
{
  if (kind == DET_MEMORY_PINNED)
    DET_CU (NULL, cuMemFreeHost, data);
  else
    DET_CU (NULL, cuMemFree, det_cuda_address (data));
}

gboolean
det_cuda_buffer_reserve (DetCudaBuffer *buffer, DetMemoryKind kind, gsize size,
    DetCudaStream *user, GError **error)
{
  if (size <= buffer->size)
    return TRUE;

  if (buffer->data) {
    /* Leave room: a size that changed once, as with `within`, will again. */
    size = MAX (size, buffer->size + buffer->size / 4);
    if (!det_cuda_stream_wait (user, error))
      return FALSE;
    det_cuda_buffer_clear (buffer);
  }

  gpointer data = det_cuda_alloc (kind, size, error);
  if (data)
    *buffer = (DetCudaBuffer){ data, size, kind };
  return data != NULL;
}

void
det_cuda_buffer_clear (DetCudaBuffer *buffer)
{
  if (buffer->data)
    det_cuda_free (buffer->kind, buffer->data);
  *buffer = (DetCudaBuffer){ 0 };
}

gboolean
det_cuda_buffer_upload (DetCudaBuffer *buffer, gconstpointer data, gsize size,
    DetCudaStream *stream, GError **error)
{
  return size == 0 ||
      (det_cuda_buffer_reserve (
           buffer, DET_MEMORY_DEVICE, size, stream, error) &&
          DET_CU (error, cuMemcpyHtoDAsync, det_cuda_address (buffer->data),
              data, size, stream->handle) &&
          det_cuda_stream_wait (stream, error));
}

gboolean
det_cuda_table_set (DetCudaTable *table, gconstpointer data, gsize size,
    DetCudaStream *stream, GError **error)
{
  if (size == 0 ||
      (size == table->size && memcmp (table->host.data, data, size) == 0))
    return TRUE;

  table->size = 0;
  if (!det_cuda_buffer_reserve (
          &table->host, DET_MEMORY_PINNED, size, stream, error) ||
      !det_cuda_buffer_reserve (
          &table->device, DET_MEMORY_DEVICE, size, stream, error))
    return FALSE;

  memcpy (table->host.data, data, size);
  if (!DET_CU (error, cuMemcpyHtoDAsync, det_cuda_address (table->device.data),
          table->host.data, size, stream->handle))
    return FALSE;
  table->size = size;
  return TRUE;
}

void
det_cuda_table_clear (DetCudaTable *table)
{
  det_cuda_buffer_clear (&table->host);
  det_cuda_buffer_clear (&table->device);
  table->size = 0;
}
