#include "video-reader.h"

#include <libavutil/hwcontext.h>

#include "failure.h"

#define MAX_FRAME_RATE 1000
#define FALLBACK_FRAME_RATE 25
/* Each holds a surface, of which the GPU's decoder has few. */
#define GPU_DECODER_THREADS 4

void
video_reader_free (VideoReader *self)
{
  avcodec_free_context (&self->decoder);
  avformat_close_input (&self->file);
  g_free (self);
}

static gboolean
has_demuxer (const VideoReader *self, const gchar *name)
{
  return g_str_equal (self->type->demuxer, name);
}

/* A broadcast or a camera's stream starts and ends anywhere, and may lose
 * packets on its way. */
static gboolean
expects_losses (const VideoReader *self)
{
  return has_demuxer (self, "mpegts") || has_demuxer (self, "mpeg") ||
      (self->file->iformat->flags & AVFMT_NOTIMESTAMPS);
}

static gint64
rank_stream (const AVStream *stream)
{
  const AVCodecParameters *codec = stream->codecpar;

  if (codec->codec_type != AVMEDIA_TYPE_VIDEO ||
      stream->disposition &
          (AV_DISPOSITION_ATTACHED_PIC | AV_DISPOSITION_TIMED_THUMBNAILS))
    return -1;
  /* What moves, then what a player would show, then the largest. */
  return (gint64) (stream->nb_frames != 1) << 62 |
      (gint64) ((stream->disposition & AV_DISPOSITION_DEFAULT) != 0) << 61 |
      (gint64) codec->width * codec->height;
}

static AVStream *
choose_stream (AVFormatContext *file)
{
  AVStream *best = NULL;

  for (guint i = 0; i < file->nb_streams; i++) {
    if (rank_stream (file->streams[i]) > (best ? rank_stream (best) : -1))
      best = file->streams[i];
  }
  return best;
}

static AVRational
choose_frame_rate (VideoReader *self)
{
  AVRational rates[] = { av_guess_frame_rate (self->file, self->stream, NULL),
    self->stream->avg_frame_rate };

  for (gsize i = 0; i < G_N_ELEMENTS (rates); i++) {
    if (rates[i].num > 0 && rates[i].den > 0 &&
        av_q2d (rates[i]) < MAX_FRAME_RATE)
      return rates[i];
  }
  return (AVRational){ FALLBACK_FRAME_RATE, 1 };
}

static gboolean
open_decoder (VideoReader *self, gboolean use_gpu, GError **error)
{
  const AVCodecParameters *parameters = self->stream->codecpar;
  const AVCodec *codec = avcodec_find_decoder (parameters->codec_id);

  if (!codec)
    return fail (error, "FFmpeg has no decoder for the video's codec, %s",
        avcodec_get_name (parameters->codec_id));
  if (parameters->format == AV_PIX_FMT_NONE || parameters->width <= 0)
    return fail (error, "No frame of the video could be decoded");
  if (!check_frame_size (parameters->width, parameters->height, error))
    return FALSE;

  AVCodecContext *decoder = allocated (avcodec_alloc_context3 (codec));
  int code = avcodec_parameters_to_context (decoder, parameters);

  self->decoder = decoder;
  decoder->pkt_timebase = self->stream->time_base;
  decoder->max_pixels = MAX_FRAME_PIXELS;
  decoder->thread_count = 0;
  /* FFmpeg decodes on the CPU whatever the device cannot. */
  if (use_gpu &&
      av_hwdevice_ctx_create (
          &decoder->hw_device_ctx, AV_HWDEVICE_TYPE_CUDA, NULL, NULL, 0) == 0)
    decoder->thread_count = GPU_DECODER_THREADS;
  if (code >= 0)
    code = avcodec_open2 (decoder, codec, NULL);
  return code >= 0 ||
      fail_with_code (error, "Could not start the video's decoder", code);
}

static gboolean
open_file (VideoReader *self, const gchar *path, GError **error)
{
  g_autofree gchar *url = g_strconcat ("file:", path, NULL);
  AVDictionary *options = NULL;

  g_free (take_demuxer_complaint ());
  av_dict_set (&options, "protocol_whitelist", "file", 0);

  int code = avformat_open_input (
      &self->file, url, av_find_input_format (self->type->demuxer), &options);
  g_autofree gchar *complaint = take_demuxer_complaint ();

  av_dict_free (&options);
  if (code >= 0)
    code = avformat_find_stream_info (self->file, NULL);
  return code >= 0 ||
      fail (error, "The file is damaged or cut short: %s",
          complaint ? complaint : av_err2str (code));
}

VideoReader *
video_reader_open (
    const gchar *path, const FileType *type, gboolean use_gpu, GError **error)
{
  g_autoptr (VideoReader) self = g_new0 (VideoReader, 1);
  size_t size;

  self->type = type;
  if (!open_file (self, path, error))
    return NULL;
  if (!(self->stream = choose_stream (self->file))) {
    fail (error, "The file has no video");
    return NULL;
  }
  self->frame_rate = choose_frame_rate (self);
  self->orientation = orientation_of_matrix (
      get_stream_side_data (self->stream, AV_PKT_DATA_DISPLAYMATRIX, &size));
  return open_decoder (self, use_gpu, error) ? g_steal_pointer (&self) : NULL;
}

