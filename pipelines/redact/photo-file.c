#include "photo-file.h"

#include <gst/base/gstbytereader.h>
#include <gst/tag/tag.h>

#include "failure.h"

#define PNG_SIGNATURE_SIZE 8
#define PNG_CHECKSUM_SIZE 4
#define ICC_COLOR_SPACE_OFFSET 16
#define PREVIEW_SIDE 720
/* FFmpeg's scale, on which 1 is the finest. */
#define PHOTO_QUANTISER 1
#define PREVIEW_QUANTISER 5

/* FFmpeg reads a PNG's EXIF data only from version 8. */
static GstVideoOrientationMethod
read_png_orientation (const AVPacket *file)
{
  GstByteReader reader = { .data = file->data, .size = file->size };
  GstVideoOrientationMethod orientation = GST_VIDEO_ORIENTATION_IDENTITY;
  const guint8 *type, *data;
  guint32 size;

  gst_byte_reader_skip (&reader, PNG_SIGNATURE_SIZE);
  while (gst_byte_reader_get_uint32_be (&reader, &size) &&
      gst_byte_reader_get_data (&reader, 4, &type) &&
      gst_byte_reader_get_data (&reader, size, &data) &&
      gst_byte_reader_skip (&reader, PNG_CHECKSUM_SIZE)) {
    if (memcmp (type, "eXIf", 4) != 0 || size == 0)
      continue;

    g_autoptr (GstBuffer) exif = gst_buffer_new_memdup (data, size);
    g_autoptr (GstTagList) tags =
        gst_tag_list_from_exif_buffer_with_tiff_header (exif);

    if (tags)
      gst_video_orientation_from_tag (tags, &orientation);
  }
  return orientation;
}

static AVPacket *
read_whole_file (const gchar *path, GError **error)
{
  g_autoptr (GMappedFile) file = g_mapped_file_new (path, FALSE, error);

  if (!file)
    return NULL;

  g_autoptr (AVPacket) packet = allocated (av_packet_alloc ());
  gsize size = g_mapped_file_get_length (file);

  if (size == 0 || size > G_MAXINT / 2 || av_new_packet (packet, size) < 0) {
    fail (error, "The file is over the limit of 1 GiB for a photograph");
    return NULL;
  }
  memcpy (packet->data, g_mapped_file_get_contents (file), size);
  return g_steal_pointer (&packet);
}

/* The decoder fills in what is missing of a JPEG without a word. */
static gboolean
jpeg_has_its_end (const AVPacket *file)
{
  enum {
    START = 0xd8,
    END = 0xd9,
    RESTART = 0xd0,
    FILL = 0xff
  };

  for (gint i = 0; i + 1 < file->size; i++) {
    guint8 marker = file->data[i + 1];

    if (file->data[i] != FILL || marker == 0 || marker == FILL ||
        (marker >= RESTART && marker <= START))
      continue;
    if (marker == END)
      return TRUE;
    /* The packet's padding makes this safe to read. */
    i += 1 + GST_READ_UINT16_BE (file->data + i + 2);
  }
  return FALSE;
}

AVFrame *
photo_read (const gchar *path, enum AVCodecID codec,
    GstVideoOrientationMethod *orientation, GError **error)
{
  g_autoptr (AVPacket) file = read_whole_file (path, error);

  if (!file)
    return NULL;
  if (codec == AV_CODEC_ID_MJPEG && !jpeg_has_its_end (file)) {
    fail (error, "The file is damaged or cut short");
    return NULL;
  }

  g_autoptr (AVCodecContext) decoder =
      allocated (avcodec_alloc_context3 (avcodec_find_decoder (codec)));
  g_autoptr (AVFrame) frame = allocated (av_frame_alloc ());

  decoder->err_recognition = AV_EF_EXPLODE;
  decoder->max_pixels = MAX_FRAME_PIXELS;

  int code = avcodec_open2 (decoder, NULL, NULL);

  if (code >= 0)
    code = avcodec_send_packet (decoder, file);
  if (code >= 0)
    code = avcodec_receive_frame (decoder, frame);
  if (code < 0) {
    fail (error,
        "The picture is damaged, of a rare kind, or over the limit of %d "
        "million pixels: %s",
        MAX_FRAME_PIXELS / 1000000, av_err2str (code));
    return NULL;
  }

  AVFrameSideData *matrix =
      av_frame_get_side_data (frame, AV_FRAME_DATA_DISPLAYMATRIX);

  *orientation = codec == AV_CODEC_ID_PNG
      ? read_png_orientation (file)
      : orientation_of_matrix (matrix ? matrix->data : NULL);
  return g_steal_pointer (&frame);
}

static gboolean
has_clear_color (const AVFrame *frame_with_palette)
{
  const guint32 *palette = (const guint32 *) frame_with_palette->data[1];

  for (guint i = 0; i < AVPALETTE_COUNT; i++) {
    if (palette[i] >> 24 != 0xff)
      return TRUE;
  }
  return FALSE;
}

