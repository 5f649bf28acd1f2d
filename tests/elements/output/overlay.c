/* What the overlay draws, and where. */

#include "gst/base/gstdetectcaps.h"
#include "tests/support/buffers.h"
#include "tests/support/harness.h"

#define GUARD 0x5a
#define GUARD_BYTES 8

/* Rows end at their last sample, and guard bytes lie around each. */
static GstBuffer *
new_guarded_frame (const GstVideoInfo *info, gint *row_bytes, gint *rows)
{
  GstVideoInfo layout = *info;
  GstBuffer *buffer;

  layout.size = GUARD_BYTES;
  for (guint i = 0; i < GST_VIDEO_INFO_N_COMPONENTS (info); i++) {
    gint plane = GST_VIDEO_INFO_COMP_PLANE (info, i);

    row_bytes[plane] = GST_VIDEO_INFO_COMP_WIDTH (info, i) *
        GST_VIDEO_INFO_COMP_PSTRIDE (info, i);
    rows[plane] = GST_VIDEO_INFO_COMP_HEIGHT (info, i);
  }
  for (guint i = 0; i < GST_VIDEO_INFO_N_PLANES (info); i++) {
    layout.offset[i] = layout.size;
    layout.stride[i] = row_bytes[i] + GUARD_BYTES;
    layout.size += layout.stride[i] * rows[i];
  }
  buffer = new_frame (&layout, GUARD, 0);
  gst_buffer_add_video_meta_full (buffer, 0, GST_VIDEO_INFO_FORMAT (info),
      info->width, info->height, GST_VIDEO_INFO_N_PLANES (info), layout.offset,
      layout.stride);
  return buffer;
}

static void
add_everything (GstBuffer *frame, const GstVideoInfo *info)
{
  const DetPoint points[] = { { 0, 0 }, { 1, 1 }, { -3, 0.5 }, { 1, 0 } };
  const gchar *labels[] = { "face", "<b>&\n\xff", "顔 وجه",
    "a label that is far longer than any frame here is wide" };
  const DetKeypoint keypoints[] = { { 0, 0, 30, 1, 1 },
    { NAN, 1e30, 2, 1, 1 } };

  for (guint i = 0; i < 40; i++) {
    GstVideoRegionOfInterestMeta *roi =
        gst_buffer_add_video_region_of_interest_meta (frame, labels[i % 4],
            g_random_int_range (-30, 90), g_random_int_range (-30, 70),
            i ? g_random_int_range (0, 70) : G_MAXINT,
            g_random_int_range (0, 70));

    gst_video_region_of_interest_meta_add_param (
        roi, gst_structure_new ("object_id", "id", G_TYPE_INT, i, NULL));
  }
  for (gint is_line = 0; is_line < 2; is_line++)
    gst_detect_results_add_zones (frame,
        &(DetZoneStatus){ 0, is_line, points, is_line ? 2 : 4, 1, 2, 3 }, 1);
  gst_detect_results_set_keypoints (frame, info, keypoints, 2);
}

static void
check_bounds (Harness *h, const GstVideoInfo *info)
{
  gint row_bytes[GST_VIDEO_MAX_PLANES] = { 0 };
  gint rows[GST_VIDEO_MAX_PLANES] = { 0 };
  GstBuffer *in = new_guarded_frame (info, row_bytes, rows);
  gboolean changed = FALSE;
  GstVideoFrame frame;

  harness_set_caps (h, gst_video_info_to_caps (info));
  add_everything (in, info);

  g_autoptr (GstBuffer) out = harness_pass (h, in);

  fail_unless (gst_video_frame_map (&frame, info, out, GST_MAP_READ));
  for (guint i = 0; i < GST_VIDEO_INFO_N_PLANES (info); i++) {
    for (gint y = 0; y < rows[i]; y++) {
      const guint8 *row = (guint8 *) frame.data[i] + y * frame.info.stride[i];

      for (gint x = -GUARD_BYTES; x < row_bytes[i] + GUARD_BYTES; x++) {
        changed |= row[x] != GUARD;
        if (row[x] != GUARD && (x < 0 || x >= row_bytes[i]))
          fail ("%s: drew beside row %d of plane %u",
              GST_VIDEO_INFO_NAME (info), y, i);
      }
    }
  }
  gst_video_frame_unmap (&frame);
  fail_unless (changed);
}

GST_START_TEST (drawing_stays_inside_every_format)
{
  g_auto (GStrv) formats = g_strsplit (GST_DETECT_FORMATS, ", ", -1);
  Harness *h = harness_new ("overlay");

  g_random_set_seed (1);
  for (gchar **format = formats; *format; format++) {
    for (gint size = 1; size < 80; size += 37) {
      GstVideoInfo info = video_info (*format, size + 2 * (size > 1), size);

      check_bounds (h, &info);
    }
  }
  harness_free (h);
}
GST_END_TEST;

