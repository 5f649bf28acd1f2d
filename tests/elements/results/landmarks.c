/* Landmarks on a buffer: right wherever they are read, or else absent. */

#include <math.h>

#include "gst/detect/gstdetectmessages.h"
#include "tests/support/buffers.h"
#include "tests/support/harness.h"

typedef GstVideoRegionOfInterestMeta Roi;

/* Its landmarks lie on a diagonal from (@x + 10.5, 70.25). */
static void
add_face (GstBuffer *frame, const GstVideoInfo *info, gint x)
{
  DetObject face = make_object ("face", x, 61, 63, 81);

  face.confidence = 0.9;
  face.neural = TRUE;
  face.n_landmarks = DET_MAX_LANDMARKS;
  for (guint i = 0; i < face.n_landmarks; i++)
    face.landmarks[i] = (DetPoint){ x + 10.5 + 10 * i, 70.25 + 10 * i };
  add_object (frame, info, face);
}

static const GstDetectLandmark *
landmarks_of (GstBuffer *frame, const GstVideoInfo *info, gint id)
{
  gsize count;
  const GstDetectLandmark *points =
      gst_detect_get_landmarks (gst_detect_get_results (frame),
          gst_buffer_get_video_region_of_interest_meta_id (frame, id), info,
          &count);

  assert_equals_int (count, points ? DET_MAX_LANDMARKS : 0);
  return points;
}

/* @x is that of add_face() in a frame of 320x240, whatever @info is now. */
static void
assert_face_at (GstBuffer *frame, const GstVideoInfo *info, gint id, gint x)
{
  const GstDetectLandmark *points = landmarks_of (frame, info, id);

  fail_unless (points);
  for (guint i = 0; i < DET_MAX_LANDMARKS; i++)
    fail_unless (fabs (points[i].x * 320 - (x + 10.5 + 10 * i)) < 1e-6 &&
        fabs (points[i].y * 240 - (70.25 + 10 * i)) < 1e-6);
}

