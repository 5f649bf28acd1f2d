/* Runs a drawing on a picture in device memory. */

#include "cuda/device.h"
#include "cuda/draw/parcel.h"
#include "cuda/memory.h"
#include "cuda/sequence.h"

/* Enough for most, as allocating again stalls every stream on the GPU. */
#define LEAST_BYTES (64 << 10)

#define MEASURING_BLOCKS 1024
#define PAINTING_BLOCKS 256

/* One is for drawings without blurs, and the others for up to 1, 2, 4 and so on
 * rounds. The last takes any number. */
#define N_SEQUENCES 9

/* What one drawing needs while it runs. A device keeps those that are idle. */
struct DetCudaEasel {
  DetCudaStream stream;
  CUfunction measure_cells, paint_tiles;
  DetParcel parcel;
  DetCudaBuffer staging, uploaded, means;
  DetCudaSequence sequences[N_SEQUENCES];
};

void
det_cuda_easel_free (DetCudaEasel *self)
{
  det_cuda_stream_clear (&self->stream);
  for (gint i = 0; i < N_SEQUENCES; i++)
    det_cuda_sequence_clear (&self->sequences[i]);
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
  for (gint i = 0; i < N_SEQUENCES; i++)
    det_cuda_sequence_init (&self->sequences[i]);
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

/* An idle round costs the GPU far less than a launch costs the host. */
static gboolean
queue_rounds (DetCudaEasel *self, GError **error)
{
  guint n_rounds = self->parcel.rounds->len, order = 0;

  while (1u << order < n_rounds && order < N_SEQUENCES - 2)
    order++;

  gboolean measures = self->parcel.n_means > 0;
  DetCudaSequence *sequence = &self->sequences[measures ? order + 1 : 0];

  det_cuda_sequence_begin (sequence);
  for (guint round = 0; round < MAX (n_rounds, 1u << order); round++) {
    DetDrawArguments arguments = { self->uploaded.data, self->means.data,
      round };

    det_cuda_sequence_add (sequence,
        (DetCudaLaunch){
            self->measure_cells, measures ? MEASURING_BLOCKS : 0, DET_WARP, 0 },
        &arguments, sizeof arguments);
    det_cuda_sequence_add (sequence,
        (DetCudaLaunch){
            self->paint_tiles, PAINTING_BLOCKS, DET_DRAW_THREADS, 0 },
        &arguments, sizeof arguments);
  }
  return det_cuda_sequence_run (sequence, &self->stream, error);
}

static gboolean
run (DetCudaEasel *self, const DetDrawing *drawing, const DetPicture *picture,
    GError **error)
{
  det_parcel_pack (&self->parcel, drawing, picture);
  if (self->parcel.rounds->len == 0)
    return TRUE;

  gboolean queued = upload_parcel (self, error) &&
      det_cuda_stream_follow (&self->stream, picture->cuda_stream, error) &&
      queue_rounds (self, error);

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
