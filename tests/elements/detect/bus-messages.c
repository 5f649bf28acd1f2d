/* The messages in which a detector posts its objects. */

#include "tests/support/targets.h"

static void
assert_message (
    Harness *h, const gchar *fields, const gchar *list, const gchar *item)
{
  g_autoptr (GstMessage) message = harness_pop_message (h, GST_MESSAGE_ELEMENT);
  g_autoptr (GstStructure) expected = gst_structure_from_string (fields, NULL);
  const GstStructure *actual = gst_message_get_structure (message);
  const GValue *items = gst_structure_get_value (actual, list);

  fail_unless (gst_structure_is_subset (actual, expected));
  assert_equals_int (gst_value_list_get_size (items), item ? 1 : 0);
  if (item) {
    g_autoptr (GstStructure) first = gst_structure_from_string (item, NULL);

    fail_unless (gst_structure_is_subset (
        gst_value_get_structure (gst_value_list_get_value (items, 0)), first));
  }
}

GST_START_TEST (messages_describe_every_frame)
{
  Harness *h = harness_new ("%s", square_detector (HAAR, "name=d"));
  GObject *detector = G_OBJECT (harness_get (h, "d"));
  GstSegment segment;

  find_target (h, 8, 8, TARGET);
  fail_if (harness_pop_message (h, GST_MESSAGE_ELEMENT));

  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.base = 5;
  segment.time = 7;
  gst_harness_push_event (h->gst, gst_event_new_segment (&segment));
  gst_util_set_object_arg (detector, "messages", "facedetect");
  find_target (h, 24, 8, TARGET);
  assert_message (h,
      "facedetect, timestamp=(guint64)40000000, duration=(guint64)40000000, "
      "stream-time=(guint64)40000007, running-time=(guint64)40000005",
      "faces", "face, x=(uint)24, y=(uint)8, width=(uint)16, height=(uint)16");
  find_boxes (h, new_ground_frame (h));
  assert_message (h, "facedetect", "faces", NULL);

  gst_util_set_object_arg (detector, "messages", "detections");
  g_object_set (detector, "label", "caf\xe9", NULL);
  find_target (h, 24, 8, TARGET);
  assert_message (h, "detections, scanned=true", "objects",
      "object, id=0, label=\"caf\xef\xbf\xbd\", x=(uint)24, neighbors=(uint)1");
  harness_free (h);
}
GST_END_TEST;

static void
add_tests (TCase *tests)
{
  tcase_add_test (tests, messages_describe_every_frame);
}

SUITE_MAIN (add_tests)
