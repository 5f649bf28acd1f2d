/* Parents, labels, masks, the motion gate and frames in flight, with a cascade
 * and with HOG, on the back end under test. */

#include "engine/window/plan.h"
#include "tests/engine/window/scene.h"
#include "tests/support/backend.h"

#define WIDTH 320
#define HEIGHT 200
#define CONTRAST 120
#define IN_FLIGHT 3
#define SCORE_ERROR 1e-4

static const DetBox left = { 20, 30, 32, 32 }, right = { 250, 130, 40, 40 };

typedef struct {
  DetWindowModel *model;
  DetWindowSettings settings, plain_settings;
  DetSearch *search; /* with `settings`, which the tests change */
  DetSearch *plain; /* on a detector of its own, with `plain_settings` */
  DetPlane *picture; /* `left` and `right` */
} TwoDetectors;

static void
set_up (TwoDetectors *f, gconstpointer kind)
{
  f->model = scene_model_new (kind);
  f->settings = det_window_settings_for_model (f->model);
  f->settings.scale_factor = 1.15;
  f->settings.min_neighbors = 1;
  f->settings.parent.max_size = (DetSize){ 50, 50 };
  f->settings.stride = 3;
  f->plain_settings = f->settings;
  f->plain = test_search_new (scene_device (), f->model, 1);
  f->search = test_search_new (scene_device (), f->model, IN_FLIGHT);
  f->picture = scene_new (WIDTH, HEIGHT);
  scene_draw (f->picture, left, CONTRAST);
  scene_draw (f->picture, right, CONTRAST);
}

static void
tear_down (TwoDetectors *f, gconstpointer kind)
{
  det_search_free (f->plain);
  det_search_free (f->search);
  test_model_unref (f->model);
  test_picture_free (f->picture);
}

/* Asserts that both detectors find the same @n_objects. Returns how many
 * windows were scanned, as a fraction of the plain detector's. */
static gdouble
scan_like_plain (TwoDetectors *f, const DetPlane *picture,
    const GArray *parents, guint n_objects)
{
  DetSearchReport all, report;
  g_autoptr (GArray) expected =
      scene_search (f->plain, &f->plain_settings, picture, parents, &all);
  g_autoptr (GArray) objects =
      scene_search (f->search, &f->settings, picture, parents, &report);

  g_assert_cmpuint (expected->len, ==, n_objects);
  test_objects_assert_equal (objects, expected, SCORE_ERROR);
  return (gdouble) report.windows / (gdouble) all.windows;
}

static void
test_parents (TwoDetectors *f, gconstpointer kind)
{
  g_autoptr (GArray) parents = test_objects_new ();
  DetSearchReport report;
  g_autoptr (GArray) none =
      scene_search (f->search, &f->settings, f->picture, parents, &report);

  g_assert_true (none->len == 0 && report.windows == 0);

  test_objects_add (parents, 3, (DetBox){ 1000, 0, 50, 50 });
  test_objects_add (parents, 4, (DetBox){ G_MININT, G_MAXINT, -1, G_MAXINT });
  test_objects_add (parents, 5, (DetBox){ 230, 110, G_MAXINT, G_MAXINT });
  test_objects_add (parents, 6, (DetBox){ 20, 30, 10, 10 });
  test_objects_add (parents, 7, (DetBox){ -10, -10, 100, 100 });
  for (gint upscale = 1; upscale <= 2; upscale++) {
    f->settings.upscale = upscale;
    g_autoptr (GArray) found =
        scene_search (f->search, &f->settings, f->picture, parents, NULL);

    g_assert_cmpuint (found->len, ==, 2);
    g_assert_cmpint (scene_find (found, right)->parent, ==, 5);
    g_assert_cmpint (scene_find (found, left)->parent, ==, 7);
  }
}

static void
assert_labels (TwoDetectors *f, const gchar *label)
{
  g_autoptr (GArray) objects =
      scene_search (f->search, &f->settings, f->picture, NULL, NULL);

  g_assert_cmpuint (objects->len, ==, 2);
  for (guint i = 0; i < objects->len; i++)
    g_assert_cmpstr (
        g_quark_to_string (g_array_index (objects, DetObject, i).label), ==,
        label);
}

static void
test_labels (TwoDetectors *f, gconstpointer kind)
{
  /* The label of every model that is parsed from text. */
  assert_labels (f, "object");
  f->settings.parent.label = g_quark_from_static_string ("square");
  assert_labels (f, "square");
  f->settings.parent.label = 0;
  assert_labels (f, "object");
}

static void
test_shared_levels (TwoDetectors *f, gconstpointer kind)
{
  g_autoptr (DetFrame) frame = test_picture_load (f->picture, scene_device ());
  g_autoptr (GArray) sizes = g_array_new (FALSE, FALSE, sizeof (DetSize));
  g_autoptr (GArray) expected =
      scene_search (f->plain, &f->plain_settings, f->picture, NULL, NULL);
  DetSearchReport report;

  det_plan_list_level_sizes ((DetSize){ WIDTH, HEIGHT },
      f->settings.scale_factor, f->model->window, sizes);
  g_assert_true (det_frame_build_levels (
      frame, (const DetSize *) sizes->data, sizes->len, NULL));
  test_search_submit (f->search, &f->settings, frame, NULL);

  g_autoptr (GArray) objects = test_search_collect (f->search, &report);
  test_objects_assert_equal (objects, expected, SCORE_ERROR);
  g_assert_cmpuint (report.reused_levels, ==, 5);
}

