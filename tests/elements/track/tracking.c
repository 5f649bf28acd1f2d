/* The tracks of detecttrack, and the events that detectzones makes of them. */

#include <gst/cudadetect/results.h>

#include "tests/elements/track/visit.h"

static void
push_segment (Harness *h, GstClockTime from, gdouble rate)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.start = segment.time = from;
  segment.rate = rate;
  segment.stop = 1000 * GST_SECOND;
  fail_unless (
      gst_harness_push_event (h->gst, gst_event_new_segment (&segment)));
}

static void
check_whole_visit (Harness *h)
{
  stroll (h, 100, 700);
  expect_log (h, "track-start 1;in 1;zone-enter 1;");
  stand (h, 700, 6);
  expect_log (h, "");
  stand (h, 700, 4);
  expect_log (h, "loiter 1;");
  assert_equals_uint64 (count_of (h, "yard", "occupancy"), 1);
  stroll (h, 700, 300);
  stand (h, NOBODY, 50);
  expect_log (h, "zone-leave 1;out 1;track-end 1;");
  assert_equals_uint64 (count_of (h, "door", "in"), 1);
  assert_equals_uint64 (count_of (h, "door", "out"), 1);
  assert_equals_uint64 (count_of (h, "yard", "occupancy"), 0);
}

