/* The keypoints and the tamper watch of cudahessian. */

#include <gst/cudadetect/results.h>

#include "cpu/pixels.h"
#include "tests/elements/scene/walk.h"
#include "tests/support/pictures.h"

#define WIDTH 323
#define HEIGHT 241

static Harness *
new_hessian (const gchar *properties)
{
  return new_scene (
      on_backend ("cudahessian", properties), "GRAY8", WIDTH, HEIGHT);
}

/* Takes GRAY8, or RGB whose channels all get the gray. */
static GstBuffer *
pass_picture (Harness *h, const DetPlane *picture)
{
  GstBuffer *buffer = harness_stamp (h, new_frame (&h->info, 0, 0));
  gint step = GST_VIDEO_INFO_COMP_PSTRIDE (&h->info, 0);
  GstMapInfo map;

  fail_unless (gst_buffer_map (buffer, &map, GST_MAP_WRITE));
  for (gint y = 0; y < picture->height; y++)
    for (gint i = 0; i < picture->width * step; i++)
      map.data[y * h->info.stride[0] + i] =
          det_plane_row (picture, y)[i / step];
  gst_buffer_unmap (buffer, &map);
  return harness_pass (h, buffer);
}

static void
assert_keypoints (
    Harness *h, const DetPlane *picture, DetKeypointSettings settings)
{
  g_autoptr (DetDevice) cpu = det_cpu_device_open (1);
  g_autoptr (GArray) expected =
      test_picture_find_keypoints (picture, cpu, &settings);
  g_autoptr (GstBuffer) buffer = pass_picture (h, picture);
  g_autoptr (DetResults) results = det_results_new ();

  gst_detect_results_read (buffer, &h->info, results);
  fail_unless (results->has_keypoints);
  fail_unless (expected->len > 0 || picture->width < 50);
  assert_equals_int (results->keypoints->len, expected->len);
  fail_if (expected->len > 0 &&
      memcmp (results->keypoints->data, expected->data,
          expected->len * sizeof (DetKeypoint)) != 0);
}

