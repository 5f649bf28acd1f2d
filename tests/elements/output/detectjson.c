/* The lines that detectjson writes. */

#include <locale.h>

#include "tests/support/buffers.h"
#include "tests/support/harness.h"

static void
assert_line (Harness *h, GstBuffer *frame, const gchar *expected)
{
  g_autoptr (GstBuffer) line = harness_pass (h, frame);
  g_autofree gchar *text = g_malloc0 (gst_buffer_get_size (line) + 1);
  /* The tests write ' for ". */
  g_autofree gchar *json = g_strdelimit (g_strdup (expected), "'", '"');

  gst_buffer_extract (line, 0, text, gst_buffer_get_size (line));
  assert_equals_string (text, json);
  assert_equals_int (GST_BUFFER_FLAG_IS_SET (line, GST_BUFFER_FLAG_DROPPABLE),
      !strstr (text, "\"events\":"));
}

/* Meson runs this again in a locale with decimal commas. */
GST_START_TEST (a_full_line)
{
  GstVideoInfo info = video_info ("NV12", 768, 576);
  Harness *h = harness_new_for (&info, "detectjson source=gate");
  GstBuffer *frame = new_frame (&info, 0, 2);
  DetObject person = make_object ("person", 251, 219, 33, 98);
  DetObject face = make_object ("face", 1, 2, 3, 4);
  GQuark door = g_quark_from_string ("door");
  const DetPoint points[3] = { { 0, 0 } };
  const DetZoneStatus zones[] = { { door, TRUE, points, 2, 5, 6, 0 },
    { g_quark_from_string ("yard"), FALSE, points, 3, 3, 1, 2 } };

  person.confidence = 0.87, person.score = 1.9043121f;
  person.neighbors = 12, person.track = 7;
  face.parent = 0, face.predicted = TRUE;
  add_object (frame, &info, person);
  add_object (frame, &info, face);
  gst_detect_results_add_events (h->element, frame,
      &(DetEvent){
          DET_EVENT_LINE_CROSS, door, g_quark_from_string ("in"), .track = 7 },
      1);
  gst_detect_results_add_zones (frame, zones, 2);
  gst_detect_results_set_keypoints (
      frame, &info, &(DetKeypoint){ 10.5, 20.25, 2, INFINITY, -1 }, 1);
  assert_line (h, frame,
      "{'source':'gate','frame':0,'pts':80000000,'width':768,'height':576,"
      "'scanned':true,'objects':[{'id':0,'label':'person','x':251,'y':219,"
      "'w':33,'h':98,'confidence':0.87,'score':1.9043121,'neighbors':12,"
      "'track':7},{'id':1,'label':'face','x':1,'y':2,'w':3,'h':4,"
      "'confidence':0.75,'score':null,'neighbors':0,'parent':0,"
      "'predicted':true}],'events':[{'type':'line-cross','name':'door',"
      "'direction':'in','track':7}],'zones':[{'type':'line','name':'door',"
      "'in':5,'out':6},{'type':'zone','name':'yard','in':3,'out':1,"
      "'occupancy':2}],'keypoints':[{'x':10.5,'y':20.25,'scale':2,"
      "'response':null,'sign':-1}]}\n");
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (empty_frames_across_a_change_of_size)
{
  GstVideoInfo info = video_info ("GRAY8", 8, 6);
  Harness *h = harness_new_for (&info, "detectjson");
  GstBuffer *frame = new_frame (&info, 0, 0);

  GST_BUFFER_PTS (frame) = GST_CLOCK_TIME_NONE;
  assert_line (h, frame,
      "{'source':'','frame':0,'pts':null,'width':8,"
      "'height':6,'scanned':false,'objects':[]}\n");

  info = video_info ("P010_10LE", 4, 2);
  harness_set_caps (h, gst_video_info_to_caps (&info));
  frame = new_frame (&info, 0, 0);
  gst_detect_results_mark_searched (frame, g_quark_from_string ("face"), TRUE);
  assert_line (h, frame,
      "{'source':'','frame':1,'pts':0,'width':4,"
      "'height':2,'scanned':true,'objects':[]}\n");
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (text_stays_text_and_cuda_frames_are_not_mapped)
{
  Harness *h = harness_new_stopped ("detectjson");
  /* It has no memory, so mapping it as video would fail. */
  GstBuffer *frame = gst_buffer_new ();

  harness_start (h,
      gst_caps_from_string ("video/x-raw(memory:CUDAMemory),format=NV12,"
                            "width=8,height=6,framerate=0/1"));
  g_object_set (h->element, "source", "\"\\\n\x7f\u2028", NULL);
  gst_buffer_add_video_region_of_interest_meta (frame, "顔\xff%s", 1, 2, 3, 4);
  assert_line (h, frame,
      "{'source':'\\'\\\\\\u000a\\u007f\\u2028','frame':0,'pts':null,'width':8,"
      "'height':6,'scanned':true,'objects':[{'id':0,'label':'顔\uFFFD%s','x':1,"
      "'y':2,'w':3,'h':4,'confidence':1,'score':null,'neighbors':0}]}\n");
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (a_repeated_frame_does_not_repeat_its_events)
{
  GstVideoInfo info = video_info ("GRAY8", 8, 6);
  Harness *h = harness_new_for (&info, "detectjson");
  const gint64 tracks[] = { 1, 1, 1, 2, 1 };

  for (guint i = 0; i < G_N_ELEMENTS (tracks); i++) {
    GstBuffer *frame = new_frame (&info, 0, i);

    gst_detect_results_add_events (h->element, frame,
        &(DetEvent){ DET_EVENT_LOITER, .track = tracks[i] }, 1);

    g_autoptr (GstBuffer) line = harness_pass (h, frame);

    assert_equals_int (GST_BUFFER_FLAG_IS_SET (line, GST_BUFFER_FLAG_DROPPABLE),
        i == 1 || i == 2);
  }
  harness_free (h);
}
GST_END_TEST;

static void
add_tests (TCase *tests)
{
  if (g_getenv ("DETECT_TEST_COMMAS"))
    g_assert_true (setlocale (LC_NUMERIC, "comma") &&
        *localeconv ()->decimal_point == ',');
  tcase_add_test (tests, a_full_line);
  tcase_add_test (tests, empty_frames_across_a_change_of_size);
  tcase_add_test (tests, text_stays_text_and_cuda_frames_are_not_mapped);
  tcase_add_test (tests, a_repeated_frame_does_not_repeat_its_events);
}

SUITE_MAIN (add_tests)
