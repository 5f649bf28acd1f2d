#include "cuda/frame.h"

#include <string.h>

#include "cuda/device.h"
#include "cuda/pixels.h"
#include "cuda/resizer.h"
#include "engine/base/lock.h"
#include "engine/base/pool.h"
#include "engine/device/conversion.h"

/* One core takes longer to copy a frame than the GPU takes to scan it. */
#define COPY_THREADS 4
#define BAND_BYTES (256 << 10)

typedef struct {
  DetFrame parent;
  DetCudaStream stream; /* its mark is where the pixels are complete */
  CUfunction convert_samples, convert_luma, average_cells;
  DetCudaResizer resizer;
  DetCudaBuffer staging, color, converted, gray, atlas;

  /* Any reader may ask for a copy to the host. */
  GMutex readback_lock;
  DetCudaBuffer readback;
} CudaFrame;

/* Rows of host memory, copied in bands that a thread's wake-up is worth. */
typedef struct {
  DetPlane to; /* its width is in bytes */
  const guint8 *from;
  gint from_stride;
  gint bands;
} RowCopy;

static void
copy_band (gpointer data, guint band, guint worker)
{
  const RowCopy *copy = data;
  gssize end = (gssize) copy->to.height * (band + 1) / copy->bands;

  for (gssize y = (gssize) copy->to.height * band / copy->bands; y < end; y++)
    memcpy (copy->to.data + y * copy->to.stride,
        copy->from + y * copy->from_stride, copy->to.width);
}

static void
copy_rows (DetPlane to, const guint8 *from, gint from_stride)
{
  RowCopy copy = { to, from, from_stride,
    det_divide_up (to.width * to.height, BAND_BYTES) };

  det_pool_run (
      MIN (COPY_THREADS, det_pool_cores ()), copy_band, &copy, copy.bands);
}

/* Moves one plane of `color` to @offset in @target. */
static gboolean
upload_plane (CudaFrame *self, gint index, const DetCudaBuffer *target,
    gsize offset, GError **error)
{
  DetPicture *picture = &self->parent.color;
  DetPlane plane = det_picture_plane (picture, index);
  gint stride = det_cuda_stride (plane.width);

  if (picture->memory == DET_MEMORY_HOST) {
    DetPlane staged = { (guint8 *) self->staging.data + offset, stride,
      plane.width, plane.height };

    copy_rows (staged, plane.data, plane.stride);
    plane = staged;
  }
  picture->planes[index] = (guint8 *) target->data + offset;
  picture->strides[index] = stride;

  CUDA_MEMCPY2D copy = {
    .srcMemoryType = CU_MEMORYTYPE_HOST,
    .srcHost = plane.data,
    .srcPitch = plane.stride,
    .dstMemoryType = CU_MEMORYTYPE_DEVICE,
    .dstDevice = det_cuda_address (picture->planes[index]),
    .dstPitch = stride,
    .WidthInBytes = plane.width,
    .Height = plane.height,
  };
  return DET_CU (error, cuMemcpy2DAsync, &copy, self->stream.handle);
}

static gboolean
upload (CudaFrame *self, gint n_planes, DetCudaBuffer *target, GError **error)
{
  DetPicture *picture = &self->parent.color;
  gsize offsets[DET_MAX_PLANES + 1] = { 0 };

  for (gint i = 0; i < n_planes; i++) {
    DetPlane plane = det_picture_plane (picture, i);

    offsets[i + 1] =
        offsets[i] + (gsize) det_cuda_stride (plane.width) * plane.height;
  }

  gboolean ok = det_cuda_buffer_reserve (target, DET_MEMORY_DEVICE,
                    offsets[n_planes], &self->stream, error) &&
      (picture->memory != DET_MEMORY_HOST ||
          det_cuda_buffer_reserve (&self->staging, DET_MEMORY_PINNED,
              offsets[n_planes], &self->stream, error));
  for (gint i = 0; ok && i < n_planes; i++)
    ok = upload_plane (self, i, target, offsets[i], error);
  picture->memory = DET_MEMORY_DEVICE;
  return ok;
}

static gboolean
make_gray (CudaFrame *self, GError **error)
{
  DetLumaFormat format = det_luma_format (&self->parent.color.format);
  DetPlane source = det_picture_plane (&self->parent.color, 0);
  DetPlane *gray = &self->parent.gray;

  if (det_luma_is_gray (&format)) {
    *gray = source;
    return TRUE;
  }
  gray->stride = det_cuda_stride (gray->width);
  if (!det_cuda_buffer_reserve (&self->gray, DET_MEMORY_DEVICE,
          (gsize) gray->stride * gray->height, &self->stream, error))
    return FALSE;
  gray->data = self->gray.data;
  return det_cuda_launch (&self->stream,
      (DetCudaLaunch){ self->convert_luma, det_pixels_tiles (gray),
          DET_PIXELS_TILE_WIDTH, 0 },
      &(DetLumaArguments){ format, source.data, source.stride, *gray }, error);
}

