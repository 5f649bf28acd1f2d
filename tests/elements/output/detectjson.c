/* The lines that detectjson writes. */

#include <locale.h>

#include "tests/support/buffers.h"
#include "tests/support/harness.h"

#define NTP "timestamp/x-ntp"
#define UNIX "timestamp/x-unix"
/* 2025-03-01T14:30:00Z */
#define UNIX_DATE (1740839400 * GST_SECOND)
#define NTP_DATE (G_GUINT64_CONSTANT (3949828200) * GST_SECOND)

static void
assert_line (Harness *h, GstBuffer *frame, const gchar *expected)
{
  gst_harness_set_live (h->gst, FALSE);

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

static gchar *
describe (GstElement *element, GstBuffer *frame, const gchar *caps_text)
{
  g_autoptr (GstCaps) caps =
      caps_text ? gst_caps_from_string (caps_text) : NULL;
  g_autoptr (GstSample) sample = gst_sample_new (frame, caps, NULL, NULL);
  gchar *line;

  g_signal_emit_by_name (element, "describe-sample", sample, &line);
  return line ? g_strdelimit (line, "\"", '\'') : NULL;
}

GST_START_TEST (a_sample_is_described_outside_any_stream)
{
  const gchar *caps = "video/x-raw,format=GRAY8,width=8,height=6";
  GstVideoInfo info = video_info ("GRAY8", 8, 6);
  g_autoptr (Harness) h = harness_new_stopped ("detectjson source=a");
  g_autoptr (GstBuffer) frame = new_frame (&info, 0, 1);
  DetObject car = make_object ("car", 1, 2, 3, 4);

  det_object_add_alias (&car, g_quark_from_string ("bus"));
  det_object_add_alias (&car, g_quark_from_string ("van"));
  add_object (frame, &info, car);

  g_autofree gchar *line = describe (h->element, frame, caps);

  assert_equals_string (line,
      "{'source':'a','pts':40000000,'width':8,'height':6,'scanned':true,"
      "'objects':[{'id':0,'label':'car','x':1,'y':2,'w':3,'h':4,"
      "'confidence':0.75,'score':null,'neighbors':0,"
      "'aliases':['bus','van']}]}\n");
  fail_if (describe (h->element, NULL, caps));
  fail_if (describe (h->element, frame, NULL));
  fail_if (describe (h->element, frame, "ANY"));
  fail_if (describe (h->element, frame, "application/x-ndjson"));
  fail_if (describe (h->element, frame, "image/jpeg"));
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
  gst_detect_results_mark_searched (
      frame, &(GQuark){ g_quark_from_string ("face") }, 1, TRUE);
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

static Harness *
start_dating (gboolean live, const gchar *start_time)
{
  Harness *h = harness_new ("detectjson start-time=\"%s\"", start_time);

  gst_harness_set_live (h->gst, live);
  gst_harness_use_testclock (h->gst);
  return h;
}

/* The `time` of a frame, or "". It has a @reference, unless that is NULL. */
static const gchar *
time_of (Harness *h, GstClockTime pts, const gchar *reference, guint64 stamp)
{
  GstBuffer *frame = gst_buffer_new ();
  g_autoptr (GstCaps) caps =
      reference ? gst_caps_from_string (reference) : NULL;
  gchar text[256] = "";

  GST_BUFFER_PTS (frame) = pts;
  if (caps)
    gst_buffer_add_reference_timestamp_meta (
        frame, caps, stamp, GST_CLOCK_TIME_NONE);

  g_autoptr (GstBuffer) line = harness_pass (h, frame);

  gst_buffer_extract (line, 0, text, sizeof text - 1);

  g_auto (GStrv) parts =
      g_regex_split_simple ("\"time\":\"(.*?)\"", text, 0, 0);

  return text_printf ("%s", parts[1] ? parts[1] : "");
}

GST_START_TEST (a_recording_is_dated_from_its_start)
{
  static const gchar *const starts[] = { "2024-02-29T23:59:59.5Z",
    "2024-03-01T05:29:59.500+05:30", "2024-02-29 23:59:59.5z",
    "20240229T235959.5Z", "2024-02-29T18:59:59.5" };
  GstSegment segment;

  g_setenv ("TZ", "EST5", TRUE);
  Harness *h = start_dating (FALSE, starts[__i__]);

  assert_equals_string (
      time_of (h, GST_CLOCK_TIME_NONE, NULL, 0), "2024-02-29T23:59:59.500Z");
  assert_equals_string (
      time_of (h, 507 * GST_MSECOND, NULL, 0), "2024-03-01T00:00:00.007Z");
  assert_equals_string (
      time_of (h, GST_CLOCK_TIME_NONE, NULL, 0), "2024-03-01T00:00:00.047Z");

  /* A seek to the tenth minute of a file whose timestamps begin anywhere. */
  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.start = 5000 * GST_SECOND;
  segment.time = 600 * GST_SECOND;
  segment.rate = 8;
  gst_harness_push_event (h->gst, gst_event_new_segment (&segment));
  assert_equals_string (
      time_of (h, 5001 * GST_SECOND, NULL, 0), "2024-03-01T00:10:00.500Z");
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (a_stray_timestamp_is_no_date)
{
  Harness *h = start_dating (FALSE, "2025-03-01T14:30:00Z");

  for (gint i = 0; i < 100; i++) {
    gint stamp = i == 30 ? 90000 : i == 50 ? 0 : i >= 60 && i < 90 ? 90 : i;

    assert_equals_string (time_of (h, stamp * FRAME_DURATION, NULL, 0),
        text_printf ("2025-03-01T14:30:%02d.%03dZ", i / 25, i % 25 * 40));
  }
  harness_free (h);
}
GST_END_TEST;

static GstPadProbeReturn
answer_as_a_file (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  GstQuery *query = GST_PAD_PROBE_INFO_QUERY (info);

  if (GST_QUERY_TYPE (query) != GST_QUERY_URI)
    return GST_PAD_PROBE_OK;
  gst_query_set_uri (query, "file:///video.mp4");
  return GST_PAD_PROBE_HANDLED;
}

GST_START_TEST (a_file_played_in_real_time_is_still_a_recording)
{
  Harness *h = start_dating (TRUE, "2025-03-01T14:30:00Z");

  gst_pad_add_probe (h->gst->srcpad, GST_PAD_PROBE_TYPE_QUERY_UPSTREAM,
      answer_as_a_file, NULL, NULL);
  assert_equals_string (
      time_of (h, GST_SECOND, NULL, 0), "2025-03-01T14:30:01.000Z");
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (a_bad_start_time_is_an_error)
{
  static const gchar *const starts[] = { "yesterday", "2025-02-30T10:00:00Z",
    "2025-03-01", "14:30:00", "1740839400", "2025-03-01T25:00:00Z", "%s\xff" };
  Harness *h = harness_new_stopped ("detectjson");

  g_object_set (h->element, "start-time", starts[__i__], NULL);
  harness_fail_to_start (h);
  harness_expect (h, GST_MESSAGE_ERROR, "start-time is '");
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (no_date_is_past_the_year_9999)
{
  Harness *h = start_dating (FALSE, "9999-12-31T23:59:59Z");

  assert_equals_string (time_of (h, 0, NULL, 0), "9999-12-31T23:59:59.000Z");
  assert_equals_string (time_of (h, GST_SECOND, NULL, 0), "");
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (the_camera_knows_best)
{
  Harness *h = start_dating (__i__, "2020-01-01T00:00:00Z");

  assert_equals_string (time_of (h, 0, NTP ",host=a", NTP_DATE + GST_MSECOND),
      "2025-03-01T14:30:00.001Z");
  assert_equals_string (
      time_of (h, FRAME_DURATION, UNIX, UNIX_DATE + GST_SECOND),
      "2025-03-01T14:30:01.000Z");
  assert_equals_string (
      time_of (h, 3 * FRAME_DURATION, NULL, 0), "2025-03-01T14:30:01.080Z");
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (a_clock_that_was_never_set_is_ignored)
{
  Harness *h = start_dating (FALSE, "");

  assert_equals_string (time_of (h, 0, "timestamp/x-ptp", UNIX_DATE), "");
  harness_expect_silence (h);
  assert_equals_string (time_of (h, 0, NTP, NTP_DATE - UNIX_DATE), "");
  harness_expect (h, GST_MESSAGE_WARNING, "set the camera's clock");
  assert_equals_string (time_of (h, 0, NTP, 60 * GST_SECOND), "");
  assert_equals_string (time_of (h, 0, UNIX, 946684800 * GST_SECOND), "");
  assert_equals_string (time_of (h, 0, UNIX, G_MAXUINT64 - 1), "");
  harness_free (h);
}
GST_END_TEST;

/* The pipeline's clock leaps as it likes, as if the time of day were stepped.
 */
static void
assert_captured_ago (Harness *h, gint now, GstClockTime pts, gint seconds)
{
  gst_harness_set_time (h->gst, now * GST_SECOND);

  gint64 before = g_get_real_time ();
  g_autoptr (GDateTime) date =
      g_date_time_new_from_iso8601 (time_of (h, pts, NULL, 0), NULL);
  gint64 after = g_get_real_time ();

  fail_unless (date != NULL);

  gint64 arrival = (g_date_time_to_unix (date) + seconds) * G_USEC_PER_SEC +
      g_date_time_get_microsecond (date);

  fail_unless (before - 1000 <= arrival && arrival <= after + 1000);
}

GST_START_TEST (a_live_frame_is_dated_by_its_capture)
{
  Harness *h = start_dating (TRUE, "2020-01-01T00:00:00Z");

  assert_captured_ago (h, 1100, 1000 * GST_SECOND, 100);
  assert_captured_ago (h, 1300, 1000 * GST_SECOND + 1000, 300);
  assert_captured_ago (h, 1400, GST_CLOCK_TIME_NONE, 300);
  assert_captured_ago (h, 1400, 0, 300);
  for (guint i = 0; i < 5; i++)
    assert_captured_ago (h, 1500, (9000 + i) * GST_SECOND, 300);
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
  tcase_add_test (tests, a_sample_is_described_outside_any_stream);
  tcase_add_test (tests, empty_frames_across_a_change_of_size);
  tcase_add_test (tests, text_stays_text_and_cuda_frames_are_not_mapped);
  tcase_add_test (tests, a_repeated_frame_does_not_repeat_its_events);
  tcase_add_loop_test (tests, a_recording_is_dated_from_its_start, 0, 5);
  tcase_add_test (tests, a_stray_timestamp_is_no_date);
  tcase_add_test (tests, a_file_played_in_real_time_is_still_a_recording);
  tcase_add_loop_test (tests, a_bad_start_time_is_an_error, 0, 7);
  tcase_add_test (tests, no_date_is_past_the_year_9999);
  tcase_add_loop_test (tests, the_camera_knows_best, 0, 2);
  tcase_add_test (tests, a_clock_that_was_never_set_is_ignored);
  tcase_add_test (tests, a_live_frame_is_dated_by_its_capture);
}

SUITE_MAIN (add_tests)
