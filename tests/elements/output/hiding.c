/* The overlay's modes that hide objects: blur, pixelate and fill. */

#include "gst/base/gstdetectcaps.h"
#include "tests/elements/output/chequer.h"
#include "tests/support/harness.h"

static const gchar *const modes[] = { "blur", "pixelate", "fill" };

static Harness *
new_hider (const gchar *mode, const gchar *properties, const GstVideoInfo *info)
{
  return harness_new_for (
      info, text_printf ("overlay mode=%s %s", mode, properties));
}

GST_START_TEST (hides_the_chosen_labels_with_a_margin)
{
  GstVideoInfo info = video_info ("NV12", 161, 121);
  Harness *h =
      new_hider (modes[__i__], "labels=\" face, cat\" margin=0.25", &info);
  GstBuffer *in = new_chequered_frame (&info, 0, "cat");

  add_object (in, &info, make_object ("face", 20, 30, 40, 48));
  add_object (in, &info, make_object ("face", 145, 105, 16, 16));
  add_object (in, &info, make_object ("dog", 100, 10, 30, 30));

  g_autoptr (GstBuffer) out = harness_pass (h, in);
  /* Its 20 pixels grow to whole chroma samples. */
  gint corner = 21;

  assert_equals_int (count_clear (out, &info, (DetBox){ 10, 18, 60, 72 }), 0);
  assert_equals_int (count_hidden (out, &info), 60 * 72 + corner * corner);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (fails_closed)
{
  const struct {
    const gchar *properties, *searched;
    gboolean whole;
  } cases[] = { { "", NULL, TRUE }, { "", "cat", FALSE },
    { "labels=face", "cat", TRUE }, { "labels=face", "face", FALSE },
    { "labels=face,cat", "face", TRUE }, { "fail-closed=false", NULL, FALSE } };
  GstVideoInfo info = video_info ("I420", 65, 47);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Harness) h =
        new_hider (modes[__i__], cases[i].properties, &info);
    g_autoptr (GstBuffer) out =
        harness_pass (h, new_chequered_frame (&info, 0, cases[i].searched));

    assert_equals_int (count_hidden (out, &info), cases[i].whole ? 65 * 47 : 0);
    if (cases[i].whole)
      harness_expect (h, GST_MESSAGE_WARNING, "Hiding whole frames");
  }
}
GST_END_TEST;

/* It moves by half its width each frame, and is missed from the third on. */
GST_START_TEST (follows_a_fast_face_and_lets_go_in_the_end)
{
  GstVideoInfo info = video_info ("GRAY8", 320, 80);
  Harness *h = new_hider ("fill", "hold-seconds=0.3", &info);

  for (guint i = 0; i < 10; i++) {
    GstBuffer *in = new_chequered_frame (&info, i, "face");
    DetObject face = make_object ("face", 10 + 20 * i, 20, 40, 40);

    if (__i__)
      GST_BUFFER_PTS (in) = GST_CLOCK_TIME_NONE;
    if (i < 2)
      add_object (in, &info, face);

    g_autoptr (GstBuffer) out = harness_pass (h, in);

    if (i < 7)
      assert_equals_int (count_clear (out, &info, face.box), 0);
    assert_equals_int (count_hidden (out, &info) > 0, i < 9);
  }
  harness_free (h);
}
GST_END_TEST;

