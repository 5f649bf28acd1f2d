/* Given and learnt perspectives, with a cascade and with HOG, on the back end
 * under test. */

#include "engine/window/window-detector.h"
#include "tests/engine/window/scene.h"
#include "tests/support/backend.h"

#define WIDTH 160
#define HEIGHT 160
#define CONTRAST 120
#define IN_FLIGHT 3
/* Frames that are enough to learn from, and between two checks. */
#define LEARNING 80
#define CHECK_INTERVAL 16

/* Squares grow from 28 pixels in row 40 to 56 in the last. */
#define GROUND "0.25,0.175; 1,0.35"

/* Too small for its row. */
static const DetBox misfit = { 120, 125, 28, 28 };

typedef struct {
  DetWindowModel *model;
  DetWindowSettings settings;
  DetSearch *search;
  GRand *random;
  guint64 all_windows;
  gboolean striped; /* another view */
} Camera;

static void
set_perspective (Camera *camera, const gchar *text)
{
  g_assert_true (det_perspective_parse (text,
      &camera->settings.perspective_mode, &camera->settings.perspective, NULL));
}

static DetPlane *
new_picture (const Camera *camera, DetBox square, gboolean with_misfit)
{
  DetPlane *picture = scene_new (WIDTH, HEIGHT);

  for (gint y = 0; camera->striped && y < HEIGHT; y += 32)
    test_picture_fill (picture, (DetBox){ 0, y, WIDTH, 16 }, 40);
  scene_draw (picture, square, CONTRAST);
  if (with_misfit)
    scene_draw (picture, misfit, CONTRAST);
  return picture;
}

/* Returns the share of the windows that were scanned. */
static gdouble
show (Camera *camera, DetBox square, gboolean with_misfit, gboolean found[2])
{
  DetPlane *picture = new_picture (camera, square, with_misfit);
  DetSearchReport report;
  g_autoptr (GArray) objects =
      scene_search (camera->search, &camera->settings, picture, NULL, &report);

  found[0] = scene_find (objects, square) != NULL;
  found[1] = scene_find (objects, misfit) != NULL;
  test_picture_free (picture);
  camera->all_windows = MAX (camera->all_windows, report.windows);
  return (gdouble) report.windows / (gdouble) camera->all_windows;
}

static DetBox
on_ground (Camera *camera)
{
  gint foot = g_rand_int_range (camera->random, 44, HEIGHT - 4);
  gint side = (28 + (foot - 40) * 28 / 120) / 4 * 4;

  return (DetBox){ g_rand_int_range (camera->random, 2, 62), foot - side, side,
    side };
}

/* Every square must be found. Returns the mean share of the windows. */
static gdouble
watch_ground (Camera *camera, guint n_frames)
{
  gboolean found[2];
  gdouble work = 0;

  for (guint i = 0; i < n_frames; i++) {
    work += show (camera, on_ground (camera), FALSE, found);
    g_assert_true (found[0]);
  }
  return work / n_frames;
}

static void
set_up (Camera *camera, gconstpointer kind)
{
  *camera = (Camera){ .model = scene_model_new (kind),
    .random = g_rand_new_with_seed (1) };
  camera->settings = det_window_settings_for_model (camera->model);
  camera->settings.scale_factor = kind == DET_MODEL_HOG ? 1.1 : 1.05;
  camera->settings.min_neighbors = 1;
  camera->settings.parent.max_size = (DetSize){ 70, 70 };
  camera->settings.stride = 3;
  camera->search = test_search_new (scene_device (), camera->model, IN_FLIGHT);
  watch_ground (camera, 1);
  set_perspective (camera, "auto");
}

static void
tear_down (Camera *camera, gconstpointer kind)
{
  det_search_free (camera->search);
  test_model_unref (camera->model);
  g_rand_free (camera->random);
}

static void
test_given (Camera *camera, gconstpointer kind)
{
  gboolean found[2];

  for (gint gated = 0; gated < 2; gated++) {
    camera->settings.parent.motion_gate = gated;
    set_perspective (camera, NULL);
    show (camera, on_ground (camera), TRUE, found);
    g_assert_true (found[0] && found[1]);

    set_perspective (camera, GROUND);
    g_assert_cmpfloat (watch_ground (camera, 10), <, 0.6);
    show (camera, on_ground (camera), TRUE, found);
    g_assert_true (found[0] && !found[1]);
  }
}

static void
learn_ground (Camera *camera)
{
  g_assert_cmpfloat (watch_ground (camera, 20), ==, 1);
  g_assert_null (det_window_search_get_learnt (camera->search));
  watch_ground (camera, LEARNING);
  g_assert_nonnull (det_window_search_get_learnt (camera->search));
}

static void
test_learns (Camera *camera, gconstpointer kind)
{
  learn_ground (camera);
  g_assert_cmpfloat (watch_ground (camera, 2 * CHECK_INTERVAL), <, 0.7);

  DetPerspective learnt = *det_window_search_get_learnt (camera->search);

  /* A model's boxes need not be as large as the squares. */
  set_perspective (camera, NULL);
  for (gint i = 0; i < 10; i++) {
    DetPlane *picture = new_picture (camera, on_ground (camera), FALSE);
    g_autoptr (GArray) objects =
        scene_search (camera->search, &camera->settings, picture, NULL, NULL);

    g_assert_cmpuint (objects->len, ==, 1);

    DetBox box = g_array_index (objects, DetObject, 0).box;
    gdouble row = (gdouble) (box.y + box.height) / HEIGHT;

    g_assert_cmpfloat_with_epsilon (
        det_perspective_height_at (&learnt, row) * HEIGHT / box.height, 1,
        0.12);
    test_picture_free (picture);
  }
}

