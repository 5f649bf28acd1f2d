#include "frame-bridge.h"

#include <libavutil/imgutils.h>

#include "failure.h"

static const struct {
  enum AVPixelFormat ffmpeg;
  GstVideoFormat gstreamer;
} formats[] = {
  { AV_PIX_FMT_YUV420P, GST_VIDEO_FORMAT_I420 },
  { AV_PIX_FMT_YUV422P, GST_VIDEO_FORMAT_Y42B },
  { AV_PIX_FMT_YUV444P, GST_VIDEO_FORMAT_Y444 },
  { AV_PIX_FMT_NV12, GST_VIDEO_FORMAT_NV12 },
  { AV_PIX_FMT_YUVA420P, GST_VIDEO_FORMAT_A420 },
  { AV_PIX_FMT_YUV420P10LE, GST_VIDEO_FORMAT_I420_10LE },
  { AV_PIX_FMT_YUV422P10LE, GST_VIDEO_FORMAT_I422_10LE },
  { AV_PIX_FMT_YUV444P10LE, GST_VIDEO_FORMAT_Y444_10LE },
  { AV_PIX_FMT_P010LE, GST_VIDEO_FORMAT_P010_10LE },
  { AV_PIX_FMT_YUVA444P10LE, GST_VIDEO_FORMAT_A444_10LE },
  { AV_PIX_FMT_YUV420P12LE, GST_VIDEO_FORMAT_I420_12LE },
  { AV_PIX_FMT_YUV422P12LE, GST_VIDEO_FORMAT_I422_12LE },
  { AV_PIX_FMT_YUV444P12LE, GST_VIDEO_FORMAT_Y444_12LE },
  { AV_PIX_FMT_YUV444P16LE, GST_VIDEO_FORMAT_Y444_16LE },
  { AV_PIX_FMT_GRAY8, GST_VIDEO_FORMAT_GRAY8 },
  { AV_PIX_FMT_GRAY16BE, GST_VIDEO_FORMAT_GRAY16_BE },
  { AV_PIX_FMT_RGB24, GST_VIDEO_FORMAT_RGB },
  { AV_PIX_FMT_RGBA, GST_VIDEO_FORMAT_RGBA },
  { AV_PIX_FMT_RGBA64BE, GST_VIDEO_FORMAT_RGBA64_BE },
};

static enum AVPixelFormat
choose_format (enum AVPixelFormat source, gboolean is_to_be_turned)
{
  enum AVPixelFormat candidates[G_N_ELEMENTS (formats) + 1];
  gsize n_candidates = 0;

  /* By FFmpeg's measure these lose less in YUV, which rounds every pixel. */
  if (source == AV_PIX_FMT_RGB48BE || source == AV_PIX_FMT_YA16BE)
    return AV_PIX_FMT_RGBA64BE;
  if (source == AV_PIX_FMT_YA8)
    return AV_PIX_FMT_RGBA;

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++) {
    if (!is_to_be_turned ||
        av_pix_fmt_desc_get (formats[i].ffmpeg)->log2_chroma_w == 0)
      candidates[n_candidates++] = formats[i].ffmpeg;
  }
  candidates[n_candidates] = AV_PIX_FMT_NONE;
  return avcodec_find_best_pix_fmt_of_list (candidates, source, TRUE, NULL);
}

AVFrame *
bridge_prepare (FrameConverter *converter, const AVFrame *frame,
    GstVideoOrientationMethod turn, GError **error)
{
  FrameShape shape = frame_get_shape (frame);

  if (!check_frame_size (shape.width, shape.height, error))
    return NULL;
  shape.format =
      choose_format (shape.format, turn != GST_VIDEO_ORIENTATION_IDENTITY);

  g_autoptr (AVFrame) converted =
      frame_convert (converter, frame, shape, error);

  return converted ? frame_turn (converted, turn, error) : NULL;
}

void
bridge_describe (const AVFrame *frame, GstVideoInfo *info)
{
  gsize i = 0;

  while (formats[i].ffmpeg != frame->format)
    i++;
  gst_video_info_set_format (
      info, formats[i].gstreamer, frame->width, frame->height);
  if (!GST_VIDEO_INFO_IS_YUV (info))
    return;

  GstVideoColorMatrix matrix =
      gst_video_color_matrix_from_iso (frame->colorspace);

  if (matrix != GST_VIDEO_COLOR_MATRIX_UNKNOWN &&
      matrix != GST_VIDEO_COLOR_MATRIX_RGB)
    info->colorimetry.matrix = matrix;
  if (frame->color_range == AVCOL_RANGE_JPEG)
    info->colorimetry.range = GST_VIDEO_COLOR_RANGE_0_255;
}

GstBuffer *
bridge_to_buffer (const AVFrame *frame)
{
  GstVideoInfo info;

  bridge_describe (frame, &info);

  guint8 *pixels = g_malloc0 (info.size), *planes[GST_VIDEO_MAX_PLANES];

  for (guint i = 0; i < GST_VIDEO_MAX_PLANES; i++)
    planes[i] = pixels + info.offset[i];
  av_image_copy (planes, info.stride, (const guint8 **) frame->data,
      frame->linesize, frame->format, frame->width, frame->height);
  return gst_buffer_new_wrapped (pixels, info.size);
}

AVFrame *
bridge_from_buffer (
    GstBuffer *buffer, const AVFrame *description, GError **error)
{
  GstVideoInfo info;
  GstVideoFrame mapped;

  bridge_describe (description, &info);
  if (!gst_video_frame_map (&mapped, &info, buffer, GST_MAP_READ)) {
    fail (error, "Could not read a redacted frame");
    return NULL;
  }

  AVFrame *frame =
      frame_new_like (description, frame_get_shape (description), error);

  if (frame)
    av_image_copy (frame->data, frame->linesize, (const guint8 **) mapped.data,
        mapped.info.stride, frame->format, frame->width, frame->height);
  gst_video_frame_unmap (&mapped);
  return frame;
}
