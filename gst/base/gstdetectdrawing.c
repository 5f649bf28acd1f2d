#include "gst/base/gstdetectdrawing.h"

#include <gst/cudadetect/pyramid.h>

#include "gst/base/gstdetectcaps.h"
#include "gst/base/gstdetectcudamemory.h"
#include "gst/base/gstdetectelement.h"

#define GST_CAT_DEFAULT gst_detect_category_of (self->element)

void
gst_detect_drawing_begin (DetDrawing *drawing, const GstVideoInfo *info)
{
  DetPixelFormat format = gst_detect_pixel_format_of (info);

  det_drawing_begin (drawing, &format, info->width, info->height);
}

void
gst_detect_canvas_init (GstDetectCanvas *self, gpointer element)
{
  *self =
      (GstDetectCanvas){ .cpu = det_cpu_device_open (1), .element = element };
}

void
gst_detect_canvas_stop (GstDetectCanvas *self)
{
  g_clear_pointer (&self->gpu, det_device_unref);
  self->gpu_failed = FALSE;
}

void
gst_detect_canvas_clear (GstDetectCanvas *self)
{
  gst_detect_canvas_stop (self);
  det_device_unref (self->cpu);
}

/* Takes up the context of @memory. */
static gboolean
open_gpu (GstDetectCanvas *self, GstMemory *memory, GError **error)
{
  if (self->gpu &&
      self->gpu->cuda_context == gst_detect_cuda_memory_context (memory))
    return TRUE;
  g_clear_pointer (&self->gpu, det_device_unref);
  self->gpu = gst_detect_cuda_memory_open_device (memory, error);
  return self->gpu != NULL;
}

/* Mapping for writing copies pixels that someone else holds. */
static gboolean
map_picture (const DetDrawing *drawing, GstBuffer *buffer,
    const GstVideoInfo *info, GstMapFlags flags, GstVideoFrame *frame,
    DetPicture *picture, GError **error)
{
  /* A pyramid shows the old pixels, and sharing them would force a copy. */
  gst_detect_pyramid_remove (buffer);
  if (!gst_video_frame_map (frame, info, buffer,
          flags | GST_MAP_READWRITE | GST_VIDEO_FRAME_MAP_FLAG_NO_REF)) {
    g_set_error_literal (error, DET_ERROR, DET_ERROR_FRAME,
        "The frame cannot be written to, or is smaller than its caps say.");
    return FALSE;
  }

  *picture = (DetPicture){ .format = drawing->format,
    .width = drawing->width,
    .height = drawing->height };
  for (gint i = 0; i < picture->format.n_planes; i++) {
    picture->planes[i] = GST_VIDEO_FRAME_PLANE_DATA (frame, i);
    picture->strides[i] = GST_VIDEO_FRAME_PLANE_STRIDE (frame, i);
  }
  return TRUE;
}

gboolean
gst_detect_drawing_run (const DetDrawing *drawing, DetDevice *cpu,
    GstBuffer *buffer, const GstVideoInfo *info, GError **error)
{
  GstVideoFrame frame;
  DetPicture picture;

  if (drawing->operations->len == 0)
    return TRUE;
  if (!map_picture (drawing, buffer, info, 0, &frame, &picture, error))
    return FALSE;

  gboolean drawn = cpu->ops->draw (cpu, drawing, &picture, error);

  gst_video_frame_unmap (&frame);
  return drawn;
}

static gboolean
draw_in_cuda_memory (GstDetectCanvas *self, const DetDrawing *drawing,
    GstBuffer *buffer, const GstVideoInfo *info, GError **error)
{
  GstVideoFrame frame;
  DetPicture picture;
  DetDevice *device = self->cpu;

  if (!map_picture (
          drawing, buffer, info, GST_DETECT_MAP_CUDA, &frame, &picture, error))
    return FALSE;

  /* An allocator may have made its copy in system memory. */
  GstMemory *memory = frame.map[0].memory;

  if (gst_detect_cuda_memory_context (memory)) {
    picture.memory = DET_MEMORY_DEVICE;
    picture.cuda_stream = gst_detect_cuda_memory_follow (memory);
    device = open_gpu (self, memory, error) ? self->gpu : NULL;
  }

  gboolean drawn =
      device && device->ops->draw (device, drawing, &picture, error);

  gst_video_frame_unmap (&frame);
  return drawn;
}

static gboolean
is_in_cuda_memory (GstBuffer *buffer)
{
  return gst_buffer_n_memory (buffer) == 1 &&
      gst_detect_cuda_memory_context (gst_buffer_peek_memory (buffer, 0));
}

gboolean
gst_detect_canvas_draw (GstDetectCanvas *self, const DetDrawing *drawing,
    GstBuffer *buffer, const GstVideoInfo *info, gboolean may_use_gpu)
{
  g_autoptr (GError) error = NULL;

  if (drawing->operations->len == 0)
    return TRUE;

  if (may_use_gpu && !self->gpu_failed && is_in_cuda_memory (buffer)) {
    if (draw_in_cuda_memory (self, drawing, buffer, info, &error)) {
      GST_DEBUG_OBJECT (self->element, "drawn in CUDA memory");
      return TRUE;
    }

    /* Whatever part was drawn, drawing it all again hides no less. */
    self->gpu_failed = TRUE;
    g_clear_pointer (&self->gpu, det_device_unref);
    g_prefix_error (&error, "drawing on the CPU instead of the GPU: ");
    GST_DETECT_POST_WARNING (self->element, error);
    g_clear_error (&error);
  }
  GST_DEBUG_OBJECT (self->element, "%s",
      is_in_cuda_memory (buffer) ? "downloaded, then drawn"
                                 : "drawn in system memory");
  if (!gst_detect_drawing_run (drawing, self->cpu, buffer, info, &error))
    GST_DETECT_POST_ERROR (self->element, error);
  return !error;
}
