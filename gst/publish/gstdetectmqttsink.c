/**
 * SECTION:element-detectmqttsink
 * @title: detectmqttsink
 * @see_also: detectjson
 *
 * Publishes each line from detectjson as one MQTT message. A slow or dead
 * broker never holds up the video: lines wait in a bounded queue, which drops
 * those without events first.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 filesrc location=video.avi ! decodebin ! cudahaar ! detectjson
 * source=gate ! detectmqttsink host=localhost topic=cameras/gate
 * ]|
 */

#include <gst/base/gstbasesink.h>

#include "gst/base/gstdetectproperties.h"
#include "gst/publish/mqtt-publisher.h"
#include "gst/base/gstdetectelement.h"

#define DROP_REPORT_INTERVAL (10 * G_TIME_SPAN_SECOND)

G_DECLARE_FINAL_TYPE (
    GstDetectMqttSink, gst_detect_mqtt_sink, GST, DETECT_MQTT_SINK, GstBaseSink)

struct _GstDetectMqttSink {
  GstBaseSink parent;

  /* Under the object lock. */
  GstDetectMqttSettings settings;
  gboolean events_only;
  guint eos_timeout;
  GstDetectMqttPublisher *publisher; /* kept after a stop, for its counts */
  GstDetectMqttStatus status; /* as last asked for */

  guint64 reported_drops;
  gint64 next_drop_report;
};

G_DEFINE_TYPE (GstDetectMqttSink, gst_detect_mqtt_sink, GST_TYPE_BASE_SINK);
GST_ELEMENT_REGISTER_DEFINE (detectmqttsink, "detectmqttsink", GST_RANK_NONE,
    gst_detect_mqtt_sink_get_type ());

#define GST_CAT_DEFAULT gst_detect_category_of (self)
#define FIELD(name) G_STRUCT_OFFSET (GstDetectMqttSink, name)

static const struct {
  const gchar *name, *nick, *initial, *blurb;
} text_properties[GST_DETECT_MQTT_N_TEXTS] = {
  [GST_DETECT_MQTT_HOST] = { "host", "Host", "localhost",
      "Name or address of the MQTT broker" },
  [GST_DETECT_MQTT_TOPIC] = { "topic", "Topic", "cudadetect",
      "Topic that the lines are published to, such as cameras/gate" },
  [GST_DETECT_MQTT_STATUS_TOPIC] = { "status-topic", "Status topic", NULL,
      "Topic that retains \"online\" while connected, and otherwise "
      "\"offline\", which is also the last will" },
  [GST_DETECT_MQTT_CLIENT_ID] = { "client-id", "Client id", NULL,
      "MQTT client identifier, unique on the broker (unset = a random one)" },
  [GST_DETECT_MQTT_USERNAME] = { "username", "User name", NULL,
      "User name to log in with (unset = anonymous)" },
  [GST_DETECT_MQTT_PASSWORD] = { "password", "Password", NULL,
      "Password to log in with; password-file keeps it off the command line" },
  [GST_DETECT_MQTT_PASSWORD_FILE] = { "password-file", "Password file", NULL,
      "File whose first line is the password" },
  [GST_DETECT_MQTT_CA_FILE] = { "ca-file", "CA file", NULL,
      "PEM file of the authorities to trust in place of the system's; turns "
      "TLS on" },
  [GST_DETECT_MQTT_CERT_FILE] = { "cert-file", "Certificate file", NULL,
      "PEM file of a client certificate to show the broker; turns TLS on" },
  [GST_DETECT_MQTT_KEY_FILE] = { "key-file", "Key file", NULL,
      "PEM file of the unencrypted private key for cert-file" },
};

static GstStaticPadTemplate sink_template = GST_STATIC_PAD_TEMPLATE ("sink",
    GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS ("application/x-ndjson"));

static void
report_drops (GstDetectMqttSink *self)
{
  GstDetectOutboxCounts counts =
      gst_detect_mqtt_publisher_status (self->publisher).counts;
  guint64 drops = counts.dropped_frames + counts.dropped_events;

  if (drops == self->reported_drops)
    return;
  self->reported_drops = drops;
  self->next_drop_report = g_get_monotonic_time () + DROP_REPORT_INTERVAL;
  GST_ELEMENT_WARNING_WITH_DETAILS (self, RESOURCE, WRITE,
      ("Lines that the MQTT broker did not take in time have been dropped: "
       "so far %" G_GUINT64_FORMAT " with events, and %" G_GUINT64_FORMAT
       " without.",
          counts.dropped_events, counts.dropped_frames),
      (NULL),
      ("dropped-frames", G_TYPE_UINT64, counts.dropped_frames, "dropped-events",
          G_TYPE_UINT64, counts.dropped_events, NULL));
}

