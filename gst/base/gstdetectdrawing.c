#include "gst/base/gstdetectdrawing.h"

#include <gst/cudadetect/pyramid.h>

#include "gst/base/gstdetectcaps.h"

void
gst_detect_drawing_begin (DetDrawing *drawing, const GstVideoInfo *info)
{
  DetPixelFormat format = gst_detect_pixel_format_of (info);

  det_drawing_begin (drawing, &format, info->width, info->height);
}

gboolean
gst_detect_drawing_run (const DetDrawing *drawing, DetDevice *device,
    GstBuffer *buffer, const GstVideoInfo *info, GError **error)
{
  DetPicture picture = { .format = drawing->format,
    .width = drawing->width,
    .height = drawing->height };
  GstVideoFrame frame;

  if (drawing->operations->len == 0)
    return TRUE;

  /* A pyramid shows the old pixels, and sharing them would force a copy. */
  gst_detect_pyramid_remove (buffer);
  if (!gst_video_frame_map (&frame, info, buffer,
          GST_MAP_READWRITE | GST_VIDEO_FRAME_MAP_FLAG_NO_REF)) {
    g_set_error_literal (error, DET_ERROR, DET_ERROR_FRAME,
        "The frame cannot be written to, or is smaller than its caps say.");
    return FALSE;
  }
  for (gint i = 0; i < picture.format.n_planes; i++) {
    picture.planes[i] = GST_VIDEO_FRAME_PLANE_DATA (&frame, i);
    picture.strides[i] = GST_VIDEO_FRAME_PLANE_STRIDE (&frame, i);
  }
  gboolean drawn = device->ops->draw (device, drawing, &picture, error);

  gst_video_frame_unmap (&frame);
  return drawn;
}
