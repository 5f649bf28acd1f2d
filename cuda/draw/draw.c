/* Runs a drawing on a picture in device memory. */

#include "cuda/device.h"
#include "cuda/draw/parcel.h"
#include "cuda/memory.h"

/* Enough for most, as allocating again stalls every stream on the GPU. */
#define LEAST_BYTES (64 << 10)

/* What one drawing needs while it runs. A device keeps those that are idle. */
struct DetCudaEasel {
  DetCudaStream stream;
  CUfunction measure_cells, paint_tiles;
  DetParcel parcel;
  DetCudaBuffer staging, uploaded, means;
};

void
det_cuda_easel_free (DetCudaEasel *self)
{
  det_cuda_stream_clear (&self->stream);
  det_parcel_clear (&self->parcel);
  det_cuda_buffer_clear (&self->staging);
  det_cuda_buffer_clear (&self->uploaded);
  det_cuda_buffer_clear (&self->means);
  g_free (self);
}

static DetCudaEasel *
easel_new (DetDevice *device, GError **error)
{
  DetCudaEasel *self = g_new0 (DetCudaEasel, 1);

  det_parcel_init (&self->parcel);
  self->stream.mark.is_patient = TRUE;
  if (det_cuda_stream_init_urgent (&self->stream, error) &&
      det_cuda_find_kernel (device, det_draw_fatbin, "measure_cells",
          &self->measure_cells, error) &&
      det_cuda_find_kernel (
          device, det_draw_fatbin, "paint_tiles", &self->paint_tiles, error))
    return self;
  det_cuda_easel_free (self);
  return NULL;
}

static gboolean
reserve (DetCudaEasel *self, DetCudaBuffer *buffer, DetMemoryKind kind,
    gsize size, GError **error)
{
  return det_cuda_buffer_reserve (
      buffer, kind, MAX (size, LEAST_BYTES), &self->stream, error);
}

static gboolean
upload_parcel (DetCudaEasel *self, GError **error)
{
  const GByteArray *bytes = self->parcel.bytes;

  if (!reserve (self, &self->staging, DET_MEMORY_PINNED, bytes->len, error) ||
      !reserve (self, &self->uploaded, DET_MEMORY_DEVICE, bytes->len, error) ||
      !reserve (self, &self->means, DET_MEMORY_DEVICE,
          self->parcel.n_means * sizeof (gfloat), error))
    return FALSE;
  memcpy (self->staging.data, bytes->data, bytes->len);
  return DET_CU (error, cuMemcpyHtoDAsync,
      det_cuda_address (self->uploaded.data), self->staging.data, bytes->len,
      self->stream.handle);
}

static gboolean
queue_round (DetCudaEasel *self, const DetPicture *picture,
    const DetDrawRound *round, GError **error)
{
  const DetParcel *parcel = &self->parcel;
  const guint8 *uploaded = self->uploaded.data;
  gint n_components = picture->format.n_components;
  DetDrawArguments arguments = {
    .picture = *picture,
    .parcel = uploaded,
    .parts = (const DetDrawPart *) (uploaded + parcel->parts),
    .numbers = (const gint32 *) (uploaded + parcel->numbers),
    .means = self->means.data,
    .tiles =
        (const DetDrawTile *) (uploaded + parcel->tiles) + round->first_tile,
    .obscuring = (const gint32 *) (uploaded + parcel->obscuring) +
        round->first_obscuring,
  };

  return det_cuda_launch (&self->stream,
             (DetCudaLaunch){ self->measure_cells,
                 round->n_obscuring * n_components * DET_DRAW_CELLS, DET_WARP,
                 0 },
             &arguments, error) &&
      det_cuda_launch (&self->stream,
          (DetCudaLaunch){ self->paint_tiles, round->n_tiles * n_components,
              DET_DRAW_THREADS, 0 },
          &arguments, error);
}

static gboolean
run (DetCudaEasel *self, const DetDrawing *drawing, const DetPicture *picture,
    GError **error)
{
  GArray *rounds = self->parcel.rounds;

  det_parcel_pack (&self->parcel, drawing, picture);
  if (rounds->len == 0)
    return TRUE;

  gboolean queued = upload_parcel (self, error) &&
      det_cuda_stream_follow (&self->stream, picture->cuda_stream, error);

  for (guint i = 0; queued && i < rounds->len; i++)
    queued = queue_round (
        self, picture, &g_array_index (rounds, DetDrawRound, i), error);
  /* Also after a failure, as the caller is about to let go of the picture. */
  return det_cuda_stream_wait (&self->stream, queued ? error : NULL) && queued;
}

gboolean
det_cuda_draw (DetDevice *device, const DetDrawing *drawing,
    const DetPicture *picture, GError **error)
{
  g_autoptr (DetCudaScope) scope = det_cuda_enter (device, error);
  GAsyncQueue *idle = DET_CUDA_DEVICE (device)->idle_easels;

  if (!scope)
    return FALSE;

  DetCudaEasel *easel = g_async_queue_try_pop (idle);

  if (!easel)
    easel = easel_new (device, error);
  if (!easel)
    return FALSE;

  gboolean drawn = run (easel, drawing, picture, error);

  g_async_queue_push_front (idle, easel);
  return drawn;
}