/* Makes `color` readable by the frame's stream, through @target if it is on the
 * host. */
static gboolean
fetch_picture (CudaFrame *self, DetCudaBuffer *target, GError **error)
{
  DetPicture *picture = &self->parent.color;
  gboolean needs_all =
      self->parent.content & DET_FRAME_COLOR || picture->format.is_rgb;

  /* If nothing read the previous picture, its upload may still be under way. */
  if (!det_cuda_event_wait (&self->stream.mark, error))
    return FALSE;
  if (picture->memory == DET_MEMORY_HOST ||
      picture->memory == DET_MEMORY_PINNED)
    return upload (
        self, needs_all ? picture->format.n_planes : 1, target, error);
  return det_cuda_stream_follow (&self->stream, picture->cuda_stream, error);
}

/* The caller is about to let go of the picture. */
static gboolean
fail_to_load (CudaFrame *self)
{
  det_cuda_stream_wait (&self->stream, NULL);
  return FALSE;
}

static gboolean
frame_load (DetFrame *frame, GError **error)
{
  CudaFrame *self = (CudaFrame *) frame;
  g_autoptr (DetCudaScope) scope = det_cuda_enter (frame->device, error);
  /* One byte a pixel becomes gray in place, unless it is needed as it is. */
  gboolean in_place = !(frame->content & DET_FRAME_COLOR) &&
      frame->color.format.components[0].step == 1;

  if (!scope)
    return FALSE;
  return ((frame->color.planes[0] == self->converted.data ||
              fetch_picture (
                  self, in_place ? &self->gray : &self->color, error)) &&
             (!(frame->content & DET_FRAME_GRAY) || make_gray (self, error)) &&
             det_cuda_stream_mark (&self->stream, error)) ||
      fail_to_load (self);
}

static gboolean
queue_conversion (
    CudaFrame *self, const DetConversion *conversion, GError **error)
{
  DetPicture target = conversion->target;
  DetConversionArguments arguments = { .n_components =
                                           target.format.n_components };
  gint blocks = det_divide_up (target.width, DET_CONVERSION_TILE) *
      det_divide_up (target.height, DET_CONVERSION_TILE);

  if (!det_cuda_buffer_reserve (&self->converted, DET_MEMORY_DEVICE,
          det_picture_lay_out (&target, NULL), &self->stream, error))
    return FALSE;
  det_picture_lay_out (&target, self->converted.data);
  target.memory = DET_MEMORY_DEVICE;

  for (gint i = 0; i < arguments.n_components; i++) {
    arguments.from[i] = det_samples_upright (
        det_samples_of (&self->parent.color, i), conversion->turn);
    arguments.to[i] = det_samples_of (&target, i);
    arguments.maps[i] = conversion->maps[i];
  }
  self->parent.color = target;
  return det_cuda_launch (&self->stream,
      (DetCudaLaunch){
          self->convert_samples, blocks, DET_CONVERSION_THREADS, 0 },
      &arguments, error);
}

static gboolean
frame_convert (DetFrame *frame, const DetConversion *conversion, GError **error)
{
  CudaFrame *self = (CudaFrame *) frame;
  g_autoptr (DetCudaScope) scope = det_cuda_enter (frame->device, error);

  return scope &&
      ((fetch_picture (self, &self->color, error) &&
           queue_conversion (self, conversion, error)) ||
          fail_to_load (self));
}

static gboolean
frame_build_levels (DetFrame *frame, GError **error)
{
  CudaFrame *self = (CudaFrame *) frame;
  g_autoptr (DetCudaScope) scope = det_cuda_enter (frame->device, error);
  DetCudaLaunch launch;
  DetResizeArguments arguments;

  if (!scope)
    return FALSE;

  for (guint i = 0; i < frame->levels->len; i++) {
    DetPlane *level = &g_array_index (frame->levels, DetPlane, i);

    if (level->width == frame->gray.width &&
        level->height == frame->gray.height)
      *level = frame->gray;
    else
      det_cuda_resizer_add (&self->resizer, &frame->gray, level);
  }
  return det_cuda_resizer_prepare (&self->resizer, &self->atlas, &self->stream,
             &launch, &arguments, error) &&
      det_cuda_launch (&self->stream, launch, &arguments, error) &&
      det_cuda_stream_mark (&self->stream, error);
}

static gboolean
frame_wait (DetFrame *frame, GError **error)
{
  g_autoptr (DetCudaScope) scope = det_cuda_enter (frame->device, error);

  return scope &&
      det_cuda_event_wait (&((CudaFrame *) frame)->stream.mark, error);
}

