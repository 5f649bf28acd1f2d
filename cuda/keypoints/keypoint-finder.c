/* Keypoints on a GPU. Each finder has its own stream, so several overlap. */

#include "cuda/device.h"
#include "cuda/frame.h"
#include "cuda/memory.h"
#include "cuda/keypoints/hessian.h"
#include "engine/keypoints/keypoints.h"

/* A street at the usual threshold has a blob in 500 pixels. */
#define PIXELS_PER_EXPECTED_BLOB 128

enum {
  INTEGRATE_ROWS,
  INTEGRATE_COLUMNS,
  FIND_BLOBS,
  GROUP_BLOBS,
  RANK_BLOBS,
  N_KERNELS,
};

static const gchar *const kernel_names[N_KERNELS] = { "integrate_rows",
  "integrate_columns", "find_blobs", "group_blobs", "rank_blobs" };

typedef struct {
  DetKeypointFinder parent;
  DetDevice *device;
  CUfunction kernels[N_KERNELS];
  DetCudaStream stream; /* its mark is where the report is on the host */
  DetCudaBuffer integral, tally, blobs, report, host_report;
  DetFrame *frame;
  DetKeypointSettings settings;
  guint capacity; /* in blobs; never shrinks */
} CudaFinder;

static gsize
report_bytes (const CudaFinder *self)
{
  return sizeof (DetBlobReport) +
      sizeof (DetBlob) * MIN (self->capacity, self->settings.max_points);
}

static gboolean
reserve_on_device (
    CudaFinder *self, DetCudaBuffer *buffer, gsize size, GError **error)
{
  return det_cuda_buffer_reserve (
      buffer, DET_MEMORY_DEVICE, size, &self->stream, error);
}

static gboolean
prepare (CudaFinder *self, DetHessianArguments *args, GError **error)
{
  const DetPlane *gray = &self->frame->gray;
  gint stride = det_hessian_integral_stride (gray->width);

  if (!reserve_on_device (self, &self->integral,
          sizeof (guint32) * stride * gray->height, error) ||
      !reserve_on_device (self, &self->tally, sizeof (DetBlobTally), error) ||
      !reserve_on_device (
          self, &self->blobs, 2 * sizeof (DetBlob) * self->capacity, error) ||
      !reserve_on_device (self, &self->report, report_bytes (self), error) ||
      !det_cuda_buffer_reserve (&self->host_report, DET_MEMORY_PINNED,
          report_bytes (self), &self->stream, error))
    return FALSE;

  *args = (DetHessianArguments){
    .gray = *gray,
    .integral = { self->integral.data, stride },
    .octaves = self->settings.octaves,
    .threshold = self->settings.threshold,
    .max_points = self->settings.max_points,
    .capacity = self->capacity,
    .tally = self->tally.data,
    .found = self->blobs.data,
    .grouped = (DetBlob *) self->blobs.data + self->capacity,
    .report = self->report.data,
  };
  return TRUE;
}

static guint
count_tiles (const DetHessianArguments *args)
{
  guint count = 0;

  for (gint index = 0; index < args->octaves; index++) {
    DetSize tiles = det_hessian_tiles (
        det_octave_of_frame (args->gray.width, args->gray.height, index));

    count += tiles.width * tiles.height;
  }
  return count;
}

static gboolean
launch_kernels (const CudaFinder *self, DetCudaStream *stream,
    const DetHessianArguments *args, GError **error)
{
  guint sort_blocks =
      MIN (det_divide_up (args->capacity, DET_HESSIAN_SORT_THREADS),
          DET_CUDA_DEVICE (self->device)->multiprocessors);
  const DetCudaLaunch launches[] = {
    { self->kernels[INTEGRATE_ROWS], args->gray.height, DET_HESSIAN_ROW_THREADS,
        0 },
    { self->kernels[INTEGRATE_COLUMNS],
        args->integral.stride / DET_HESSIAN_BLOCK_COLUMNS,
        DET_HESSIAN_BLOCK_COLUMNS * DET_HESSIAN_SEGMENTS, 0 },
    { self->kernels[FIND_BLOBS], count_tiles (args),
        DET_HESSIAN_TILE_WIDTH * DET_HESSIAN_TILE_HEIGHT, 0 },
    { self->kernels[GROUP_BLOBS], sort_blocks, DET_HESSIAN_SORT_THREADS, 0 },
    { self->kernels[RANK_BLOBS], sort_blocks, DET_HESSIAN_SORT_THREADS, 0 },
  };

  for (guint i = 0; i < G_N_ELEMENTS (launches); i++)
    if (!det_cuda_launch (stream, launches[i], args, error))
      return FALSE;
  return TRUE;
}