static gboolean
complete_settings (
    GstDetectMqttSink *self, GstDetectMqttSettings *settings, GError **error)
{
  GST_OBJECT_LOCK (self);
  gst_detect_mqtt_settings_copy (&self->settings, settings);
  GST_OBJECT_UNLOCK (self);
  return gst_detect_mqtt_settings_complete (settings, error);
}

static gchar *
gst_detect_mqtt_sink_check_settings (GstDetectMqttSink *self)
{
  g_auto (GstDetectMqttSettings) settings = { 0 };
  g_autoptr (GError) error = NULL;

  return complete_settings (self, &settings, &error)
      ? NULL
      : g_strdup (error->message);
}

static gboolean
gst_detect_mqtt_sink_retain (
    GstDetectMqttSink *self, const gchar *topic, const gchar *text)
{
  GST_OBJECT_LOCK (self);
  gboolean taken = self->publisher && gst_detect_mqtt_is_topic (topic);
  if (taken)
    gst_detect_mqtt_publisher_retain (self->publisher, topic, text ? text : "");
  GST_OBJECT_UNLOCK (self);
  return taken;
}

static gboolean
start_publishing (GstDetectMqttSink *self)
{
  g_auto (GstDetectMqttSettings) settings = { 0 };
  g_autoptr (GError) error = NULL;
  GstDetectMqttPublisher *publisher = NULL;

  if (complete_settings (self, &settings, &error))
    publisher =
        gst_detect_mqtt_publisher_start (GST_ELEMENT (self), &settings, &error);
  if (!publisher) {
    GST_DETECT_POST_ERROR (self, error);
    return FALSE;
  }

  GST_OBJECT_LOCK (self);
  g_clear_pointer (&self->publisher, gst_detect_mqtt_publisher_unref);
  self->publisher = publisher;
  GST_OBJECT_UNLOCK (self);
  self->reported_drops = 0;
  self->next_drop_report = 0;
  return TRUE;
}

/* The base class's start and stop come below READY, where settings may still
 * change. */
static GstStateChangeReturn
gst_detect_mqtt_sink_change_state (GstElement *element, GstStateChange change)
{
  GstDetectMqttSink *self = GST_DETECT_MQTT_SINK (element);

  if (change == GST_STATE_CHANGE_READY_TO_PAUSED && !start_publishing (self))
    return GST_STATE_CHANGE_FAILURE;

  GstStateChangeReturn result =
      GST_ELEMENT_CLASS (gst_detect_mqtt_sink_parent_class)
          ->change_state (element, change);

  if (change == GST_STATE_CHANGE_PAUSED_TO_READY ||
      (change == GST_STATE_CHANGE_READY_TO_PAUSED &&
          result == GST_STATE_CHANGE_FAILURE)) {
    gst_detect_mqtt_publisher_stop (self->publisher);
    report_drops (self);
  }
  return result;
}

static GstFlowReturn
gst_detect_mqtt_sink_render (GstBaseSink *sink, GstBuffer *buffer)
{
  GstDetectMqttSink *self = GST_DETECT_MQTT_SINK (sink);
  gboolean has_events =
      !GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_DROPPABLE);
  GstMapInfo map;

  GST_OBJECT_LOCK (self);
  gboolean wanted = has_events || !self->events_only;
  GST_OBJECT_UNLOCK (self);

  if (g_get_monotonic_time () >= self->next_drop_report)
    report_drops (self);
  if (!wanted || gst_buffer_get_size (buffer) == 0)
    return GST_FLOW_OK;

  if (!gst_buffer_map (buffer, &map, GST_MAP_READ)) {
    GST_ELEMENT_ERROR (self, RESOURCE, READ, ("Cannot read a line."), (NULL));
    return GST_FLOW_ERROR;
  }
  gsize size = map.size - (map.data[map.size - 1] == '\n');
  gboolean added = gst_detect_mqtt_publisher_add (
      self->publisher, (const gchar *) map.data, size, has_events);
  gst_buffer_unmap (buffer, &map);
  return added ? GST_FLOW_OK : GST_FLOW_ERROR;
}

