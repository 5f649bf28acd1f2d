#include "video-encoder.h"

#include "failure.h"

/* On the scale of MPEG's quantisers. */
#define QUANTISER 2
#define KEYFRAME_SECONDS 4
#define MAX_KEYFRAME_INTERVAL 600
/* The largest that MPEG-4 can state. */
#define MAX_TIME_BASE 65535
/* For an encoder that wants a bit rate beside a quality. */
#define BITS_PER_PIXEL 1

typedef struct {
  const gchar *name, *options;
  gboolean stands_in; /* for a codec that cannot be kept */
} KnownEncoder;

/* Best first. Any other gets QUANTISER. */
static const KnownEncoder known_encoders[] = {
  { "libx264", "crf=17,preset=veryfast", TRUE },
  { "libx265", "crf=18,preset=veryfast,x265-params=bframes=0:log-level=none",
      FALSE },
  { "libvpx-vp9", "crf=18,b=0,cpu-used=5,row-mt=1", TRUE },
  { "libvpx", "crf=6,qmin=2,qmax=20,cpu-used=4,auto-alt-ref=0", TRUE },
  { "libaom-av1", "crf=18,b=0,cpu-used=8,row-mt=1,usage=realtime", FALSE },
  { "libopenh264", "", TRUE },
  { "libtheora", "flags=+qscale,global_quality=1062", FALSE },
  { "prores_ks", "", FALSE },
  { "mpeg4", NULL, TRUE },
};

gboolean
muxer_takes (
    const AVOutputFormat *muxer, enum AVCodecID codec, gboolean if_unknown)
{
  int answer = avformat_query_codec (muxer, codec, FF_COMPLIANCE_NORMAL);

  return answer < 0 ? if_unknown : answer > 0;
}

static enum AVPixelFormat
choose_pixel_format (
    const AVCodec *codec, enum AVPixelFormat source, gboolean is_own_codec)
{
  const enum AVPixelFormat *formats = PIXEL_FORMATS_OF (codec);

  if (!formats)
    return source;
  /* Few players take RGB in the codecs that stand in. */
  if (!is_own_codec && pixel_format_is_rgb (source) &&
      codec->id != AV_CODEC_ID_APNG)
    source = AV_PIX_FMT_YUV420P;
  /* A palette lacks the colours of a blur. */
  if (source == AV_PIX_FMT_PAL8)
    source = AV_PIX_FMT_RGBA;
  return avcodec_find_best_pix_fmt_of_list (formats, source, TRUE, NULL);
}

static void
describe_picture (AVCodecContext *encoder, const VideoReader *reader,
    GstVideoOrientationMethod turn)
{
  const AVCodecParameters *source = reader->stream->codecpar;
  gboolean swap = orientation_swaps_sides (turn);
  gboolean full_range = source->color_range == AVCOL_RANGE_JPEG;
  AVRational aspect =
      av_guess_sample_aspect_ratio (reader->file, reader->stream, NULL);

  encoder->width = swap ? source->height : source->width;
  encoder->height = swap ? source->width : source->height;
  encoder->sample_aspect_ratio =
      swap && aspect.num ? av_inv_q (aspect) : aspect;
  encoder->pix_fmt = choose_pixel_format (encoder->codec,
      plain_pixel_format (source->format, &full_range),
      encoder->codec_id == source->codec_id);
  encoder->color_range = full_range ? AVCOL_RANGE_JPEG : source->color_range;
  encoder->color_primaries = source->color_primaries;
  encoder->color_trc = source->color_trc;
  encoder->colorspace = source->color_space;
  encoder->chroma_sample_location = source->chroma_location;
  if (pixel_format_is_rgb (source->format) &&
      !pixel_format_is_rgb (encoder->pix_fmt)) {
    encoder->color_range = AVCOL_RANGE_MPEG;
    encoder->colorspace = AVCOL_SPC_BT470BG;
  }

  if (source->field_order > AV_FIELD_PROGRESSIVE && !swap &&
      (encoder->codec_id == AV_CODEC_ID_H264 ||
          encoder->codec_id == AV_CODEC_ID_MPEG2VIDEO)) {
    encoder->field_order = source->field_order;
    encoder->flags |=
        AV_CODEC_FLAG_INTERLACED_DCT | AV_CODEC_FLAG_INTERLACED_ME;
  }
}