/* The wider search of the tamper watch does not change them. */
GST_START_TEST (keypoints_are_those_of_the_engine)
{
  Harness *h = new_hessian (__i__ ? "tamper=true" : "");
  g_autoptr (DetPlane) picture = test_picture_new_discs (WIDTH, HEIGHT, 1);
  g_autoptr (DetPlane) tiny = test_picture_new_discs (30, 20, 1);

  assert_keypoints (h, picture, (DetKeypointSettings){ 26, 4, 1000 });
  g_object_set (h->element, "threshold", 300.0, "octaves", 1, NULL);
  assert_keypoints (h, picture, (DetKeypointSettings){ 300, 1, 1000 });
  g_object_set (h->element, "max-points", 7, NULL);
  harness_set_video (h, "BGRx", WIDTH, HEIGHT, "");
  assert_keypoints (h, picture, (DetKeypointSettings){ 300, 1, 7 });
  harness_set_video (h, "RGB", 30, 20, "");
  assert_keypoints (h, tiny, (DetKeypointSettings){ 300, 1, 7 });
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (takes_a_shared_upload)
{
  Harness *h =
      new_scene (text_printf ("%s ! %s", on_backend ("cudapyramid", ""),
                     on_backend ("cudahessian", "name=k")),
          "GRAY8", WIDTH, HEIGHT);
  g_autoptr (DetPlane) picture = test_picture_new_discs (WIDTH, HEIGHT, 1);

  assert_keypoints (h, picture, (DetKeypointSettings){ 26, 4, 1000 });
  assert_equals_int (harness_stat (h, "k", "uploads"), 0);
  harness_free (h);
}
GST_END_TEST;

/* Shows @picture for @seconds. There must be one event of @kind, on a frame and
 * on the bus, or none for NULL. */
static void
show (Harness *h, const DetPlane *picture, gdouble seconds, const gchar *kind)
{
  g_autoptr (DetResults) results = det_results_new ();
  guint n_events = 0;

  for (gint i = 0; i < seconds * SCENE_RATE; i++) {
    g_autoptr (GstBuffer) buffer = pass_picture (h, picture);

    gst_detect_results_read (buffer, &h->info, results);
    n_events += results->events->len;
    if (results->events->len == 0)
      continue;

    const DetEvent *event = &g_array_index (results->events, DetEvent, 0);
    g_autoptr (GstMessage) message =
        harness_pop_message (h, GST_MESSAGE_ELEMENT);
    const GstStructure *posted = gst_message_get_structure (message);

    assert_equals_string (g_quark_to_string (event->kind), kind);
    fail_unless (gst_structure_has_name (posted, GST_DETECT_EVENT_NAME));
    assert_equals_string (gst_structure_get_string (posted, "type"), "tamper");
    assert_equals_string (gst_structure_get_string (posted, "kind"), kind);
  }
  assert_equals_int (n_events, kind != NULL);
}

GST_START_TEST (each_kind_of_tampering_is_reported)
{
  Harness *h = new_hessian ("tamper=true max-points=1");
  g_autoptr (DetPlane) view = test_picture_new_discs (WIDTH, HEIGHT, 2);
  g_autoptr (DetPlane) turned = test_picture_copy (view);
  g_autoptr (DetPlane) blurred = test_picture_copy (view);
  g_autoptr (DetPlane) black = test_picture_new (WIDTH, HEIGHT);

  test_picture_shift (turned, WIDTH / 20, 0);
  test_picture_blur (blurred, 5);
  h->next_pts = __i__ ? 0 : GST_CLOCK_TIME_NONE;

  show (h, view, 2, NULL);
  show (h, black, 2, "covered");
  show (h, view, 2, "restored");
  show (h, blurred, 2, "defocused");
  show (h, view, 2, "restored");
  g_object_set (h->element, "tamper-seconds", 3.0, NULL);
  show (h, turned, 2.5, NULL);
  show (h, turned, 1, "moved");
  g_object_set (h->element, "tamper-seconds", 0.5, NULL);
  g_signal_emit_by_name (h->element, "relearn");
  show (h, turned, 2, "restored");
  show (h, view, 1, "moved");
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (a_new_size_is_no_alarm)
{
  Harness *h = new_hessian ("tamper=true tamper-seconds=0.2");

  for (gint size = 300; size >= 200; size -= 100) {
    g_autoptr (DetPlane) view = test_picture_new_discs (size, size, 3);
    g_autoptr (DetPlane) black = test_picture_new (size, size);

    harness_set_video (h, "GRAY8", size, size, "");
    show (h, view, 2, NULL);
    show (h, black, 0.5, "covered");
    show (h, view, 0.5, "restored");
  }
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (turning_off_ends_the_alarm)
{
  Harness *h = new_hessian ("tamper=true tamper-seconds=0.2");
  g_autoptr (DetPlane) view = test_picture_new_discs (WIDTH, HEIGHT, 2);
  g_autoptr (DetPlane) other = test_picture_new_discs (WIDTH, HEIGHT, 3);

  show (h, view, 2, NULL);
  show (h, other, 0.5, "moved");
  g_object_set (h->element, "tamper", FALSE, NULL);
  show (h, other, 0.5, "restored");
  g_object_set (h->element, "tamper", TRUE, NULL);
  show (h, other, 2, NULL);
  show (h, view, 0.5, "moved");
  harness_free (h);
}
GST_END_TEST;

GST_START_TEST (warns_once_of_nothing_to_learn)
{
  Harness *h = new_hessian ("tamper=true");
  g_autoptr (DetPlane) black = test_picture_new (64, 48);

  harness_set_video (h, "GRAY8", 64, 48, "");
  show (h, black, 9, NULL);
  harness_expect_silence (h);
  show (h, black, 15, NULL);
  harness_expect (h, GST_MESSAGE_WARNING, "64x48 view has too little");
  harness_expect_silence (h);
  harness_free (h);
}
GST_END_TEST;

static void
add_tests (TCase *tests)
{
  tcase_add_loop_test (tests, keypoints_are_those_of_the_engine, 0, 2);
  tcase_add_test (tests, takes_a_shared_upload);
  tcase_add_loop_test (tests, each_kind_of_tampering_is_reported, 0, 2);
  tcase_add_test (tests, a_new_size_is_no_alarm);
  tcase_add_test (tests, turning_off_ends_the_alarm);
  tcase_add_test (tests, warns_once_of_nothing_to_learn);
}

SUITE_MAIN (add_tests)
