/* Each look builds on the one before, so all run on one stream. */

#include "cuda/watcher.h"

#include <string.h>

#include "cuda/device.h"
#include "cuda/frame.h"
#include "cuda/memory.h"

typedef struct {
  DetWatcher parent;
  DetDevice *device;
  DetCudaStream stream;
  CUfunction mark_changes, book_changes;
  DetCudaBuffer reference, row_sums, last_change;
  DetCudaBuffer changes[2]; /* used in turn */
  guint n_looks;
} CudaWatcher;

typedef struct {
  DetLook parent;
  DetCudaTable grids, spans;
  DetCudaBuffer due, host_counts, host_due;
  DetCudaEvent done;
} CudaLook;

gboolean
det_cuda_look_order_before (
    const DetLook *look, DetCudaStream *stream, GError **error)
{
  return DET_CU (error, cuStreamWaitEvent, stream->handle,
      ((const CudaLook *) look)->done.handle, 0);
}

const guint8 *
det_cuda_look_due (const DetLook *look)
{
  return ((const CudaLook *) look)->due.data;
}

static gsize
count_blocks (const DetLook *look)
{
  return det_divide_up (look->n_tiles, DET_WATCH_THREADS);
}

gboolean
det_cuda_look_collect (DetLook *look, GError **error)
{
  CudaLook *own = (CudaLook *) look;
  const guint32 *counts = own->host_counts.data;
  guint8 *due = own->host_due.data;

  if (look->due)
    return TRUE;
  if (!det_cuda_event_wait (&own->done, error))
    return FALSE;
  for (gsize i = 0; i < count_blocks (look); i++) {
    look->n_due += counts[i];
    if (counts[i] == 0)
      memset (due + i * DET_WATCH_THREADS, 0, DET_WATCH_THREADS);
  }
  look->due = due;
  return TRUE;
}

static gboolean
reserve (CudaWatcher *self, DetCudaBuffer *buffer, gsize size, GError **error)
{
  return det_cuda_buffer_reserve (
      buffer, DET_MEMORY_DEVICE, size, &self->stream, error);
}

static gboolean
prepare (CudaWatcher *self, CudaLook *own, GError **error)
{
  const DetLook *look = &own->parent;
  DetSize cells = det_look_cells (look);

  return reserve (self, &self->reference, (gsize) cells.width * cells.height,
             error) &&
      reserve (self, &self->row_sums,
          sizeof (guint16) * (cells.width + 1) * cells.height, error) &&
      reserve (self, &self->last_change, sizeof (guint32), error) &&
      reserve (self, &self->changes[self->n_looks % 2],
          sizeof (gint32) * look->n_tiles, error) &&
      reserve (self, &own->due, look->n_tiles, error) &&
      det_cuda_buffer_reserve (&own->host_counts, DET_MEMORY_PINNED,
          count_blocks (look) * sizeof (guint32), &self->stream, error) &&
      det_cuda_buffer_reserve (&own->host_due, DET_MEMORY_PINNED,
          count_blocks (look) * DET_WATCH_THREADS, &self->stream, error) &&
      det_cuda_table_set (&own->grids, look->grids,
          look->n_grids * sizeof *look->grids, &self->stream, error) &&
      det_cuda_table_set (&own->spans, look->spans,
          look->n_spans * sizeof *look->spans, &self->stream, error);
}

static gboolean
launch (CudaWatcher *self, CudaLook *own, GError **error)
{
  const DetLook *look = &own->parent;
  DetWatchArguments arguments = {
    .gray = look->frame->gray,
    .cell = look->cell,
    .cells = det_look_cells (look),
    .afresh = look->afresh,
    .is_odd = look->is_odd,
    .reference = self->reference.data,
    .row_sums = self->row_sums.data,
    .last_change = self->last_change.data,
    .number = self->n_looks,
    .grids = own->grids.device.data,
    .spans = own->spans.device.data,
    .n_grids = look->n_grids,
    .n_tiles = look->n_tiles,
    .previous_changes = self->changes[(self->n_looks + 1) % 2].data,
    .changes = self->changes[self->n_looks % 2].data,
    .due = own->due.data,
    .host_counts = own->host_counts.data,
    .host_due = own->host_due.data,
  };

  return det_cuda_launch (&self->stream,
             (DetCudaLaunch){ self->mark_changes, arguments.cells.height,
                 DET_WATCH_THREADS, 0 },
             &arguments, error) &&
      det_cuda_launch (&self->stream,
          (DetCudaLaunch){
              self->book_changes, count_blocks (look), DET_WATCH_THREADS, 0 },
          &arguments, error);
}

