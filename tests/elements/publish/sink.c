#include "tests/elements/publish/sink.h"

#define PATIENCE_SECONDS 60
#define REPORTS (GST_MESSAGE_ERROR | GST_MESSAGE_WARNING | GST_MESSAGE_INFO)

Sink *
sink_new (const Broker *broker, const gchar *properties)
{
  Sink *self = g_new0 (Sink, 1);
  g_autoptr (GString) line = g_string_new (NULL);

  g_string_printf (line, "detectmqttsink port=%u topic=t %s %s", broker->port,
      strstr (properties, "host=") ? "" : "host=127.0.0.1", properties);
  g_string_replace (line, "@", broker->folder, 0);
  self->element = gst_object_ref_sink (gst_parse_launch (line->str, NULL));
  self->bus = gst_bus_new ();
  gst_element_set_bus (self->element, self->bus);
  return self;
}

Sink *
sink_new_playing (const Broker *broker, const gchar *properties)
{
  Sink *self = sink_new (broker, properties);

  self->harness = gst_harness_new_with_element (self->element, "sink", NULL);
  gst_harness_play (self->harness);
  gst_harness_set_src_caps_str (self->harness, "application/x-ndjson");
  return self;
}

void
sink_free (Sink *self)
{
  if (self->harness)
    gst_harness_teardown (self->harness);
  gst_element_set_state (self->element, GST_STATE_NULL);
  gst_bus_set_flushing (self->bus, TRUE);
  gst_object_unref (self->element);
  gst_object_unref (self->bus);
  g_free (self);
}

static void
push (Sink *self, const gchar *kind, guint number, GstBufferFlags flags)
{
  gchar *line = g_strdup_printf ("%s %u\n", kind, number);
  GstBuffer *buffer = gst_buffer_new_wrapped (line, strlen (line));

  GST_BUFFER_FLAG_SET (buffer, flags);
  assert_equals_int (gst_harness_push (self->harness, buffer), GST_FLOW_OK);
}

void
sink_push_frame (Sink *self, guint number)
{
  push (self, "frame", number, GST_BUFFER_FLAG_DROPPABLE);
}

void
sink_push_event (Sink *self, guint number)
{
  push (self, "event", number, 0);
}

guint64
sink_get (Sink *self, const gchar *property)
{
  g_auto (GValue) value = G_VALUE_INIT;

  g_value_init (&value, G_TYPE_UINT64);
  g_object_get_property (G_OBJECT (self->element), property, &value);
  return g_value_get_uint64 (&value);
}

void
sink_wait_for (Sink *self, const gchar *property, guint64 value)
{
  for (guint i = 0; sink_get (self, property) != value; i++) {
    fail_if (i == PATIENCE_SECONDS * 100, "%s is %" G_GUINT64_FORMAT, property,
        sink_get (self, property));
    g_usleep (10 * G_TIME_SPAN_MILLISECOND);
  }
}

static gchar *
describe (GstMessage *message)
{
  g_autoptr (GError) error = NULL;

  gst_structure_get (gst_message_get_structure (message), "gerror",
      G_TYPE_ERROR, &error, NULL);
  return g_strdup (error->message);
}

void
sink_expect (Sink *self, GstMessageType type, const gchar *words)
{
  g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (
      self->bus, PATIENCE_SECONDS * GST_SECOND, REPORTS);

  fail_unless (message, "no message about '%s'", words);
  g_autofree gchar *text = describe (message);
  fail_unless (GST_MESSAGE_TYPE (message) == type && strstr (text, words),
      "expected '%s', got the %s '%s'", words, GST_MESSAGE_TYPE_NAME (message),
      text);
}

void
sink_expect_silence (Sink *self)
{
  g_autoptr (GstMessage) message = gst_bus_pop_filtered (self->bus, REPORTS);

  if (message)
    ck_abort_msg ("unexpected: %s", describe (message));
}
