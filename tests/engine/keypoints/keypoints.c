/* A back end's keypoints, against blobs that were put there and against the
 * scalar code on one thread. */

#include "cpu/device.h"
#include "tests/support/pictures.h"
#include "tests/support/backend.h"

#define IN_FLIGHT 3

static const DetKeypointSettings usual = { 26, 4, DET_MAX_KEYPOINTS };
static const DetKeypointSettings all = { 0, DET_HESSIAN_MAX_OCTAVES,
  DET_MAX_KEYPOINTS };

static DetDevice *device, *scalar;

static void
assert_same (const GArray *found, const GArray *expected)
{
  g_assert_cmpuint (found->len, ==, expected->len);
  g_assert_cmpmem (found->data, found->len * sizeof (DetKeypoint),
      expected->data, expected->len * sizeof (DetKeypoint));
}

/* Returns the number of keypoints. */
static guint
compare_with_scalar (
    const DetPlane *picture, const DetKeypointSettings *settings)
{
  g_autoptr (GArray) found =
      test_picture_find_keypoints (picture, device, settings);
  g_autoptr (GArray) expected =
      test_picture_find_keypoints (picture, scalar, settings);

  assert_same (found, expected);
  return found->len;
}

static void
test_gaussian_blob (void)
{
  for (gint sign = -1; sign <= 1; sign += 2) {
    g_autoptr (DetPlane) picture = test_picture_new (201, 160);

    for (gint y = 0; y < picture->height; y++)
      for (gint x = 0; x < picture->width; x++)
        det_plane_row (picture, y)[x] = (guint8) lround (128 -
            sign * 100 * exp (-pow (hypot (x - 90.6, y - 70.3) / 3.5, 2) / 2));

    g_autoptr (GArray) found =
        test_picture_find_keypoints (picture, device, &usual);
    g_assert_cmpuint (found->len, ==, 1);

    const DetKeypoint *point = &g_array_index (found, DetKeypoint, 0);
    g_assert_cmpfloat_with_epsilon (point->x, 90.6, 0.15);
    g_assert_cmpfloat_with_epsilon (point->y, 70.3, 0.15);
    g_assert_cmpint (point->sign, ==, sign);
  }
}

static void
test_sizes (void)
{
  static const DetSize sizes[] = { { 1, 1 }, { 49, 300 }, { 300, 49 },
    { 50, 50 }, { 63, 65 }, { 64, 128 }, { 108, 76 }, { 110, 78 }, { 719, 405 },
    { 2047, 101 }, { 4203, 99 }, { 67, 2500 } };
  guint total = 0;

  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++) {
    g_autoptr (DetPlane) picture =
        test_picture_new_discs (sizes[i].width, sizes[i].height, i);

    total += compare_with_scalar (picture, &usual);
    total += compare_with_scalar (picture, &all);
  }
  g_assert_cmpuint (total, >, 5000);
}

/* The integral of this picture passes 2^32, and it has room for all octaves. */
static void
test_large_bright_frame (void)
{
  g_autoptr (DetPlane) picture = test_picture_new (4400, 4200);

  test_picture_fill (picture, (DetBox){ 0, 0, 4400, 4200 }, 255);
  test_picture_fill (picture, (DetBox){ 100, 100, 9, 9 }, 0);
  test_picture_fill (picture, (DetBox){ 4300, 4100, 9, 9 }, 0);
  test_picture_fill (picture, (DetBox){ 2048 - 115, 2048 - 115, 231, 231 }, 0);

  DetKeypointSettings strong = { 1000, DET_HESSIAN_MAX_OCTAVES, 100 };
  g_autoptr (GArray) found =
      test_picture_find_keypoints (picture, device, &strong);
  gfloat near = 0, far = 0, largest = 0;

  for (guint i = 0; i < found->len; i++) {
    const DetKeypoint *point = &g_array_index (found, DetKeypoint, i);

    near = point->x == 104 && point->y == 104 ? point->response : near;
    far = point->x == 4304 && point->y == 4104 ? point->response : far;
    largest = MAX (largest, point->scale);
  }
  g_assert_cmpfloat (near, >, 0);
  g_assert_cmpfloat (far, ==, near);
  g_assert_cmpfloat (largest, >, 40);
}

static void
test_flat (void)
{
  g_autoptr (DetPlane) picture = test_picture_new (320, 240);

  test_picture_fill (picture, (DetBox){ 0, 0, 320, 240 }, 200);
  g_assert_cmpuint (compare_with_scalar (picture, &all), ==, 0);
}

/* Equal dots, and more of them than a GPU first makes room for. */
static void
test_ties (void)
{
  g_autoptr (DetPlane) picture = test_picture_new (480, 360);
  DetKeypointSettings few = { 26, 4, 100 };

  for (gint y = 1; y < 360; y += 10)
    for (gint x = 1; x < 480; x += 10)
      test_picture_fill (picture, (DetBox){ x, y, 7, 7 }, 255);
  g_assert_cmpuint (compare_with_scalar (picture, &all), >, 480 * 360 / 128);
  g_assert_cmpuint (compare_with_scalar (picture, &few), ==, 100);
}

