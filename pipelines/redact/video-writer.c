#include "video-writer.h"

#include "audio-recoder.h"
#include "failure.h"
#include "video-encoder.h"

#define WRITE_FAILURE "Could not write the output"
#define OPUS_SAMPLE_RATE 48000

/* How to show the pixels, and play the sound. */
static const enum AVPacketSideDataType kept_side_data[] = {
  AV_PKT_DATA_MASTERING_DISPLAY_METADATA,
  AV_PKT_DATA_CONTENT_LIGHT_LEVEL,
  AV_PKT_DATA_ICC_PROFILE,
  AV_PKT_DATA_SPHERICAL,
  AV_PKT_DATA_STEREO3D,
  AV_PKT_DATA_AUDIO_SERVICE_TYPE,
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 10, 100)
  AV_PKT_DATA_FRAME_CROPPING,
#endif
};

typedef struct {
  AVStream *stream; /* NULL for a stream of the source that is left out */
  AudioRecoder *recoder;
  gboolean has_begun, has_played;
  gint64 last_dts, next_dts, shift;
} OutputTrack;

typedef struct {
  gint64 pts, duration;
} FrameTiming;

struct VideoWriter {
  const VideoReader *reader;
  const FileType *type;
  Findings *findings;
  AVFormatContext *file;
  OutputTrack *tracks; /* by the source's index */
  guint n_tracks;

  GstVideoOrientationMethod turn;
  FrameConverter converter;
  AVCodecContext *encoder;
  GArray *timings; /* FrameTiming, of the frames inside the encoder */
  gint64 n_sent, n_received;
  gboolean has_scaled, has_retimed;
};

void
video_writer_free (VideoWriter *self)
{
  for (guint i = 0; i < self->n_tracks; i++)
    g_clear_pointer (&self->tracks[i].recoder, audio_recoder_free);
  g_free (self->tracks);
  if (self->file)
    avio_closep (&self->file->pb);
  avformat_free_context (self->file);
  avcodec_free_context (&self->encoder);
  frame_converter_clear (&self->converter);
  g_array_unref (self->timings);
  g_free (self);
}

static gboolean
keeps_container (const VideoWriter *self)
{
  return self->type == self->reader->type;
}

static gboolean
is_of_family (const VideoWriter *self, const gchar *demuxer)
{
  return g_str_equal (self->type->demuxer, demuxer);
}

/* Cameras put PCM into MP4, which FFmpeg writes only as QuickTime does. */
static const AVOutputFormat *
choose_muxer (const VideoWriter *self)
{
  const AVOutputFormat *muxer = av_guess_format (self->type->muxer, NULL, NULL);
  const AVOutputFormat *quicktime = av_guess_format ("mov", NULL, NULL);

  for (guint i = 0; i < self->n_tracks; i++) {
    const AVCodecParameters *codec = self->reader->file->streams[i]->codecpar;

    if (keeps_container (self) && is_of_family (self, "mov") && muxer &&
        quicktime && codec->codec_type == AVMEDIA_TYPE_AUDIO &&
        !muxer_takes (muxer, codec->codec_id, FALSE) &&
        muxer_takes (quicktime, codec->codec_id, FALSE))
      return quicktime;
  }
  return muxer;
}

static AVStream *
add_stream (VideoWriter *self, const AVStream *source)
{
  AVStream *stream = allocated (avformat_new_stream (self->file, NULL));
  const AVDictionaryEntry *language =
      av_dict_get (source->metadata, "language", NULL, 0);

  stream->time_base = source->time_base;
  stream->disposition = source->disposition;
  if (language)
    av_dict_set (&stream->metadata, language->key, language->value, 0);
  return self->tracks[source->index].stream = stream;
}

static guint32
choose_video_tag (const VideoWriter *self)
{
  const AVCodecParameters *source = self->reader->stream->codecpar;

  /* Apple's players take HEVC under this name only. */
  if (is_of_family (self, "mov") &&
      self->encoder->codec_id == AV_CODEC_ID_HEVC &&
      source->codec_tag != MKTAG ('h', 'e', 'v', '1'))
    return MKTAG ('h', 'v', 'c', '1');
  return 0;
}

