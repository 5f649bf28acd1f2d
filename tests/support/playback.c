#include "tests/support/playback.h"

GstElement *
playback_new (const gchar *format, ...)
{
  g_autoptr (GError) error = NULL;
  va_list arguments;

  va_start (arguments, format);
  g_autofree gchar *line = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  GstElement *pipeline = gst_parse_launch (line, &error);

  if (error)
    fail ("%s: %s", line, error->message);
  return gst_object_ref_sink (pipeline);
}

void
playback_await_preroll (GstElement *pipeline)
{
  assert_equals_int (gst_element_get_state (
                         pipeline, NULL, NULL, PATIENCE_SECONDS * GST_SECOND),
      GST_STATE_CHANGE_SUCCESS);
}

/* Returns the text of the error, or NULL for EOS. */
static const gchar *
await_end (GstElement *pipeline)
{
  g_autoptr (GstMessage) end = gst_bus_timed_pop_filtered (pipeline->bus,
      PATIENCE_SECONDS * GST_SECOND, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);

  fail_unless (end, "the pipeline did not end");
  return GST_MESSAGE_TYPE (end) == GST_MESSAGE_EOS ? NULL : message_text (end);
}

void
playback_await_eos (GstElement *pipeline)
{
  const gchar *error = await_end (pipeline);

  if (error)
    fail ("%s", error);
}

const gchar *
playback_await_error (GstElement *pipeline)
{
  const gchar *error = await_end (pipeline);

  fail_unless (error, "the pipeline ended without an error");
  return error;
}

void
playback_end_stream (GstElement *pipeline)
{
  playback_await_preroll (pipeline);
  fail_unless (gst_element_send_event (pipeline, gst_event_new_eos ()));
  playback_await_eos (pipeline);
}

static GstPadProbeReturn
append_bytes (GstPad *pad, GstPadProbeInfo *info, gpointer text)
{
  GstMapInfo map;

  gst_buffer_map (info->data, &map, GST_MAP_READ);
  g_string_append_len (text, (const gchar *) map.data, map.size);
  gst_buffer_unmap (info->data, &map);
  return GST_PAD_PROBE_OK;
}

gchar *
playback_to_text (GstElement *pipeline)
{
  GString *text = g_string_new (NULL);

  gst_pad_add_probe (element_named (pipeline, "out")->sinkpads->data,
      GST_PAD_PROBE_TYPE_BUFFER, append_bytes, text, NULL);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  playback_await_eos (pipeline);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  return g_string_free (text, FALSE);
}

GstElement *
element_named (GstElement *root, const gchar *name)
{
  if (g_str_equal (GST_OBJECT_NAME (root), name))
    return root;

  GstElement *element = gst_bin_get_by_name (GST_BIN (root), name);

  fail_unless (element, "no element is named %s", name);
  gst_object_unref (element);
  return element;
}

guint64
element_stat (GstElement *root, const gchar *name, const gchar *field)
{
  g_autoptr (GstStructure) stats = NULL;
  guint64 value = 0;

  g_object_get (element_named (root, name), "stats", &stats, NULL);
  fail_unless (gst_structure_get_uint64 (stats, field, &value));
  return value;
}

const gchar *
message_text (GstMessage *message)
{
  g_autoptr (GError) error = NULL;

  fail_unless (gst_structure_get (gst_message_get_structure (message), "gerror",
      G_TYPE_ERROR, &error, NULL));
  return g_intern_string (error->message);
}
