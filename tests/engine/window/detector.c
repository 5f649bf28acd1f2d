/* Parents, masks, the motion gate and frames in flight, with a cascade and with
 * HOG, on the back end under test. */

#include "engine/window/plan.h"
#include "tests/engine/window/scene.h"
#include "tests/support/backend.h"

#define WIDTH 320
#define HEIGHT 200
#define CONTRAST 120
#define IN_FLIGHT 3

static const DetBox left = { 20, 30, 32, 32 }, right = { 250, 130, 40, 40 };

typedef struct {
  DetModel *model;
  DetSettings settings;
  DetDetector *plain; /* with the settings as they are at first */
  DetDetector *detector;
  TestPicture *picture; /* `left` and `right` */
} Fixture;

static void
set_up (Fixture *f, gconstpointer kind)
{
  f->model = test_model_new (GPOINTER_TO_INT (kind));
  f->settings = det_settings_for_model (f->model);
  f->settings.scale_factor = 1.15;
  f->settings.min_neighbors = 1;
  f->settings.max_size = (DetSize){ 50, 50 };
  f->settings.stride = 3;
  f->plain = test_detector_new (f->model, &f->settings, 1);
  f->detector = test_detector_new (f->model, &f->settings, IN_FLIGHT);
  f->picture = test_picture_new (WIDTH, HEIGHT);
  test_picture_draw (f->picture, left, CONTRAST);
  test_picture_draw (f->picture, right, CONTRAST);
}

static void
tear_down (Fixture *f, gconstpointer kind)
{
  det_detector_free (f->plain);
  det_detector_free (f->detector);
  det_model_unref (f->model);
  test_picture_free (f->picture);
}

/* Returns the share of the plain detector's windows that it took to give the
 * same @n_objects. */
static gdouble
scan_like_plain (Fixture *f, const TestPicture *picture, const GArray *parents,
    guint n_objects)
{
  DetScanReport all, report;
  g_autoptr (GArray) expected = test_scan (f->plain, picture, parents, &all);
  g_autoptr (GArray) objects =
      test_scan (f->detector, picture, parents, &report);

  g_assert_cmpuint (expected->len, ==, n_objects);
  test_assert_same_objects (objects, expected);
  return (gdouble) report.windows / (gdouble) all.windows;
}

static void
test_parents (Fixture *f, gconstpointer kind)
{
  g_autoptr (GArray) parents = test_objects_new ();
  DetScanReport report;
  g_autoptr (GArray) none =
      test_scan (f->detector, f->picture, parents, &report);

  g_assert_true (none->len == 0 && report.windows == 0);

  test_objects_add (parents, 3, (DetBox){ 1000, 0, 50, 50 });
  test_objects_add (parents, 4, (DetBox){ G_MININT, G_MAXINT, -1, G_MAXINT });
  test_objects_add (parents, 5, (DetBox){ 230, 110, G_MAXINT, G_MAXINT });
  test_objects_add (parents, 6, (DetBox){ 20, 30, 10, 10 });
  test_objects_add (parents, 7, (DetBox){ -10, -10, 100, 100 });
  for (gint upscale = 1; upscale <= 2; upscale++) {
    f->settings.upscale = upscale;
    test_configure (f->detector, &f->settings);
    g_autoptr (GArray) found =
        test_scan (f->detector, f->picture, parents, NULL);

    g_assert_cmpuint (found->len, ==, 2);
    g_assert_cmpint (test_find (found, right)->parent, ==, 5);
    g_assert_cmpint (test_find (found, left)->parent, ==, 7);
  }
}

static void
test_shared_levels (Fixture *f, gconstpointer kind)
{
  g_autoptr (DetFrame) frame = test_frame_new (f->picture);
  g_autoptr (GArray) sizes = g_array_new (FALSE, FALSE, sizeof (DetSize));
  g_autoptr (GArray) expected = test_scan (f->plain, f->picture, NULL, NULL);
  DetScanReport report;

  det_plan_list_level_sizes ((DetSize){ WIDTH, HEIGHT },
      f->settings.scale_factor, f->model->window, sizes);
  g_assert_true (det_frame_build_levels (
      frame, (const DetSize *) sizes->data, sizes->len, NULL));
  g_assert_true (det_detector_submit (f->detector, frame, NULL, NULL));

  g_autoptr (GArray) objects = test_collect (f->detector, &report);
  test_assert_same_objects (objects, expected);
  g_assert_cmpuint (report.reused_levels, ==, 5);
}

