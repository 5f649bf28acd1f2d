#include "hider.h"
#include "photo-file.h"
#include "redaction.h"
#include "video-writer.h"

/* The share of the work that reading the output for the report takes. */
#define REVIEW_SHARE 0.1

typedef struct {
  Redaction *redaction;
  VideoReader *reader;
  VideoWriter *writer;
  Hider *hider;
} VideoPass;

typedef struct {
  Redaction *redaction;
  VideoReader *reader;
  AVFrame *previous;
  guint n_illustrated;
} ReviewPass;

static gboolean
hide_frame (const AVFrame *frame, gpointer user_data, GError **error)
{
  VideoPass *pass = user_data;

  progress_bar_update (pass->redaction->progress,
      video_reader_get_progress (pass->reader) *
          (pass->redaction->wants_doubts ? 1 - REVIEW_SHARE : 1));
  return hider_push (pass->hider, frame, error);
}

static gboolean
write_hidden_frame (const AVFrame *frame, gpointer user_data, GError **error)
{
  return video_writer_add_frame (user_data, frame, error);
}

static gboolean
offer_packet (AVPacket *packet, gpointer user_data, GError **error)
{
  VideoPass *pass = user_data;

  return video_writer_offer_packet (pass->writer, packet, error);
}

static gboolean
write_video (Redaction *self, GError **error)
{
  static const VideoReaderFuncs funcs = { hide_frame, offer_packet };
  g_autoptr (VideoReader) reader = video_reader_open (self->input,
      self->input_type, hiding_settings_use_gpu (self->settings), error);

  if (!reader)
    return FALSE;

  g_autoptr (VideoWriter) writer =
      video_writer_open (output_file_get_draft_path (self->output),
          self->output_type, reader, self->findings, error);

  if (!writer)
    return FALSE;

  HiderInput input = { reader->stream->time_base, reader->frame_rate,
    video_writer_get_turn (writer), GST_VIDEO_ORIENTATION_IDENTITY };

  if (input.turn == GST_VIDEO_ORIENTATION_IDENTITY)
    input.orientation = reader->orientation;

  g_autoptr (Hider) hider = hider_new (
      self->settings, &input, self->findings, write_hidden_frame, writer);
  VideoPass pass = { self, reader, writer, hider };

  if (!video_reader_run (reader, &funcs, &pass, error) ||
      !hider_finish (hider, error) || !video_writer_finish (writer, error))
    return FALSE;
  if (reader->n_damaged_frames > 0)
    findings_note (self->findings,
        "Damaged frames in the input: %" G_GUINT64_FORMAT
        ". Faces are easily missed in those.",
        reader->n_damaged_frames);
  return TRUE;
}

/* Gives a picture to each doubt up to @seconds, the time of @frame. */
static gboolean
illustrate_until (
    ReviewPass *pass, const AVFrame *frame, gdouble seconds, GError **error)
{
  GArray *doubts = pass->redaction->doubts;

  for (; pass->n_illustrated < doubts->len; pass->n_illustrated++) {
    Doubt *doubt = &g_array_index (doubts, Doubt, pass->n_illustrated);

    if (doubt->seconds > seconds)
      break;
    doubt->picture = photo_encode_preview (
        doubt->takes_earlier_frame && pass->previous ? pass->previous : frame,
        pass->reader->orientation, error);
    if (!doubt->picture)
      return FALSE;
  }
  return TRUE;
}

static gboolean
review_frame (const AVFrame *frame, gpointer user_data, GError **error)
{
  ReviewPass *pass = user_data;
  gboolean ok = illustrate_until (
      pass, frame, video_reader_get_seconds (pass->reader), error);

  av_frame_free (&pass->previous);
  pass->previous = allocated (av_frame_clone (frame));
  progress_bar_update (pass->redaction->progress,
      1 - REVIEW_SHARE * (1 - video_reader_get_progress (pass->reader)));
  return ok;
}

/* From the written file, so the report cannot show more than that does. */
static gboolean
illustrate_doubts (Redaction *self, GError **error)
{
  static const VideoReaderFuncs funcs = { review_frame, NULL };
  g_autoptr (VideoReader) reader =
      video_reader_open (output_file_get_draft_path (self->output),
          self->output_type, FALSE, error);
  ReviewPass pass = { .redaction = self, .reader = reader };

  self->doubts = doubts_choose (self->findings);

  gboolean ok = reader && video_reader_run (reader, &funcs, &pass, error) &&
      (!pass.previous ||
          illustrate_until (&pass, pass.previous, G_MAXDOUBLE, error));

  av_frame_free (&pass.previous);
  return ok;
}

gboolean
redact_video (Redaction *self, GError **error)
{
  return write_video (self, error) &&
      (!self->wants_doubts || illustrate_doubts (self, error));
}
