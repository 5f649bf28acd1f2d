/* The ways in which a frame could pass for searched, one by one, and the lines
 * like them that must not be hidden whole. */

#include "tests/elements/output/trial.h"

#define HIDER "overlay mode=fill margin=0 hold-seconds=0"
#define BORDERS \
  "videoscale ! video/x-raw,width=160,height=320,pixel-aspect-ratio=1/1"
#define LEFT "mask=\"0,0;0.33,0;0.33,1;0,1\""
#define RIGHT "mask=\"0.33,0;1,0;1,1;0.33,1\""

#define WHOLE "WWWWWWWW"
#define TARGETS_ONLY ".##.##.#"
#define WITH_BORDERS "########"

#define DETECTOR(properties) square_detector (HAAR, properties)
#define BLIND DETECTOR ("label=other min-confidence=1")

static gboolean
is_new_gstreamer (void)
{
  guint major, minor, micro, nano;

  gst_version (&major, &minor, &micro, &nano);
  return minor >= 28;
}

static void
expect_from (Trial trial, const gchar *frames, const gchar *line)
{
  trial_run (&trial, line);
  fail_if (trial.error, "%s: %s", line, trial.error);
  fail_unless (g_str_equal (trial.frames, frames), "%s, not %s, from %s",
      trial.frames, frames, line);
  if (strchr (frames, 'W'))
    fail_unless (trial.warning, "no warning from %s", line);
  else
    fail_if (trial.warning, "%s: %s", line, trial.warning);
}

#define EXPECT_FROM(trial, frames, ...) \
  expect_from (trial, frames, text_printf (__VA_ARGS__))
#define EXPECT(frames, ...) EXPECT_FROM ((Trial){ 0 }, frames, __VA_ARGS__)

/* One drops the boxes, and the other every meta. */
static const gchar *const droppers[] = { "videomedian",
  "deinterlace mode=interlaced fields=top" };

GST_START_TEST (a_later_detector_does_not_vouch_for_lost_boxes)
{
  const gchar *lost = text_printf ("%s ! %s", DETECTOR (""), droppers[__i__]);

  EXPECT (WHOLE, "%s ! %s ! " HIDER, lost, BLIND);
  EXPECT (WHOLE, "%s ! %s ! " HIDER " labels=square", lost, BLIND);
  EXPECT (WHOLE, "%s ! detecttrack ! %s ! " HIDER, lost, BLIND);
  EXPECT (WHOLE, "%s ! %s ! " HIDER, lost, DETECTOR (LEFT));
  EXPECT (WHOLE, "%s ! %s ! " HIDER " labels=part", lost,
      DETECTOR ("label=part within=square"));
}
GST_END_TEST;

GST_START_TEST (lost_boxes_do_not_matter_once_found_again_or_hidden)
{
  const gchar *dropper = __i__ ? droppers[1] : "videobox left=-8 right=8";

  if (!__i__)
    EXPECT (WITH_BORDERS, "%s ! %s ! %s ! " HIDER, DETECTOR (""), dropper,
        DETECTOR (""));
  EXPECT (__i__ ? TARGETS_ONLY : WITH_BORDERS,
      "%s ! " HIDER " ! %s ! %s ! " HIDER, DETECTOR (""), dropper, BLIND);
}
GST_END_TEST;

GST_START_TEST (searches_of_parts_add_up)
{
  EXPECT (TARGETS_ONLY, "%s ! %s ! " HIDER, DETECTOR (LEFT), DETECTOR (RIGHT));
  EXPECT (
      WHOLE, "%s ! %s ! " HIDER, DETECTOR (LEFT), DETECTOR ("within=nobody"));
}
GST_END_TEST;

GST_START_TEST (a_search_within_needs_its_parents)
{
  const gchar *child = DETECTOR ("label=part within=square");

  EXPECT (WHOLE, "%s ! " HIDER, child);
  EXPECT (WHOLE, "%s ! %s ! " HIDER, BLIND, child);
  EXPECT (
      TARGETS_ONLY, "%s ! %s ! " HIDER " labels=part", DETECTOR (""), child);
  /* Parents that are removed or misplaced stand in for their children. */
  EXPECT (TARGETS_ONLY,
      "%s ! detecttrack drop-untracked=true min-hits=20 ! %s ! " HIDER
      " labels=part",
      DETECTOR (""), child);
  EXPECT (WITH_BORDERS, "%s ! " BORDERS " ! %s ! " HIDER " labels=part",
      DETECTOR (""), child);
}
GST_END_TEST;