static GstFlowReturn
drain (GstDetectMqttSink *self)
{
  GstFlowReturn flow;

  GST_OBJECT_LOCK (self);
  guint timeout = self->eos_timeout;
  GST_OBJECT_UNLOCK (self);
  gint64 deadline = g_get_monotonic_time () + timeout * G_TIME_SPAN_MILLISECOND;

  /* A pause interrupts the wait too, but only a flush or a stop ends it. */
  while ((flow = gst_detect_mqtt_publisher_drain (self->publisher, deadline)) ==
      GST_FLOW_FLUSHING) {
    flow = gst_base_sink_wait_preroll (GST_BASE_SINK (self));
    if (flow != GST_FLOW_OK)
      return flow;
  }

  report_drops (self);
  guint left = gst_detect_mqtt_publisher_status (self->publisher).counts.queued;
  if (flow == GST_FLOW_OK && left > 0)
    GST_ELEMENT_WARNING (self, RESOURCE, WRITE,
        ("The MQTT broker has not taken the last %u lines, %u ms after the "
         "end of the stream.",
            left, timeout),
        (NULL));
  return flow;
}

static GstFlowReturn
gst_detect_mqtt_sink_wait_event (GstBaseSink *sink, GstEvent *event)
{
  GstFlowReturn flow = GST_BASE_SINK_CLASS (gst_detect_mqtt_sink_parent_class)
                           ->wait_event (sink, event);

  if (flow != GST_FLOW_OK || GST_EVENT_TYPE (event) != GST_EVENT_EOS)
    return flow;
  return drain (GST_DETECT_MQTT_SINK (sink));
}

static gboolean
set_interrupted (GstBaseSink *sink, gboolean interrupted)
{
  GstDetectMqttSink *self = GST_DETECT_MQTT_SINK (sink);

  GST_OBJECT_LOCK (self);
  if (self->publisher)
    gst_detect_mqtt_publisher_interrupt (self->publisher, interrupted);
  GST_OBJECT_UNLOCK (self);
  return TRUE;
}

static gboolean
gst_detect_mqtt_sink_unlock (GstBaseSink *sink)
{
  return set_interrupted (sink, TRUE);
}

static gboolean
gst_detect_mqtt_sink_unlock_stop (GstBaseSink *sink)
{
  return set_interrupted (sink, FALSE);
}

static void
get_status (gpointer element, GParamSpec *pspec, GValue *value)
{
  GstDetectMqttSink *self = element;

  if (self->publisher)
    self->status = gst_detect_mqtt_publisher_status (self->publisher);
  gst_detect_property_load (self, pspec, value);
}

static void
gst_detect_mqtt_sink_finalize (GObject *object)
{
  GstDetectMqttSink *self = GST_DETECT_MQTT_SINK (object);

  g_clear_pointer (&self->publisher, gst_detect_mqtt_publisher_unref);
  gst_detect_clear_properties (self);
  G_OBJECT_CLASS (gst_detect_mqtt_sink_parent_class)->finalize (object);
}

static void
install_settings (GObjectClass *klass)
{
  /* What cannot be read stays out of notifications, logs and graphs too. */
  for (guint i = 0; i < GST_DETECT_MQTT_N_TEXTS; i++)
    gst_detect_add_property (klass,
        FIELD (settings.texts) + i * sizeof (gchar *),
        g_param_spec_string (text_properties[i].name, text_properties[i].nick,
            text_properties[i].blurb, text_properties[i].initial,
            i == GST_DETECT_MQTT_PASSWORD
                ? GST_DETECT_PARAM_READY & ~G_PARAM_READABLE
                : GST_DETECT_PARAM_READY));

  gst_detect_add_property (klass, FIELD (settings.port),
      g_param_spec_uint ("port", "Port",
          "TCP port of the broker (0 = 1883, or 8883 with TLS)", 0, G_MAXUINT16,
          0, GST_DETECT_PARAM_READY));
  gst_detect_add_property (klass, FIELD (settings.tls),
      g_param_spec_boolean ("tls", "TLS",
          "Encrypt the connection, and verify the broker's certificate and "
          "name",
          FALSE, GST_DETECT_PARAM_READY));
  gst_detect_add_property (klass, FIELD (settings.qos),
      g_param_spec_uint ("mqtt-qos", "MQTT QoS",
          "MQTT quality of service: with 1 or 2 an event is sent until the "
          "broker confirms it, with 0 only once",
          0, 2, 1, GST_DETECT_PARAM_READY));
  gst_detect_add_property (klass, FIELD (settings.keep_alive),
      g_param_spec_uint ("keep-alive", "Keep alive",
          "Seconds of silence after which the broker is pinged; as long again "
          "without an answer ends the connection",
          5, G_MAXUINT16, 30, GST_DETECT_PARAM_READY));
  gst_detect_add_property (klass, FIELD (settings.max_queued),
      g_param_spec_uint ("max-queued", "Most lines queued",
          "Lines that may wait for the broker; beyond that the oldest without "
          "events is dropped, or else the oldest",
          1, G_MAXINT, 10000, GST_DETECT_PARAM_READY));
  GST_DETECT_PROPERTY (boolean, events_only, "events-only", "Events only",
      "Publish only the lines that have events, instead of every frame's",
      FALSE);
  GST_DETECT_PROPERTY (uint, eos_timeout, "eos-timeout", "EOS timeout",
      "Milliseconds to wait at the end of the stream for the broker to "
      "take the queued lines",
      0, G_MAXUINT, 5000);
}