static void
test_strongest_are_kept (void)
{
  g_autoptr (DetPlane) picture = test_picture_new_discs (640, 480, 1);
  g_autoptr (GArray) expected =
      test_picture_find_keypoints (picture, device, &usual);
  static const DetKeypointSettings narrower[] = { { 26, 4, 500 },
    { 26, 4, 333 }, { 1200, 4, 333 }, { 26, 4, 1 } };

  for (guint i = 1; i < expected->len; i++)
    g_assert_cmpfloat (g_array_index (expected, DetKeypoint, i).response, <=,
        g_array_index (expected, DetKeypoint, i - 1).response);
  for (guint i = 0; i < G_N_ELEMENTS (narrower); i++) {
    g_autoptr (GArray) found =
        test_picture_find_keypoints (picture, device, &narrower[i]);

    g_assert_cmpuint (found->len, <, expected->len);
    det_keypoints_narrow (expected, &narrower[i]);
    assert_same (found, expected);
  }
}

/* Frames of different sizes take turns on several finders. */
static void
test_in_flight (void)
{
  DetKeypointFinder *finders[IN_FLIGHT];
  g_autoptr (GArray) found = g_array_new (FALSE, FALSE, sizeof (DetKeypoint));
  struct {
    DetPlane *picture;
    DetFrame *frame;
    GArray *expected;
  } cases[IN_FLIGHT + 1];

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    cases[i].picture = test_picture_new_discs (150 + 71 * i, 260 - 33 * i, i);
    cases[i].frame = test_picture_load (cases[i].picture, device);
    cases[i].expected =
        test_picture_find_keypoints (cases[i].picture, scalar, &usual);
    g_assert_cmpuint (cases[i].expected->len, >, 0);
  }
  for (guint i = 0; i < IN_FLIGHT; i++)
    finders[i] = det_keypoint_finder_new (device, NULL);
  for (guint i = 0; i < 60; i++) {
    if (i >= IN_FLIGHT) {
      g_assert_true (
          det_keypoint_finder_collect (finders[i % IN_FLIGHT], found, NULL));
      assert_same (
          found, cases[(i - IN_FLIGHT) % G_N_ELEMENTS (cases)].expected);
    }
    g_assert_true (det_keypoint_finder_submit (finders[i % IN_FLIGHT],
        cases[i % G_N_ELEMENTS (cases)].frame, &usual, NULL));
  }

  /* Each still has a frame in flight. */
  for (guint i = 0; i < IN_FLIGHT; i++)
    det_keypoint_finder_free (finders[i]);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    det_frame_free (cases[i].frame);
    test_picture_free (cases[i].picture);
    g_array_unref (cases[i].expected);
  }
}

static void
test_bad_settings (void)
{
  static const DetKeypointSettings bad[] = { { NAN, 4, 1 }, { -1, 4, 1 },
    { 1, 0, 1 }, { 1, DET_HESSIAN_MAX_OCTAVES + 1, 1 }, { 1, 4, 0 } };
  g_autoptr (DetPlane) picture = test_picture_new (64, 64);
  g_autoptr (DetFrame) frame = test_picture_load (picture, device);
  g_autoptr (DetKeypointFinder) finder = det_keypoint_finder_new (device, NULL);

  for (guint i = 0; i < G_N_ELEMENTS (bad); i++) {
    g_autoptr (GError) error = NULL;

    det_keypoint_finder_submit (finder, frame, &bad[i], &error);
    g_assert_error (error, DET_ERROR, DET_ERROR_SETTINGS);
  }
}

static void
test_street_clip (void)
{
  const gchar *folder = g_getenv ("DETECT_TEST_CLIPS");
  const gsize frame_bytes = (gsize) 1920 * 1080;

  g_autofree gchar *path =
      g_build_filename (folder ? folder : ".", "street-1080p.gray", NULL);
  g_autofree gchar *clip = NULL;
  gsize size;

  /* Meson runs this case by itself, so that it sees the skip. */
  if (!g_file_get_contents (path, &clip, &size, NULL))
    test_skip ("there are no clips: with-data makes them if there is a GPU");
  g_assert_cmpuint (size, >=, frame_bytes);
  for (gsize at = 0; at + frame_bytes <= size; at += 8 * frame_bytes) {
    DetPlane picture = { (guint8 *) clip + at, 1920, 1920, 1080 };

    g_assert_cmpuint (compare_with_scalar (&picture, &usual), >, 1000);
    g_assert_cmpuint (compare_with_scalar (&picture, &all), >, 10000);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  device = test_backend_open ();
  scalar = det_cpu_device_new (1, 0);

  g_test_add_func ("/keypoints/gaussian-blob", test_gaussian_blob);
  g_test_add_func ("/keypoints/sizes", test_sizes);
  g_test_add_func ("/keypoints/large-bright-frame", test_large_bright_frame);
  g_test_add_func ("/keypoints/flat", test_flat);
  g_test_add_func ("/keypoints/ties", test_ties);
  g_test_add_func ("/keypoints/strongest-are-kept", test_strongest_are_kept);
  g_test_add_func ("/keypoints/in-flight", test_in_flight);
  g_test_add_func ("/keypoints/bad-settings", test_bad_settings);
  g_test_add_func ("/keypoints/street-clip", test_street_clip);
  int status = g_test_run ();

  det_device_unref (device);
  det_device_unref (scalar);
  return status;
}
