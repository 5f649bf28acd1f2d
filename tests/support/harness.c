#include "tests/support/harness.h"

#include "tests/support/playback.h"

Harness *
harness_new_stopped (const gchar *line)
{
  g_autoptr (GError) error = NULL;
  GstElement *element = gst_parse_bin_from_description_full (line, TRUE, NULL,
      GST_PARSE_FLAG_NO_SINGLE_ELEMENT_BINS | GST_PARSE_FLAG_PLACE_IN_BIN,
      &error);

  if (error)
    fail ("%s: %s", line, error->message);

  Harness *h = g_new0 (Harness, 1);

  h->element = gst_object_ref_sink (element);
  h->bus = gst_bus_new ();
  gst_element_set_bus (h->element, h->bus);
  return h;
}

Harness *
harness_new_for (const GstVideoInfo *info, const gchar *line)
{
  Harness *h = harness_new_stopped (line);

  harness_start (h, gst_video_info_to_caps (info));
  return h;
}

Harness *
harness_new (const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree gchar *line = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  Harness *h = harness_new_stopped (line);

  harness_start (h,
      gst_caps_from_string (
          "video/x-raw,format=GRAY8,width=96,height=64,framerate=25/1"));
  return h;
}

/* Moves what the bus has into the queue. A filtered pop would throw away the
 * messages before its match, errors too. */
static void
read_bus (Harness *h)
{
  GstMessage *message;

  while ((message = gst_bus_pop (h->bus)))
    g_queue_push_tail (&h->messages, message);
}

static void
expect_none (Harness *h, GstMessageType types)
{
  g_autoptr (GstMessage) message = harness_pop_message (h, types);

  if (message)
    fail ("unexpected %s: %s", GST_MESSAGE_TYPE_NAME (message),
        message_text (message));
}

void
harness_free (Harness *h)
{
  expect_none (h, HARNESS_PROBLEMS);
  harness_ignore_messages (h);
  harness_stop (h);
  gst_object_unref (h->element);
  gst_object_unref (h->bus);
  g_free (h);
}

void
harness_start (Harness *h, GstCaps *caps)
{
  h->gst = gst_harness_new_with_element (
      h->element, "sink", h->element->numsrcpads > 0 ? "src" : NULL);
  harness_set_caps (h, caps);
}

void
harness_fail_to_start (Harness *h)
{
  assert_equals_int (gst_element_set_state (h->element, GST_STATE_PAUSED),
      GST_STATE_CHANGE_FAILURE);
  gst_element_set_state (h->element, GST_STATE_NULL);
}

void
harness_stop (Harness *h)
{
  g_clear_pointer (&h->gst, gst_harness_teardown);
  gst_element_set_state (h->element, GST_STATE_NULL);
}

GstElement *
harness_get (Harness *h, const gchar *name)
{
  return element_named (h->element, name);
}

guint64
harness_stat (Harness *h, const gchar *name, const gchar *field)
{
  return element_stat (h->element, name, field);
}

void
harness_set_caps (Harness *h, GstCaps *caps)
{
  if (gst_structure_has_name (
          gst_caps_get_structure (caps, 0), "video/x-raw")) {
    fail_unless (gst_video_info_from_caps (&h->info, caps));
    if (h->info.fps_n > 0)
      h->pts_step = GST_SECOND * h->info.fps_d / h->info.fps_n;
  }
  gst_harness_set_src_caps (h->gst, caps);
}

void
harness_set_video (
    Harness *h, const gchar *format, gint width, gint height, const gchar *more)
{
  harness_set_caps (h,
      gst_caps_from_string (text_printf (
          "video/x-raw,format=%s,width=%d,height=%d,framerate=%d/%d%s", format,
          width, height, h->info.fps_n, h->info.fps_d, more)));
}

GstBuffer *
harness_stamp (Harness *h, GstBuffer *frame)
{
  GST_BUFFER_PTS (frame) = h->next_pts;
  if (GST_CLOCK_TIME_IS_VALID (h->next_pts))
    h->next_pts += h->pts_step;
  return frame;
}

GstBuffer *
harness_pull (Harness *h)
{
  /* This gives up after a minute. */
  GstBuffer *buffer = gst_harness_pull (h->gst);

  if (!buffer) {
    expect_none (h, GST_MESSAGE_ERROR);
    fail ("no buffer came out");
  }
  return buffer;
}

GstBuffer *
harness_pass (Harness *h, GstBuffer *buffer)
{
  GstFlowReturn flow = gst_harness_push (h->gst, buffer);

  if (flow != GST_FLOW_OK) {
    expect_none (h, GST_MESSAGE_ERROR);
    fail ("the push returned %s", gst_flow_get_name (flow));
  }
  return harness_pull (h);
}

void
harness_flush (Harness *h)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_harness_push_event (h->gst, gst_event_new_flush_start ());
  gst_harness_push_event (h->gst, gst_event_new_flush_stop (TRUE));
  fail_unless (
      gst_harness_push_event (h->gst, gst_event_new_segment (&segment)));
}

gboolean
harness_push_eos (Harness *h)
{
  return gst_harness_push_event (h->gst, gst_event_new_eos ());
}

GstMessage *
harness_pop_message (Harness *h, GstMessageType types)
{
  read_bus (h);
  for (GList *link = h->messages.head; link; link = link->next) {
    GstMessage *message = link->data;

    if (!GST_MESSAGE_TYPE_IS_EXTENDED (message) && (message->type & types)) {
      g_queue_delete_link (&h->messages, link);
      return message;
    }
  }
  return NULL;
}

GstMessage *
harness_await_message (Harness *h, GstMessageType types)
{
  GstMessage *message;

  while (!(message = harness_pop_message (h, types))) {
    message = gst_bus_timed_pop (h->bus, PATIENCE_SECONDS * GST_SECOND);
    fail_unless (message, "the awaited message did not come");
    g_queue_push_tail (&h->messages, message);
  }
  return message;
}

/* Takes @report, which may be NULL. */
static const gchar *
check_report (GstMessage *report, GstMessageType type, const gchar *words)
{
  fail_unless (report, "no message about '%s'", words);

  const gchar *text = message_text (report);

  fail_unless (GST_MESSAGE_TYPE (report) == type && strstr (text, words),
      "expected the %s '%s', got the %s '%s'", gst_message_type_get_name (type),
      words, GST_MESSAGE_TYPE_NAME (report), text);
  gst_message_unref (report);
  return text;
}

const gchar *
harness_expect (Harness *h, GstMessageType type, const gchar *words)
{
  return check_report (harness_pop_message (h, HARNESS_REPORTS), type, words);
}

void
harness_await (Harness *h, GstMessageType type, const gchar *words)
{
  check_report (harness_await_message (h, HARNESS_REPORTS), type, words);
}

void
harness_expect_silence (Harness *h)
{
  expect_none (h, HARNESS_REPORTS);
}

void
harness_ignore_messages (Harness *h)
{
  gst_bus_set_flushing (h->bus, TRUE);
  g_queue_clear_full (&h->messages, (GDestroyNotify) gst_message_unref);
}