static enum AVPixelFormat
choose_png_format (const AVFrame *original)
{
  /* Neither a palette nor one bit has the colours of a blur. */
  static const enum AVPixelFormat formats[] = { AV_PIX_FMT_RGB24,
    AV_PIX_FMT_RGBA, AV_PIX_FMT_RGB48BE, AV_PIX_FMT_RGBA64BE, AV_PIX_FMT_GRAY8,
    AV_PIX_FMT_GRAY16BE, AV_PIX_FMT_NONE };

  return avcodec_find_best_pix_fmt_of_list (formats, original->format,
      original->format != AV_PIX_FMT_PAL8 || has_clear_color (original), NULL);
}

static enum AVPixelFormat
choose_jpeg_format (const AVFrame *original)
{
  enum AVPixelFormat format = frame_get_shape (original).format;

  if (format == AV_PIX_FMT_YUV420P || format == AV_PIX_FMT_GRAY8)
    return AV_PIX_FMT_YUV420P;
  return format == AV_PIX_FMT_YUV422P ? format : AV_PIX_FMT_YUV444P;
}

static void
copy_color_profile (AVFrame *frame, const AVFrame *original)
{
  const AVFrameSideData *profile =
      av_frame_get_side_data (original, AV_FRAME_DATA_ICC_PROFILE);
  gboolean is_gray = av_pix_fmt_desc_get (frame->format)->nb_components == 1;

  if (!profile || profile->size < ICC_COLOR_SPACE_OFFSET + 4 ||
      memcmp (profile->data + ICC_COLOR_SPACE_OFFSET, is_gray ? "GRAY" : "RGB ",
          4) != 0)
    return;

  AVFrameSideData *copy = allocated (
      av_frame_new_side_data (frame, AV_FRAME_DATA_ICC_PROFILE, profile->size));

  memcpy (copy->data, profile->data, profile->size);
}

static GBytes *
encode (AVFrame *frame, enum AVCodecID codec, gint quantiser, GError **error)
{
  g_autoptr (AVCodecContext) encoder =
      allocated (avcodec_alloc_context3 (avcodec_find_encoder (codec)));
  g_autoptr (AVPacket) packet = allocated (av_packet_alloc ());

  encoder->width = frame->width;
  encoder->height = frame->height;
  encoder->pix_fmt = frame->format;
  encoder->color_range = AVCOL_RANGE_JPEG;
  encoder->sample_aspect_ratio = frame->sample_aspect_ratio;
  encoder->time_base = (AVRational){ 1, 1 };
  encoder->flags |= AV_CODEC_FLAG_QSCALE | AV_CODEC_FLAG_BITEXACT;
  encoder->qmin = 1;
  frame->quality = encoder->global_quality = quantiser * FF_QP2LAMBDA;
  frame->pts = 0;

  AVDictionary *options = NULL;

  if (codec == AV_CODEC_ID_PNG)
    av_dict_set (&options, "pred", "mixed", 0);

  int code = avcodec_open2 (encoder, NULL, &options);

  av_dict_free (&options);
  if (code >= 0)
    code = avcodec_send_frame (encoder, frame);
  if (code >= 0)
    code = avcodec_receive_packet (encoder, packet);
  if (code >= 0)
    return g_bytes_new (packet->data, packet->size);
  fail_with_code (error, "Could not encode the picture", code);
  return NULL;
}

GBytes *
photo_encode (const AVFrame *frame, const AVFrame *original,
    enum AVCodecID codec, GError **error)
{
  g_auto (FrameConverter) converter = { 0 };
  FrameShape shape = { codec == AV_CODEC_ID_PNG ? choose_png_format (original)
                                                : choose_jpeg_format (original),
    frame->width, frame->height, TRUE };
  g_autoptr (AVFrame) converted =
      frame_convert (&converter, frame, shape, error);

  if (!converted)
    return NULL;
  copy_color_profile (converted, original);
  return encode (converted, codec, PHOTO_QUANTISER, error);
}

GBytes *
photo_encode_preview (
    const AVFrame *frame, GstVideoOrientationMethod orientation, GError **error)
{
  g_auto (FrameConverter) converter = { 0 };
  gdouble width = frame->width;

  if (frame->sample_aspect_ratio.num > 0)
    width *= av_q2d (frame->sample_aspect_ratio);

  gdouble scale = MIN (PREVIEW_SIDE / MAX (width, frame->height), 1);
  /* The way through RGB gives JPEG's matrix. */
  FrameShape shape = { AV_PIX_FMT_RGB24, MAX (width * scale, 1),
    MAX (frame->height * scale, 1), TRUE };
  g_autoptr (AVFrame) small = frame_convert (&converter, frame, shape, error);
  g_autoptr (AVFrame) upright =
      small ? frame_turn (small, orientation, error) : NULL;

  if (!upright)
    return NULL;
  shape = frame_get_shape (upright);
  shape.format = AV_PIX_FMT_YUV420P;

  g_autoptr (AVFrame) converted =
      frame_convert (&converter, upright, shape, error);

  if (!converted)
    return NULL;
  converted->sample_aspect_ratio = (AVRational){ 1, 1 };
  return encode (converted, AV_CODEC_ID_MJPEG, PREVIEW_QUANTISER, error);
}