gdouble
video_reader_get_seconds (const VideoReader *self)
{
  return (gdouble) (self->last_pts - self->first_pts) *
      av_q2d (self->stream->time_base);
}

gdouble
video_reader_get_progress (const VideoReader *self)
{
  gdouble done = self->file->duration > 0
      ? video_reader_get_seconds (self) * AV_TIME_BASE / self->file->duration
      : (gdouble) avio_tell (self->file->pb) / avio_size (self->file->pb);

  return CLAMP (done, 0, 1);
}

static gboolean
fail_as_damaged (const VideoReader *self, const gchar *cause, GError **error)
{
  g_autofree gchar *time =
      format_seconds (video_reader_get_seconds (self), TRUE);

  return fail (
      error, "The file is damaged or cut short after %s: %s", time, cause);
}

static void
stamp (VideoReader *self, AVFrame *frame)
{
  AVRational time_base = self->stream->time_base;
  gint64 pts = frame->best_effort_timestamp;

  if (FRAME_DURATION (frame) <= 0)
    FRAME_DURATION (frame) =
        MAX (av_rescale_q (1, av_inv_q (self->frame_rate), time_base), 1);
  pts = pts == AV_NOPTS_VALUE ? self->next_pts : pts + self->pts_shift;

  if (self->n_frames == 0) {
    self->first_pts = pts;
  } else if ((gdouble) (self->last_pts - pts) * av_q2d (time_base) > 1) {
    /* Recordings that were joined end to end. */
    self->pts_shift += self->next_pts - pts;
    pts = self->next_pts;
  } else {
    pts = MAX (pts, self->last_pts);
  }
  frame->pts = self->last_pts = pts;
  self->next_pts = pts + FRAME_DURATION (frame);
  self->n_frames++;
}

static int
move_to_system_memory (AVFrame *frame)
{
  if (!frame->hw_frames_ctx)
    return 0;

  g_autoptr (AVFrame) copy = allocated (av_frame_alloc ());
  int code = av_hwframe_transfer_data (copy, frame, 0);

  if (code >= 0)
    code = av_frame_copy_props (copy, frame);
  av_frame_unref (frame);
  av_frame_move_ref (frame, copy);
  return code;
}

static gboolean
accept_decoding_error (VideoReader *self, int code, GError **error)
{
  /* No player shows what comes before the first whole frame. */
  if (code == AVERROR (ENOMEM) ||
      (self->n_frames > 0 && !expects_losses (self)))
    return fail_as_damaged (self, av_err2str (code), error);
  self->n_damaged_frames++;
  return TRUE;
}

/* A @packet of NULL drains the decoder. */
static gboolean
decode (VideoReader *self, const AVPacket *packet,
    const VideoReaderFuncs *funcs, gpointer user_data, GError **error)
{
  g_autoptr (AVFrame) frame = allocated (av_frame_alloc ());
  int code = avcodec_send_packet (self->decoder, packet);

  if (code < 0 && !accept_decoding_error (self, code, error))
    return FALSE;

  while ((code = avcodec_receive_frame (self->decoder, frame)) != AVERROR_EOF &&
      code != AVERROR (EAGAIN)) {
    if (code < 0) {
      if (!accept_decoding_error (self, code, error))
        return FALSE;
      continue;
    }
    if ((code = move_to_system_memory (frame)) < 0)
      return fail_with_code (error, "Could not read from the GPU", code);
    self->n_damaged_frames +=
        frame->decode_error_flags || frame->flags & AV_FRAME_FLAG_CORRUPT;
    stamp (self, frame);
    if (!funcs->take_frame (frame, user_data, error))
      return FALSE;
  }
  return TRUE;
}

/* Matroska's demuxer skips damage, and MP4's stops where the file does. */
static gboolean
check_nothing_is_missing (VideoReader *self, gboolean at_end, GError **error)
{
  g_autofree gchar *complaint = take_demuxer_complaint ();

  if (complaint && has_demuxer (self, "matroska"))
    return fail_as_damaged (self, complaint, error);
  if (at_end && has_demuxer (self, "mov") &&
      self->n_packets <
          (guint64) avformat_index_get_entries_count (self->stream))
    return fail_as_damaged (self, "Frames are missing", error);
  return TRUE;
}

gboolean
video_reader_run (VideoReader *self, const VideoReaderFuncs *funcs,
    gpointer user_data, GError **error)
{
  for (;;) {
    g_autoptr (AVPacket) packet = allocated (av_packet_alloc ());
    int code = av_read_frame (self->file, packet);

    if (!check_nothing_is_missing (self, code == AVERROR_EOF, error))
      return FALSE;
    if (code == AVERROR_EOF)
      return decode (self, NULL, funcs, user_data, error);
    if (code < 0)
      return fail_as_damaged (self, av_err2str (code), error);
    if (packet->flags & AV_PKT_FLAG_CORRUPT && !expects_losses (self))
      return fail_as_damaged (self, "A packet is incomplete", error);

    if (packet->stream_index == self->stream->index) {
      self->n_packets++;
      if (packet->size > 0 && !decode (self, packet, funcs, user_data, error))
        return FALSE;
    } else if (funcs->take_packet &&
        !funcs->take_packet (packet, user_data, error)) {
      return FALSE;
    }
  }
}
