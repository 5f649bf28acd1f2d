/* Which frames a camera leaves out when its decoder is behind. A packet is a
 * frame here, and its time is in tenths of a second. */

#include "pipelines/site/backlog.h"

#include <gst/check/gstharness.h>

#define BEYOND_PATIENCE (2100 * G_TIME_SPAN_MILLISECOND)
/* RTP times wrap round in the course of each test. */
#define FIRST_RTP_TIME (G_MAXUINT32 - 100000)

#define KEY 0
#define DELTA GST_BUFFER_FLAG_DELTA_UNIT
#define AFTER_LOSS GST_BUFFER_FLAG_DISCONT

typedef struct {
  Backlog backlog;
  GstHarness *jitter_buffer, *decoder;
} Fixture;

static void
set_up (Fixture *self, gconstpointer data)
{
  backlog_init (&self->backlog);
  self->jitter_buffer = gst_harness_new ("valve");
  self->decoder = gst_harness_new ("identity");
  gst_harness_set_src_caps_str (self->jitter_buffer, "application/x-rtp");
  gst_harness_set_src_caps_str (self->decoder, "video/x-h264");
  /* It passes nothing on by itself, so that the test says what leaves when. */
  g_object_set (self->jitter_buffer->element, "drop", TRUE, NULL);
  backlog_watch_jitter_buffer (&self->backlog, self->jitter_buffer->element);
  backlog_watch_decoder (&self->backlog, self->decoder->element);
}

static void
tear_down (Fixture *self, gconstpointer data)
{
  gst_harness_teardown (self->jitter_buffer);
  gst_harness_teardown (self->decoder);
  backlog_clear (&self->backlog);
}

static GstBuffer *
make_packet (guint time, GstBufferFlags flags)
{
  guint32 header[3] = { 0, GUINT32_TO_BE (FIRST_RTP_TIME + time * 9000), 0 };
  GstBuffer *packet = gst_buffer_new_memdup (header, sizeof header);

  GST_BUFFER_FLAGS (packet) = flags;
  return packet;
}

/* Whether the frame of @time is decoded, once that of @newest has arrived. */
static gboolean
is_decoded (Fixture *self, guint time, guint newest, GstBufferFlags flags)
{
  guint before = gst_harness_buffers_received (self->decoder);
  g_autoptr (GstPad) output =
      gst_element_get_static_pad (self->jitter_buffer->element, "src");

  gst_harness_push (self->jitter_buffer, make_packet (newest, 0));
  gst_pad_push (output, make_packet (time, flags));
  gst_harness_push (self->decoder, gst_harness_pull (self->jitter_buffer));
  return gst_harness_buffers_received (self->decoder) > before;
}

static void
test_staying_behind (Fixture *self, gconstpointer data)
{
  g_assert_true (is_decoded (self, 0, 0, KEY));
  g_assert_true (is_decoded (self, 1, 20, DELTA));
  g_usleep (BEYOND_PATIENCE);
  g_assert_false (is_decoded (self, 2, 40, DELTA));
  g_assert_false (is_decoded (self, 20, 40, KEY));
  g_assert_false (is_decoded (self, 40, 40, DELTA));
  g_assert_true (is_decoded (self, 41, 41, KEY));
  g_assert_true (is_decoded (self, 42, 42, DELTA));
  g_assert_cmpuint (backlog_take_skipped (&self->backlog), ==, 3);
  g_assert_cmpuint (backlog_take_skipped (&self->backlog), ==, 0);
}

static void
test_stalled_network (Fixture *self, gconstpointer data)
{
  g_assert_true (is_decoded (self, 0, 0, KEY));
  g_usleep (BEYOND_PATIENCE);
  g_assert_true (is_decoded (self, 1, 50, DELTA));
  g_assert_true (is_decoded (self, 50, 50, DELTA));
}

static void
test_lost_packets (Fixture *self, gconstpointer data)
{
  g_assert_true (is_decoded (self, 0, 20, KEY));
  g_usleep (BEYOND_PATIENCE);
  g_assert_true (is_decoded (self, 20, 40, DELTA | AFTER_LOSS));
  g_assert_true (is_decoded (self, 21, 40, DELTA));
  g_usleep (BEYOND_PATIENCE);
  g_assert_false (is_decoded (self, 22, 60, DELTA | AFTER_LOSS));
}

static GstFlowReturn
swallow_list (GstPad *pad, GstObject *parent, GstBufferList *list)
{
  gst_buffer_list_unref (list);
  return GST_FLOW_OK;
}

/* A source may hand over all that it has read at once. */
static void
test_packets_in_lists (Fixture *self, gconstpointer data)
{
  GstBufferList *list = gst_buffer_list_new ();

  gst_buffer_list_add (list, make_packet (1, 0));
  gst_buffer_list_add (list, make_packet (40, 0));
  gst_pad_set_chain_list_function (
      GST_PAD_PEER (self->jitter_buffer->srcpad), swallow_list);
  gst_pad_push_list (self->jitter_buffer->srcpad, list);
  g_assert_cmpuint (
      self->backlog.newest, ==, (guint32) (FIRST_RTP_TIME + 40 * 9000));
}

int
main (int argc, char **argv)
{
  gst_init (&argc, &argv);
  g_test_init (&argc, &argv, NULL);
  g_test_add ("/backlog/staying-behind", Fixture, NULL, set_up,
      test_staying_behind, tear_down);
  g_test_add ("/backlog/stalled-network", Fixture, NULL, set_up,
      test_stalled_network, tear_down);
  g_test_add ("/backlog/lost-packets", Fixture, NULL, set_up, test_lost_packets,
      tear_down);
  g_test_add ("/backlog/packets-in-lists", Fixture, NULL, set_up,
      test_packets_in_lists, tear_down);
  return g_test_run ();
}
