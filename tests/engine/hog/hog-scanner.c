/* A back end's HOG scanner against the exact arithmetic, on made-up plans. */

#include "cpu/device.h"
#include "engine/base/limits.h"
#include "tests/engine/common/searches.h"
#include "tests/engine/hog/made-up-hog.h"
#include "tests/engine/hog/oracle.h"
#include "tests/support/backend.h"

#define SCORE_ERROR 1e-4

static const Geometry geometries[] = {
  { "people", { 64, 128 }, STANDARD_BLOCKS, TRUE, FALSE },
  { "wide-signed", { 168, 24 }, STANDARD_BLOCKS, FALSE, TRUE },
  { "one-block", { 16, 16 }, STANDARD_BLOCKS, TRUE, TRUE },
  { "six-cells", { 36, 48 }, { 18, 8 }, { 6, 8 }, { 6, 4 }, 7, FALSE, FALSE },
  { "gaps", { 27, 17 }, { 5, 3 }, { 11, 7 }, { 5, 3 }, 2, TRUE, TRUE },
};

/* One patch of a picture that is its own only level. */
typedef struct {
  DetWindowModel *model;
  DetPlane picture;
  DetPatch patch;
  gdouble *scores; /* exact */
} ScoredPatch;

static ScoredPatch
case_new (const Geometry *geometry, DetPlane picture, DetPatch patch)
{
  DetWindowModel *model = made_up_hog (geometry);

  return (ScoredPatch){ model, picture, patch,
    oracle_scores (model, &picture, &patch) };
}

static void
case_clear (ScoredPatch *self)
{
  test_model_unref (self->model);
  g_free (self->picture.data);
  g_free (self->scores);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ScoredPatch, case_clear)

static GArray *
scan (
    DetDevice *device, const ScoredPatch *c, gdouble threshold, GError **error)
{
  const DetPlane *in = &c->picture;
  DetSize size = { in->width, in->height };
  DetLevel level = { { 0, 0, size.width, size.height }, size, 1,
    c->model->window, 0 };
  g_autoptr (GArray) levels = g_array_new (FALSE, FALSE, sizeof (DetLevel));
  g_autoptr (GArray) patches = g_array_new (FALSE, FALSE, sizeof (DetPatch));
  DetPlan plan = { size, g_array_append_val (levels, level),
    g_array_append_val (patches, c->patch), threshold, 1 };

  return test_scan_plan (device, c->model, in, &plan, NULL, error);
}

static void
assert_hits (DetDevice *device, const ScoredPatch *c, gdouble threshold)
{
  const DetPatch *patch = &c->patch;
  gint count = patch->columns * patch->rows;
  g_autoptr (GError) error = NULL;
  g_autoptr (GArray) hits = scan (device, c, threshold, &error);
  g_autofree gint *found = g_new0 (gint, count);

  g_assert_no_error (error);
  for (guint i = 0; i < hits->len; i++) {
    DetHit hit = g_array_index (hits, DetHit, i);
    gint column = (hit.x - patch->x) / patch->step_x;
    gint row = (hit.y - patch->y) / patch->step_y;
    gint index = row * patch->columns + column;

    g_assert_true (column >= 0 && column < patch->columns);
    g_assert_true (row >= 0 && row < patch->rows);
    g_assert_cmpint (hit.x, ==, patch->x + column * patch->step_x);
    g_assert_cmpint (hit.y, ==, patch->y + row * patch->step_y);
    g_assert_cmpfloat_with_epsilon (hit.score, c->scores[index], SCORE_ERROR);
    found[index]++;
  }
  for (gint i = 0; i < count; i++)
    g_assert_cmpint (found[i], ==, c->scores[i] >= threshold);
}

/* The back end, and on the CPU also its scalar code and more workers. */
static GPtrArray *
open_devices (void)
{
  GPtrArray *devices =
      g_ptr_array_new_with_free_func ((GDestroyNotify) det_device_unref);

  g_ptr_array_add (devices, test_backend_open ());
  if (g_str_equal (test_backend_name (), "cpu")) {
    g_ptr_array_add (devices, det_cpu_device_new (1, 0));
    g_ptr_array_add (devices, det_cpu_device_new (7, det_cpu_flags ()));
  }
  return devices;
}