static AVCodecContext *
try_encoder (const AVCodec *codec, const gchar *settings,
    const VideoReader *reader, GstVideoOrientationMethod turn,
    const AVOutputFormat *muxer)
{
  g_autoptr (AVCodecContext) encoder =
      allocated (avcodec_alloc_context3 (codec));
  gdouble rate = av_q2d (reader->frame_rate);
  AVDictionary *options = NULL;

  describe_picture (encoder, reader, turn);
  encoder->framerate = av_d2q (rate, MAX_TIME_BASE);
  encoder->time_base = av_inv_q (encoder->framerate);
  encoder->gop_size = CLAMP (rate * KEYFRAME_SECONDS, 1, MAX_KEYFRAME_INTERVAL);
  /* Every container then stores each frame's time and duration exactly. */
  encoder->max_b_frames = 0;
  encoder->thread_count = 0;
  encoder->strict_std_compliance = FF_COMPLIANCE_UNOFFICIAL;
  encoder->bit_rate =
      MIN (BITS_PER_PIXEL * rate * encoder->width * encoder->height, G_MAXINT);
  if (muxer->flags & AVFMT_GLOBALHEADER)
    encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;

  if (settings) {
    av_dict_parse_string (&options, settings, "=", ",", 0);
  } else {
    encoder->flags |= AV_CODEC_FLAG_QSCALE;
    encoder->global_quality = QUANTISER * FF_QP2LAMBDA;
  }

  int code = avcodec_open2 (encoder, codec, &options);

  av_dict_free (&options);
  return code >= 0 ? g_steal_pointer (&encoder) : NULL;
}

static AVCodecContext *
try_own_codec (const VideoReader *reader, GstVideoOrientationMethod turn,
    const AVOutputFormat *muxer)
{
  enum AVCodecID id = reader->stream->codecpar->codec_id;
  const AVCodec *codec;

  for (gsize i = 0; i < G_N_ELEMENTS (known_encoders); i++) {
    codec = avcodec_find_encoder_by_name (known_encoders[i].name);
    if (codec && codec->id == id)
      return try_encoder (
          codec, known_encoders[i].options, reader, turn, muxer);
  }
  /* What another library or a chip makes of a quantiser is unknown. */
  codec = avcodec_find_encoder (id);
  return codec && !codec->wrapper_name
      ? try_encoder (codec, NULL, reader, turn, muxer)
      : NULL;
}

AVCodecContext *
video_encoder_open (const VideoReader *reader, GstVideoOrientationMethod turn,
    const AVOutputFormat *muxer, gboolean is_same_container, GError **error)
{
  const AVCodecParameters *source = reader->stream->codecpar;
  AVCodecContext *encoder =
      muxer_takes (muxer, source->codec_id, is_same_container)
      ? try_own_codec (reader, turn, muxer)
      : NULL;

  for (gsize i = 0; !encoder && i < G_N_ELEMENTS (known_encoders); i++) {
    const KnownEncoder *known = &known_encoders[i];
    const AVCodec *codec = avcodec_find_encoder_by_name (known->name);

    if (codec && known->stands_in &&
        muxer_takes (muxer, codec->id, muxer->audio_codec != AV_CODEC_ID_NONE))
      encoder = try_encoder (codec, known->options, reader, turn, muxer);
  }
  if (!encoder)
    fail (error, "FFmpeg has no encoder for %s at %dx%d in that container",
        avcodec_get_name (source->codec_id), source->width, source->height);
  return encoder;
}