static guint32
pixel_at (GstBuffer *buffer, const GstVideoInfo *info, gint x, gint y)
{
  guint32 pixel = 0;

  gst_buffer_extract (buffer, y * info->stride[0] + 4 * x, &pixel, 3);
  return pixel;
}

static guint
count_pixels (
    GstBuffer *buffer, const GstVideoInfo *info, DetBox box, guint32 value)
{
  guint count = 0;

  for (gint y = box.y; y < box.y + box.height; y++) {
    for (gint x = box.x; x < box.x + box.width; x++)
      count += pixel_at (buffer, info, x, y) == value;
  }
  return count;
}

GST_START_TEST (boxes_labels_and_trails_are_where_they_belong)
{
  GstVideoInfo info = video_info ("RGBx", 320, 240);
  Harness *h = harness_new_for (&info, "detectoverlay");
  g_autoptr (GstBuffer) out = NULL;
  guint32 color;

  for (guint i = 0; i < 2; i++) {
    GstBuffer *in = new_frame (&info, 0, i);
    DetObject face = make_object ("face", 100 - 80 * i, 40, 60, 50);
    DetObject guess = make_object ("cat", 200, 100, 80, 80);

    face.track = 1, guess.predicted = TRUE;
    add_object (in, &info, face);
    add_object (in, &info, guess);
    gst_clear_buffer (&out);
    out = harness_pass (h, in);
  }
  color = pixel_at (out, &info, 20, 40);
  fail_unless (color != 0);
  assert_equals_int (
      count_pixels (out, &info, (DetBox){ 0, 40, 100, 48 }, color),
      2 * 60 + 4 * 46);
  /* The plate has the box's colour, and letters cover part of it. */
  ck_assert_int_gt (
      count_pixels (out, &info, (DetBox){ 20, 26, 24, 14 }, color), 120);
  ck_assert_int_lt (
      count_pixels (out, &info, (DetBox){ 20, 26, 24, 14 }, color), 300);
  fail_unless (pixel_at (out, &info, 110, 90) == color);
  fail_unless (pixel_at (out, &info, 140, 90) == 0);
  /* Only the corners of a predicted box, in another colour. */
  fail_unless (pixel_at (out, &info, 279, 179) != 0);
  fail_unless (pixel_at (out, &info, 279, 179) != color);
  fail_unless (pixel_at (out, &info, 240, 179) == 0);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (landmarks_are_dots_that_can_be_turned_off)
{
  GstVideoInfo info = video_info ("RGBx", 320, 240);
  Harness *h = harness_new_for (&info, "detectoverlay");

  for (guint i = 0; i < 2; i++) {
    GstBuffer *in = new_frame (&info, 0, i);
    DetObject face = make_object ("face", 100, 40, 80, 100);

    face.n_landmarks = 2;
    face.landmarks[0] = (DetPoint){ 120, 70 };
    face.landmarks[1] = (DetPoint){ 160, 74 };
    add_object (in, &info, face);

    g_autoptr (GstBuffer) out = harness_pass (h, in);
    guint32 color = pixel_at (out, &info, 100, 40);
    guint dot = i == 0 ? 4 * 4 : 0;

    assert_equals_int (
        count_pixels (out, &info, (DetBox){ 118, 68, 4, 4 }, color), dot);
    assert_equals_int (
        count_pixels (out, &info, (DetBox){ 158, 72, 4, 4 }, color), dot);
    assert_equals_int (
        count_pixels (out, &info, (DetBox){ 102, 42, 76, 96 }, color), 2 * dot);
    g_object_set (h->element, "show-landmarks", FALSE, NULL);
  }
  harness_free (h);
}
GST_END_TEST;

/* A tracked face that has moved, on a frame that is stored turned by @turn. */
static GstBuffer *
draw_turned (const gchar *tag, DetOrientation turn, GstVideoInfo *info)
{
  DetSize stored = det_size_to_upright ((DetSize){ 320, 240 }, turn);
  GstBuffer *out = NULL;

  *info = video_info ("RGBx", stored.width, stored.height);

  g_autoptr (Harness) h = harness_new_for (info, "overlay");

  gst_harness_push_event (h->gst,
      gst_event_new_tag (
          gst_tag_list_new (GST_TAG_IMAGE_ORIENTATION, tag, NULL)));
  for (guint i = 0; i < 2; i++) {
    GstBuffer *in = new_frame (info, 0, i);
    DetObject face = make_object ("face", 100 - 80 * i, 40, 60, 50);

    face.track = 1;
    face.box = det_box_to_stored (face.box, turn, stored);
    add_object (in, info, face);
    gst_clear_buffer (&out);
    out = harness_pass (h, in);
  }
  return out;
}

GST_START_TEST (labels_and_trails_stand_upright)
{
  static const gchar *const tags[DET_N_ORIENTATIONS] = { "rotate-0",
    "flip-rotate-0", "flip-rotate-180", "rotate-180", "flip-rotate-270",
    "rotate-270", "rotate-90", "flip-rotate-90" };
  GstVideoInfo upright_info, info;
  g_autoptr (GstBuffer) upright =
      draw_turned (tags[0], DET_UPRIGHT, &upright_info);
  g_autoptr (GstBuffer) turned = draw_turned (tags[__i__], __i__, &info);

  for (gint y = 0; y < 100; y++) {
    for (gint x = 0; x < 160; x++) {
      DetBox at = det_box_to_stored (
          (DetBox){ x, y, 1, 1 }, __i__, (DetSize){ info.width, info.height });

      if (pixel_at (turned, &info, at.x, at.y) !=
          pixel_at (upright, &upright_info, x, y))
        fail ("%s differs at %d,%d", tags[__i__], x, y);
    }
  }
}
GST_END_TEST;

GST_START_TEST (the_grid_marks_each_tenth)
{
  GstVideoInfo info = video_info ("RGBx", 400, 300);
  Harness *h = harness_new_for (&info, "overlay show-grid=true");
  g_autoptr (GstBuffer) out = harness_pass (h, new_frame (&info, 0, 0));

  for (gint i = 1; i < 10; i++) {
    fail_unless (pixel_at (out, &info, 40 * i, 105) != 0);
    fail_unless (pixel_at (out, &info, 140, 30 * i) != 0);
    fail_unless (pixel_at (out, &info, 40 * i + 20, 105) == 0);
  }
  harness_free (h);
}
GST_END_TEST;

/* Mapping a shared frame for writing would copy it. */
GST_START_TEST (only_frames_with_something_to_show_are_mapped)
{
  GstVideoInfo info = video_info ("I420", 64, 48);
  Harness *h = harness_new_for (&info, "overlay");
  const gchar *tampering[] = { NULL, "covered", NULL, "restored", NULL };

  for (guint i = 0; i < G_N_ELEMENTS (tampering); i++) {
    g_autoptr (GstBuffer) in = new_frame (&info, 0, i);

    if (tampering[i])
      gst_detect_results_add_events (h->element, in,
          &(DetEvent){
              DET_EVENT_TAMPER, .kind = g_quark_from_string (tampering[i]) },
          1);

    g_autoptr (GstBuffer) out = harness_pass (h, gst_buffer_ref (in));

    assert_equals_int (
        gst_buffer_peek_memory (in, 0) != gst_buffer_peek_memory (out, 0),
        i == 1 || i == 2);
  }
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (an_alarm_also_ends_while_the_mode_hides)
{
  GstVideoInfo info = video_info ("RGBx", 64, 48);
  Harness *h = harness_new_for (&info, "overlay");
  const gchar *tampering[] = { "covered", "restored", NULL };

  for (guint i = 0; i < G_N_ELEMENTS (tampering); i++) {
    GstBuffer *in = new_frame (&info, 0, i);

    gst_util_set_object_arg (
        G_OBJECT (h->element), "mode", i == 1 ? "fill" : "draw");
    gst_detect_results_add_events (h->element, in,
        &(DetEvent){
            DET_EVENT_TAMPER, .kind = g_quark_from_string (tampering[i]) },
        tampering[i] ? 1 : 0);

    g_autoptr (GstBuffer) out = harness_pass (h, in);

    assert_equals_int (pixel_at (out, &info, 63, 47) != 0, i == 0);
  }
  harness_expect (h, GST_MESSAGE_WARNING, "Hiding whole frames");
  harness_free (h);
}
GST_END_TEST;

static void
add_tests (TCase *tests)
{
  tcase_add_test (tests, drawing_stays_inside_every_format);
  tcase_add_test (tests, boxes_labels_and_trails_are_where_they_belong);
  tcase_add_test (tests, landmarks_are_dots_that_can_be_turned_off);
  tcase_add_loop_test (
      tests, labels_and_trails_stand_upright, 1, DET_N_ORIENTATIONS);
  tcase_add_test (tests, the_grid_marks_each_tenth);
  tcase_add_test (tests, only_frames_with_something_to_show_are_mapped);
  tcase_add_test (tests, an_alarm_also_ends_while_the_mode_hides);
}

SUITE_MAIN (add_tests)