GST_START_TEST (borders_do_not_uncover_boxes)
{
  EXPECT (WITH_BORDERS, "%s ! " BORDERS " ! " HIDER, DETECTOR (""));
  EXPECT (WITH_BORDERS, "%s ! " BORDERS " ! " HIDER " fail-closed=false",
      DETECTOR (""));
  /* Back to the first size and shape. */
  EXPECT (WITH_BORDERS,
      "%s ! " BORDERS " ! videoscale ! "
      "video/x-raw,width=160,height=128,pixel-aspect-ratio=1/1 ! " HIDER,
      DETECTOR (""));
  EXPECT_FROM ((Trial){ .has_rois = TRUE }, WITH_BORDERS,
      BORDERS " ! " HIDER " fail-closed=false");
  EXPECT_FROM ((Trial){ .has_rois = TRUE }, WITH_BORDERS,
      BORDERS " ! detecttrack ! " HIDER " fail-closed=false");
}
GST_END_TEST;

GST_START_TEST (turns_and_crops_move_the_covers_or_hide_all)
{
  const gchar *movers[] = { "videoflip video-direction=horiz",
    "videoflip video-direction=180", "videoflip video-direction=90l",
    "videocrop left=17 top=20", "aspectratiocrop aspect-ratio=1/1" };

  for (guint i = 0; i < G_N_ELEMENTS (movers); i++)
    EXPECT (is_new_gstreamer () ? TARGETS_ONLY : WHOLE, "%s ! %s ! " HIDER,
        DETECTOR (""), movers[i]);
  EXPECT (WHOLE,
      "%s ! capssetter caps=video/x-raw,width=128,height=160 ! " HIDER,
      DETECTOR (""));
}
GST_END_TEST;

/* A border of one pixel, which the scaler rounds to none. */
GST_START_TEST (a_cut_box_is_covered_up_to_a_thin_border)
{
  Trial trial = { .seed = 813 };

  trial_run (&trial,
      text_printf (
          "%s ! videocrop left=32 right=32 ! videoscale ! "
          "video/x-raw,width=115,height=150,pixel-aspect-ratio=1/1 ! " HIDER,
          DETECTOR ("")));
  assert_equals_string (
      trial.frames, is_new_gstreamer () ? WITH_BORDERS : WHOLE);
}
GST_END_TEST;

static GstPadProbeReturn
turn_at_fifth_frame (GstPad *pad, GstPadProbeInfo *info, gpointer flip)
{
  if (GST_BUFFER_PTS (info->data) == 4 * FRAME_DURATION)
    g_object_set (flip, "video-direction", GST_VIDEO_ORIENTATION_VERT, NULL);
  return GST_PAD_PROBE_OK;
}

static void
turn_later (GstElement *pipeline)
{
  GstElement *flip = element_named (pipeline, "flip");

  gst_pad_add_probe (flip->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER,
      turn_at_fifth_frame, flip, NULL);
}

GST_START_TEST (a_turn_may_change_while_playing)
{
  Trial trial = { .prepare = turn_later };

  trial_run (&trial,
      text_printf ("%s ! videoflip name=flip video-direction=%s ! " HIDER,
          DETECTOR (""), __i__ ? "horiz" : "identity"));
  fail_if (strchr (trial.frames, '!'), "%s", trial.frames);
  assert_equals_string (trial.frames + 5, is_new_gstreamer () ? "#.#" : "WWW");
}
GST_END_TEST;

GST_START_TEST (every_picture_of_a_compositor_must_be_searched)
{
  const gchar *wall = "tee name=t ! queue ! %s ! compositor name=c "
                      "sink_1::xpos=160 t. ! queue ! %s ! c. c. ! "
                      "video/x-raw,format=I420 ! " HIDER;

  EXPECT (WHOLE, wall, DETECTOR (""), "identity");
  EXPECT (WHOLE, wall, "identity", DETECTOR (""));
  EXPECT (WHOLE, wall, DETECTOR (""),
      text_printf ("%s ! videomedian", DETECTOR ("")));
  EXPECT (is_new_gstreamer () ? TARGETS_ONLY : WHOLE, wall, DETECTOR (""),
      DETECTOR (""));
}
GST_END_TEST;