static void
test_refused_frame (Fixture *f, gconstpointer kind)
{
  g_autoptr (DetFrame) frame = test_frame_new (f->picture);
  g_autoptr (GError) error = NULL;
  DetSettings huge = f->settings;

  huge.upscale = 100;
  test_configure (f->detector, &huge);
  g_assert_false (det_detector_submit (f->detector, frame, NULL, &error));
  g_assert_error (error, DET_ERROR, DET_ERROR_LIMIT);

  test_configure (f->detector, &f->settings);
  scan_like_plain (f, f->picture, NULL, 2);
}

static void
test_masks (Fixture *f, gconstpointer kind)
{
  const struct {
    const gchar *include, *exclude;
    const DetBox *found;
  } cases[] = {
    { "0,0; 0.3,0; 0.3,1; 0,1", NULL, &left },
    { NULL, "0,0; 0.7,0; 0.7,1; 0,1", &right },
    { "0,0; 1,0; 1,1; 0,1", "0,0; 1,0; 1,0.5; 0.5,0.5; 0.5,1; 0,1", &right },
    /* Just around a centre, and all of a box but its centre. */
    { "0.1,0.21; 0.125,0.21; 0.125,0.25; 0.1,0.25", NULL, &left },
    { "0,0; 0.3,0; 0.3,0.5; 0,0.5", "0.1,0.2; 0.13,0.2; 0.11,0.3", NULL },
    { NULL, "0,0; 1,0; 1,1; 0,1", NULL },
  };
  DetScanReport all, report;
  g_autoptr (GArray) both = test_scan (f->plain, f->picture, NULL, &all);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (DetMask) mask =
        det_mask_parse (cases[i].include, cases[i].exclude, NULL);
    g_autoptr (GArray) expected = test_objects_new ();

    f->settings.mask = mask;
    test_configure (f->detector, &f->settings);
    if (cases[i].found)
      g_array_append_vals (expected, test_find (both, *cases[i].found), 1);

    g_autoptr (GArray) objects =
        test_scan (f->detector, f->picture, NULL, &report);
    test_assert_same_objects (objects, expected);
    g_assert_cmpuint (report.windows, <, all.windows * 2 / 5);
  }
}

static void
open_gate (Fixture *f)
{
  f->settings.motion_gate = TRUE;
  test_configure (f->detector, &f->settings);
}

static void
test_gate_still (Fixture *f, gconstpointer kind)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  open_gate (f);
  g_autoptr (GArray) first = test_scan (f->detector, f->picture, NULL, NULL);
  g_assert_cmpuint (first->len, ==, 2);

  for (gint i = 0; i < 10; i++) {
    g_autoptr (TestPicture) noisy = test_picture_new (WIDTH, HEIGHT);
    DetScanReport report;

    test_picture_draw (noisy, left, CONTRAST);
    test_picture_draw (noisy, right, CONTRAST);
    test_picture_add_noise (noisy, rand, 8);
    g_autoptr (GArray) objects = test_scan (f->detector, noisy, NULL, &report);
    test_assert_same_objects (objects, first);
    g_assert_cmpuint (report.windows, ==, 0);
  }

  det_detector_reset (f->detector);
  g_assert_cmpfloat (scan_like_plain (f, f->picture, NULL, 2), ==, 1);
}

/* `right` stands still while another square comes, jumps along and goes. */
static TestPicture *
walk (gint step, gint width)
{
  TestPicture *picture = test_picture_new (width, HEIGHT);

  test_picture_draw (picture, right, CONTRAST);
  if (step % 6 != 0)
    test_picture_draw (
        picture, (DetBox){ step % 6 * 30, 30, 32, 32 }, CONTRAST);
  return picture;
}

static void
test_gate_moving (Fixture *f, gconstpointer kind)
{
  open_gate (f);
  for (gint step = 0; step < 8; step++) {
    g_autoptr (TestPicture) picture = walk (step, WIDTH);
    gdouble share = scan_like_plain (f, picture, NULL, step % 6 ? 2 : 1);

    g_assert_cmpfloat (share, <=, step == 0 ? 1 : 0.3);
  }
}