static void
test_keeps_checking (Camera *camera, gconstpointer kind)
{
  gboolean found[2];

  learn_ground (camera);
  for (gint i = 0; i < 3 * CHECK_INTERVAL; i++) {
    show (camera, on_ground (camera), TRUE, found);
    g_assert_true (found[0]);
    g_assert_true (found[1] || i < CHECK_INTERVAL + 4);
  }
}

static void
test_another_view (Camera *camera, gconstpointer kind)
{
  gboolean found[2];

  learn_ground (camera);
  camera->striped = TRUE;
  for (gint i = 0; i < 8; i++)
    show (camera, on_ground (camera), FALSE, found);
  g_assert_null (det_window_search_get_learnt (camera->search));
  g_assert_cmpfloat (show (camera, on_ground (camera), FALSE, found), ==, 1);
  camera->striped = FALSE;
  learn_ground (camera);
}

static void
test_no_ground (Camera *camera, gconstpointer kind)
{
  gboolean found[2];

  for (gint i = 0; i < LEARNING; i++) {
    DetBox square = on_ground (camera);

    square.y = g_rand_int_range (camera->random, 2, HEIGHT - square.height - 2);
    g_assert_cmpfloat (show (camera, square, FALSE, found), ==, 1);
  }
}

static void
test_one_place_teaches_nothing (Camera *camera, gconstpointer kind)
{
  gboolean found[2];

  for (gint i = 0; i < LEARNING; i++)
    g_assert_cmpfloat (
        show (camera, (DetBox){ 2 + i, 60, 40, 40 }, FALSE, found), ==, 1);
}

/* The gate must not keep a check from what it has passed over. */
static void
test_with_gate (Camera *camera, gconstpointer kind)
{
  DetBox still = { 20, 70, 44, 44 };
  gboolean found[2];
  gdouble work = 1;

  camera->settings.parent.motion_gate = TRUE;
  watch_ground (camera, LEARNING + 20);
  g_assert_nonnull (det_window_search_get_learnt (camera->search));
  for (gint i = 0; i < 2 * CHECK_INTERVAL; i++) {
    work = show (camera, still, TRUE, found);
    g_assert_true (found[0]);
  }
  g_assert_true (found[1]);
  g_assert_cmpfloat (work, ==, 0);
}

/* Frames in flight change neither the objects nor the work. */
static void
test_in_flight (Camera *camera, gconstpointer kind)
{
  DetSearch *searches[IN_FLIGHT] = { test_search_new (
      scene_device (), camera->model, IN_FLIGHT) };
  DetFrame *frames[IN_FLIGHT];
  DetPlane *pictures[IN_FLIGHT];
  guint n_narrow = 0;

  det_search_free (camera->search);
  camera->search = test_search_new (scene_device (), camera->model, 1);
  for (gint i = 1; i < IN_FLIGHT; i++)
    searches[i] = test_search_another (searches[0]);
  for (gint round = 0; round < LEARNING / IN_FLIGHT; round++) {
    for (gint i = 0; i < IN_FLIGHT; i++) {
      pictures[i] = new_picture (camera, on_ground (camera), FALSE);
      frames[i] = test_picture_load (pictures[i], scene_device ());
      test_search_submit (searches[i], &camera->settings, frames[i], NULL);
    }
    for (gint i = 0; i < IN_FLIGHT; i++) {
      DetSearchReport report, alone;
      g_autoptr (GArray) objects = test_search_collect (searches[i], &report);
      g_autoptr (GArray) expected = scene_search (
          camera->search, &camera->settings, pictures[i], NULL, &alone);

      test_objects_assert_equal (objects, expected, 1e-4);
      g_assert_cmpuint (report.windows, ==, alone.windows);
      n_narrow += report.windows < camera->all_windows;
      det_frame_free (frames[i]);
      test_picture_free (pictures[i]);
    }
  }
  g_assert_cmpuint (n_narrow, >, 0);
  for (gint i = 0; i < IN_FLIGHT; i++)
    det_search_free (searches[i]);
}

int
main (int argc, char **argv)
{
  test_backend_require ();
  g_test_init (&argc, &argv, NULL);
#define ADD(kind, name) \
  g_test_add ("/" #kind "/" #name, Camera, DET_MODEL_##kind, set_up, \
      test_##name, tear_down)
  ADD (CASCADE, given);
  ADD (HOG, given);
  ADD (CASCADE, learns);
  ADD (HOG, learns);
  ADD (CASCADE, keeps_checking);
  ADD (CASCADE, another_view);
  ADD (CASCADE, no_ground);
  ADD (CASCADE, one_place_teaches_nothing);
  ADD (CASCADE, with_gate);
  ADD (CASCADE, in_flight);
  return g_test_run ();
}
