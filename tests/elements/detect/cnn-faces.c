/* The built-in network on a real face: the left half of docs/faces.jpg. */

#include "tests/support/targets.h"

#define PHOTO_WIDTH 1024
#define PHOTO_HEIGHT 384

/* In the photograph's pixels. */
static const DetBox face = { 173, 85, 144, 178 };
static const DetPoint features[] = { { 211, 150 }, { 280, 154 }, { 246, 188 },
  { 218, 214 }, { 272, 216 } };
static const DetBox portrait = { 0, 0, 512, 384 };
static const DetBox close_up = { 150, 70, 192, 208 };

/* That @part of the photograph, as a frame of @info. */
static GstBuffer *
decode_photo (DetBox part, const GstVideoInfo *info)
{
  extern const guint8 det_faces_jpg[];
  extern const gsize det_faces_jpg_size;
  g_autoptr (Harness) h = harness_new_stopped (text_printf (
      "jpegdec ! videocrop left=%d top=%d right=%d bottom=%d ! videoscale ! "
      "videoconvert ! capsfilter caps=video/x-raw,format=%s,width=%d,height=%d",
      part.x, part.y, PHOTO_WIDTH - part.x - part.width,
      PHOTO_HEIGHT - part.y - part.height, GST_VIDEO_INFO_NAME (info),
      info->width, info->height));

  harness_start (h, gst_caps_from_string ("image/jpeg,framerate=25/1"));

  g_autoptr (GstBuffer) frame = harness_pass (h,
      harness_stamp (
          h, gst_buffer_new_memdup (det_faces_jpg, det_faces_jpg_size)));
  return gst_buffer_copy_deep (frame);
}

static DetObject
only_object (Harness *h)
{
  g_autoptr (GstBuffer) frame = harness_pull (h);
  g_autoptr (DetResults) results = read_results (frame, &h->info);

  fail_unless (results->objects->len == 1, "'%s'", describe_boxes (frame));
  return *OBJECT (results, 0);
}

static DetObject
find_face (DetBox part, const gchar *format, gdouble scale, const gchar *line)
{
  GstVideoInfo info =
      video_info (format, part.width * scale, part.height * scale);
  g_autoptr (Harness) h = harness_new_for (&info, line);

  gst_harness_push (h->gst, decode_photo (part, &info));
  return only_object (h);
}

GST_START_TEST (one_face_from_small_to_close_up)
{
  const struct {
    DetBox part;
    const gchar *format;
    gdouble scale;
  } cases[] = {
    { portrait, "RGB", 0.125 },
    { portrait, "NV12", 1 },
    { portrait, "GRAY8", 0.5 },
    { close_up, "I420", 5 },
  };
  DetBox part = cases[__i__].part;
  gdouble scale = cases[__i__].scale, slack = face.width / 6.0;
  DetObject found =
      find_face (part, cases[__i__].format, scale, on_backend ("cudacnn", ""));

  assert_equals_string (g_quark_to_string (found.label), "face");
  assert_near (part.x + found.box.x / scale, face.x, slack);
  assert_near (part.y + found.box.y / scale, face.y, slack);
  assert_near (found.box.width / scale, face.width, slack);
  assert_near (found.box.height / scale, face.height, slack);
  assert_equals_int (found.n_landmarks, G_N_ELEMENTS (features));
  for (guint i = 0; i < found.n_landmarks; i++) {
    assert_near (part.x + found.landmarks[i].x / scale, features[i].x, slack);
    assert_near (part.y + found.landmarks[i].y / scale, features[i].y, slack);
  }
}
GST_END_TEST;

static void
assert_alike (DetObject a, DetObject b, gdouble confidence, gint pixels)
{
  fail_unless (fabs (a.confidence - b.confidence) <= confidence,
      "confidences of %.9g and %.9g", a.confidence, b.confidence);
  assert_near (a.box.x, b.box.x, pixels + 0.5);
  assert_near (a.box.y, b.box.y, pixels + 0.5);
  assert_near (a.box.x + a.box.width, b.box.x + b.box.width, pixels + 0.5);
  assert_near (a.box.y + a.box.height, b.box.y + b.box.height, pixels + 0.5);
}

