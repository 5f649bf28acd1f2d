#include "gst/base/gstdetectupload.h"

#include "engine/base/lock.h"
#include "gst/base/gstdetectallocator.h"
#include "gst/base/gstdetectcaps.h"
#include "gst/base/gstdetectcudamemory.h"

struct GstDetectUploadPool {
  DetDevice *device;
  guint min_frames;
  GMutex lock;
  GPtrArray *idle; /* used in turn, so that all adapt to a new size at once */
  guint n_used;
};

GstDetectLayout
gst_detect_layout_of (
    GstBuffer *buffer, const GstVideoInfo *info, GstDetectRange range)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  GstDetectLayout layout = { .picture = { gst_detect_pixel_format_of (info),
                                 .width = info->width,
                                 .height = info->height } };
  DetPixelFormat *format = &layout.picture.format;

  if (range != GST_DETECT_RANGE_AUTO && !format->is_rgb)
    format->limited_range = range == GST_DETECT_RANGE_LIMITED;
  for (gint i = 0; i < format->n_planes; i++) {
    layout.offsets[i] = meta ? meta->offset[i] : info->offset[i];
    layout.picture.strides[i] = meta ? meta->stride[i] : info->stride[i];
  }
  return layout;
}

static void
free_upload (gpointer data)
{
  GstDetectUpload *self = data;

  det_frame_free (self->frame);
  g_byte_array_unref (self->converted);
  g_free (self);
}

GstDetectUploadPool *
gst_detect_upload_pool_new (DetDevice *device, guint min_frames)
{
  GstDetectUploadPool *pool = g_atomic_rc_box_new0 (GstDetectUploadPool);

  pool->device = det_device_ref (device);
  pool->min_frames = min_frames;
  pool->idle = g_ptr_array_new_with_free_func (free_upload);
  g_mutex_init (&pool->lock);
  return pool;
}

static void
clear_pool (gpointer data)
{
  GstDetectUploadPool *pool = data;

  g_ptr_array_unref (pool->idle);
  det_device_unref (pool->device);
  g_mutex_clear (&pool->lock);
}

void
gst_detect_upload_pool_unref (GstDetectUploadPool *pool)
{
  g_atomic_rc_box_release_full (pool, clear_pool);
}

guint
gst_detect_upload_pool_count_used (GstDetectUploadPool *pool)
{
  DET_HOLD (&pool->lock);

  return pool->n_used;
}

static GstDetectUpload *
acquire (GstDetectUploadPool *pool, GError **error)
{
  DET_HOLD (&pool->lock);
  GstDetectUpload *self;

  if (pool->idle->len > 0 &&
      pool->idle->len + pool->n_used >= pool->min_frames) {
    self = g_ptr_array_steal_index (pool->idle, 0);
  } else {
    DetFrame *frame = det_frame_new (pool->device, error);

    if (!frame)
      return NULL;
    self = g_new0 (GstDetectUpload, 1);
    self->frame = frame;
    self->converted = g_byte_array_new ();
  }
  pool->n_used++;
  self->pool = g_atomic_rc_box_acquire (pool);
  g_atomic_ref_count_init (&self->references);
  return self;
}

static gboolean
needs_conversion (const GstDetectLayout *layout)
{
  return layout->turn != DET_UPRIGHT || layout->stretch ||
      !det_pixel_format_is_loadable (&layout->picture.format);
}

/* Takes @memory. */
static gboolean
map_memory (GstDetectUpload *self, GstMemory *memory)
{
  const DetDevice *device = self->frame->device;

  /* The band to stretch is measured on the host. */
  if (device->cuda_context && !self->layout.stretch &&
      gst_detect_cuda_memory_context (memory) == device->cuda_context &&
      gst_memory_map (memory, &self->map, GST_MAP_READ | GST_DETECT_MAP_CUDA)) {
    self->memory = memory;
    self->kind = DET_MEMORY_DEVICE;
    return TRUE;
  }

  self->memory = gst_memory_make_mapped (memory, &self->map, GST_MAP_READ);
  if (self->memory)
    self->kind = gst_detect_allocator_kind_of (self->memory, device);
  return self->memory != NULL;
}

/* Maps the first @n_planes by their memory, so that the mapping may outlive the
 * buffer and leaves it writable. */
