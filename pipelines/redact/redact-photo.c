#include "hider.h"
#include "photo-file.h"
#include "redaction.h"

static gboolean
keep_frame (const AVFrame *frame, gpointer user_data, GError **error)
{
  *(AVFrame **) user_data = allocated (av_frame_clone (frame));
  return TRUE;
}

static AVFrame *
hide_upright (Redaction *self, const AVFrame *original,
    GstVideoOrientationMethod orientation, GError **error)
{
  g_autoptr (AVFrame) hidden = NULL;
  g_autoptr (Hider) hider =
      hider_new (self->settings, &(HiderInput){ .turn = orientation },
          self->findings, keep_frame, &hidden);

  if (!hider_push (hider, original, error) || !hider_finish (hider, error))
    return NULL;
  if (orientation_swaps_sides (orientation) && hidden->sample_aspect_ratio.num)
    hidden->sample_aspect_ratio = av_inv_q (hidden->sample_aspect_ratio);
  return g_steal_pointer (&hidden);
}

static gboolean
illustrate_doubt (Redaction *self, const AVFrame *hidden, GError **error)
{
  self->doubts = doubts_choose (self->findings);

  Doubt *only = &g_array_index (self->doubts, Doubt, 0);

  only->picture =
      photo_encode_preview (hidden, GST_VIDEO_ORIENTATION_IDENTITY, error);
  return only->picture != NULL;
}

gboolean
redact_photo (Redaction *self, GError **error)
{
  GstVideoOrientationMethod orientation;
  g_autoptr (AVFrame) original = photo_read (
      self->input, self->input_type->photo_codec, &orientation, error);
  g_autoptr (AVFrame) hidden =
      original ? hide_upright (self, original, orientation, error) : NULL;

  if (!hidden)
    return FALSE;

  g_autoptr (GBytes) file =
      photo_encode (hidden, original, self->output_type->photo_codec, error);

  return file &&
      output_file_write (self->output, g_bytes_get_data (file, NULL),
          g_bytes_get_size (file), error) &&
      (!self->wants_doubts || illustrate_doubt (self, hidden, error));
}