static void
test_gate_slow_drift (Fixture *f, gconstpointer kind)
{
  open_gate (f);
  for (gint step = 0; step <= 130; step++) {
    g_autoptr (TestPicture) picture = test_picture_new (80, 80);

    test_picture_draw (picture, left, MAX (0, MIN (step, 120 - step)));
    g_autoptr (GArray) objects = test_scan (f->detector, picture, NULL, NULL);
    if (step == 60)
      g_assert_nonnull (test_find (objects, left));
    if (step == 130)
      g_assert_cmpuint (objects->len, ==, 0);
  }
}

static void
test_gate_parents (Fixture *f, gconstpointer kind)
{
  open_gate (f);
  for (gint step = 1; step < 6; step++) {
    g_autoptr (TestPicture) picture = walk (step, WIDTH);
    g_autoptr (GArray) parents = test_objects_new ();

    /* The one that stays put changes its place in the list, and its id. */
    test_objects_add (parents, 0, (DetBox){ step * 30 - 14, 16, 60, 60 });
    test_objects_add (parents, step, (DetBox){ 200, 90, 120, 110 });
    if (step % 2) {
      g_array_append_val (parents, g_array_index (parents, DetObject, 0));
      g_array_remove_index (parents, 0);
    }
    g_assert_cmpfloat (
        scan_like_plain (f, picture, parents, 2), <=, step == 1 ? 1 : 0.2);
  }
}

typedef struct {
  DetDetector *detector;
  GAsyncQueue *submitted, *results;
} Collector;

#define N_STEPS 18

static gpointer
collect_all (gpointer data)
{
  const Collector *collector = data;

  for (gint i = 0; i < N_STEPS; i++) {
    g_async_queue_pop (collector->submitted);
    g_async_queue_push (
        collector->results, test_collect (collector->detector, NULL));
  }
  return NULL;
}

/* The size changes, and the gate opens and shuts, with frames in flight. */
static void
test_in_flight (Fixture *f, gconstpointer kind)
{
  g_autoptr (GAsyncQueue) submitted = g_async_queue_new ();
  g_autoptr (GAsyncQueue) results = g_async_queue_new ();
  Collector collector = { f->detector, submitted, results };
  GThread *thread = g_thread_new ("collector", collect_all, &collector);
  TestPicture *pictures[N_STEPS];
  DetFrame *frames[N_STEPS];

  for (gint i = 0; i < N_STEPS + IN_FLIGHT; i++) {
    if (i >= IN_FLIGHT) {
      g_autoptr (GArray) objects = g_async_queue_pop (results);
      g_autoptr (TestPicture) picture = pictures[i - IN_FLIGHT];
      g_autoptr (GArray) expected = test_scan (f->plain, picture, NULL, NULL);

      g_assert_nonnull (test_find (objects, right));
      test_assert_same_objects (objects, expected);
      det_frame_free (frames[i - IN_FLIGHT]);
    }
    if (i < N_STEPS) {
      f->settings.motion_gate = i < 12 || i > 13;
      test_configure (f->detector, &f->settings);
      pictures[i] = walk (i, i < 7 ? WIDTH : WIDTH - 13);
      frames[i] = test_frame_new (pictures[i]);
      g_assert_true (det_detector_submit (f->detector, frames[i], NULL, NULL));
      g_async_queue_push (submitted, frames[i]);
    }
  }
  g_thread_join (thread);
}

int
main (int argc, char **argv)
{
  const struct {
    const gchar *name;
    void (*run) (Fixture *f, gconstpointer kind);
  } tests[] = {
    { "parents", test_parents },
    { "shared-levels", test_shared_levels },
    { "refused-frame", test_refused_frame },
    { "masks", test_masks },
    { "gate-still", test_gate_still },
    { "gate-moving", test_gate_moving },
    { "gate-slow-drift", test_gate_slow_drift },
    { "gate-parents", test_gate_parents },
    { "in-flight", test_in_flight },
  };

  test_backend_require ();
  g_test_init (&argc, &argv, NULL);
  for (DetModelKind kind = DET_MODEL_CASCADE; kind <= DET_MODEL_HOG; kind++) {
    for (guint i = 0; i < G_N_ELEMENTS (tests); i++) {
      g_autofree gchar *path = g_strdup_printf (
          "/%s/%s", kind == DET_MODEL_HOG ? "hog" : "cascade", tests[i].name);

      g_test_add (path, Fixture, GINT_TO_POINTER (kind), set_up, tests[i].run,
          tear_down);
    }
  }
  return g_test_run ();
}
