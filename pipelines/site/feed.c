#include "feed.h"

#include <gst/video/video.h>

#include "backlog.h"
#include "engine/base/lock.h"

#define PACKETS_TO_START 2 /* in a row */

struct Feed {
  Address address;
  const Gpu *gpu;
  GstPad *input;
  GstBus *warnings;
  GstClockTime base_time;
  Backlog backlog;

  GMutex link_lock; /* against a link after the cut */
  GMutex lock;
  GCond was_cut;
  gboolean is_cut; /* under both locks */
  gchar *trouble;
};

static gint n_stopping; /* atomic */

static void
clear_feed (gpointer data)
{
  Feed *self = data;

  address_clear (&self->address);
  gst_object_unref (self->input);
  gst_object_unref (self->warnings);
  backlog_clear (&self->backlog);
  g_mutex_clear (&self->link_lock);
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->was_cut);
  g_free (self->trouble);
}

static void
feed_unref (gpointer data)
{
  g_atomic_rc_box_release_full (data, clear_feed);
}

/* The first is the cause of the others. */
static void
note_trouble (Feed *self, const gchar *text)
{
  DET_HOLD (&self->lock);

  if (!self->trouble)
    self->trouble = address_hide_in (&self->address, text);
}

static void
note_error (Feed *self, GstMessage *message)
{
  g_autoptr (GError) error = NULL;
  const GstStructure *details = NULL;
  gint flow = GST_FLOW_OK;

  gst_message_parse_error (message, &error, NULL);
  gst_message_parse_error_details (message, &details);
  if (details)
    gst_structure_get_int (details, "flow-return", &flow);

  if (flow == GST_FLOW_NOT_NEGOTIATED)
    note_trouble (self, "The format of its video cannot be read.");
  else if (g_error_matches (
               error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_OPEN_READ_WRITE))
    note_trouble (self, "It does not take the connection.");
  else
    note_trouble (self, error->message);
}

static GstBusSyncReply
on_message (GstBus *bus, GstMessage *message, gpointer data)
{
  Feed *self = data;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR) {
    note_error (self, message);
  } else if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING) {
    g_autoptr (GError) error = NULL;
    DET_HOLD (&self->lock);

    gst_message_parse_warning (message, &error, NULL);
    if (!self->is_cut)
      gst_bus_post (
          self->warnings, gst_message_new_warning (NULL, error, NULL));
  }
  gst_message_unref (message);
  return GST_BUS_DROP;
}

/* A camera that hangs up is lost, not finished. */
static GstPadProbeReturn
hold_back_eos (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  if (GST_EVENT_TYPE (info->data) != GST_EVENT_EOS)
    return GST_PAD_PROBE_OK;
  note_trouble (data, "The stream has ended.");
  gst_event_unref (info->data);
  return GST_PAD_PROBE_HANDLED;
}

static void
on_pad_added (GstElement *decoder, GstPad *pad, Feed *self)
{
  DET_HOLD (&self->link_lock);

  if (self->is_cut || gst_pad_is_linked (self->input))
    return;
  if (self->address.live)
    gst_pad_add_probe (
        pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, hold_back_eos, self, NULL);
  /* The usual checks refuse pads of two pipelines. */
  gst_pad_link_full (pad, self->input, GST_PAD_LINK_CHECK_NOTHING);
}

static gint
on_autoplug_select (GstElement *decoder, GstPad *pad, GstCaps *caps,
    GstElementFactory *factory, Feed *self)
{
  enum {
    TRY,
    EXPOSE,
    SKIP
  };

  return gpu_allows_decoder (self->gpu, factory) ? TRY : SKIP;
}

/* Each further stream would cost sockets, threads and bandwidth. */
static gboolean
on_select_stream (GstElement *source, guint number, GstCaps *caps, Feed *self)
{
  const gchar *media =
      gst_structure_get_string (gst_caps_get_structure (caps, 0), "media");

  return g_strcmp0 (media, "video") == 0;
}

static void
on_source_setup (GstElement *decoder, GstElement *source, Feed *self)
{
  if (self->address.user &&
      g_object_class_find_property (G_OBJECT_GET_CLASS (source), "user-pw"))
    g_object_set (source, "user-id", self->address.user, "user-pw",
        self->address.password, NULL);
  if (self->address.tells_time &&
      g_object_class_find_property (
          G_OBJECT_GET_CLASS (source), "add-reference-timestamp-meta"))
    g_object_set (source, "add-reference-timestamp-meta", TRUE, NULL);
  if (g_signal_lookup ("select-stream", G_OBJECT_TYPE (source)))
    g_signal_connect (
        source, "select-stream", G_CALLBACK (on_select_stream), self);
}

static GstPadProbeReturn
remove_length (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GstCaps *caps;

  if (GST_EVENT_TYPE (info->data) != GST_EVENT_CAPS)
    return GST_PAD_PROBE_OK;
  gst_event_parse_caps (info->data, &caps);

  g_autoptr (GstCaps) endless = gst_caps_copy (caps);
  gst_structure_remove_field (gst_caps_get_structure (endless, 0), "npt-stop");
  gst_event_unref (info->data);
  info->data = gst_event_new_caps (endless);
  return GST_PAD_PROBE_OK;
}

