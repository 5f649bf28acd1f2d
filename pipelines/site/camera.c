/* source ! queue ! detector ! detecttrack ! [detectzones] ! detectjson ! sink
 *
 * Only the source is replaced when a camera is lost, so counts and unsent
 * events are kept. */

#include "camera.h"

#include "gpus.h"
#include "snapshot.h"

#define RETRY_DELAY (2 * G_TIME_SPAN_SECOND)
#define SILENCE_LIMIT (20 * G_TIME_SPAN_SECOND)

struct Camera {
  const CameraEntry *entry;
  const gchar *snapshots;
  gchar *uri;
  gboolean live;
  gint gpu;
  GThread *thread;
  GstElement *pipeline, *queue, *last;

  GstElement *source; /* NULL while lost */
  gint64 deadline; /* for the next frame, or to try again */
  guint frames_at_check, frames_at_print;
  gboolean snapshots_fail;
  gint frames, source_ended, stopping, ended; /* atomic */
};

static void
tell (Camera *self, const gchar *what, const gchar *why)
{
  g_printerr ("%s: %s: %s\n", self->entry->name, what, why);
}

static GstPadProbeReturn
on_frame (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Camera *self = data;
  g_autoptr (GError) error = NULL;

  g_atomic_int_inc (&self->frames);
  if (self->snapshots &&
      !snapshot_save (
          pad, info->data, self->snapshots, self->entry->name, &error)) {
    if (!self->snapshots_fail)
      tell (self, "snapshots are being lost", error->message);
    self->snapshots_fail = TRUE;
  }
  return GST_PAD_PROBE_OK;
}

/* A camera that hangs up is lost, not finished. */
static GstPadProbeReturn
hold_back_eos (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Camera *self = data;

  if (GST_EVENT_TYPE (info->data) != GST_EVENT_EOS)
    return GST_PAD_PROBE_OK;
  g_atomic_int_set (&self->source_ended, TRUE);
  gst_event_unref (info->data);
  return GST_PAD_PROBE_HANDLED;
}

static void
on_pad_added (GstElement *source, GstPad *pad, Camera *self)
{
  if (self->live)
    gst_pad_add_probe (
        pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, hold_back_eos, self, NULL);
  gst_element_link_pads (source, GST_PAD_NAME (pad), self->queue, "sink");
}

static gint
on_autoplug_select (GstElement *source, GstPad *pad, GstCaps *caps,
    GstElementFactory *factory, Camera *self)
{
  enum {
    TRY,
    EXPOSE,
    SKIP
  };

  return gpus_is_foreign_decoder (factory, self->gpu) ? SKIP : TRY;
}

static void
add_source (Camera *self)
{
  g_autoptr (GstCaps) video = gst_caps_from_string ("video/x-raw(ANY)");

  self->source =
      gst_element_factory_make_full ("uridecodebin", "uri", self->uri, "caps",
          video, "expose-all-streams", FALSE, "async-handling", TRUE, NULL);
  g_signal_connect (self->source, "pad-added", G_CALLBACK (on_pad_added), self);
  g_signal_connect (
      self->source, "autoplug-select", G_CALLBACK (on_autoplug_select), self);
  self->deadline = g_get_monotonic_time () + SILENCE_LIMIT;
  gst_bin_add (GST_BIN (self->pipeline), self->source);
  gst_element_sync_state_with_parent (self->source);
}

static void
remove_source (Camera *self)
{
  if (!self->source)
    return;
  gst_element_set_state (self->source, GST_STATE_NULL);
  gst_bin_remove (GST_BIN (self->pipeline), g_steal_pointer (&self->source));
  g_atomic_int_set (&self->source_ended, FALSE);
  self->deadline = g_get_monotonic_time () + RETRY_DELAY;
}

static void
lose_source (Camera *self, const gchar *why)
{
  if (self->source)
    tell (self, "lost, trying again", why);
  remove_source (self);
}

static void
watch_live_source (Camera *self)
{
  guint frames = g_atomic_int_get (&self->frames);
  gint64 now = g_get_monotonic_time ();

  if (!self->source) {
    if (now > self->deadline)
      add_source (self);
  } else if (g_atomic_int_get (&self->source_ended)) {
    lose_source (self, "The stream has ended.");
  } else if (frames != self->frames_at_check) {
    self->deadline = now + SILENCE_LIMIT;
  } else if (now > self->deadline) {
    lose_source (self, "No frames arrive.");
  }
  self->frames_at_check = frames;
}

/* Returns FALSE for an error that reconnecting cannot mend. */
static gboolean
handle_report (Camera *self, GstMessage *message)
{
  g_autoptr (GError) error = NULL;

  gst_structure_get (gst_message_get_structure (message), "gerror",
      G_TYPE_ERROR, &error, NULL);
  if (GST_MESSAGE_TYPE (message) != GST_MESSAGE_ERROR) {
    tell (self, GST_MESSAGE_TYPE_NAME (message), error->message);
  } else if (self->live &&
      (message->src == GST_OBJECT_CAST (self->source) ||
          !gst_object_has_as_parent (
              message->src, GST_OBJECT (self->pipeline)))) {
    lose_source (self, error->message);
  } else {
    tell (self, "failed", error->message);
    return FALSE;
  }
  return TRUE;
}

