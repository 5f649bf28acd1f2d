/* The keypoints of real pictures are dlib's. */

#include "config.h"

#include "tests/engine/keypoints/dlib-keypoints.h"
#include "tests/support/pictures.h"
#include "tests/support/backend.h"

#ifdef HAVE_DLIB

#define TOLERANCE 0.01

typedef struct {
  const gchar *sample;
  gfloat threshold;
  guint octaves;
} DlibCase;

static const DlibCase cases[] = {
  { "vtest.avi", 26, 4 },
  { "baboon.jpg", 26, 4 },
  { "building.jpg", 5, 4 },
  { "box_in_scene.png", 1, 3 },
  { "messi5.jpg", 30, 1 },
  { "aloeL.jpg", 50, 6 },
};

static gboolean
contains (const GArray *keypoints, const DetKeypoint *wanted)
{
  for (guint i = 0; i < keypoints->len; i++) {
    const DetKeypoint *point = &g_array_index (keypoints, DetKeypoint, i);

    if (fabsf (point->x - wanted->x) < TOLERANCE &&
        fabsf (point->y - wanted->y) < TOLERANCE &&
        fabsf (point->scale - wanted->scale) < TOLERANCE &&
        fabsf (point->response / wanted->response - 1) < 1e-4 &&
        point->sign == wanted->sign)
      return TRUE;
  }
  return FALSE;
}

static void
test_sample (gconstpointer data)
{
  const DlibCase *test = data;
  DetKeypointSettings settings = { test->threshold, test->octaves,
    DET_MAX_KEYPOINTS };
  g_autoptr (DetDevice) device = test_backend_open ();
  g_autoptr (TestVideo) video = test_video_open (test->sample);
  g_autoptr (DetPlane) picture = test_video_read (video);
  g_autoptr (GArray) ours =
      test_picture_find_keypoints (picture, device, &settings);
  g_autoptr (GArray) theirs =
      dlib_find_keypoints (picture, test->threshold, test->octaves);

  g_test_message ("%u keypoints", theirs->len);
  g_assert_cmpuint (theirs->len, >, 100);
  g_assert_cmpuint (ours->len, ==, theirs->len);
  for (guint i = 0; i < theirs->len; i++)
    g_assert_true (contains (ours, &g_array_index (theirs, DetKeypoint, i)));
}

#endif

int
main (int argc, char **argv)
{
#ifdef HAVE_DLIB
  g_test_init (&argc, &argv, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree gchar *name = g_strconcat ("/dlib/", cases[i].sample, NULL);

    g_test_add_data_func (name, &cases[i], test_sample);
  }
  return g_test_run ();
#else
  test_skip ("dlib is missing: install libdlib-dev and g++");
#endif
}
