#include "backlog.h"

#include "engine/base/lock.h"

#define RTP_TIME_OFFSET 4
#define RTP_SECOND 90000 /* for every kind of video */

#define USUAL_BACKLOG (RTP_SECOND / 10)
/* A jitter buffer waits two seconds for a lost packet, whatever the decoder. */
#define BACKLOG_AFTER_LOSS (5 * RTP_SECOND / 2)
/* A decoder with time to spare makes up for a stalled network within this. */
#define PATIENCE (2 * G_TIME_SPAN_SECOND)

void
backlog_init (Backlog *self)
{
  *self = (Backlog){ 0 };
  g_mutex_init (&self->lock);
}

void
backlog_clear (Backlog *self)
{
  g_mutex_clear (&self->lock);
}

static guint32
rtp_time_of (GstBuffer *packet)
{
  guint32 time = 0;

  gst_buffer_extract (packet, RTP_TIME_OFFSET, &time, sizeof time);
  return GUINT32_FROM_BE (time);
}

static GstPadProbeReturn
note_arrival (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Backlog *self = data;
  GstBuffer *packet = info->data;
  DET_HOLD (&self->lock);

  if (info->type & GST_PAD_PROBE_TYPE_BUFFER_LIST) {
    guint length = gst_buffer_list_length (info->data);

    packet = length > 0 ? gst_buffer_list_get (info->data, length - 1) : NULL;
  }
  if (packet)
    self->newest = rtp_time_of (packet);
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
note_departure (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Backlog *self = data;
  DET_HOLD (&self->lock);
  gint32 waiting = (gint32) (self->newest - rtp_time_of (info->data));

  if (waiting <= (GST_BUFFER_IS_DISCONT (info->data) ? BACKLOG_AFTER_LOSS
                                                     : USUAL_BACKLOG)) {
    self->behind_since = 0;
    self->has_given_up = FALSE;
  } else if (self->behind_since == 0) {
    self->behind_since = g_get_monotonic_time ();
  } else if (g_get_monotonic_time () > self->behind_since + PATIENCE) {
    self->has_given_up = TRUE;
  }
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
admit_frame (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Backlog *self = data;
  DET_HOLD (&self->lock);

  self->is_skipping = self->has_given_up ||
      (self->is_skipping &&
          GST_BUFFER_FLAG_IS_SET (info->data, GST_BUFFER_FLAG_DELTA_UNIT));
  self->n_skipped += self->is_skipping;
  return self->is_skipping ? GST_PAD_PROBE_DROP : GST_PAD_PROBE_OK;
}

static void
watch (Backlog *self, GstElement *element, const gchar *pad_name,
    GstPadProbeType type, GstPadProbeCallback callback)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (element, pad_name);

  gst_pad_add_probe (pad, type, callback, self, NULL);
}

void
backlog_watch_jitter_buffer (Backlog *self, GstElement *jitter_buffer)
{
  watch (self, jitter_buffer, "sink",
      GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_BUFFER_LIST, note_arrival);
  watch (self, jitter_buffer, "src", GST_PAD_PROBE_TYPE_BUFFER, note_departure);
}

void
backlog_watch_decoder (Backlog *self, GstElement *decoder)
{
  watch (self, decoder, "sink", GST_PAD_PROBE_TYPE_BUFFER, admit_frame);
}

guint
backlog_take_skipped (Backlog *self)
{
  DET_HOLD (&self->lock);
  guint n_skipped = self->n_skipped;

  self->n_skipped = 0;
  return n_skipped;
}