static void
test_refused_frame (TwoDetectors *f, gconstpointer kind)
{
  g_autoptr (DetFrame) frame = test_picture_load (f->picture, scene_device ());
  g_autoptr (GError) error = NULL;
  DetWindowSettings huge = f->settings;

  huge.upscale = 100;
  g_assert_false (
      det_search_submit (f->search, &huge.parent, frame, NULL, &error));
  g_assert_error (error, DET_ERROR, DET_ERROR_LIMIT);

  scan_like_plain (f, f->picture, NULL, 2);
}

static void
test_masks (TwoDetectors *f, gconstpointer kind)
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
  DetSearchReport all, report;
  g_autoptr (GArray) both =
      scene_search (f->plain, &f->plain_settings, f->picture, NULL, &all);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (DetMask) mask =
        det_mask_parse (cases[i].include, cases[i].exclude, NULL);
    g_autoptr (GArray) expected = test_objects_new ();

    f->settings.parent.mask = mask;
    if (cases[i].found)
      g_array_append_vals (expected, scene_find (both, *cases[i].found), 1);

    g_autoptr (GArray) objects =
        scene_search (f->search, &f->settings, f->picture, NULL, &report);
    test_objects_assert_equal (objects, expected, SCORE_ERROR);
    g_assert_cmpuint (report.windows, <, all.windows * 2 / 5);
  }
}

static void
test_gate_still (TwoDetectors *f, gconstpointer kind)
{
  f->settings.parent.motion_gate = TRUE;
  g_autoptr (GArray) first =
      scene_search (f->search, &f->settings, f->picture, NULL, NULL);
  g_assert_cmpuint (first->len, ==, 2);

  for (gint i = 0; i < 10; i++) {
    g_autoptr (DetPlane) noisy = scene_new (WIDTH, HEIGHT);
    DetSearchReport report;

    scene_draw (noisy, left, CONTRAST);
    scene_draw (noisy, right, CONTRAST);
    test_picture_add_noise (noisy, 8, i);
    g_autoptr (GArray) objects =
        scene_search (f->search, &f->settings, noisy, NULL, &report);
    test_objects_assert_equal (objects, first, SCORE_ERROR);
    g_assert_cmpuint (report.windows, ==, 0);
  }

  det_detector_reset (f->search->detector);
  g_assert_cmpfloat (scan_like_plain (f, f->picture, NULL, 2), ==, 1);
}

/* `right` stands still while another square comes, jumps along and goes. */
static DetPlane *
walk (gint step, gint width)
{
  DetPlane *picture = scene_new (width, HEIGHT);

  scene_draw (picture, right, CONTRAST);
  if (step % 6 != 0)
    scene_draw (picture, (DetBox){ step % 6 * 30, 30, 32, 32 }, CONTRAST);
  return picture;
}

static void
test_gate_moving (TwoDetectors *f, gconstpointer kind)
{
  f->settings.parent.motion_gate = TRUE;
  for (gint step = 0; step < 8; step++) {
    g_autoptr (DetPlane) picture = walk (step, WIDTH);
    gdouble share = scan_like_plain (f, picture, NULL, step % 6 ? 2 : 1);

    g_assert_cmpfloat (share, <=, step == 0 ? 1 : 0.3);
  }
}

static void
test_gate_slow_drift (TwoDetectors *f, gconstpointer kind)
{
  f->settings.parent.motion_gate = TRUE;
  for (gint step = 0; step <= 130; step++) {
    g_autoptr (DetPlane) picture = scene_new (80, 80);

    scene_draw (picture, left, MAX (0, MIN (step, 120 - step)));
    g_autoptr (GArray) objects =
        scene_search (f->search, &f->settings, picture, NULL, NULL);
    if (step == 60)
      g_assert_nonnull (scene_find (objects, left));
    if (step == 130)
      g_assert_cmpuint (objects->len, ==, 0);
  }
}

static void
test_gate_parents (TwoDetectors *f, gconstpointer kind)
{
  f->settings.parent.motion_gate = TRUE;
  for (gint step = 1; step < 6; step++) {
    g_autoptr (DetPlane) picture = walk (step, WIDTH);
    g_autoptr (GArray) parents = test_objects_new ();

    /* The one that stays put changes its place in the list, and its id. */
    test_objects_add (parents, 0, (DetBox){ step * 30 - 14, 16, 60, 60 });
    test_objects_add (parents, step, (DetBox){ 200, 90, 120, 110 });
    if (step % 2) {
      DetObject first = g_array_index (parents, DetObject, 0);

      g_array_append_val (g_array_remove_index (parents, 0), first);
    }
    g_assert_cmpfloat (
        scan_like_plain (f, picture, parents, 2), <=, step == 1 ? 1 : 0.2);
  }
}