static gboolean
queue_search (CudaFinder *self, GError **error)
{
  DetCudaStream *stream = &self->stream;
  DetHessianArguments args;

  if (prepare (self, &args, error) &&
      DET_CU (error, cuMemsetD32Async, det_cuda_address (args.tally), 0,
          sizeof (DetBlobTally) / sizeof (guint32), stream->handle) &&
      det_cuda_frame_order_before (self->frame, stream, error) &&
      launch_kernels (self, stream, &args, error) &&
      DET_CU (error, cuMemcpyDtoHAsync, self->host_report.data,
          det_cuda_address (args.report), report_bytes (self),
          stream->handle) &&
      det_cuda_stream_mark (stream, error))
    return TRUE;

  /* The caller is about to let go of the frame. */
  det_cuda_stream_wait (stream, NULL);
  return FALSE;
}

static gboolean
finder_submit (DetKeypointFinder *finder, DetFrame *frame,
    const DetKeypointSettings *settings, GError **error)
{
  CudaFinder *self = (CudaFinder *) finder;
  g_autoptr (DetCudaScope) scope = det_cuda_enter (self->device, error);
  guint expected = det_divide_up (
      frame->gray.width * frame->gray.height, PIXELS_PER_EXPECTED_BLOB);

  self->frame = frame;
  self->settings = *settings;
  self->capacity = MAX (self->capacity, expected);
  return scope && queue_search (self, error);
}

static gboolean
finder_collect (DetKeypointFinder *finder, const DetBlob **blobs,
    guint *n_blobs, GError **error)
{
  CudaFinder *self = (CudaFinder *) finder;
  g_autoptr (DetCudaScope) scope = det_cuda_enter (self->device, error);

  while (scope && det_cuda_event_wait (&self->stream.mark, error)) {
    const DetBlobReport *report = self->host_report.data;

    if (report->n_found <= self->capacity) {
      *blobs = report->blobs;
      *n_blobs = MIN (report->n_found, self->settings.max_points);
      return TRUE;
    }
    self->capacity = report->n_found + report->n_found / 2;
    if (!queue_search (self, error))
      break;
  }
  return FALSE;
}

static void
free_device_objects (CudaFinder *self)
{
  G_GNUC_UNUSED g_autoptr (DetCudaScope) scope =
      det_cuda_enter (self->device, NULL);

  det_cuda_stream_clear (&self->stream);
  det_cuda_buffer_clear (&self->integral);
  det_cuda_buffer_clear (&self->tally);
  det_cuda_buffer_clear (&self->blobs);
  det_cuda_buffer_clear (&self->report);
  det_cuda_buffer_clear (&self->host_report);
}

static void
finder_free (DetKeypointFinder *finder)
{
  CudaFinder *self = (CudaFinder *) finder;

  free_device_objects (self);
  det_device_unref (self->device);
  g_free (self);
}

DetKeypointFinder *
det_cuda_keypoint_finder_new (DetDevice *device, GError **error)
{
  static const DetKeypointFinderOps ops = { finder_submit, finder_collect,
    finder_free };
  g_autoptr (DetCudaScope) scope = det_cuda_enter (device, error);
  CudaFinder *self = g_new0 (CudaFinder, 1);
  gboolean ready = scope != NULL;

  self->parent.ops = &ops;
  self->device = det_device_ref (device);
  for (guint i = 0; ready && i < N_KERNELS; i++)
    ready = det_cuda_find_kernel (
        device, det_hessian_fatbin, kernel_names[i], &self->kernels[i], error);
  if (ready && det_cuda_stream_init (&self->stream, error))
    return &self->parent;

  finder_free (&self->parent);
  return NULL;
}