static int
add_video (VideoWriter *self, const AVStream *source)
{
  AVStream *stream = add_stream (self, source);
  int code = avcodec_parameters_from_context (stream->codecpar, self->encoder);

  stream->codecpar->bit_rate = 0;
  if (!stream->codecpar->codec_tag)
    stream->codecpar->codec_tag = choose_video_tag (self);
  stream->sample_aspect_ratio = self->encoder->sample_aspect_ratio;
  stream->avg_frame_rate = source->avg_frame_rate;
  /* AVI has a chunk for every tick. */
  if (!keeps_container (self) && is_of_family (self, "avi"))
    stream->time_base = self->encoder->time_base;
  if (self->turn == GST_VIDEO_ORIENTATION_IDENTITY)
    copy_stream_side_data (stream, source, AV_PKT_DATA_DISPLAYMATRIX);
  if (self->encoder->codec_id != source->codecpar->codec_id)
    findings_note (self->findings, "The video is %s, as %s cannot be %s.",
        avcodec_get_name (self->encoder->codec_id),
        avcodec_get_name (source->codecpar->codec_id),
        keeps_container (self) ? "encoded here" : "kept in this container");
  return code;
}

static int
add_audio (VideoWriter *self, const AVStream *source)
{
  const AVCodecParameters *codec = source->codecpar;
  const AVOutputFormat *muxer = self->file->oformat;
  OutputTrack *track = &self->tracks[source->index];

  if (codec->codec_id == AV_CODEC_ID_NONE || codec->sample_rate <= 0)
    return 0;
  if (muxer_takes (muxer, codec->codec_id, keeps_container (self))) {
    AVCodecParameters *copy = add_stream (self, source)->codecpar;
    int code = avcodec_parameters_copy (copy, codec);

    if (!muxer->codec_tag ||
        av_codec_get_id (muxer->codec_tag, codec->codec_tag) != codec->codec_id)
      copy->codec_tag = 0;
    /* AVI's muxer would count these packets in blocks. */
    if (codec->codec_id == AV_CODEC_ID_MP3 ||
        codec->codec_id == AV_CODEC_ID_AC3)
      copy->block_align = 0;
    return code;
  }
  if (!(track->recoder = audio_recoder_new (source, muxer)))
    return 0;

  AVCodecContext *encoder = audio_recoder_get_encoder (track->recoder);

  findings_note (self->findings, "The audio is %s, as %s does not take %s.",
      avcodec_get_name (encoder->codec_id), self->type->title,
      avcodec_get_name (codec->codec_id));
  add_stream (self, source)->time_base = encoder->time_base;
  return avcodec_parameters_from_context (track->stream->codecpar, encoder);
}

static int
add_streams (VideoWriter *self)
{
  int code = 0;

  for (guint i = 0; i < self->n_tracks && code >= 0; i++) {
    const AVStream *source = self->reader->file->streams[i];

    if (source == self->reader->stream)
      code = add_video (self, source);
    else if (source->codecpar->codec_type == AVMEDIA_TYPE_AUDIO)
      code = add_audio (self, source);
    for (gsize k = 0;
         self->tracks[i].stream && k < G_N_ELEMENTS (kept_side_data); k++)
      copy_stream_side_data (self->tracks[i].stream, source, kept_side_data[k]);
  }
  return code;
}

/* A track's late start is stored in this unit, so it has to be a whole number
 * of them. */
static gint64
choose_movie_timescale (const VideoWriter *self)
{
  gint64 scale = 1000;

  for (guint i = 0; i < self->n_tracks; i++) {
    const AVStream *source = self->reader->file->streams[i];
    gint64 ticks = source->time_base.den;

    if (!self->tracks[i].stream || source->start_time <= 0)
      continue;
    ticks /= av_gcd (ticks, source->start_time);
    ticks *= scale / av_gcd (scale, ticks);
    if (ticks <= G_MAXINT)
      scale = ticks;
  }
  return scale;
}

static int
write_header (VideoWriter *self, const gchar *path)
{
  g_autofree gchar *url = g_strconcat ("file:", path, NULL);
  AVDictionary *options = NULL;

  if (is_of_family (self, "mov")) {
    av_dict_set (&options, "movflags", "+faststart", 0);
    av_dict_set_int (&options, "video_track_timescale",
        self->reader->stream->time_base.den, 0);
    av_dict_set_int (
        &options, "movie_timescale", choose_movie_timescale (self), 0);
    if (!g_str_equal (self->file->oformat->name, self->type->muxer))
      av_dict_set (&options, "brand", "mp42", 0);
  }
  av_dict_set (&options, "mpegts_copyts", "1", 0);
  av_dict_set (&options, "plays", "0", 0);
  if (keeps_container (self) && is_of_family (self, "matroska"))
    self->file->avoid_negative_ts = AVFMT_AVOID_NEG_TS_DISABLED;
  self->file->strict_std_compliance = FF_COMPLIANCE_EXPERIMENTAL;
  self->file->url = allocated (av_strdup (url));

  int code = avio_open (&self->file->pb, url, AVIO_FLAG_WRITE);

  if (code >= 0)
    code = avformat_write_header (self->file, &options);
  av_dict_free (&options);
  return code;
}

