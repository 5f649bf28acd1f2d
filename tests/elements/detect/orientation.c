/* Detectors scan a picture upright, and report in its stored pixels.
 * GStreamer's videoflip is the oracle for what each tag means. */

#include "tests/support/targets.h"

#define DOUBT "two ways up"

/* A tag, and the direction of the videoflip that stores a picture so. */
static const struct {
  const gchar *tag, *storing;
} ways[] = {
  { "rotate-0", "identity" },
  { "rotate-90", "90l" },
  { "rotate-180", "180" },
  { "rotate-270", "90r" },
  { "flip-rotate-0", "horiz" },
  { "flip-rotate-90", "ur-ll" },
  { "flip-rotate-180", "vert" },
  { "flip-rotate-270", "ul-lr" },
};

#define PORTRAIT 1

/* In the upright picture of 152x92, which is no whole number of tiles. */
static const DetBox window = { 104, 8, 16, 12 }, bar = { 106, 10, 8, 4 };
#define UPRIGHT_BOX "bar 104,8 16x12"
#define PORTRAIT_BOX "bar 8,32 12x16"

/* It finds a bar that lies in the top left of its window. */
static const gchar *
bar_detector (const gchar *properties)
{
  const gchar *model = temporary_file ("bar.xml",
      "<?xml version=\"1.0\"?><opencv_storage><cascade>"
      "<stageType>BOOST</stageType><featureType>HAAR</featureType>"
      "<width>16</width><height>12</height>"
      "<featureParams><maxCatCount>0</maxCatCount></featureParams><stages>"
      "<_><stageThreshold>0</stageThreshold><weakClassifiers><_>"
      "<internalNodes>0 -1 0 0</internalNodes><leafValues>1 1</leafValues>"
      "</_></weakClassifiers></_>"
      "<_><stageThreshold>0</stageThreshold><weakClassifiers><_>"
      "<internalNodes>0 -1 0 1.78</internalNodes><leafValues>-1 1</leafValues>"
      "</_></weakClassifiers></_></stages><features>"
      "<_><rects><_>1 1 14 10 -1</_><_>2 2 8 4 4.375</_></rects></_>"
      "</features></cascade></opencv_storage>");

  return on_backend ("cudahaar",
      text_printf ("model=%s label=bar min-neighbors=0 scale-factor=2 "
                   "max-size-width=16 max-size-height=12 %s",
          model, properties));
}

/* The upright picture goes in, and is stored that @way before it meets @rest.
 */
static Harness *
stored_harness_new (guint way, const gchar *format, const gchar *rest)
{
  GstVideoInfo info = video_info (format, 152, 92);

  return harness_new_for (&info,
      text_printf ("videoflip video-direction=%s ! "
                   "taginject tags=image-orientation=%s ! %s",
          ways[way].storing, ways[way].tag, rest));
}

static GstBuffer *
new_frame_with (Harness *h, DetBox box)
{
  GstBuffer *frame = new_ground_frame (h);

  paint (frame, &h->info, box, BRIGHT, BRIGHT, BRIGHT);
  return frame;
}

static const gchar *
find_bar (Harness *h)
{
  return find_boxes (h, new_frame_with (h, bar));
}

/* Where videoflip puts the pixels of the window. */
static const gchar *
stored_window (guint way)
{
  g_autoptr (Harness) h = stored_harness_new (way, "GRAY8", "identity");
  g_autoptr (GstBuffer) stored = harness_pass (h, new_frame_with (h, window));
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (h->gst->sinkpad);
  gint first = -1, last = -1;
  GstVideoInfo info;

  fail_unless (gst_video_info_from_caps (&info, caps));
  for (gint i = 0; i < (gint) info.size; i++) {
    if (gst_buffer_memcmp (stored, i, &(guint8){ BRIGHT }, 1) == 0) {
      first = first < 0 ? i : first;
      last = i;
    }
  }
  return text_printf ("bar %d,%d %dx%d", first % info.width, first / info.width,
      (last - first) % info.width + 1, (last - first) / info.width + 1);
}

GST_START_TEST (every_tag_is_followed)
{
  static const gchar *const formats[] = { "GRAY8", "NV12", "BGRx",
    "I420_10LE" };

  for (guint f = 0; f < G_N_ELEMENTS (formats); f++) {
    g_autoptr (Harness) h =
        stored_harness_new (__i__, formats[f], bar_detector (""));

    assert_equals_string (find_bar (h), stored_window (__i__));
  }
}
GST_END_TEST;