gboolean
det_cuda_frame_order_before (
    DetFrame *frame, DetCudaStream *stream, GError **error)
{
  return DET_CU (error, cuStreamWaitEvent, stream->handle,
      ((CudaFrame *) frame)->stream.mark.handle, 0);
}

static gboolean
queue_copy (CudaFrame *self, const DetPlane *plane, const DetPlane *pinned,
    GError **error)
{
  CUDA_MEMCPY2D copy = {
    .srcMemoryType = CU_MEMORYTYPE_UNIFIED,
    .srcDevice = det_cuda_address (plane->data),
    .srcPitch = plane->stride,
    .dstMemoryType = CU_MEMORYTYPE_HOST,
    .dstHost = pinned->data,
    .dstPitch = pinned->stride,
    .WidthInBytes = plane->width,
    .Height = plane->height,
  };

  return DET_CU (error, cuMemcpy2DAsync, &copy, self->stream.handle);
}

static gboolean
queue_means (CudaFrame *self, const DetPlane *plane, gint cell,
    const DetPlane *pinned, GError **error)
{
  const gint threads = 128;
  gint blocks = det_divide_up (pinned->width * pinned->height, threads);

  return det_cuda_launch (&self->stream,
      (DetCudaLaunch){ self->average_cells, blocks, threads, 0 },
      &(DetCellArguments){ *plane, *pinned, cell }, error);
}

/* Goes through pinned memory, as the driver spins during any other copy. */
static gboolean
read_back (CudaFrame *self, const DetPlane *plane, gint cell,
    const DetPlane *host, GError **error)
{
  g_autoptr (DetCudaScope) scope = det_cuda_enter (self->parent.device, error);
  DET_HOLD (&self->readback_lock);
  gint width = det_divide_up (plane->width, cell),
       height = det_divide_up (plane->height, cell);

  if (!scope ||
      !det_cuda_buffer_reserve (&self->readback, DET_MEMORY_PINNED,
          (gsize) width * height, &self->stream, error))
    return FALSE;

  DetPlane pinned = { self->readback.data, width, width, height };
  gboolean queued = cell == 1 ? queue_copy (self, plane, &pinned, error)
                              : queue_means (self, plane, cell, &pinned, error);
  if (!queued || !det_cuda_stream_wait (&self->stream, error))
    return FALSE;
  copy_rows ((DetPlane){ host->data, host->stride, width, height }, pinned.data,
      width);
  return TRUE;
}

static gboolean
frame_download (DetFrame *frame, const DetPlane *plane, const DetPlane *host,
    GError **error)
{
  return read_back ((CudaFrame *) frame, plane, 1, host, error);
}

static gboolean
frame_cell_means (
    DetFrame *frame, gint cell, const DetPlane *host, GError **error)
{
  return read_back ((CudaFrame *) frame, &frame->gray, cell, host, error);
}

static void
frame_free (DetFrame *frame)
{
  CudaFrame *self = (CudaFrame *) frame;
  G_GNUC_UNUSED g_autoptr (DetCudaScope) scope =
      det_cuda_enter (frame->device, NULL);

  det_cuda_stream_clear (&self->stream);
  det_cuda_resizer_clear (&self->resizer);
  det_cuda_buffer_clear (&self->staging);
  det_cuda_buffer_clear (&self->color);
  det_cuda_buffer_clear (&self->converted);
  det_cuda_buffer_clear (&self->gray);
  det_cuda_buffer_clear (&self->atlas);
  det_cuda_buffer_clear (&self->readback);
  g_mutex_clear (&self->readback_lock);
  g_free (self);
}

static const DetFrameOps frame_ops = {
  .load = frame_load,
  .convert = frame_convert,
  .build_levels = frame_build_levels,
  .wait = frame_wait,
  .download = frame_download,
  .cell_means = frame_cell_means,
  .free = frame_free,
};

DetFrame *
det_cuda_frame_new (DetDevice *device, GError **error)
{
  g_autoptr (DetCudaScope) scope = det_cuda_enter (device, error);
  CudaFrame *self = g_new0 (CudaFrame, 1);

  self->parent = (DetFrame){ .ops = &frame_ops, .device = device };
  g_mutex_init (&self->readback_lock);
  if (scope && det_cuda_stream_init (&self->stream, error) &&
      det_cuda_resizer_init (&self->resizer, device, error) &&
      det_cuda_find_kernel (device, det_pixels_fatbin, "convert_samples",
          &self->convert_samples, error) &&
      det_cuda_find_kernel (device, det_pixels_fatbin, "convert_luma",
          &self->convert_luma, error) &&
      det_cuda_find_kernel (device, det_pixels_fatbin, "average_cells",
          &self->average_cells, error))
    return &self->parent;

  frame_free (&self->parent);
  return NULL;
}