/* Three thresholds: below every score, equal to one window's score, and the
 * next double above that. */
static void
check_case (const ScoredPatch *c)
{
  g_autoptr (GPtrArray) devices = open_devices ();
  gdouble score =
      c->scores[g_test_rand_int_range (0, c->patch.columns * c->patch.rows)];

  for (guint i = 0; i < devices->len; i++) {
    assert_hits (devices->pdata[i], c, -1000);
    assert_hits (devices->pdata[i], c, score);
    assert_hits (devices->pdata[i], c, nextafter (score, INFINITY));
  }
}

/* Patches may start off the grid, and reach far outside a tiny level. */
static void
test_random_patches (gconstpointer data)
{
  const Geometry *geometry = data;

  for (gint i = 0; i < 8; i++) {
    gint max_side = i < 2 ? 4 : 300, max_step = i % 2 ? 4 : 1;
    DetPatch patch = { 0, g_test_rand_int_range (-40, 20),
      g_test_rand_int_range (-40, 20), g_test_rand_int_range (1, 40 / max_step),
      g_test_rand_int_range (1, 20 / max_step),
      geometry->stride.width * g_test_rand_int_range (1, max_step + 1),
      geometry->stride.height * g_test_rand_int_range (1, max_step + 1) };
    DetPlane picture = made_up_hog_picture (g_test_rand_int_range (1, max_side),
        g_test_rand_int_range (1, max_side));
    g_auto (ScoredPatch) c = case_new (geometry, picture, patch);

    check_case (&c);
  }
}

static void
test_patches_larger_than_a_tile (void)
{
  g_auto (ScoredPatch) wide = case_new (&geometries[1],
      made_up_hog_picture (2600, 40), (DetPatch){ 0, 0, 0, 300, 3, 8, 8 });
  g_auto (ScoredPatch) high = case_new (&geometries[2],
      made_up_hog_picture (24, 4400), (DetPatch){ 0, 0, 0, 2, 540, 8, 8 });

  check_case (&wide);
  check_case (&high);
}

/* Without a bias, every window of a black picture is on the threshold. */
static void
test_every_window_in_doubt (void)
{
  g_auto (ScoredPatch) c = case_new (&geometries[0],
      (DetPlane){ g_malloc0 (400 * 300), 400, 400, 300 },
      (DetPatch){ 0, 0, 0, 43, 22, 8, 8 });

  g_assert_cmpfloat (c.scores[0], ==, 0);
  check_case (&c);
}

static void
test_too_many_hits (void)
{
  static const Geometry tiny = { "", { 1, 1 }, { 1, 1 }, { 1, 1 }, { 1, 1 }, 2,
    FALSE, FALSE };
  const gint side = 2049;
  g_autoptr (DetDevice) device = test_backend_open ();
  g_autoptr (GError) error = NULL;
  g_auto (ScoredPatch)
      c = { made_up_hog (&tiny), { g_malloc0 (side * side), side, side, side },
        { 0, 0, 0, side, side, 1, 1 }, NULL };

  g_assert_cmpint (side * side, >, DET_MAX_HITS);
  g_array_unref (scan (device, &c, -1, &error));
  g_assert_error (error, DET_ERROR, DET_ERROR_LIMIT);
}

int
main (int argc, char **argv)
{
  test_backend_require ();
  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (geometries); i++) {
    g_autofree gchar *name =
        g_strconcat ("/patches/", geometries[i].name, NULL);

    g_test_add_data_func (name, &geometries[i], test_random_patches);
  }
  g_test_add_func ("/larger-than-a-tile", test_patches_larger_than_a_tile);
  g_test_add_func ("/every-window-in-doubt", test_every_window_in_doubt);
  g_test_add_func ("/too-many-hits", test_too_many_hits);
  return g_test_run ();
}
