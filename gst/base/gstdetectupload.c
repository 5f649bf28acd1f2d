#include "gst/base/gstdetectupload.h"

#include "gst/base/gstdetectallocator.h"
#include "gst/base/gstdetectcudamemory.h"

struct GstDetectUploadPool {
  DetDevice *device;
  guint min_frames;
  GMutex lock;
  GPtrArray *idle; /* used in turn, so that all adapt to a new size at once */
  guint n_used;
};

static DetLumaFormat
luma_format_of (const GstVideoInfo *info, GstDetectRange range)
{
  DetLumaFormat format = {
    .pixel_bytes = GST_VIDEO_INFO_COMP_PSTRIDE (info, 0),
    .offsets = { GST_VIDEO_INFO_COMP_POFFSET (info, 0) },
  };

  if (GST_VIDEO_INFO_IS_RGB (info)) {
    format.kind = DET_LUMA_RGB;
    format.offsets[1] = GST_VIDEO_INFO_COMP_POFFSET (info, 1);
    format.offsets[2] = GST_VIDEO_INFO_COMP_POFFSET (info, 2);
    return format;
  }

  format.kind = GST_VIDEO_INFO_COMP_DEPTH (info, 0) == 8 ? DET_LUMA_8_BIT
                                                         : DET_LUMA_10_BIT;
  format.shift = info->finfo->shift[0];
  format.limited_range = range == GST_DETECT_RANGE_LIMITED ||
      (range == GST_DETECT_RANGE_AUTO && GST_VIDEO_INFO_IS_YUV (info) &&
          info->colorimetry.range != GST_VIDEO_COLOR_RANGE_0_255);
  return format;
}

GstDetectLayout
gst_detect_layout_of (
    GstBuffer *buffer, const GstVideoInfo *info, GstDetectRange range)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);

  return (GstDetectLayout){
    .format = luma_format_of (info, range),
    .offset = meta ? meta->offset[0] : info->offset[0],
    .stride = meta ? meta->stride[0] : info->stride[0],
    .width = info->width,
    .height = info->height,
  };
}

static void
free_upload (gpointer data)
{
  GstDetectUpload *self = data;

  det_frame_free (self->frame);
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
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (&pool->lock);

  return pool->n_used;
}

static GstDetectUpload *
acquire (GstDetectUploadPool *pool, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (&pool->lock);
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
  }
  pool->n_used++;
  self->pool = g_atomic_rc_box_acquire (pool);
  g_atomic_ref_count_init (&self->references);
  return self;
}

/* Takes @memory. */
static gboolean
map_memory (GstDetectUpload *self, GstMemory *memory)
{
  const DetDevice *device = self->frame->device;

  if (device->cuda_context &&
      gst_detect_cuda_memory_context (memory) == device->cuda_context &&
      gst_detect_cuda_memory_map (memory, &self->map)) {
    self->memory = memory;
    self->kind = DET_MEMORY_DEVICE;
    return TRUE;
  }

  self->memory = gst_memory_make_mapped (memory, &self->map, GST_MAP_READ);
  if (self->memory)
    self->kind = gst_detect_allocator_kind_of (self->memory, device);
  return self->memory != NULL;
}

/* Maps only the luma, and by its memory, so that the mapping may outlive the
 * buffer and leaves it writable. */
static const guint8 *
map_luma (GstDetectUpload *self, GstBuffer *buffer, GError **error)
{
  const GstDetectLayout *layout = &self->layout;
  gint64 row = (gint64) layout->width * layout->format.pixel_bytes;
  gsize extent = (gsize) layout->stride * (layout->height - 1) + row;
  guint first, count;
  gsize skip;

  if (layout->stride < row ||
      !gst_buffer_find_memory (
          buffer, layout->offset, extent, &first, &count, &skip)) {
    g_set_error (error, DET_ERROR, DET_ERROR_FORMAT,
        "a buffer of %" G_GSIZE_FORMAT " bytes does not hold a %dx%d picture "
        "with a stride of %d at offset %" G_GSIZE_FORMAT,
        gst_buffer_get_size (buffer), layout->width, layout->height,
        layout->stride, layout->offset);
    return NULL;
  }

  GstMemory *memory = gst_buffer_get_memory_range (buffer, first, (gint) count);
  if (!memory || !map_memory (self, memory)) {
    g_set_error (error, DET_ERROR, DET_ERROR_FORMAT,
        "the memory of a video frame cannot be mapped for reading");
    return NULL;
  }
  return self->map.data + skip;
}

GstDetectUpload *
gst_detect_upload_new (GstDetectUploadPool *pool, GstBuffer *buffer,
    const GstDetectLayout *layout, GError **error)
{
  GstDetectUpload *self = acquire (pool, error);

  if (!self)
    return NULL;
  self->layout = *layout;

  const guint8 *data = map_luma (self, buffer, error);
  DetPicture picture = { layout->format, self->kind, data, layout->stride,
    layout->width, layout->height };

  if (!data || !det_frame_load (self->frame, &picture, error))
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

static gboolean
same_format (const DetLumaFormat *a, const DetLumaFormat *b)
{
  return a->kind == b->kind && a->pixel_bytes == b->pixel_bytes &&
      a->shift == b->shift && a->limited_range == b->limited_range &&
      memcmp (a->offsets, b->offsets, sizeof a->offsets) == 0;
}

gboolean
gst_detect_upload_matches (const GstDetectUpload *self,
    const GstDetectLayout *layout, const DetDevice *device)
{
  const GstDetectLayout *own = &self->layout;

  return self->frame->device->cuda_context == device->cuda_context &&
      same_format (&own->format, &layout->format) &&
      own->offset == layout->offset && own->stride == layout->stride &&
      own->width == layout->width && own->height == layout->height;
}