/* Before 1.24, videoflip leaves the tag as it was. */
GST_START_TEST (a_videoflip_that_follows_the_tag_is_trusted)
{
  Harness *h = stored_harness_new (__i__, "I420",
      text_printf (
          "videoflip video-direction=auto ! queue ! %s", bar_detector ("")));

  assert_equals_string (find_bar (h), UPRIGHT_BOX);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (a_videoflip_that_sets_it_upright_is_trusted)
{
  Harness *h = stored_harness_new (PORTRAIT, "I420",
      text_printf ("videoflip video-direction=90r ! %s", bar_detector ("")));

  assert_equals_string (find_bar (h), UPRIGHT_BOX);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (after_another_turn_both_ways_are_scanned)
{
  Harness *h = stored_harness_new (PORTRAIT, "I420",
      text_printf ("videoflip video-direction=horiz ! %s", bar_detector ("")));

  for (gint i = 0; i < 3; i++)
    assert_equals_string (find_bar (h), "bar 72,32 12x16");
  harness_expect (h, GST_MESSAGE_WARNING, DOUBT);
  harness_free (h);
}
GST_END_TEST;

static void
push_tag (Harness *h, const gchar *tag)
{
  gst_harness_push_event (h->gst,
      gst_event_new_tag (
          gst_tag_list_new (GST_TAG_IMAGE_ORIENTATION, tag, NULL)));
}

/* As through appsrc or intervideosrc, from a pipeline that turned the frames.
 */
GST_START_TEST (a_tag_on_relayed_frames_may_be_stale)
{
  GstVideoInfo info = video_info ("GRAY8", 152, 92);
  Harness *h = harness_new_for (&info, bar_detector (""));

  push_tag (h, "rotate-90");
  assert_equals_string (find_bar (h), UPRIGHT_BOX);
  harness_expect (h, GST_MESSAGE_WARNING, DOUBT);

  harness_set_video (h, "GRAY8", 92, 152, "");
  assert_equals_string (
      find_boxes (h, new_frame_with (h, (DetBox){ 10, 38, 4, 8 })),
      PORTRAIT_BOX);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (a_new_stream_forgets_the_tag)
{
  GstVideoInfo info = video_info ("GRAY8", 152, 92);
  Harness *h = harness_new_for (&info, bar_detector (""));

  push_tag (h, "rotate-90");
  gst_harness_push_event (h->gst, gst_event_new_stream_start ("next"));
  assert_equals_string (find_bar (h), UPRIGHT_BOX);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (the_property_overrides_the_tag_for_later_detectors_too)
{
  Harness *h = stored_harness_new (PORTRAIT, "I420",
      text_printf ("%s ! %s", bar_detector ("name=d orientation=identity"),
          bar_detector ("")));

  assert_equals_string (find_bar (h), "");
  gst_util_set_object_arg (
      G_OBJECT (harness_get (h, "d")), "orientation", "90r");
  assert_equals_string (find_bar (h), PORTRAIT_BOX "; " PORTRAIT_BOX);
  gst_util_set_object_arg (
      G_OBJECT (harness_get (h, "d")), "orientation", "180");
  assert_equals_string (find_bar (h), "");
  gst_util_set_object_arg (
      G_OBJECT (harness_get (h, "d")), "orientation", "auto");
  assert_equals_string (find_bar (h), PORTRAIT_BOX "; " PORTRAIT_BOX);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (masks_are_in_the_stored_frame)
{
  static const gchar *const top_left = "0,0;0.4,0;0.4,0.4;0,0.4";
  Harness *h = stored_harness_new (PORTRAIT, "I420",
      bar_detector (
          text_printf ("%s=\"%s\"", __i__ ? "exclude" : "mask", top_left)));

  assert_equals_string (find_bar (h), __i__ ? "" : PORTRAIT_BOX);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (parents_are_turned_with_the_frame)
{
  Harness *h = stored_harness_new (PORTRAIT, "I420",
      text_printf ("%s ! %s ! %s", on_backend ("cudapyramid", ""),
          bar_detector (""), bar_detector ("within=bar label=part")));

  assert_equals_string (find_bar (h), PORTRAIT_BOX "; part 8,32 12x16 in 0");
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (an_empty_jpeg_without_a_parser_earns_a_warning)
{
  GstVideoInfo info = video_info ("I420", 152, 92);
  const gchar *parsing[] = { "capssetter replace=true caps=image/jpeg",
    "jpegparse" };

  info.fps_n = 0;

  Harness *h = harness_new_for (&info,
      text_printf (
          "jpegenc ! %s ! jpegdec ! %s", parsing[__i__], bar_detector ("")));

  for (gint i = 0; i < 2; i++)
    assert_equals_string (find_boxes (h, new_ground_frame (h)), "");
  if (__i__ == 0)
    harness_expect (h, GST_MESSAGE_WARNING, "jpegparse");
  harness_free (h);
}
GST_END_TEST;

static void
add_tests (TCase *tests)
{
  if (!suite_has_element ("videoflip") || !suite_has_element ("jpegparse"))
    return;
  tcase_add_loop_test (
      tests, an_empty_jpeg_without_a_parser_earns_a_warning, 0, 2);
  tcase_add_loop_test (tests, every_tag_is_followed, 0, G_N_ELEMENTS (ways));
  tcase_add_loop_test (tests, a_videoflip_that_follows_the_tag_is_trusted, 0,
      G_N_ELEMENTS (ways));
  tcase_add_test (tests, a_videoflip_that_sets_it_upright_is_trusted);
  tcase_add_test (tests, after_another_turn_both_ways_are_scanned);
  tcase_add_test (tests, a_tag_on_relayed_frames_may_be_stale);
  tcase_add_test (tests, a_new_stream_forgets_the_tag);
  tcase_add_test (
      tests, the_property_overrides_the_tag_for_later_detectors_too);
  tcase_add_loop_test (tests, masks_are_in_the_stored_frame, 0, 2);
  tcase_add_test (tests, parents_are_turned_with_the_frame);
}

SUITE_MAIN (add_tests)
