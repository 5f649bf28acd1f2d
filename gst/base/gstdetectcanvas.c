#include "gst/base/gstdetectcanvas.h"

static DetCanvasFormat
describe_format (const GstVideoInfo *info)
{
  const GstVideoFormatInfo *layout = info->finfo;
  DetCanvasFormat format = { .n_planes = layout->n_planes,
    .n_channels = layout->n_components,
    .depth = layout->depth[0],
    .shift = layout->shift[0] };
  GstVideoColorRange range = info->colorimetry.range;
  gdouble kr, kb;

  for (gint i = 0; i < format.n_channels; i++)
    format.channels[i] = (DetChannel){ .plane = layout->plane[i],
      /* GStreamer gives the offset of P010's V in words, not in bytes. */
      .offset = GST_ROUND_UP_N (layout->poffset[i], format.depth > 8 ? 2 : 1),
      .step = layout->pixel_stride[i],
      .x_shift = layout->w_sub[i],
      .y_shift = layout->h_sub[i] };

  if (GST_VIDEO_INFO_IS_RGB (info)) {
    det_canvas_format_set_rgb (&format, range == GST_VIDEO_COLOR_RANGE_16_235);
    return format;
  }
  if (!gst_video_color_matrix_get_Kr_Kb (info->colorimetry.matrix, &kr, &kb))
    gst_video_color_matrix_get_Kr_Kb (GST_VIDEO_COLOR_MATRIX_BT601, &kr, &kb);
  det_canvas_format_set_yuv (&format, kr, kb,
      GST_VIDEO_INFO_IS_YUV (info) && range != GST_VIDEO_COLOR_RANGE_0_255);
  return format;
}

DetCanvas
gst_detect_canvas_from_frame (const GstVideoFrame *frame)
{
  DetCanvas canvas = { .format = describe_format (&frame->info),
    .width = GST_VIDEO_FRAME_WIDTH (frame),
    .height = GST_VIDEO_FRAME_HEIGHT (frame) };

  for (gint i = 0; i < canvas.format.n_planes; i++) {
    canvas.planes[i] = GST_VIDEO_FRAME_PLANE_DATA (frame, i);
    canvas.strides[i] = GST_VIDEO_FRAME_PLANE_STRIDE (frame, i);
  }
  return canvas;
}