GST_START_TEST (they_survive_conversion_scaling_and_later_detectors)
{
  GstVideoInfo info = video_info ("I420", 320, 240), scaled;
  Harness *h = harness_new_for (&info,
      "videoconvert ! video/x-raw,format=RGB "
      "! videoscale ! capsfilter caps=video/x-raw,width=100,height=150");
  GstBuffer *in = new_frame (&info, 0, 0);

  add_face (in, &info, 41);
  add_object (in, &info, make_object ("car", 0, 0, 9, 9));
  add_face (in, &info, 201);

  g_autoptr (GstBuffer) out = gst_buffer_make_writable (harness_pass (h, in));
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (h->gst->sinkpad);

  fail_unless (gst_video_info_from_caps (&scaled, caps));
  add_object (out, &scaled, make_object ("dog", 0, 0, 9, 9));
  assert_face_at (out, &scaled, 0, 41);
  fail_if (landmarks_of (out, &scaled, 1));
  assert_face_at (out, &scaled, 2, 201);
  fail_if (landmarks_of (out, &scaled, 3));
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (smoothing_leaves_them_and_a_prediction_has_none)
{
  GstVideoInfo info = video_info ("GRAY8", 320, 240);
  Harness *h = harness_new_for (&info, "detecttrack");
  guint n_smoothed = 0;

  for (guint i = 0; i < 12; i++) {
    GstBuffer *in = new_frame (&info, 0, i);
    gint x = 100 + 12 * (MIN (i, 9) % 2);

    /* The last box is repeated between scans, and then missed. */
    if (i <= 10)
      add_face (in, &info, x);
    if (i == 10)
      gst_detect_results_mark_searched (
          in, &(GQuark){ g_quark_from_string ("face") }, 1, FALSE);

    g_autoptr (GstBuffer) out = harness_pass (h, in);
    g_autoptr (DetResults) results = read_results (out, &info);

    assert_equals_int (results->objects->len, 1);
    assert_equals_int (OBJECT (results, 0)->predicted, i >= 10);
    if (i >= 10) {
      fail_if (landmarks_of (out, &info, 0));
    } else {
      assert_face_at (out, &info, 0, x);
      n_smoothed += OBJECT (results, 0)->box.x != x;
    }
  }
  fail_unless (n_smoothed > 0);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (they_are_absent_once_the_box_or_the_frame_has_changed)
{
  GstVideoInfo info = video_info ("GRAY8", 320, 240);
  GstVideoInfo bordered = video_info ("GRAY8", 320, 320);
  g_autoptr (GstBuffer) frame = new_frame (&info, 0, 0);
  Roi *roi, found;

  add_face (frame, &info, 41);
  roi = gst_buffer_get_video_region_of_interest_meta_id (frame, 0);
  found = *roi;
  assert_face_at (frame, &info, 0, 41);

  roi->x = info.width - found.x - found.w;
  fail_if (landmarks_of (frame, &info, 0));

  /* As a scaler that adds borders leaves it. */
  *roi = found;
  roi->y = found.y * 4 / 3, roi->h = found.h * 4 / 3;
  fail_if (landmarks_of (frame, &bordered, 0));

  *roi = found;
  roi->roi_type = g_quark_from_string ("another plugin's");
  fail_if (landmarks_of (frame, &info, 0));
}
GST_END_TEST;

GST_START_TEST (the_json_has_them_in_pixels)
{
  GstVideoInfo info = video_info ("GRAY8", 320, 240);
  Harness *h = harness_new_for (
      &info, "videoscale ! video/x-raw,width=640,height=480 ! detectjson");
  GstBuffer *in = new_frame (&info, 0, 0);

  add_face (in, &info, 41);
  add_object (in, &info, make_object ("car", 0, 0, 9, 9));

  g_autoptr (GstBuffer) out = harness_pass (h, in);
  g_autofree gchar *line = g_malloc0 (gst_buffer_get_size (out) + 1);

  gst_buffer_extract (out, 0, line, gst_buffer_get_size (out));
  fail_unless (g_pattern_match_simple (
                   "*\"face\"*,\"landmarks\":[[103,140.5],[123,160.5],"
                   "[143,180.5],[163,200.5],[183,220.5]]},{*\"car\"*"
                   "\"neighbors\":0}]}\n",
                   line),
      "%s", line);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (the_detections_message_has_them_in_pixels)
{
  Harness *h = harness_new ("identity");
  g_autoptr (GstBuffer) frame = new_frame (&h->info, 0, 0);
  g_autoptr (GArray) objects = g_array_new (FALSE, FALSE, sizeof (DetObject));
  g_autoptr (GstStructure) expected = gst_structure_from_string (
      "object, landmarks=< <1.5, 2.0>, <3.0, 4.25> >", NULL);
  DetObject object = make_object ("face", 0, 0, 9, 9);

  g_array_append_val (objects, object);
  object.n_landmarks = 2;
  object.landmarks[0] = (DetPoint){ 1.5, 2 };
  object.landmarks[1] = (DetPoint){ 3, 4.25 };
  g_array_append_val (objects, object);
  gst_detect_post_objects (GST_BASE_TRANSFORM (h->element),
      GST_DETECT_MESSAGES_DETECTIONS, frame, objects, TRUE);

  g_autoptr (GstMessage) message = harness_pop_message (h, GST_MESSAGE_ELEMENT);
  const GValue *list =
      gst_structure_get_value (gst_message_get_structure (message), "objects");

  fail_if (gst_structure_has_field (
      gst_value_get_structure (gst_value_list_get_value (list, 0)),
      "landmarks"));
  fail_unless (gst_structure_is_subset (
      gst_value_get_structure (gst_value_list_get_value (list, 1)), expected));
  harness_free (h);
}
GST_END_TEST;

static void
add_tests (TCase *tests)
{
  tcase_add_test (tests, they_survive_conversion_scaling_and_later_detectors);
  tcase_add_test (tests, smoothing_leaves_them_and_a_prediction_has_none);
  tcase_add_test (tests, they_are_absent_once_the_box_or_the_frame_has_changed);
  tcase_add_test (tests, the_json_has_them_in_pixels);
  tcase_add_test (tests, the_detections_message_has_them_in_pixels);
}

SUITE_MAIN (add_tests)
