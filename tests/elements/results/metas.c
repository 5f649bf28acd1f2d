/* Results on a buffer: written, read, replaced, and carried through a scaler.
 */

#include <gst/cudadetect/results.h>

#include "tests/support/buffers.h"
#include "tests/support/harness.h"

static GstVideoRegionOfInterestMeta *
add_plain_roi (GstBuffer *buffer, const gchar *label, gint id)
{
  GstVideoRegionOfInterestMeta *roi =
      gst_buffer_add_video_region_of_interest_meta (
          buffer, label, 1, 2, 30, 40);

  roi->id = id;
  return roi;
}

GST_START_TEST (results_survive_conversion_and_scaling)
{
  GstVideoInfo info = video_info ("I420", 320, 240);
  GstVideoInfo half = video_info ("RGB", 160, 120);
  Harness *h = harness_new_for (&info,
      "videoconvert ! video/x-raw,format=RGB "
      "! videoscale ! capsfilter caps=video/x-raw,width=160,height=120");
  GstBuffer *in = new_frame (&info, 0, 0);
  DetObject face = make_object ("face", 40, 60, 80, 100);
  DetObject eye = make_object ("eye", 50, 70, 20, 10);
  const DetPoint points[] = { { 0.5, 1 }, { 0.25, 0 } };

  face.score = 1.5, face.neighbors = 12, face.track = 1LL << 40;
  eye.parent = 0, eye.predicted = TRUE;
  add_object (in, &info, face);
  add_object (in, &info, eye);
  gst_detect_results_mark_searched (in, g_quark_from_string ("cat"), FALSE);
  gst_detect_results_set_keypoints (
      in, &info, &(DetKeypoint){ 100.5, 50, 4, 900, -1 }, 1);
  gst_detect_results_add_zones (
      in, &(DetZoneStatus){ face.label, TRUE, points, 2, 3, 4, 0 }, 1);

  g_autoptr (GstBuffer) out = harness_pass (h, in);
  g_autoptr (DetResults) results = read_results (out, &half);
  const DetKeypoint *keypoint = (DetKeypoint *) results->keypoints->data;
  const DetZoneStatus *zone = (DetZoneStatus *) results->zones->data;

  fail_unless (results->searched->len == 3 && !results->scanned);
  assert_equals_int (results->objects->len, 2);
  fail_if (memcmp (&OBJECT (results, 0)->box, (&(DetBox){ 20, 30, 40, 50 }),
      sizeof (DetBox)));
  assert_equals_float (OBJECT (results, 0)->confidence, 0.75);
  assert_equals_float (OBJECT (results, 0)->score, 1.5);
  assert_equals_int (OBJECT (results, 0)->neighbors, 12);
  assert_equals_int64 (OBJECT (results, 0)->track, face.track);
  assert_equals_int (OBJECT (results, 0)->parent, DET_NONE);
  assert_equals_int (OBJECT (results, 1)->id, 1);
  assert_equals_int (OBJECT (results, 1)->parent, 0);
  fail_unless (OBJECT (results, 1)->predicted);
  fail_unless (keypoint->x == 50.25 && keypoint->y == 25 &&
      keypoint->scale == 2 && keypoint->response == 900 &&
      keypoint->sign == -1);
  fail_unless (zone->is_line && zone->in == 3 && zone->out == 4);
  assert_equals_int (zone->n_points, G_N_ELEMENTS (points));
  for (guint i = 0; i < G_N_ELEMENTS (points); i++)
    fail_unless (
        zone->points[i].x == points[i].x && zone->points[i].y == points[i].y);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (other_consumers_find_params_and_details)
{
  GstVideoInfo info = video_info ("GRAY8", 200, 100);
  g_autoptr (GstBuffer) buffer = new_frame (&info, 0, 0);
  DetObject face = make_object ("face", -10, 50, 60, 80);
  GstVideoRegionOfInterestMeta *roi;
  gdouble x_max;
  gint track;

  fail_if (gst_detect_get_results (buffer));
  face.track = 7;
  add_object (buffer, &info, face);
  roi = gst_buffer_get_video_region_of_interest_meta_id (buffer, 0);
  fail_unless (roi->x == 0 && roi->y == 50 && roi->w == 50 && roi->h == 50);
  gst_structure_get_double (
      gst_video_region_of_interest_meta_get_param (roi, "detection"), "x_max",
      &x_max);
  gst_structure_get_int (
      gst_video_region_of_interest_meta_get_param (roi, "object_id"), "id",
      &track);
  fail_unless (x_max == 0.25 && track == 7);
  assert_equals_int (
      gst_detect_get_details (gst_detect_get_results (buffer), roi)->track, 7);
  fail_if (gst_detect_get_details (
      gst_detect_get_results (buffer), add_plain_roi (buffer, "car", 0)));
}
GST_END_TEST;

GST_START_TEST (plain_rois_get_unique_ids_that_last)
{
  GstVideoInfo info = video_info ("GRAY8", 200, 100);
  g_autoptr (GstBuffer) buffer = new_frame (&info, 0, 0);
  const gint given[] = { 0, 0, 2, -1, G_MAXINT }, settled[] = { 0, 3, 2, 4, 5 };

  for (guint i = 0; i < G_N_ELEMENTS (given); i++)
    gst_video_region_of_interest_meta_add_param (
        add_plain_roi (buffer, i ? "car" : NULL, given[i]),
        gst_structure_new (
            "detection", "confidence", G_TYPE_FLOAT, i / 2.0, NULL));

  for (guint added = 0; added < 2; added++) {
    g_autoptr (DetResults) results = read_results (buffer, &info);

    assert_equals_int (results->objects->len, 5 + added);
    assert_equals_string (
        g_quark_to_string (OBJECT (results, 0)->label), "object");
    for (guint i = 0; i < G_N_ELEMENTS (given); i++) {
      assert_equals_int (OBJECT (results, i)->id, settled[i]);
      assert_equals_int (OBJECT (results, i)->parent, DET_NONE);
      assert_equals_float (OBJECT (results, i)->confidence, MIN (i / 2.0, 1));
    }
    add_object (buffer, &info, make_object ("face", 0, 0, 9, 9));
  }
}
GST_END_TEST;

GST_START_TEST (replacing_keeps_adds_and_removes)
{
  GstVideoInfo info = video_info ("GRAY8", 200, 100);
  g_autoptr (GstBuffer) buffer = new_frame (&info, 0, 0);
  GstVideoRegionOfInterestMeta *kept;

  add_plain_roi (buffer, "car", 5);
  kept = add_plain_roi (buffer, "plate", 0);
  kept->parent_id = 5;

  g_autoptr (DetResults) before = read_results (buffer, &info);
  DetObject objects[] = { make_object ("bus", 1, 1, 5, 5),
    *OBJECT (before, 1) };

  assert_equals_int (objects[1].parent, 5);
  objects[1].box.x = 17, objects[1].track = 3;
  gst_detect_results_replace_objects (buffer, &info, objects, 2);

  g_autoptr (DetResults) after = read_results (buffer, &info);

  assert_equals_int (after->objects->len, 2);
  fail_unless (kept->id == 0 && kept->x == 17 && kept->parent_id == DET_NONE);
  assert_equals_int (OBJECT (after, 0)->track, 3);
  fail_unless (OBJECT (after, 1)->id == 6 && objects[0].id == 6);
}
GST_END_TEST;

GST_START_TEST (a_frame_that_lost_its_boxes_counts_as_unseen)
{
  GstVideoInfo info = video_info ("GRAY8", 200, 100);
  g_autoptr (GstBuffer) buffer = new_frame (&info, 0, 0);

  add_object (buffer, &info, make_object ("face", 0, 0, 9, 9));
  gst_buffer_remove_meta (buffer,
      (GstMeta *) gst_buffer_get_video_region_of_interest_meta_id (buffer, 0));
  for (guint later = 0; later < 2; later++) {
    g_autoptr (DetResults) results = read_results (buffer, &info);

    assert_equals_int (results->searched->len, later);
    add_object (buffer, &info, make_object ("person", 0, 0, 9, 9));
  }
}
GST_END_TEST;

GST_START_TEST (events_reach_the_bus)
{
  GstVideoInfo info = video_info ("GRAY8", 8, 8);
  g_autoptr (GstBuffer) buffer = new_frame (&info, 0, 1);
  g_autoptr (GstElement) pipeline =
      gst_object_ref_sink (gst_pipeline_new (NULL));
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);
  g_autoptr (GstStructure) expected = gst_structure_from_string (
      "detect-event, type=loiter, name=\"a\\357\\277\\275\", track=(gint64)7, "
      "timestamp=(guint64)40000000",
      NULL);

  gst_detect_results_add_events (pipeline, buffer,
      &(DetEvent){
          DET_EVENT_LOITER, g_quark_from_string ("a\xff"), .track = 7 },
      1);

  g_autoptr (GstMessage) message = gst_bus_pop (bus);

  fail_unless (
      gst_structure_is_equal (gst_message_get_structure (message), expected));
}
GST_END_TEST;

static void
add_tests (TCase *tests)
{
  tcase_add_test (tests, results_survive_conversion_and_scaling);
  tcase_add_test (tests, other_consumers_find_params_and_details);
  tcase_add_test (tests, plain_rois_get_unique_ids_that_last);
  tcase_add_test (tests, replacing_keeps_adds_and_removes);
  tcase_add_test (tests, a_frame_that_lost_its_boxes_counts_as_unseen);
  tcase_add_test (tests, events_reach_the_bus);
}

SUITE_MAIN (add_tests)
