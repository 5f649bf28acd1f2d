#include "audio-recoder.h"

#include <libavutil/audio_fifo.h>
#include <libavutil/opt.h>
#include <libswresample/swresample.h>

#define SAMPLE_RATE 48000
#define BITS_PER_CHANNEL_SECOND 96000
#define USUAL_FRAME_SIZE 1024

struct AudioRecoder {
  AVCodecContext *decoder, *encoder;
  SwrContext *resampler;
  AVAudioFifo *samples;
  gint64 next_pts; /* of the first of those */
};

void
audio_recoder_free (AudioRecoder *self)
{
  avcodec_free_context (&self->decoder);
  avcodec_free_context (&self->encoder);
  swr_free (&self->resampler);
  g_clear_pointer (&self->samples, av_audio_fifo_free);
  g_free (self);
}

static gboolean
open_encoder (AudioRecoder *self, const AVCodec *codec, gint n_channels,
    const AVOutputFormat *muxer)
{
  const enum AVSampleFormat *formats = SAMPLE_FORMATS_OF (codec);

  avcodec_free_context (&self->encoder);
  self->encoder = allocated (avcodec_alloc_context3 (codec));
  av_channel_layout_default (&self->encoder->ch_layout, n_channels);
  self->encoder->sample_fmt = formats ? formats[0] : AV_SAMPLE_FMT_S16;
  self->encoder->sample_rate = SAMPLE_RATE;
  self->encoder->time_base = (AVRational){ 1, SAMPLE_RATE };
  self->encoder->bit_rate = (gint64) BITS_PER_CHANNEL_SECOND * n_channels;
  if (muxer->flags & AVFMT_GLOBALHEADER)
    self->encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  return avcodec_open2 (self->encoder, codec, NULL) >= 0;
}

AudioRecoder *
audio_recoder_new (const AVStream *source, const AVOutputFormat *muxer)
{
  const AVCodec *from = avcodec_find_decoder (source->codecpar->codec_id);
  const AVCodec *to = avcodec_find_encoder (muxer->audio_codec);

  if (!from || !to)
    return NULL;

  g_autoptr (AudioRecoder) self = g_new0 (AudioRecoder, 1);

  self->decoder = allocated (avcodec_alloc_context3 (from));
  self->decoder->pkt_timebase = source->time_base;
  if (avcodec_parameters_to_context (self->decoder, source->codecpar) < 0 ||
      avcodec_open2 (self->decoder, from, NULL) < 0 ||
      !(open_encoder (self, to, self->decoder->ch_layout.nb_channels, muxer) ||
          open_encoder (self, to, 2, muxer)))
    return NULL;

  self->resampler = allocated (swr_alloc ());
  /* Fills gaps with silence, so that the sound stays with the picture. */
  av_opt_set_int (self->resampler, "async", 1, 0);
  self->samples = allocated (av_audio_fifo_alloc (
      self->encoder->sample_fmt, self->encoder->ch_layout.nb_channels, 1));
  self->next_pts = AV_NOPTS_VALUE;
  return g_steal_pointer (&self);
}

AVCodecContext *
audio_recoder_get_encoder (AudioRecoder *self)
{
  return self->encoder;
}

static AVFrame *
new_encoder_frame (const AudioRecoder *self)
{
  AVFrame *frame = allocated (av_frame_alloc ());

  frame->format = self->encoder->sample_fmt;
  frame->sample_rate = SAMPLE_RATE;
  av_channel_layout_copy (&frame->ch_layout, &self->encoder->ch_layout);
  return frame;
}

static int
configure_resampler (AudioRecoder *self, const AVFrame *to, const AVFrame *from)
{
  int code = swr_config_frame (self->resampler, to, from);

  return code < 0 ? code : swr_init (self->resampler);
}

/* A @frame of NULL drains the resampler. */
static int
resample (AudioRecoder *self, AVFrame *frame)
{
  g_autoptr (AVFrame) converted = new_encoder_frame (self);
  int code = 0;

  if (frame && frame->ch_layout.order == AV_CHANNEL_ORDER_UNSPEC)
    av_channel_layout_default (&frame->ch_layout, frame->ch_layout.nb_channels);
  if (!swr_is_initialized (self->resampler) &&
      (!frame || (code = configure_resampler (self, converted, frame)) < 0))
    return code;

  if (frame && frame->best_effort_timestamp != AV_NOPTS_VALUE) {
    gint64 pts = av_rescale_q (frame->best_effort_timestamp,
        self->decoder->pkt_timebase, self->encoder->time_base);

    swr_next_pts (self->resampler, pts * frame->sample_rate);
    if (self->next_pts == AV_NOPTS_VALUE)
      self->next_pts = pts;
  }
  code = swr_convert_frame (self->resampler, converted, frame);
  if (code == AVERROR_INPUT_CHANGED &&
      (code = configure_resampler (self, converted, frame)) >= 0)
    code = swr_convert_frame (self->resampler, converted, frame);
  if (code < 0 || converted->nb_samples == 0)
    return code;
  return av_audio_fifo_write (
      self->samples, (void **) converted->extended_data, converted->nb_samples);
}

static int
encode (AudioRecoder *self, const AVFrame *frame, GQueue *recoded)
{
  int code = avcodec_send_frame (self->encoder, frame);

  while (code >= 0) {
    g_autoptr (AVPacket) packet = allocated (av_packet_alloc ());

    if ((code = avcodec_receive_packet (self->encoder, packet)) >= 0)
      g_queue_push_tail (recoded, g_steal_pointer (&packet));
  }
  return code == AVERROR (EAGAIN) || code == AVERROR_EOF ? 0 : code;
}

static int
encode_samples (AudioRecoder *self, gboolean at_end, GQueue *recoded)
{
  gint size =
      self->encoder->frame_size ? self->encoder->frame_size : USUAL_FRAME_SIZE;
  int code = 0;

  while (
      code >= 0 && av_audio_fifo_size (self->samples) >= (at_end ? 1 : size)) {
    g_autoptr (AVFrame) frame = new_encoder_frame (self);

    frame->nb_samples = MIN (av_audio_fifo_size (self->samples), size);
    frame->pts = self->next_pts == AV_NOPTS_VALUE ? 0 : self->next_pts;
    self->next_pts = frame->pts + frame->nb_samples;
    if ((code = av_frame_get_buffer (frame, 0)) < 0)
      return code;
    av_audio_fifo_read (
        self->samples, (void **) frame->extended_data, frame->nb_samples);
    code = encode (self, frame, recoded);
  }
  return code >= 0 && at_end ? encode (self, NULL, recoded) : code;
}

int
audio_recoder_push (AudioRecoder *self, const AVPacket *packet, GQueue *recoded)
{
  g_autoptr (AVFrame) frame = allocated (av_frame_alloc ());
  int code = avcodec_send_packet (self->decoder, packet);

  while (
      code >= 0 && (code = avcodec_receive_frame (self->decoder, frame)) >= 0)
    code = resample (self, frame);
  if (code == AVERROR_EOF)
    code = resample (self, NULL);
  /* A player too passes over a packet that it cannot decode. */
  if (code < 0 && code != AVERROR (EAGAIN) && code != AVERROR_INVALIDDATA)
    return code;
  return encode_samples (self, !packet, recoded);
}