/* Frees a search in flight, and then at once the frame that it was reading. */
static void
abandon (DetSearch *search, const DetWindowSettings *settings)
{
  g_autoptr (DetPlane) picture = walk (3, WIDTH);
  g_autoptr (DetFrame) frame = test_picture_load (picture, scene_device ());

  test_search_submit (search, settings, frame, NULL);
  det_search_free (search);
}

static void
test_uncollected (TwoDetectors *f, gconstpointer kind)
{
  /* More than the detector is tuned for, in case each one kept a resource. */
  for (gint i = 0; i < 2 * IN_FLIGHT; i++) {
    abandon (test_search_another (f->search), &f->settings);
    scan_like_plain (f, f->picture, NULL, 2);
  }

  /* The gate must not take the abandoned scan for one that found nothing. */
  g_autoptr (DetPlane) abandoned = walk (3, WIDTH);
  f->settings.parent.motion_gate = TRUE;
  abandon (test_search_another (f->search), &f->settings);
  scan_like_plain (f, abandoned, NULL, 2);

  /* This one holds the last reference to its detector. */
  abandon (test_search_new (scene_device (), f->model, 1), &f->settings);
  scan_like_plain (f, f->picture, NULL, 2);
}

#define N_STEPS 30

/* A frame in flight. */
typedef struct {
  DetSearch *search;
  DetWindowSettings settings;
  DetPlane *picture;
  DetFrame *frame;
} Flight;

typedef struct {
  GAsyncQueue *submitted, *results;
} Collector;

static gpointer
pop_in_time (GAsyncQueue *queue)
{
  gpointer item = g_async_queue_timeout_pop (queue, 2 * G_TIME_SPAN_MINUTE);

  g_assert_nonnull (item);
  return item;
}

static gpointer
collect_all (gpointer data)
{
  const Collector *collector = data;

  for (gint i = 0; i < N_STEPS; i++)
    g_async_queue_push (collector->results,
        test_search_collect (pop_in_time (collector->submitted), NULL));
  return NULL;
}

/* The size changes, the gate goes on and off, and the scene rests, with frames
 * in flight. */
static void
test_in_flight (TwoDetectors *f, gconstpointer kind)
{
  g_autoptr (GAsyncQueue) submitted = g_async_queue_new ();
  g_autoptr (GAsyncQueue) results = g_async_queue_new ();
  Collector collector = { submitted, results };
  GThread *thread = g_thread_new ("collector", collect_all, &collector);
  Flight flights[IN_FLIGHT];

  for (gint i = 0; i < IN_FLIGHT; i++)
    flights[i] =
        (Flight){ test_search_another (f->search), .settings = f->settings };
  for (gint i = 0; i < N_STEPS + IN_FLIGHT; i++) {
    Flight *flight = &flights[i % IN_FLIGHT];

    if (i >= IN_FLIGHT) {
      g_autoptr (GArray) objects = pop_in_time (results);
      g_autoptr (GArray) expected = scene_search (
          f->plain, &f->plain_settings, flight->picture, NULL, NULL);

      g_assert_nonnull (scene_find (objects, right));
      test_objects_assert_equal (objects, expected, SCORE_ERROR);
      det_frame_free (flight->frame);
      test_picture_free (flight->picture);
    }
    if (i < N_STEPS) {
      flight->settings.parent.motion_gate = i < 12 || i > 13;
      flight->picture =
          walk (i > 16 && i < 26 ? 16 : i, i < 7 ? WIDTH : WIDTH - 13);
      flight->frame = test_picture_load (flight->picture, scene_device ());
      test_search_submit (
          flight->search, &flight->settings, flight->frame, NULL);
      g_async_queue_push (submitted, flight->search);
    }
  }
  g_thread_join (thread);
  for (gint i = 0; i < IN_FLIGHT; i++)
    det_search_free (flights[i].search);
}

int
main (int argc, char **argv)
{
  const struct {
    const gchar *name;
    void (*run) (TwoDetectors *f, gconstpointer kind);
  } tests[] = {
    { "parents", test_parents },
    { "labels", test_labels },
    { "shared-levels", test_shared_levels },
    { "refused-frame", test_refused_frame },
    { "masks", test_masks },
    { "gate-still", test_gate_still },
    { "gate-moving", test_gate_moving },
    { "gate-slow-drift", test_gate_slow_drift },
    { "gate-parents", test_gate_parents },
    { "uncollected", test_uncollected },
    { "in-flight", test_in_flight },
  };

  test_backend_require ();
  g_test_init (&argc, &argv, NULL);
  for (gint is_hog = 0; is_hog < 2; is_hog++) {
    for (guint i = 0; i < G_N_ELEMENTS (tests); i++) {
      g_autofree gchar *path =
          g_strdup_printf ("/%s/%s", is_hog ? "hog" : "cascade", tests[i].name);

      g_test_add (path, TwoDetectors,
          is_hog ? DET_MODEL_HOG : DET_MODEL_CASCADE, set_up, tests[i].run,
          tear_down);
    }
  }
  return g_test_run ();
}