/* Matroska's demuxer takes Opus's delay off the timestamps. Before FFmpeg 6,
 * its muxer does not add it again. */
static void
restore_opus_delay (VideoWriter *self)
{
  if (LIBAVFORMAT_VERSION_MAJOR >= 60 || !is_of_family (self, "matroska"))
    return;

  for (guint i = 0; i < self->n_tracks; i++) {
    const AVStream *stream = self->tracks[i].stream;

    if (stream && stream->codecpar->codec_id == AV_CODEC_ID_OPUS)
      self->tracks[i].shift = av_rescale_q (stream->codecpar->initial_padding,
          (AVRational){ 1, OPUS_SAMPLE_RATE }, stream->time_base);
  }
}

VideoWriter *
video_writer_open (const gchar *path, const FileType *type,
    const VideoReader *reader, Findings *findings, GError **error)
{
  g_autoptr (VideoWriter) self = g_new0 (VideoWriter, 1);

  self->reader = reader;
  self->type = type;
  self->findings = findings;
  self->n_tracks = reader->file->nb_streams;
  self->tracks = g_new0 (OutputTrack, self->n_tracks);
  self->timings = g_array_new (FALSE, FALSE, sizeof (FrameTiming));
  if (!keeps_container (self) && !is_of_family (self, "mov"))
    self->turn = reader->orientation;

  int code = avformat_alloc_output_context2 (
      &self->file, choose_muxer (self), type->muxer, NULL);

  if (code >= 0 &&
      !(self->encoder = video_encoder_open (reader, self->turn,
            self->file->oformat, keeps_container (self), error)))
    return NULL;
  if (code < 0 || (code = add_streams (self)) < 0 ||
      (code = write_header (self, path)) < 0) {
    fail_with_code (error, WRITE_FAILURE, code);
    return NULL;
  }
  restore_opus_delay (self);
  return g_steal_pointer (&self);
}

GstVideoOrientationMethod
video_writer_get_turn (const VideoWriter *self)
{
  return self->turn;
}

/* Muxers refuse timestamps that fall, and most refuse those that repeat. */
static void
keep_time_rising (VideoWriter *self, OutputTrack *track, AVPacket *packet)
{
  gint64 least = track->last_dts +
      (self->file->oformat->flags & AVFMT_TS_NONSTRICT ? 0 : 1);
  gint64 dts = packet->dts != AV_NOPTS_VALUE ? packet->dts + track->shift
                                             : track->next_dts;

  if (track->has_begun && dts < least) {
    self->has_retimed = TRUE;
    /* Recordings that were joined end to end. */
    if ((gdouble) (least - dts) * av_q2d (track->stream->time_base) > 1) {
      track->shift += track->next_dts - dts;
      dts = track->next_dts;
    }
    dts = MAX (dts, least);
  }
  packet->pts = packet->dts = track->last_dts = dts;
  track->next_dts = dts + packet->duration;
  track->has_begun = TRUE;
}

/* Matroska stores where the file ends, but not that its last packet is short.
 */
static void
end_with_source (
    const VideoWriter *self, const OutputTrack *track, AVPacket *packet)
{
  gint64 end = av_rescale_q (MAX (self->reader->file->duration, 0),
      AV_TIME_BASE_Q, track->stream->time_base);

  if (packet->pts < end)
    packet->duration = MIN (packet->duration, end - packet->pts);
}

static gboolean
write_packet (VideoWriter *self, OutputTrack *track, AVPacket *packet,
    AVRational time_base, GError **error)
{
  av_packet_rescale_ts (packet, time_base, track->stream->time_base);
  keep_time_rising (self, track, packet);
  if (keeps_container (self) && is_of_family (self, "matroska"))
    end_with_source (self, track, packet);
  packet->stream_index = track->stream->index;
  packet->pos = -1;

  int code = av_interleaved_write_frame (self->file, packet);

  return code >= 0 || fail_with_code (error, WRITE_FAILURE, code);
}

/* A @frame of NULL drains the encoder. */
static gboolean
encode (VideoWriter *self, const AVFrame *frame, GError **error)
{
  const AVStream *source = self->reader->stream;
  g_autoptr (AVPacket) packet = allocated (av_packet_alloc ());
  int code = avcodec_send_frame (self->encoder, frame);

  while (code >= 0 &&
      (code = avcodec_receive_packet (self->encoder, packet)) >= 0) {
    if (self->timings->len == 0 || packet->pts != self->n_received++)
      return fail (error, "The encoder dropped or reordered a frame");

    FrameTiming timing = g_array_index (self->timings, FrameTiming, 0);

    g_array_remove_index (self->timings, 0);
    packet->pts = packet->dts = timing.pts;
    packet->duration = timing.duration;
    if (!write_packet (self, &self->tracks[source->index], packet,
            source->time_base, error))
      return FALSE;
  }
  return code == AVERROR (EAGAIN) || code == AVERROR_EOF ||
      fail_with_code (error, "Could not encode the video", code);
}