GST_START_TEST (a_whole_visit_is_followed)
{
  Harness *h = start_gate ("detecttrack", NULL);

  check_whole_visit (h);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (timestamps_are_optional)
{
  Harness *h = start_gate ("detecttrack", NULL);

  h->next_pts = GST_CLOCK_TIME_NONE;
  check_whole_visit (h);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (timestamps_may_stand_still)
{
  Harness *h = start_gate ("detecttrack", NULL);

  h->pts_step = 0;
  check_whole_visit (h);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (playback_may_run_backwards)
{
  Harness *h = start_gate ("detecttrack", NULL);

  push_segment (h, 0, -1);
  h->next_pts = 900 * GST_SECOND;
  h->pts_step = -h->pts_step;
  check_whole_visit (h);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (time_follows_timestamps)
{
  Harness *h = start_gate ("detecttrack", NULL);

  h->pts_step = GST_SECOND;
  stand (h, 700, 5);
  expect_log (h, "track-start 1;zone-enter 1;loiter 1;");
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (cuda_memory_passes)
{
  g_autoptr (GstBuffer) in = NULL, out = NULL;
  g_autoptr (GstCaps) caps = NULL;
  GstMemory *memory = gst_allocator_alloc (NULL, 16, NULL);
  Harness *h = start_gate ("detecttrack", NULL);

  harness_set_caps (h,
      gst_caps_from_string ("video/x-raw(memory:CUDAMemory),format=NV12,"
                            "width=800,height=400,framerate=10/1"));
  in = new_person_frame (h, 100);
  gst_buffer_append_memory (in, memory);
  out = harness_pass (h, gst_buffer_ref (in));
  fail_unless (out != in && gst_buffer_peek_memory (out, 0) == memory);
  caps = gst_pad_get_current_caps (h->gst->sinkpad);
  fail_unless (gst_caps_features_contains (
      gst_caps_get_features (caps, 0), "memory:CUDAMemory"));
  check_whole_visit (h);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (tracks_outlive_a_change_of_size)
{
  g_autoptr (GstBuffer) out = NULL;
  const Roi *roi;
  Harness *h = start_gate ("detecttrack", NULL);

  stroll (h, 100, 390);
  harness_set_video (h, "NV12", 400, 200, "");
  out = harness_pass (h, new_person_frame (h, NOBODY));
  roi = gst_buffer_get_video_region_of_interest_meta_id (out, 0);
  assert_equals_int (roi->x, (390 - 20) / 2);
  assert_equals_int (roi->h, 45);
  stroll (h, 400, 600);
  harness_set_video (h, "NV12", 800, 400, "");
  stroll (h, 600, 620);
  harness_set_video (h, "NV12", 400, 200, "");
  stroll (h, 620, 640);
  expect_log (h, "track-start 1;in 1;zone-enter 1;");
  assert_equals_uint64 (count_of (h, "yard", "occupancy"), 1);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (a_seek_or_a_new_stream_ends_the_tracks)
{
  Harness *h = start_gate ("detecttrack", NULL);

  stand (h, 600, 5);
  push_segment (h, 0, 1);
  stand (h, 600, 5);
  expect_log (h, "track-start 1;zone-enter 1;");

  harness_flush (h);
  stand (h, 390, 5);
  expect_log (h, "track-end 1;zone-leave 1;track-start 2;");

  /* None of these jumps over the line is a crossing. */
  gst_harness_push_event (h->gst, gst_event_new_stream_start ("another"));
  stand (h, 420, 5);
  expect_log (h, "track-end 2;track-start 3;");
  push_segment (h, h->next_pts, 1);
  stand (h, 380, 5);
  expect_log (h, "track-end 3;track-start 4;");
  h->next_pts = 0;
  stand (h, 420, 5);
  expect_log (h, "track-end 4;track-start 5;");

  harness_push_eos (h);
  expect_log (h, "track-end 5;");
  assert_equals_uint64 (count_of (h, "yard", "in"), 1);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (duplicates_go_and_children_keep_their_parents)
{
  g_autoptr (GstBuffer) out = NULL;
  const Roi *person, *face;
  Harness *h = start_gate ("detecttrack", NULL);

  for (guint i = 0; i < 5; i++) {
    GstBuffer *buffer = new_person_frame (h, NOBODY);

    gst_video_region_of_interest_meta_add_param (
        add_roi (buffer, "person", 5, 104, 80),
        gst_structure_new (
            "detection", "confidence", G_TYPE_DOUBLE, 0.6, NULL));
    add_roi (buffer, "person", 7, 100, 80);
    add_roi (buffer, "face", 9, 120, 20)->parent_id = 5;
    gst_clear_buffer (&out);
    out = harness_pass (h, buffer);
  }
  fail_if (gst_buffer_get_video_region_of_interest_meta_id (out, 5));
  face = gst_buffer_get_video_region_of_interest_meta_id (out, 9);
  assert_equals_int (face->parent_id, 7);

  gst_buffer_unref (out);
  out = harness_pass (h, new_person_frame (h, 700));
  person = gst_buffer_get_video_region_of_interest_meta_id (out, 1);
  face = gst_buffer_get_video_region_of_interest_meta_id (out, 2);
  assert_equals_int (person->w, 80);
  assert_equals_int (face->parent_id, person->id);
  fail_unless (
      gst_detect_get_details (gst_detect_get_results (out), face)->predicted);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (another_tracker_will_do)
{
  Harness *h = start_gate ("identity", NULL);

  for (gint x = 300; x < 500; x += 10) {
    GstBuffer *buffer = new_person_frame (h, NOBODY);

    gst_video_region_of_interest_meta_add_param (
        add_roi (buffer, "car", 0, x, 50),
        gst_structure_new ("object_id", "id", G_TYPE_INT, 42, NULL));
    gst_buffer_unref (harness_pass (h, buffer));
  }
  expect_log (h, "in 42;");
  harness_free (h);
}
GST_END_TEST;

/* The first tracker's ids and predictions are not the second one's. */
GST_START_TEST (a_second_tracker_replaces_the_first)
{
  g_autoptr (GstBuffer) out = NULL;
  Harness *h = start_gate ("detecttrack max-age=0.25 ! detecttrack", NULL);

  stand (h, 700, 10);
  out = harness_pass (h, new_person_frame (h, NOBODY));
  assert_equals_int (
      gst_buffer_get_n_meta (out, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE),
      1);
  fail_unless (gst_detect_get_details (gst_detect_get_results (out),
      (Roi *) gst_buffer_get_meta (
          out, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE))
                   ->predicted);
  stand (h, NOBODY, 4);
  stand (h, 700, 5);
  assert_equals_uint64 (count_of (h, "yard", "in"), 1);
  assert_equals_uint64 (count_of (h, "yard", "out"), 0);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (only_a_missing_tracker_gets_a_warning)
{
  Harness *h = start_gate ("detecttrack min-hits=100 ! queue", NULL);

  stroll (h, 100, 700);
  expect_log (h, "");
  harness_free (h);

  h = start_gate ("identity", NULL);
  stroll (h, 100, 700);
  harness_push_eos (h);
  expect_log (h,
      "warning: Nothing is counted, because no object has a track: put "
      "detecttrack before detectzones.;");
  harness_free (h);
}
GST_END_TEST;

/* A box in the middle of the frame has each side in another zone. */
GST_START_TEST (the_feet_follow_the_orientation_tag)
{
  static const gchar *const cases[][2] = { { "rotate-0", "bottom" },
    { "rotate-90", "right" }, { "rotate-180", "top" }, { "rotate-270", "left" },
    { "flip-rotate-0", "bottom" }, { "flip-rotate-90", "left" },
    { "flip-rotate-180", "top" }, { "flip-rotate-270", "right" } };
  static const gchar *const sides[] = { "top", "bottom", "left", "right" };
  Harness *h = start_gate ("detecttrack", NULL);

  g_object_set (harness_get (h, "zones"), "config",
      temporary_file ("sides.ini",
          "[zone top]\npoints=0,0; 1,0; 0.5,0.5\n"
          "[zone bottom]\npoints=0,1; 1,1; 0.5,0.5\n"
          "[zone left]\npoints=0,0; 0,1; 0.5,0.5\n"
          "[zone right]\npoints=1,0; 1,1; 0.5,0.5\n"),
      NULL);
  gst_harness_push_event (h->gst,
      gst_event_new_tag (
          gst_tag_list_new (GST_TAG_IMAGE_ORIENTATION, cases[__i__][0], NULL)));
  for (gint i = 0; i < 5; i++) {
    GstBuffer *frame = new_person_frame (h, NOBODY);

    gst_buffer_add_video_region_of_interest_meta (
        frame, "person", 350, 150, 100, 100);
    gst_buffer_unref (harness_pass (h, frame));
  }
  for (guint i = 0; i < G_N_ELEMENTS (sides); i++)
    assert_equals_uint64 (count_of (h, sides[i], "occupancy"),
        g_str_equal (sides[i], cases[__i__][1]));
  harness_free (h);
}
GST_END_TEST;

static void
add_tests (TCase *tests)
{
  tcase_add_loop_test (tests, the_feet_follow_the_orientation_tag, 0, 8);
  tcase_add_test (tests, a_whole_visit_is_followed);
  tcase_add_test (tests, timestamps_are_optional);
  tcase_add_test (tests, timestamps_may_stand_still);
  tcase_add_test (tests, playback_may_run_backwards);
  tcase_add_test (tests, time_follows_timestamps);
  tcase_add_test (tests, cuda_memory_passes);
  tcase_add_test (tests, tracks_outlive_a_change_of_size);
  tcase_add_test (tests, a_seek_or_a_new_stream_ends_the_tracks);
  tcase_add_test (tests, duplicates_go_and_children_keep_their_parents);
  tcase_add_test (tests, another_tracker_will_do);
  tcase_add_test (tests, a_second_tracker_replaces_the_first);
  tcase_add_test (tests, only_a_missing_tracker_gets_a_warning);
}

SUITE_MAIN (add_tests)
