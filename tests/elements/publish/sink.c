#include "tests/elements/publish/sink.h"

Broker *broker;

static void
make_broker (void)
{
  broker = broker_new ();
}

static void
free_broker (void)
{
  g_clear_pointer (&broker, broker_free);
}

void
add_broker_fixture (TCase *tests)
{
  broker_require ();
  tcase_add_checked_fixture (tests, make_broker, free_broker);
}

Harness *
new_sink (const gchar *properties)
{
  g_autoptr (GString) line = g_string_new (NULL);

  g_string_printf (line, "detectmqttsink port=%u topic=t %s %s", broker->port,
      strstr (properties, "host=") ? "" : "host=127.0.0.1", properties);
  g_string_replace (line, "@", broker->folder, 0);
  /* The default is a few seconds, which a busy machine may need. */
  if (!strstr (properties, "eos-timeout="))
    g_string_append_printf (line, " eos-timeout=%d", PATIENCE_SECONDS * 1000);
  return harness_new_stopped (line->str);
}

Harness *
start_sink (const gchar *properties)
{
  Harness *h = new_sink (properties);

  harness_start (h, gst_caps_new_empty_simple ("application/x-ndjson"));
  return h;
}

static void
push (Harness *h, const gchar *kind, guint number, GstBufferFlags flags)
{
  gchar *line = g_strdup_printf ("%s %u\n", kind, number);
  GstBuffer *buffer = gst_buffer_new_wrapped (line, strlen (line));

  GST_BUFFER_FLAG_SET (buffer, flags);
  assert_equals_int (gst_harness_push (h->gst, buffer), GST_FLOW_OK);
}

void
push_frame_line (Harness *h, guint number)
{
  push (h, "frame", number, GST_BUFFER_FLAG_DROPPABLE);
}

void
push_event_line (Harness *h, guint number)
{
  push (h, "event", number, 0);
}

guint64
sink_count (Harness *h, const gchar *property)
{
  g_auto (GValue) value = G_VALUE_INIT;

  g_value_init (&value, G_TYPE_UINT64);
  g_object_get_property (G_OBJECT (h->element), property, &value);
  return g_value_get_uint64 (&value);
}