static gboolean
map_planes (GstDetectUpload *self, GstBuffer *buffer, gint n_planes,
    DetPicture *picture, GError **error)
{
  const gsize *offsets = self->layout.offsets;
  gsize size = gst_buffer_get_size (buffer), start = size, end = 0, skip = 0;
  guint first, count;

  for (gint i = 0; i < n_planes; i++) {
    DetPlane plane = det_picture_plane (picture, i);
    gsize extent = (gsize) plane.stride * (plane.height - 1) + plane.width;

    if (plane.stride < plane.width || offsets[i] > size ||
        extent > size - offsets[i]) {
      g_set_error (error, DET_ERROR, DET_ERROR_FRAME,
          "a buffer of %" G_GSIZE_FORMAT " bytes does not hold a %dx%d picture "
          "with a stride of %d at offset %" G_GSIZE_FORMAT,
          size, picture->width, picture->height, plane.stride, offsets[i]);
      return FALSE;
    }
    start = MIN (start, offsets[i]);
    end = MAX (end, offsets[i] + extent);
  }

  GstMemory *memory =
      gst_buffer_find_memory (buffer, start, end - start, &first, &count, &skip)
      ? gst_buffer_get_memory_range (buffer, first, (gint) count)
      : NULL;
  if (!memory || !map_memory (self, memory)) {
    g_set_error (error, DET_ERROR, DET_ERROR_FRAME,
        "the memory of a video frame cannot be mapped for reading");
    return FALSE;
  }
  picture->memory = self->kind;
  if (self->kind == DET_MEMORY_DEVICE)
    picture->cuda_stream = gst_detect_cuda_memory_follow (self->memory);
  for (gint i = 0; i < n_planes; i++)
    picture->planes[i] = self->map.data + skip + (offsets[i] - start);
  return TRUE;
}

static gboolean
load_converted (GstDetectUpload *self, const DetPicture *source,
    DetFrameContent content, GError **error)
{
  DetDevice *device = self->frame->device;
  DetBand band =
      self->layout.stretch ? det_picture_find_band (source) : (DetBand){ 0 };
  DetConversion conversion = det_conversion_plan (source, self->layout.turn,
      self->layout.stretch ? &band : NULL, content & DET_FRAME_COLOR);

  if (self->frame->ops->convert)
    return det_frame_load_converted (
        self->frame, source, &conversion, content, error);

  g_byte_array_set_size (
      self->converted, det_picture_lay_out (&conversion.target, NULL));
  det_picture_lay_out (&conversion.target, self->converted->data);
  device->ops->convert (device, &conversion, source);
  return det_frame_load (self->frame, &conversion.target, content, error);
}

static gboolean
load (GstDetectUpload *self, DetPicture picture, DetFrameContent content,
    GError **error)
{
  const DetPixelFormat *format = &picture.format;

  self->is_faint = format->n_components == 1 && format->depth == 16 &&
      !self->layout.stretch && picture.memory != DET_MEMORY_DEVICE &&
      det_band_is_faint (det_picture_find_band (&picture), format);
  if (needs_conversion (&self->layout))
    return load_converted (self, &picture, content, error);
  picture.format = det_pixel_format_narrow (format);
  return det_frame_load (self->frame, &picture, content, error);
}

GstDetectUpload *
gst_detect_upload_new (GstDetectUploadPool *pool, GstBuffer *buffer,
    const GstDetectLayout *layout, DetFrameContent content, GError **error)
{
  GstDetectUpload *self = acquire (pool, error);
  DetPicture picture = layout->picture;
  gint n_planes = (content & DET_FRAME_COLOR) || picture.format.is_rgb
      ? picture.format.n_planes
      : 1;

  if (!self)
    return NULL;
  self->layout = *layout;
  if (!map_planes (self, buffer, n_planes, &picture, error) ||
      !load (self, picture, content, error))
    g_clear_pointer (&self, gst_detect_upload_unref);
  return self;
}

GstDetectUpload *
gst_detect_upload_ref (GstDetectUpload *self)
{
  g_atomic_ref_count_inc (&self->references);
  return self;
}

void
gst_detect_upload_unref (GstDetectUpload *self)
{
  if (!g_atomic_ref_count_dec (&self->references))
    return;

  GstDetectUploadPool *pool = g_steal_pointer (&self->pool);

  if (self->memory)
    gst_memory_unmap (self->memory, &self->map);
  g_clear_pointer (&self->memory, gst_memory_unref);

  g_mutex_lock (&pool->lock);
  g_ptr_array_add (pool->idle, self);
  pool->n_used--;
  g_mutex_unlock (&pool->lock);
  gst_detect_upload_pool_unref (pool);
}

gboolean
gst_detect_upload_matches (const GstDetectUpload *self,
    const GstDetectLayout *layout, DetFrameContent content,
    const DetDevice *device)
{
  const DetPicture *own = &self->layout.picture, *other = &layout->picture;

  return self->frame->device->cuda_context == device->cuda_context &&
      (self->frame->content & content) == content &&
      det_pixel_format_equal (&own->format, &other->format) &&
      self->layout.turn == layout->turn &&
      self->layout.stretch == layout->stretch && own->width == other->width &&
      own->height == other->height &&
      memcmp (own->strides, other->strides, sizeof own->strides) == 0 &&
      memcmp (self->layout.offsets, layout->offsets, sizeof layout->offsets) ==
      0;
}
