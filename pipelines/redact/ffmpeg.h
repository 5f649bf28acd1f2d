/* FFmpeg's types for g_autoptr(), and what differs between its versions. */

#pragma once

#include <glib.h>
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/pixdesc.h>

static inline void
free_frame (AVFrame *frame)
{
  av_frame_free (&frame);
}

static inline void
free_packet (AVPacket *packet)
{
  av_packet_free (&packet);
}

static inline void
free_codec_context (AVCodecContext *context)
{
  avcodec_free_context (&context);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (AVFrame, free_frame)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (AVPacket, free_packet)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (AVCodecContext, free_codec_context)

/* Ends the program if a small allocation has failed, as GLib does. */
static inline gpointer
allocated (gpointer memory)
{
  if (!memory)
    g_error ("Out of memory");
  return memory;
}

#if LIBAVUTIL_VERSION_MAJOR >= 58
#define FRAME_DURATION(frame) ((frame)->duration)
#else
#define FRAME_DURATION(frame) ((frame)->pkt_duration)
#endif

/* These lists end with -1, or 0 for rates. NULL stands for any. */
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 13, 100)
static inline gconstpointer
supported_by (const AVCodec *codec, enum AVCodecConfig config)
{
  const void *list = NULL;

  avcodec_get_supported_config (NULL, codec, config, 0, &list, NULL);
  return list;
}
#define PIXEL_FORMATS_OF(codec) supported_by (codec, AV_CODEC_CONFIG_PIX_FORMAT)
#define SAMPLE_FORMATS_OF(codec) \
  supported_by (codec, AV_CODEC_CONFIG_SAMPLE_FORMAT)
#else
#define PIXEL_FORMATS_OF(codec) ((codec)->pix_fmts)
#define SAMPLE_FORMATS_OF(codec) ((codec)->sample_fmts)
#endif

static inline const guint8 *
get_stream_side_data (
    const AVStream *stream, enum AVPacketSideDataType type, size_t *size)
{
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 30, 100)
  const AVPacketSideData *found =
      av_packet_side_data_get (stream->codecpar->coded_side_data,
          stream->codecpar->nb_coded_side_data, type);

  *size = found ? found->size : 0;
  return found ? found->data : NULL;
#else
  return av_stream_get_side_data (stream, type, size);
#endif
}

static inline void
copy_stream_side_data (
    AVStream *to, const AVStream *from, enum AVPacketSideDataType type)
{
  size_t size;
  const guint8 *data = get_stream_side_data (from, type, &size);

  if (!data)
    return;
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 30, 100)
  AVPacketSideData *copy =
      allocated (av_packet_side_data_new (&to->codecpar->coded_side_data,
          &to->codecpar->nb_coded_side_data, type, size, 0));

  memcpy (copy->data, data, size);
#else
  memcpy (allocated (av_stream_new_side_data (to, type, size)), data, size);
#endif
}
