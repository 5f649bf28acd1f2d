#include "tests/elements/scene/harness.h"

#include <string.h>

#include "tests/support/backend.h"

#define TROUBLE (GST_MESSAGE_ERROR | GST_MESSAGE_WARNING)

TestRig *
test_rig_new (const gchar *line)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GstElement) bin =
      gst_object_ref_sink (gst_parse_bin_from_description (line, TRUE, &error));
  TestRig *rig = g_new0 (TestRig, 1);

  g_assert_no_error (error);
  rig->element = gst_bin_get_by_name (GST_BIN (bin), "subject");
  gst_util_set_object_arg (
      G_OBJECT (rig->element), "backend", test_backend_name ());
  rig->bus = gst_bus_new ();
  gst_element_set_bus (bin, rig->bus);
  rig->harness = gst_harness_new_with_element (bin, "sink", "src");
  return rig;
}

void
test_rig_free (TestRig *rig)
{
  g_assert_null (gst_bus_pop_filtered (rig->bus, TROUBLE));
  gst_bus_set_flushing (rig->bus, TRUE);
  gst_harness_teardown (rig->harness);
  gst_object_unref (rig->element);
  gst_object_unref (rig->bus);
  g_free (rig);
}

void
test_rig_set_video (
    TestRig *rig, GstVideoFormat format, gint width, gint height)
{
  gst_video_info_set_format (&rig->info, format, width, height);
  rig->info.fps_n = TEST_RIG_RATE;
  gst_harness_set_src_caps (rig->harness, gst_video_info_to_caps (&rig->info));
}

GstBuffer *
test_rig_new_frame (TestRig *rig, guint8 value)
{
  GstBuffer *frame = gst_buffer_new_and_alloc (rig->info.size);

  gst_buffer_memset (frame, 0, value, rig->info.size);
  return frame;
}

GstBuffer *
test_rig_pass (TestRig *rig, GstBuffer *frame)
{
  GST_BUFFER_PTS (frame) = rig->next_pts;
  if (GST_CLOCK_TIME_IS_VALID (rig->next_pts))
    rig->next_pts += GST_SECOND / TEST_RIG_RATE;
  g_assert_cmpint (gst_harness_push (rig->harness, frame), ==, GST_FLOW_OK);
  frame = gst_harness_pull (rig->harness);
  g_assert_nonnull (frame);
  return frame;
}

void
test_rig_expect (TestRig *rig, GstMessageType type, const gchar *text)
{
  g_autoptr (GstMessage) message = gst_bus_pop_filtered (rig->bus, TROUBLE);
  g_autoptr (GError) error = NULL;

  g_assert_nonnull (message);
  g_assert_cmpint (GST_MESSAGE_TYPE (message), ==, type);
  if (type == GST_MESSAGE_ERROR)
    gst_message_parse_error (message, &error, NULL);
  else
    gst_message_parse_warning (message, &error, NULL);
  if (!strstr (error->message, text))
    g_error ("\"%s\" does not say \"%s\"", error->message, text);
}