static gboolean
watcher_submit (DetWatcher *watcher, DetLook *look, GError **error)
{
  CudaWatcher *self = (CudaWatcher *) watcher;
  CudaLook *own = (CudaLook *) look;
  g_autoptr (DetCudaScope) scope = det_cuda_enter (self->device, error);

  if (!scope)
    return FALSE;
  self->n_looks++;
  /* A look that failed to be collected may still be reading its tables. */
  if (det_cuda_event_wait (&own->done, error) && prepare (self, own, error) &&
      det_cuda_frame_order_before (look->frame, &self->stream, error) &&
      launch (self, own, error) &&
      DET_CU (error, cuEventRecord, own->done.handle, self->stream.handle))
    return TRUE;
  /* The caller is about to let go of the frame. */
  det_cuda_stream_wait (&self->stream, NULL);
  return FALSE;
}

static gboolean
watcher_collect (DetWatcher *watcher, DetLook *look, GError **error)
{
  g_autoptr (DetCudaScope) scope =
      det_cuda_enter (((CudaWatcher *) watcher)->device, error);

  return scope && det_cuda_look_collect (look, error);
}

static void
look_free (DetWatcher *watcher, DetLook *look)
{
  G_GNUC_UNUSED g_autoptr (DetCudaScope) scope =
      det_cuda_enter (((CudaWatcher *) watcher)->device, NULL);
  CudaLook *own = (CudaLook *) look;

  if (own->done.handle)
    det_cuda_event_wait (&own->done, NULL);
  det_cuda_table_clear (&own->grids);
  det_cuda_table_clear (&own->spans);
  det_cuda_buffer_clear (&own->due);
  det_cuda_buffer_clear (&own->host_counts);
  det_cuda_buffer_clear (&own->host_due);
  det_cuda_event_clear (&own->done);
  g_free (own);
}

static DetLook *
look_new (DetWatcher *watcher, GError **error)
{
  g_autoptr (DetCudaScope) scope =
      det_cuda_enter (((CudaWatcher *) watcher)->device, error);
  CudaLook *own = g_new0 (CudaLook, 1);

  if (scope && det_cuda_event_init (&own->done, error))
    return &own->parent;
  g_free (own);
  return NULL;
}

static void
watcher_free (DetWatcher *watcher)
{
  CudaWatcher *self = (CudaWatcher *) watcher;
  G_GNUC_UNUSED g_autoptr (DetCudaScope) scope =
      det_cuda_enter (self->device, NULL);

  det_cuda_stream_clear (&self->stream);
  det_cuda_buffer_clear (&self->reference);
  det_cuda_buffer_clear (&self->row_sums);
  det_cuda_buffer_clear (&self->last_change);
  det_cuda_buffer_clear (&self->changes[0]);
  det_cuda_buffer_clear (&self->changes[1]);
  g_free (self);
}

DetWatcher *
det_cuda_watcher_new (DetDevice *device, GError **error)
{
  static const DetWatcherOps ops = { look_new, watcher_submit, watcher_collect,
    look_free, watcher_free };
  g_autoptr (DetCudaScope) scope = det_cuda_enter (device, error);
  CudaWatcher *self = g_new0 (CudaWatcher, 1);

  self->parent.ops = &ops;
  self->device = device;
  if (scope && det_cuda_stream_init (&self->stream, error) &&
      det_cuda_find_kernel (device, det_watch_fatbin, "mark_changes",
          &self->mark_changes, error) &&
      det_cuda_find_kernel (
          device, det_watch_fatbin, "book_changes", &self->book_changes, error))
    return &self->parent;
  watcher_free (&self->parent);
  return NULL;
}