static void
install_status (GObjectClass *klass)
{
  gst_detect_add_property_full (klass, FIELD (status.connected), NULL,
      get_status,
      g_param_spec_boolean ("connected", "Connected",
          "Whether the broker has accepted the present connection", FALSE,
          GST_DETECT_PARAM_READ_ONLY));
  gst_detect_add_property_full (klass, FIELD (status.counts.queued), NULL,
      get_status,
      g_param_spec_uint ("queued", "Queued",
          "Lines that wait to be sent or to be confirmed", 0, G_MAXUINT, 0,
          GST_DETECT_PARAM_READ_ONLY));
  gst_detect_add_property_full (klass, FIELD (status.counts.published), NULL,
      get_status,
      g_param_spec_uint64 ("published", "Published",
          "Lines that the broker has taken since the start", 0, G_MAXUINT64, 0,
          GST_DETECT_PARAM_READ_ONLY));
  gst_detect_add_property_full (klass, FIELD (status.counts.dropped_frames),
      NULL, get_status,
      g_param_spec_uint64 ("dropped-frames", "Dropped frames",
          "Lines without events that were dropped since the start", 0,
          G_MAXUINT64, 0, GST_DETECT_PARAM_READ_ONLY));
  gst_detect_add_property_full (klass, FIELD (status.counts.dropped_events),
      NULL, get_status,
      g_param_spec_uint64 ("dropped-events", "Dropped events",
          "Lines with events that were dropped since the start", 0, G_MAXUINT64,
          0, GST_DETECT_PARAM_READ_ONLY));
}

static void
gst_detect_mqtt_sink_class_init (GstDetectMqttSinkClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstBaseSinkClass *sink_class = GST_BASE_SINK_CLASS (klass);

  object_class->finalize = gst_detect_mqtt_sink_finalize;
  install_settings (object_class);
  install_status (object_class);

  /**
   * GstDetectMqttSink::retain:
   * @topic: another topic than that of the lines
   * @text: (nullable): what the broker is to retain; empty to delete the topic
   *
   * Returns: %FALSE for a bad topic, or if the element has not started
   */
  g_signal_new_class_handler ("retain", G_TYPE_FROM_CLASS (klass),
      G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION,
      G_CALLBACK (gst_detect_mqtt_sink_retain), NULL, NULL, NULL,
      G_TYPE_BOOLEAN, 2, G_TYPE_STRING, G_TYPE_STRING);

  /**
   * GstDetectMqttSink::check-settings:
   *
   * Returns: (nullable): what would keep the element from starting
   */
  g_signal_new_class_handler ("check-settings", G_TYPE_FROM_CLASS (klass),
      G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION,
      G_CALLBACK (gst_detect_mqtt_sink_check_settings), NULL, NULL, NULL,
      G_TYPE_STRING, 0);

  gst_detect_describe_element (klass, "detectmqttsink", "MQTT result sink",
      "Sink/Network", "Publishes the lines of detectjson to an MQTT broker");
  gst_element_class_add_static_pad_template (element_class, &sink_template);

  element_class->change_state = gst_detect_mqtt_sink_change_state;
  sink_class->render = gst_detect_mqtt_sink_render;
  sink_class->wait_event = gst_detect_mqtt_sink_wait_event;
  sink_class->unlock = gst_detect_mqtt_sink_unlock;
  sink_class->unlock_stop = gst_detect_mqtt_sink_unlock_stop;
}

static void
gst_detect_mqtt_sink_init (GstDetectMqttSink *self)
{
  gst_base_sink_set_sync (GST_BASE_SINK (self), FALSE);
  gst_detect_init_properties (self);
  self->settings.random_id = (guint64) g_random_int () << 32 | g_random_int ();
}