GST_START_TEST (it_agrees_with_one_cpu_thread)
{
  assert_alike (find_face (portrait, "NV12", 0.25, on_backend ("cudacnn", "")),
      find_face (portrait, "NV12", 0.25, "cudacnn backend=cpu threads=1"), 0.02,
      1);
}
GST_END_TEST;

/* videoflip stores the portrait as a camera that is held that way would. */
GST_START_TEST (a_turned_face_is_the_same_face)
{
  static const gchar *const formats[] = { "RGB", "NV12", "I420_10LE" };
  static const gchar *const ways[][2] = { { "90l", "90r" }, { "180", "180" },
    { "ul-lr", "ul-lr" } };
  const gchar *format = formats[__i__];
  DetOrientation turn = (DetOrientation[]){ DET_FLIP_Y | DET_TRANSPOSE,
    DET_FLIP_X | DET_FLIP_Y, DET_TRANSPOSE }[__i__];
  const DetBox square = { 128, 0, 384, 384 };
  DetSize stored = { 96, 96 };
  DetObject upright =
      find_face (square, format, 0.25, on_backend ("cudacnn", ""));
  DetObject turned = find_face (square, format, 0.25,
      text_printf ("videoflip video-direction=%s ! %s", ways[__i__][0],
          on_backend (
              "cudacnn", text_printf ("orientation=%s", ways[__i__][1]))));

  turned.box = det_box_to_upright (turned.box, turn, stored);
  assert_alike (turned, upright, 1e-6, 0);
  for (guint i = 0; i < upright.n_landmarks; i++) {
    DetPoint point = det_point_to_upright (turned.landmarks[i], turn, stored);

    assert_near (point.x, upright.landmarks[i].x, 0.01);
    assert_near (point.y, upright.landmarks[i].y, 0.01);
  }
}
GST_END_TEST;

GST_START_TEST (a_frozen_frame_gives_one_result)
{
  GstVideoInfo info = video_info ("NV12", 256, 192);
  g_autoptr (GstBuffer) photo = decode_photo (portrait, &info);
  Harness *h = harness_new_for (&info,
      text_printf ("%s ! %s",
          __i__ ? on_backend ("cudapyramid", "") : "identity",
          on_backend ("cudacnn", "max-in-flight=4")));
  DetObject alone = find_face (
      portrait, "NV12", 0.5, on_backend ("cudacnn", "max-in-flight=1"));

  for (gint i = 0; i < 24; i++)
    gst_harness_push (h->gst, harness_stamp (h, gst_buffer_copy (photo)));
  for (gint i = 0; i < 24; i++)
    assert_alike (only_object (h), alone, 0, 0);
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (tiny_frames_have_no_face)
{
  static const DetSize sizes[] = { { 1, 1 }, { 17, 9 }, { 2, 333 },
    { 5000, 3 } };
  Harness *h = harness_new ("%s", on_backend ("cudacnn", ""));

  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++) {
    harness_set_video (h, "NV12", sizes[i].width, sizes[i].height, "");
    assert_equals_string (find_boxes (h, new_frame (&h->info, 128, i)), "");
  }
  harness_free (h);
}
GST_END_TEST;

static void
add_tests (TCase *tests)
{
#ifndef HAVE_YUNET
  test_skip ("built without yunet");
#endif
  tcase_add_test (tests, tiny_frames_have_no_face);
  if (!suite_has_element ("jpegdec") || !suite_has_element ("videocrop"))
    return;
  tcase_add_loop_test (tests, one_face_from_small_to_close_up, 0, 4);
  tcase_add_test (tests, it_agrees_with_one_cpu_thread);
  tcase_add_loop_test (tests, a_turned_face_is_the_same_face, 0, 3);
  tcase_add_loop_test (tests, a_frozen_frame_gives_one_result, 0, 2);
}

SUITE_MAIN (add_tests)
