/* Keypoints on a GPU. Each slot has its own stream and memory. */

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
  DetCudaStream stream; /* its mark is where the report is on the host */
  DetCudaBuffer integral, tally, blobs, report, host_report;
  DetFrame *frame;
  DetKeypointSettings settings;
  guint capacity; /* in blobs; never shrinks */
} Slot;

typedef struct {
  DetKeypointFinder parent;
  DetDevice *device;
  CUfunction kernels[N_KERNELS];
  Slot *slots;
  guint n_slots;
} CudaFinder;

static gsize
report_bytes (const Slot *slot)
{
  return sizeof (DetBlobReport) +
      sizeof (DetBlob) * MIN (slot->capacity, slot->settings.max_points);
}

static gboolean
reserve_on_device (
    Slot *slot, DetCudaBuffer *buffer, gsize size, GError **error)
{
  return det_cuda_buffer_reserve (
      buffer, DET_MEMORY_DEVICE, size, &slot->stream, error);
}

static gboolean
prepare (Slot *slot, DetHessianArguments *args, GError **error)
{
  const DetPlane *gray = &slot->frame->gray;
  gint stride = det_hessian_integral_stride (gray->width);

  if (!reserve_on_device (slot, &slot->integral,
          sizeof (guint32) * stride * gray->height, error) ||
      !reserve_on_device (slot, &slot->tally, sizeof (DetBlobTally), error) ||
      !reserve_on_device (
          slot, &slot->blobs, 2 * sizeof (DetBlob) * slot->capacity, error) ||
      !reserve_on_device (slot, &slot->report, report_bytes (slot), error) ||
      !det_cuda_buffer_reserve (&slot->host_report, DET_MEMORY_PINNED,
          report_bytes (slot), &slot->stream, error))
    return FALSE;

  *args = (DetHessianArguments){
    .gray = *gray,
    .integral = { slot->integral.data, stride },
    .octaves = slot->settings.octaves,
    .threshold = slot->settings.threshold,
    .max_points = slot->settings.max_points,
    .capacity = slot->capacity,
    .tally = slot->tally.data,
    .found = slot->blobs.data,
    .grouped = (DetBlob *) slot->blobs.data + slot->capacity,
    .report = slot->report.data,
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
queue_search (const CudaFinder *self, Slot *slot, GError **error)
{
  DetCudaStream *stream = &slot->stream;
  DetHessianArguments args;

  if (prepare (slot, &args, error) &&
      DET_CU (error, cuMemsetD32Async, det_cuda_address (args.tally), 0,
          sizeof (DetBlobTally) / sizeof (guint32), stream->handle) &&
      det_cuda_frame_order_before (slot->frame, stream, error) &&
      launch_kernels (self, stream, &args, error) &&
      DET_CU (error, cuMemcpyDtoHAsync, slot->host_report.data,
          det_cuda_address (args.report), report_bytes (slot),
          stream->handle) &&
      det_cuda_stream_mark (stream, error))
    return TRUE;

  /* The caller is about to let go of the frame. */
  det_cuda_stream_wait (stream, NULL);
  return FALSE;
}

static gboolean
finder_submit (DetKeypointFinder *finder, guint slot_index, DetFrame *frame,
    const DetKeypointSettings *settings, GError **error)
{
  CudaFinder *self = (CudaFinder *) finder;
  g_autoptr (DetCudaScope) scope = det_cuda_enter (self->device, error);
  Slot *slot = &self->slots[slot_index];
  guint expected = det_divide_up (
      frame->gray.width * frame->gray.height, PIXELS_PER_EXPECTED_BLOB);

  slot->frame = frame;
  slot->settings = *settings;
  slot->capacity = MAX (slot->capacity, expected);
  return scope && queue_search (self, slot, error);
}

static gboolean
finder_collect (DetKeypointFinder *finder, guint slot_index,
    const DetBlob **blobs, guint *n_blobs, GError **error)
{
  CudaFinder *self = (CudaFinder *) finder;
  g_autoptr (DetCudaScope) scope = det_cuda_enter (self->device, error);
  Slot *slot = &self->slots[slot_index];

  while (scope && det_cuda_event_wait (&slot->stream.mark, error)) {
    const DetBlobReport *report = slot->host_report.data;

    if (report->n_found <= slot->capacity) {
      *blobs = report->blobs;
      *n_blobs = MIN (report->n_found, slot->settings.max_points);
      return TRUE;
    }
    slot->capacity = report->n_found + report->n_found / 2;
    if (!queue_search (self, slot, error))
      break;
  }
  return FALSE;
}

static void
clear_slot (DetDevice *device, Slot *slot)
{
  G_GNUC_UNUSED g_autoptr (DetCudaScope) scope = det_cuda_enter (device, NULL);

  det_cuda_stream_clear (&slot->stream);
  det_cuda_buffer_clear (&slot->integral);
  det_cuda_buffer_clear (&slot->tally);
  det_cuda_buffer_clear (&slot->blobs);
  det_cuda_buffer_clear (&slot->report);
  det_cuda_buffer_clear (&slot->host_report);
}

static void
finder_free (DetKeypointFinder *finder)
{
  CudaFinder *self = (CudaFinder *) finder;

  for (guint i = 0; i < self->n_slots; i++)
    clear_slot (self->device, &self->slots[i]);
  g_free (self->slots);
  det_device_unref (self->device);
  g_free (self);
}

DetKeypointFinder *
det_cuda_keypoint_finder_new (DetDevice *device, guint slots, GError **error)
{
  static const DetKeypointFinderOps ops = { finder_submit, finder_collect,
    finder_free };
  g_autoptr (DetCudaScope) scope = det_cuda_enter (device, error);
  CudaFinder *self = g_new0 (CudaFinder, 1);
  gboolean ready = scope != NULL;

  self->parent.ops = &ops;
  self->device = det_device_ref (device);
  self->slots = g_new0 (Slot, slots);
  self->n_slots = slots;
  for (guint i = 0; ready && i < N_KERNELS; i++)
    ready = det_cuda_find_kernel (
        device, det_hessian_fatbin, kernel_names[i], &self->kernels[i], error);
  for (guint i = 0; ready && i < slots; i++)
    ready = det_cuda_stream_init (&self->slots[i].stream, error);
  if (ready)
    return &self->parent;

  finder_free (&self->parent);
  return NULL;
}