static GstPadProbeReturn
remove_one_box (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  GstVideoRegionOfInterestMeta *roi =
      gst_buffer_get_video_region_of_interest_meta_id (info->data, 1);

  if (roi)
    gst_buffer_remove_meta (info->data, (GstMeta *) roi);
  return GST_PAD_PROBE_OK;
}

static void
remove_boxes (GstElement *pipeline)
{
  gst_pad_add_probe (element_named (pipeline, "first")->srcpads->data,
      GST_PAD_PROBE_TYPE_BUFFER, remove_one_box, NULL, NULL);
}

GST_START_TEST (one_missing_box_is_noticed)
{
  Trial trial = { .prepare = remove_boxes };

  EXPECT_FROM (trial, ".WW.WW.W", "%s ! " HIDER, DETECTOR ("name=first"));
  EXPECT_FROM (trial, ".WW.WW.W", "%s ! detecttrack ! %s ! " HIDER,
      DETECTOR ("name=first"), BLIND);
  EXPECT_FROM (trial, ".!!.!!.!", "%s ! " HIDER " fail-closed=false",
      DETECTOR ("name=first"));
  EXPECT (TARGETS_ONLY,
      "%s ! detecttrack drop-untracked=true min-hits=20 ! " HIDER,
      DETECTOR (""));
}
GST_END_TEST;

GST_START_TEST (what_changes_between_scans_is_hidden)
{
  const gchar *detector = DETECTOR ("detect-interval=4");
  Trial steady = { .is_steady = TRUE };

  EXPECT_FROM (steady, ".#######", "%s ! " HIDER, detector);
  EXPECT_FROM (
      steady, ".!!!#!!!", "%s ! " HIDER " fail-closed=false", detector);
  /* Frame 3 is as frame 0 was. */
  EXPECT (".##.####", "%s ! " HIDER, detector);
  EXPECT_FROM (
      steady, "########", "%s ! " HIDER " lead-seconds=0.16", detector);
}
GST_END_TEST;

GST_START_TEST (a_crop_meta_shows_nothing_that_was_not_searched)
{
  GstVideoInfo stored = video_info ("GRAY8", 128, 96);
  Harness *h = harness_new ("%s ! " HIDER, DETECTOR (""));
  GstBuffer *in = new_frame (&stored, BRIGHT, 0);
  GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (in);
  g_autofree guint8 *black = g_malloc0 (stored.size);

  gst_buffer_add_video_meta (in, 0, GST_VIDEO_FORMAT_GRAY8, 128, 96);
  crop->x = crop->y = 32;
  crop->width = h->info.width, crop->height = h->info.height;

  g_autoptr (GstBuffer) out = harness_pass (h, in);

  assert_equals_int (gst_buffer_memcmp (out, 0, black, stored.size), 0);
  harness_expect (h, GST_MESSAGE_WARNING, "Hiding whole frames");
  harness_free (h);
}
GST_END_TEST;

static void
add_tests (TCase *tests)
{
  tcase_add_loop_test (
      tests, a_later_detector_does_not_vouch_for_lost_boxes, 0, 2);
  tcase_add_loop_test (
      tests, lost_boxes_do_not_matter_once_found_again_or_hidden, 0, 2);
  tcase_add_test (tests, searches_of_parts_add_up);
  tcase_add_test (tests, a_search_within_needs_its_parents);
  tcase_add_test (tests, borders_do_not_uncover_boxes);
  tcase_add_test (tests, turns_and_crops_move_the_covers_or_hide_all);
  tcase_add_loop_test (tests, a_turn_may_change_while_playing, 0, 2);
  tcase_add_test (tests, every_picture_of_a_compositor_must_be_searched);
  tcase_add_test (tests, a_cut_box_is_covered_up_to_a_thin_border);
  tcase_add_test (tests, one_missing_box_is_noticed);
  tcase_add_test (tests, what_changes_between_scans_is_hidden);
  tcase_add_test (tests, a_crop_meta_shows_nothing_that_was_not_searched);
}

SUITE_MAIN (add_tests)