/* A jitter buffer that knows its stream's length sets a timer for the end. In
 * GStreamer 1.22 that timer fires too early, and can deadlock it for good. The
 * server says when the stream has ended anyway.
 *
 * It would also hold back the first two seconds and release them at once, which
 * a GPU that is nearly full takes long to recover from. */
static void
on_element_added (
    GstBin *pipeline, GstBin *parent, GstElement *element, Feed *self)
{
  if (g_str_equal (G_OBJECT_TYPE_NAME (element), "GstRtpJitterBuffer")) {
    g_autoptr (GstPad) pad = gst_element_get_static_pad (element, "sink");

    g_object_set (element, "faststart-min-packets", PACKETS_TO_START, NULL);
    gst_pad_add_probe (
        pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, remove_length, NULL, NULL);
    backlog_watch_jitter_buffer (&self->backlog, element);
  } else if (GST_IS_VIDEO_DECODER (element)) {
    backlog_watch_decoder (&self->backlog, element);
  }
}

static GstElement *
make_pipeline (Feed *self)
{
  GstElement *pipeline = gst_object_ref_sink (gst_pipeline_new (NULL));
  g_autoptr (GstClock) clock = gst_system_clock_obtain ();
  /* Such a bus takes no descriptors. */
  g_autoptr (GstBus) bus = gst_object_ref_sink (
      g_object_new (GST_TYPE_BUS, "enable-async", FALSE, NULL));

  gst_bus_set_sync_handler (bus, on_message, self, NULL);
  gst_element_set_bus (pipeline, bus);
  gst_pipeline_use_clock (GST_PIPELINE (pipeline), clock);
  gst_element_set_start_time (pipeline, GST_CLOCK_TIME_NONE);
  gst_element_set_base_time (pipeline, self->base_time);
  g_signal_connect (
      pipeline, "deep-element-added", G_CALLBACK (on_element_added), self);
  gpu_lend_context (self->gpu, pipeline);
  return pipeline;
}

static void
play (Feed *self, GstElement *pipeline)
{
  g_autoptr (GstCaps) video = gst_caps_from_string ("video/x-raw(ANY)");
  g_autoptr (GError) error = NULL;

  if (!address_check_file (&self->address, &error)) {
    note_trouble (self, error->message);
    return;
  }

  GstElement *decoder = gst_element_factory_make_full ("uridecodebin", "uri",
      self->address.uri, "caps", video, "expose-all-streams", FALSE, NULL);
  if (!decoder) {
    note_trouble (self, "The element uridecodebin is not installed.");
    return;
  }
  g_object_connect (decoder, "signal::pad-added", on_pad_added, self,
      "signal::autoplug-select", on_autoplug_select, self,
      "signal::source-setup", on_source_setup, self, NULL);
  gst_bin_add (GST_BIN (pipeline), decoder);
  if (gst_element_set_state (pipeline, GST_STATE_PLAYING) ==
      GST_STATE_CHANGE_FAILURE)
    note_trouble (self, "It cannot be opened.");
}

static gpointer
run_feed (gpointer data)
{
  Feed *self = data;
  GstElement *pipeline = make_pipeline (self);

  play (self, pipeline);

  g_mutex_lock (&self->lock);
  while (!self->is_cut)
    g_cond_wait (&self->was_cut, &self->lock);
  g_mutex_unlock (&self->lock);

  gst_element_set_state (pipeline, GST_STATE_NULL);
  gst_object_unref (pipeline);
  feed_unref (self);
  g_atomic_int_add (&n_stopping, -1);
  return NULL;
}

Feed *
feed_start (
    const Address *address, const Gpu *gpu, GstElement *pipeline, GstPad *input)
{
  Feed *self = g_atomic_rc_box_new0 (Feed);

  address_copy (address, &self->address);
  self->gpu = gpu;
  self->input = gst_object_ref (input);
  self->warnings = gst_element_get_bus (pipeline);
  self->base_time = gst_element_get_base_time (pipeline);
  backlog_init (&self->backlog);
  g_mutex_init (&self->link_lock);
  g_mutex_init (&self->lock);
  g_cond_init (&self->was_cut);
  g_thread_unref (
      g_thread_new ("feed", run_feed, g_atomic_rc_box_acquire (self)));
  return self;
}

gchar *
feed_get_trouble (Feed *self)
{
  DET_HOLD (&self->lock);

  return g_strdup (self->trouble);
}

guint
feed_take_skipped (Feed *self)
{
  return backlog_take_skipped (&self->backlog);
}

static void
disconnect_feed (Feed *self)
{
  DET_HOLD (&self->link_lock);
  g_autoptr (GstPad) output = gst_pad_get_peer (self->input);

  if (output)
    gst_pad_unlink (output, self->input);

  DET_HOLD (&self->lock);
  self->is_cut = TRUE;
  g_cond_signal (&self->was_cut);
}

void
feed_cut (Feed *self)
{
  g_atomic_int_inc (&n_stopping);
  disconnect_feed (self);
  feed_unref (self);
}

guint
feed_count_stopping (void)
{
  return g_atomic_int_get (&n_stopping);
}
