/* The cudahessian element. */

#include <gst/cudadetect/results.h>

#include "cpu/pixels.h"
#include "tests/elements/scene/harness.h"
#include "tests/support/pictures.h"
#include "tests/support/backend.h"

#define WIDTH 323
#define HEIGHT 241

/* Takes GRAY8, or RGB whose channels all get the gray. */
static GstBuffer *
pass_picture (TestRig *rig, const DetPlane *picture)
{
  GstBuffer *buffer = test_rig_new_frame (rig, 0);
  gint step = GST_VIDEO_INFO_COMP_PSTRIDE (&rig->info, 0);
  GstMapInfo map;

  g_assert_true (gst_buffer_map (buffer, &map, GST_MAP_WRITE));
  for (gint y = 0; y < picture->height; y++)
    for (gint i = 0; i < picture->width * step; i++)
      map.data[y * rig->info.stride[0] + i] =
          det_plane_row (picture, y)[i / step];
  gst_buffer_unmap (buffer, &map);
  return test_rig_pass (rig, buffer);
}

static void
assert_keypoints (
    TestRig *rig, const DetPlane *picture, DetKeypointSettings settings)
{
  g_autoptr (DetDevice) cpu = det_cpu_device_open (1);
  g_autoptr (GArray) expected =
      test_picture_find_keypoints (picture, cpu, &settings);
  g_autoptr (GstBuffer) buffer = pass_picture (rig, picture);
  g_autoptr (DetResults) results = det_results_new ();

  gst_detect_results_read (buffer, &rig->info, results);
  g_assert_true (results->has_keypoints);
  g_assert_true (expected->len > 0 || picture->width < 50);
  g_assert_cmpmem (results->keypoints->data,
      results->keypoints->len * sizeof (DetKeypoint), expected->data,
      expected->len * sizeof (DetKeypoint));
}

/* The wider search of the tamper watch does not change them. */
static void
test_keypoints (gconstpointer line)
{
  g_autoptr (TestRig) rig = test_rig_new (line);
  g_autoptr (DetPlane) picture = test_picture_new_discs (WIDTH, HEIGHT, 1);
  g_autoptr (DetPlane) tiny = test_picture_new_discs (30, 20, 1);

  test_rig_set_video (rig, GST_VIDEO_FORMAT_GRAY8, WIDTH, HEIGHT);
  assert_keypoints (rig, picture, (DetKeypointSettings){ 26, 4, 1000 });
  g_object_set (rig->element, "threshold", 300.0, "octaves", 1, NULL);
  assert_keypoints (rig, picture, (DetKeypointSettings){ 300, 1, 1000 });
  g_object_set (rig->element, "max-points", 7, NULL);
  test_rig_set_video (rig, GST_VIDEO_FORMAT_BGRx, WIDTH, HEIGHT);
  assert_keypoints (rig, picture, (DetKeypointSettings){ 300, 1, 7 });
  test_rig_set_video (rig, GST_VIDEO_FORMAT_RGB, 30, 20);
  assert_keypoints (rig, tiny, (DetKeypointSettings){ 300, 1, 7 });
}

static void
test_takes_shared_upload (void)
{
  g_autoptr (TestRig) rig = NULL;
  g_autofree gchar *line =
      g_strdup_printf ("cudapyramid backend=%s ! cudahessian name=subject",
          test_backend_name ());
  g_autoptr (GstStructure) stats = NULL;
  g_autoptr (DetPlane) picture = test_picture_new_discs (WIDTH, HEIGHT, 1);
  guint64 uploads = 1;

  rig = test_rig_new (line);
  test_rig_set_video (rig, GST_VIDEO_FORMAT_GRAY8, WIDTH, HEIGHT);
  assert_keypoints (rig, picture, (DetKeypointSettings){ 26, 4, 1000 });
  g_object_get (rig->element, "stats", &stats, NULL);
  gst_structure_get_uint64 (stats, "uploads", &uploads);
  g_assert_cmpuint (uploads, ==, 0);
}

/* Shows @picture for @seconds. There must be one event of @kind, on a frame and
 * on the bus, or none for NULL. */
static void
show (TestRig *rig, const DetPlane *picture, gdouble seconds, const gchar *kind)
{
  g_autoptr (DetResults) results = det_results_new ();
  guint n_events = 0;

  for (gint i = 0; i < seconds * TEST_RIG_RATE; i++) {
    g_autoptr (GstBuffer) buffer = pass_picture (rig, picture);

    gst_detect_results_read (buffer, &rig->info, results);
    n_events += results->events->len;
    if (results->events->len == 0)
      continue;

    const DetEvent *event = &g_array_index (results->events, DetEvent, 0);
    g_autoptr (GstMessage) message =
        gst_bus_pop_filtered (rig->bus, GST_MESSAGE_ELEMENT);
    const GstStructure *posted = gst_message_get_structure (message);

    g_assert_cmpstr (g_quark_to_string (event->kind), ==, kind);
    g_assert_true (gst_structure_has_name (posted, GST_DETECT_EVENT_NAME));
    g_assert_cmpstr (gst_structure_get_string (posted, "type"), ==, "tamper");
    g_assert_cmpstr (gst_structure_get_string (posted, "kind"), ==, kind);
  }
  g_assert_cmpuint (n_events, ==, kind != NULL);
}