gboolean
video_writer_add_frame (VideoWriter *self, const AVFrame *frame, GError **error)
{
  const AVCodecContext *encoder = self->encoder;
  FrameTiming timing = { frame->pts, FRAME_DURATION (frame) };
  FrameShape shape = { encoder->pix_fmt, encoder->width, encoder->height,
    encoder->color_range == AVCOL_RANGE_JPEG };

  shape.format = plain_pixel_format (shape.format, &shape.full_range);

  g_autoptr (AVFrame) converted =
      frame_convert (&self->converter, frame, shape, error);

  if (!converted)
    return FALSE;
  self->has_scaled |=
      frame->width != shape.width || frame->height != shape.height;
  /* AVI has no late start. What looks like one is the decoder's delay. */
  if (self->n_sent == 0 && keeps_container (self) && is_of_family (self, "avi"))
    self->tracks[self->reader->stream->index].shift = -frame->pts;
  g_array_append_val (self->timings, timing);
  converted->format = encoder->pix_fmt;
  converted->pts = self->n_sent++;
  FRAME_DURATION (converted) = 1;
  converted->quality = encoder->global_quality;
  return encode (self, converted, error);
}

/* A @packet of NULL ends the track. */
static gboolean
recode (VideoWriter *self, OutputTrack *track, const AVPacket *packet,
    GError **error)
{
  AVRational time_base = audio_recoder_get_encoder (track->recoder)->time_base;
  GQueue recoded = G_QUEUE_INIT;
  int code = audio_recoder_push (track->recoder, packet, &recoded);
  gboolean ok =
      code >= 0 || fail_with_code (error, "Could not convert the audio", code);

  for (GList *link = recoded.head; link && ok; link = link->next)
    ok = write_packet (self, track, link->data, time_base, error);
  g_queue_clear_full (&recoded, (GDestroyNotify) free_packet);
  return ok;
}

gboolean
video_writer_offer_packet (VideoWriter *self, AVPacket *packet, GError **error)
{
  guint index = packet->stream_index;

  if (index >= self->n_tracks || !self->tracks[index].stream)
    return TRUE;

  OutputTrack *track = &self->tracks[index];
  gboolean is_cut_out = (packet->flags & AV_PKT_FLAG_DISCARD) != 0;

  if (track->recoder)
    return recode (self, track, packet, error);
  /* The new edit list can leave out the start again, and nothing else. */
  if (is_cut_out && track->has_played)
    return TRUE;
  track->has_played |= !is_cut_out;
  return write_packet (self, track, packet,
      self->reader->file->streams[index]->time_base, error);
}

static const gchar *
describe_stream (const AVStream *stream)
{
  if (stream->disposition & AV_DISPOSITION_ATTACHED_PIC)
    return "a cover picture";
  switch (stream->codecpar->codec_type) {
    case AVMEDIA_TYPE_VIDEO:
      return "a further video";
    case AVMEDIA_TYPE_AUDIO:
      return "audio of an unknown kind";
    case AVMEDIA_TYPE_SUBTITLE:
      return "subtitles";
    case AVMEDIA_TYPE_ATTACHMENT:
      return "an attachment";
    default:
      return "data";
  }
}

static void
note_differences (VideoWriter *self)
{
  const AVFormatContext *source = self->reader->file;

  for (guint i = 0; i < source->nb_streams; i++) {
    if (i >= self->n_tracks || !self->tracks[i].stream)
      findings_note (self->findings, "Left out track %u: %s.", i + 1,
          describe_stream (source->streams[i]));
  }
  if (self->has_scaled)
    findings_note (self->findings,
        "The size changes, so all frames are scaled to %dx%d.",
        self->encoder->width, self->encoder->height);
  if (self->has_retimed || self->reader->pts_shift != 0)
    findings_note (
        self->findings, "Timestamps that repeat or go back are moved on.");
}

gboolean
video_writer_finish (VideoWriter *self, GError **error)
{
  if (!encode (self, NULL, error))
    return FALSE;
  if (self->timings->len > 0)
    return fail (error, "The encoder dropped a frame");
  for (guint i = 0; i < self->n_tracks; i++) {
    if (self->tracks[i].recoder &&
        !recode (self, &self->tracks[i], NULL, error))
      return FALSE;
  }

  int code = av_write_trailer (self->file);

  if (code < 0 || (code = avio_closep (&self->file->pb)) < 0)
    return fail_with_code (error, WRITE_FAILURE, code);
  note_differences (self);
  return TRUE;
}