/* A smoothed box lags behind a face that starts to move, or comes closer. */
GST_START_TEST (covers_what_the_detector_found_behind_a_tracker)
{
  const gchar *lines[] = { "detecttrack", "detecttrack ! detecttrack" };
  GstVideoInfo info = video_info ("GRAY8", 320, 160);
  g_autofree gchar *line = g_strconcat (
      lines[__i__], " ! overlay mode=fill margin=0 hold-seconds=0", NULL);
  Harness *h = harness_new_for (&info, line);

  for (gint i = 0; i < 20; i++) {
    GstBuffer *in = new_chequered_frame (&info, i, NULL);
    gint moved = 6 * MAX (i - 10, 0);
    DetObject face =
        make_object ("face", 20 + moved, 20, 60 + moved, 60 + moved);

    add_object (in, &info, face);

    g_autoptr (GstBuffer) out = harness_pass (h, in);

    assert_equals_int (count_clear (out, &info, face.box), 0);
    if (!moved)
      assert_equals_int (count_hidden (out, &info), 60 * 60);
  }
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (a_hold_outlives_a_change_of_size)
{
  GstVideoInfo info = video_info ("GRAY8", 320, 240);
  Harness *h = new_hider ("blur", "", &info);
  GstBuffer *in = new_chequered_frame (&info, 0, NULL);

  add_object (in, &info, make_object ("face", 200, 160, 60, 60));
  gst_buffer_unref (harness_pass (h, in));
  info = video_info ("GRAY8", 160, 120);
  harness_set_caps (h, gst_video_info_to_caps (&info));

  g_autoptr (GstBuffer) out =
      harness_pass (h, new_chequered_frame (&info, 1, "face"));

  assert_equals_int (count_clear (out, &info, (DetBox){ 100, 80, 30, 30 }), 0);
  ck_assert_int_lt (count_hidden (out, &info), 60 * 60);
  harness_free (h);
}
GST_END_TEST;

/* Stripes of a twelfth of the box would survive a blur of fixed strength. */
GST_START_TEST (strength_grows_with_the_box)
{
  for (gint side = 48; side <= 768; side *= 4) {
    GstVideoInfo info = video_info ("GRAY8", side, side);
    g_autoptr (Harness) h = new_hider (modes[__i__], "", &info);
    GstBuffer *in = new_frame (&info, 0, 0);
    guint8 least = 255, most = 0, value;

    for (gint stripe = 0; stripe < 12; stripe += 2)
      gst_buffer_memset (in, info.size / 12 * stripe, 240, info.size / 12);
    add_object (in, &info, make_object ("face", 0, 0, side, side));

    g_autoptr (GstBuffer) out = harness_pass (h, in);

    for (gint y = 0; y < side; y++) {
      gst_buffer_extract (out, y * side, &value, 1);
      least = MIN (least, value), most = MAX (most, value);
    }
    ck_assert_int_le (most - least, 120);
  }
}
GST_END_TEST;

/* Each component has a value of its own. Pairs of rows are @contrast above and
 * below it in turn. */
static GstBuffer *
new_striped_frame (const GstVideoInfo *info, gint contrast)
{
  GstBuffer *buffer = new_frame (info, 255, 0);
  GstVideoFrame frame;

  fail_unless (gst_video_frame_map (&frame, info, buffer, GST_MAP_READWRITE));
  for (gint c = 0; c < (gint) GST_VIDEO_INFO_N_COMPONENTS (info); c++) {
    gint value = (220 - 50 * c) << (GST_VIDEO_INFO_COMP_DEPTH (info, c) - 8);

    for (gint y = 0; y < GST_VIDEO_INFO_COMP_HEIGHT (info, c); y++) {
      for (gint x = 0; x < GST_VIDEO_INFO_COMP_WIDTH (info, c); x++)
        set_sample (&frame, c, x, y, value + (y & 2 ? contrast : -contrast));
    }
  }
  gst_video_frame_unmap (&frame);
  return buffer;
}

GST_START_TEST (every_format_keeps_its_colors_and_loses_its_detail)
{
  g_auto (GStrv) formats = g_strsplit (GST_DETECT_FORMATS, ", ", -1);

  for (gchar **format = formats; *format; format++) {
    GstVideoInfo info = video_info (*format, 1104, 16);
    g_autoptr (Harness) h = new_hider (modes[__i__], "", &info);
    g_autoptr (GstBuffer) out = harness_pass (h, new_striped_frame (&info, 32));
    g_autoptr (GstBuffer) plain = new_striped_frame (&info, 0);
    GstMapInfo map;

    gst_buffer_map (plain, &map, GST_MAP_READ);
    fail_unless (
        gst_buffer_memcmp (out, 0, map.data, map.size) == 0, "%s", *format);
    gst_buffer_unmap (plain, &map);
    harness_expect (h, GST_MESSAGE_WARNING, "Hiding whole frames");
  }
}
GST_END_TEST;

static void
add_from_network (GstBuffer *frame, const GstVideoInfo *info,
    const gchar *label, DetBox box, gdouble confidence)
{
  DetObject object = make_object (label, box.x, box.y, box.width, box.height);

  object.neural = TRUE;
  object.confidence = confidence;
  gst_detect_results_add_objects (frame, info, &object, 1);
}

static Harness *
new_tracking_hider (const gchar *label, const GstVideoInfo *info)
{
  return harness_new_for (info,
      text_printf ("detecttrack ! overlay mode=fill margin=0 hold-seconds=0 "
                   "labels=%s",
          label));
}

GST_START_TEST (a_duplicate_of_another_class_stays_hidden)
{
  GstVideoInfo info = video_info ("GRAY8", 200, 120);
  Harness *h = new_tracking_hider ("truck", &info);
  DetBox car = { 40, 40, 60, 40 }, truck = { 40, 30, 72, 50 };
  DetBox other = { 150, 40, 40, 30 };

  for (guint i = 0; i < 8; i++) {
    GstBuffer *in = new_chequered_frame (&info, i, NULL);

    gst_detect_results_mark_searched (
        in, &(GQuark){ g_quark_from_string ("truck") }, 1, i < 6);
    add_from_network (in, &info, "car", car, 0.9);
    add_from_network (in, &info, "truck", truck, 0.5);
    add_from_network (in, &info, "car", other, 0.9);

    g_autoptr (GstBuffer) out = harness_pass (h, in);
    g_autoptr (DetResults) results = read_results (out, &info);

    assert_equals_int (results->objects->len, 2);
    assert_equals_int (count_clear (out, &info, truck), 0);
    assert_equals_int (count_clear (out, &info, other), 40 * 30);
  }
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (a_relabelled_box_stays_hidden)
{
  GstVideoInfo info = video_info ("GRAY8", 200, 120);
  Harness *h = new_tracking_hider ("truck", &info);
  DetBox box = { 40, 40, 60, 40 };

  for (guint i = 0; i < 8; i++) {
    GstBuffer *in = new_chequered_frame (&info, i, "truck");

    /* The last frame has only the tracker's prediction. */
    if (i < 7)
      add_from_network (in, &info, i < 6 ? "car" : "truck", box, 0.9);

    g_autoptr (GstBuffer) out = harness_pass (h, in);
    g_autoptr (DetResults) results = read_results (out, &info);

    assert_equals_string (
        g_quark_to_string (OBJECT (results, 0)->label), "car");
    assert_equals_int (count_clear (out, &info, box), i < 6 ? 60 * 40 : 0);
  }
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (a_label_from_the_tracker_is_no_sign_of_a_search)
{
  GstVideoInfo info = video_info ("GRAY8", 200, 120);
  Harness *h = new_tracking_hider ("car", &info);

  for (guint i = 0; i < 7; i++) {
    const gchar *label = i < 6 ? "car" : "truck";
    GstBuffer *in = new_chequered_frame (&info, i, label);

    add_from_network (in, &info, label, (DetBox){ 40, 40, 60, 40 }, 0.9);

    g_autoptr (GstBuffer) out = harness_pass (h, in);

    assert_equals_int (count_hidden (out, &info), i < 6 ? 60 * 40 : 200 * 120);
  }
  harness_expect (h, GST_MESSAGE_WARNING, "searched them for car");
  harness_free (h);
}
GST_END_TEST;

static void
add_tests (TCase *tests)
{
  tcase_add_test (tests, a_duplicate_of_another_class_stays_hidden);
  tcase_add_test (tests, a_relabelled_box_stays_hidden);
  tcase_add_test (tests, a_label_from_the_tracker_is_no_sign_of_a_search);
  tcase_add_loop_test (tests, hides_the_chosen_labels_with_a_margin, 0, 3);
  tcase_add_loop_test (tests, fails_closed, 0, 3);
  tcase_add_loop_test (tests, follows_a_fast_face_and_lets_go_in_the_end, 0, 2);
  tcase_add_loop_test (
      tests, covers_what_the_detector_found_behind_a_tracker, 0, 2);
  tcase_add_test (tests, a_hold_outlives_a_change_of_size);
  tcase_add_loop_test (tests, strength_grows_with_the_box, 0, 2);
  tcase_add_loop_test (
      tests, every_format_keeps_its_colors_and_loses_its_detail, 0, 2);
}

SUITE_MAIN (add_tests)