static void
test_tamper (gconstpointer has_timestamps)
{
  g_autoptr (TestRig) rig =
      test_rig_new ("cudahessian name=subject tamper=true max-points=1");
  g_autoptr (DetPlane) view = test_picture_new_discs (WIDTH, HEIGHT, 2);
  g_autoptr (DetPlane) turned = test_picture_copy (view);
  g_autoptr (DetPlane) blurred = test_picture_copy (view);
  g_autoptr (DetPlane) black = test_picture_new (WIDTH, HEIGHT);

  test_picture_shift (turned, WIDTH / 20, 0);
  test_picture_blur (blurred, 5);
  rig->next_pts = has_timestamps ? 0 : GST_CLOCK_TIME_NONE;
  test_rig_set_video (rig, GST_VIDEO_FORMAT_GRAY8, WIDTH, HEIGHT);

  show (rig, view, 2, NULL);
  show (rig, black, 2, "covered");
  show (rig, view, 2, "restored");
  show (rig, blurred, 2, "defocused");
  show (rig, view, 2, "restored");
  g_object_set (rig->element, "tamper-seconds", 3.0, NULL);
  show (rig, turned, 2.5, NULL);
  show (rig, turned, 1, "moved");
  g_object_set (rig->element, "tamper-seconds", 0.5, NULL);
  g_signal_emit_by_name (rig->element, "relearn");
  show (rig, turned, 2, "restored");
  show (rig, view, 1, "moved");
}

static void
test_new_size_is_no_alarm (void)
{
  g_autoptr (TestRig) rig =
      test_rig_new ("cudahessian name=subject tamper=true tamper-seconds=0.2");

  for (gint size = 300; size >= 200; size -= 100) {
    g_autoptr (DetPlane) view = test_picture_new_discs (size, size, 3);
    g_autoptr (DetPlane) black = test_picture_new (size, size);

    test_rig_set_video (rig, GST_VIDEO_FORMAT_GRAY8, size, size);
    show (rig, view, 2, NULL);
    show (rig, black, 0.5, "covered");
    show (rig, view, 0.5, "restored");
  }
}

static void
test_turning_off_ends_the_alarm (void)
{
  g_autoptr (TestRig) rig =
      test_rig_new ("cudahessian name=subject tamper=true tamper-seconds=0.2");
  g_autoptr (DetPlane) view = test_picture_new_discs (WIDTH, HEIGHT, 2);
  g_autoptr (DetPlane) other = test_picture_new_discs (WIDTH, HEIGHT, 3);

  test_rig_set_video (rig, GST_VIDEO_FORMAT_GRAY8, WIDTH, HEIGHT);
  show (rig, view, 2, NULL);
  show (rig, other, 0.5, "moved");
  g_object_set (rig->element, "tamper", FALSE, NULL);
  show (rig, other, 0.5, "restored");
  g_object_set (rig->element, "tamper", TRUE, NULL);
  show (rig, other, 2, NULL);
  show (rig, view, 0.5, "moved");
}

static void
test_warns_once_of_nothing_to_learn (void)
{
  g_autoptr (TestRig) rig =
      test_rig_new ("cudahessian name=subject tamper=true");
  g_autoptr (DetPlane) black = test_picture_new (64, 48);

  test_rig_set_video (rig, GST_VIDEO_FORMAT_GRAY8, 64, 48);
  show (rig, black, 9, NULL);
  g_assert_null (gst_bus_pop_filtered (rig->bus, GST_MESSAGE_WARNING));
  show (rig, black, 15, NULL);
  test_rig_expect (rig, GST_MESSAGE_WARNING, "64x48 view has too little");
  g_assert_null (gst_bus_pop_filtered (rig->bus, GST_MESSAGE_WARNING));
}

int
main (int argc, char **argv)
{
  test_backend_require ();
  g_test_init (&argc, &argv, NULL);
  gst_init (NULL, NULL);

  g_test_add_data_func (
      "/cudahessian/keypoints", "cudahessian name=subject", test_keypoints);
  g_test_add_data_func ("/cudahessian/keypoints-while-watching",
      "cudahessian name=subject tamper=true", test_keypoints);
  g_test_add_func ("/cudahessian/shared-upload", test_takes_shared_upload);
  g_test_add_data_func (
      "/cudahessian/tamper", GINT_TO_POINTER (TRUE), test_tamper);
  g_test_add_data_func ("/cudahessian/tamper-without-timestamps",
      GINT_TO_POINTER (FALSE), test_tamper);
  g_test_add_func ("/cudahessian/new-size", test_new_size_is_no_alarm);
  g_test_add_func ("/cudahessian/turned-off", test_turning_off_ends_the_alarm);
  g_test_add_func ("/cudahessian/blind", test_warns_once_of_nothing_to_learn);
  return g_test_run ();
}