static gpointer
run (gpointer data)
{
  Camera *self = data;
  g_autoptr (GstBus) bus = gst_element_get_bus (self->pipeline);
  g_autoptr (GstPad) input = gst_element_get_static_pad (self->queue, "sink");
  gboolean draining = FALSE, ok = TRUE;

  if (gst_element_set_state (self->pipeline, GST_STATE_PLAYING) !=
      GST_STATE_CHANGE_FAILURE)
    add_source (self);

  while (ok) {
    g_autoptr (GstMessage) message =
        gst_bus_timed_pop_filtered (bus, 200 * GST_MSECOND,
            GST_MESSAGE_EOS | GST_MESSAGE_ERROR | GST_MESSAGE_WARNING |
                GST_MESSAGE_INFO);

    if (message && GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS)
      break;
    if (message)
      ok = handle_report (self, message);
    if (!ok || draining)
      continue;

    draining = g_atomic_int_get (&self->stopping);
    if (draining) {
      remove_source (self);
      gst_pad_send_event (input, gst_event_new_eos ());
    } else if (self->live) {
      watch_live_source (self);
    }
  }

  gst_element_set_state (self->pipeline, GST_STATE_NULL);
  g_atomic_int_set (&self->ended, TRUE);
  return GINT_TO_POINTER (ok);
}

/* Adds an element to the end of the chain. */
static gboolean
append (Camera *self, const gchar *factory, const gchar *role, GError **error)
{
  GstElement *element = gst_element_factory_make (factory, role);

  if (element)
    gst_bin_add (GST_BIN (self->pipeline), element);
  if (!element || (self->last && !gst_element_link (self->last, element))) {
    g_set_error (error, GST_CORE_ERROR, GST_CORE_ERROR_MISSING_PLUGIN,
        "the element '%s' is not installed, or does not fit", factory);
    return FALSE;
  }
  self->last = element;
  return TRUE;
}

static gboolean
append_analysis (Camera *self, GError **error)
{
  const CameraEntry *entry = self->entry;

  if (!append (
          self, entry_get (entry, "detector", "cudahog"), "detector", error))
    return FALSE;
  g_object_set (self->last, "cuda-device-id", self->gpu, NULL);
  if (self->gpu < 0)
    gst_util_set_object_arg (G_OBJECT (self->last), "backend", "cpu");

  return entry_configure (entry, self->last, error) &&
      append (self, "detecttrack", "track", error) &&
      entry_configure (entry, self->last, error) &&
      (!entry_get (entry, "zones.config", NULL) ||
          (append (self, "detectzones", "zones", error) &&
              entry_configure (entry, self->last, error)));
}

static gboolean
append_output (Camera *self, GError **error)
{
  const CameraEntry *entry = self->entry;
  gboolean publish = entry_get (entry, "mqtt.host", NULL) != NULL;
  g_autofree gchar *topic = g_strconcat (
      entry_get (entry, "topic-prefix", "cameras"), "/", entry->name, NULL);
  g_autofree gchar *status = g_strconcat (topic, "/status", NULL);

  if (!append (self, "detectjson", "json", error))
    return FALSE;
  g_object_set (self->last, "source", entry->name, NULL);
  g_autoptr (GstPad) frames = gst_element_get_static_pad (self->last, "sink");
  gst_pad_add_probe (frames, GST_PAD_PROBE_TYPE_BUFFER, on_frame, self, NULL);

  if (!append (self, publish ? "detectmqttsink" : "fdsink",
          publish ? "mqtt" : "stdout", error))
    return FALSE;
  g_object_set (self->last, "async", FALSE, "sync", FALSE, NULL);
  if (publish)
    g_object_set (self->last, "topic", topic, "status-topic", status, NULL);
  return entry_configure (entry, self->last, error);
}

Camera *
camera_new (
    const CameraEntry *entry, gint gpu, const gchar *snapshots, GError **error)
{
  g_autoptr (Camera) self = g_new0 (Camera, 1);
  const gchar *place = entry_get (entry, "uri", NULL);

  self->entry = entry;
  self->gpu = gpu;
  self->snapshots = snapshots;
  self->pipeline = gst_pipeline_new (NULL);
  self->uri = strstr (place, "://") ? g_strdup (place)
                                    : gst_filename_to_uri (place, error);
  if (!self->uri || !append (self, "queue", "queue", error))
    return NULL;

  /* A live camera that outruns the detector loses frames, not time. */
  self->live = !g_str_has_prefix (self->uri, "file:");
  self->queue = self->last;
  g_object_set (self->queue, "max-size-buffers", 4, "max-size-bytes", 0, NULL);
  if (self->live)
    gst_util_set_object_arg (G_OBJECT (self->queue), "leaky", "downstream");

  if (!append_analysis (self, error) || !append_output (self, error))
    return NULL;
  return g_steal_pointer (&self);
}

void
camera_free (Camera *self)
{
  gst_object_unref (self->pipeline);
  g_free (self->uri);
  g_free (self);
}

void
camera_start (Camera *self)
{
  self->thread = g_thread_new ("camera", run, self);
}

void
camera_ask_to_stop (Camera *self)
{
  g_atomic_int_set (&self->stopping, TRUE);
}

gboolean
camera_has_ended (Camera *self)
{
  return g_atomic_int_get (&self->ended);
}

gboolean
camera_join (Camera *self)
{
  return GPOINTER_TO_INT (g_thread_join (self->thread));
}

void
camera_print_rate (Camera *self, gdouble seconds)
{
  guint frames = g_atomic_int_get (&self->frames);

  g_printerr ("%s: %.1f frames/s, %u frames\n", self->entry->name,
      (frames - self->frames_at_print) / seconds, frames);
  self->frames_at_print = frames;
}
