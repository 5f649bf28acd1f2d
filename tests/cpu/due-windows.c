/* A scan of random due tiles against one of a plan that has only those. */

#include "cpu/device.h"
#include "engine/window/hits.h"
#include "engine/window/tiles.h"
#include "tests/cpu/made-up-cascade.h"
#include "tests/engine/common/searches.h"
#include "tests/engine/hog/made-up-hog.h"

#define ROUNDS 6

typedef struct {
  DetWindowModel *model;
  DetPlane picture;
  DetPatch patch;
  DetWatchedGrid grid;
  guint8 *due;
} Case;

/* Slanted streaks, which no rectangle fits. */
static void
choose_due_tiles (Case *c)
{
  DetSize tiles = c->grid.tiles;

  c->due = g_malloc0 ((gsize) tiles.width * tiles.height);
  for (gint streak = 0; streak < 3; streak++) {
    gint x = g_test_rand_int_range (0, tiles.width);

    for (gint y = g_test_rand_int_range (0, tiles.height); y < tiles.height;
         y += g_test_rand_int_range (1, 3)) {
      gint end = x + g_test_rand_int_range (1, 6);

      memset (c->due + y * tiles.width + x, 1, MIN (end, tiles.width) - x);
      x = (x + g_test_rand_int_range (0, 3)) % tiles.width;
    }
  }
}

/* A patch for each run of due windows, in which the skip rule starts afresh. */
static void
list_runs (const Case *c, GArray *patches)
{
  const DetPatch *whole = &c->patch;

  for (gint row = 0; row < whole->rows; row++) {
    gint run = 0;

    for (gint x = 0; x <= whole->columns; x++) {
      DetPatch patch = { 0, (x - run) * whole->step_x, row * whole->step_y, run,
        1, whole->step_x, whole->step_y };
      gboolean is_due =
          x < whole->columns && c->due[det_watched_tile (&c->grid, x, row)];

      if (!is_due && run > 0)
        g_array_append_val (patches, patch);
      run = is_due ? run + 1 : 0;
    }
  }
}

/* The hits of due windows, in order. */
static GArray *
scan (const Case *c, DetDevice *device, const DetPlan *plan, DetLook *look)
{
  g_autoptr (GArray) all =
      test_scan_plan (device, c->model, &c->picture, plan, look, NULL);
  GArray *hits = g_array_new (FALSE, FALSE, sizeof (DetHit));

  for (guint i = 0; i < all->len; i++) {
    const DetHit *hit = &g_array_index (all, DetHit, i);

    if (c->due[det_watched_tile (
            &c->grid, hit->x / c->patch.step_x, hit->y / c->patch.step_y)])
      g_array_append_vals (hits, hit, 1);
  }
  det_hits_sort (hits, all);
  return hits;
}

/* Returns the number of hits. */
static guint
compare_scans (
    DetWindowModel *model, DetPlane picture, DetSize step, gint round)
{
  g_autoptr (DetDevice) device =
      det_cpu_device_new (round % 2 ? 5 : 1, round % 3 ? det_cpu_flags () : 0);
  g_autoptr (GArray) levels = g_array_new (FALSE, FALSE, sizeof (DetLevel));
  g_autoptr (GArray) patches = g_array_new (FALSE, FALSE, sizeof (DetPatch));
  DetSize size = { picture.width, picture.height };
  DetSize windows = { (size.width - model->window.width) / step.width + 1,
    (size.height - model->window.height) / step.height + 1 };
  DetLevel level = { { 0, 0, size.width, size.height }, size, 1, model->window,
    0 };
  Case c = { .model = model,
    .picture = picture,
    .patch = {
        0, 0, 0, windows.width, windows.height, step.width, step.height } };
  DetPlan plan = { size, g_array_append_val (levels, level),
    g_array_append_val (patches, c.patch), -1000, 1 };
  DetTiling tiling = det_tiling_of (&plan, &c.patch, model->window, size);

  c.grid = (DetWatchedGrid){ .tiles = { tiling.x.n_tiles, tiling.y.n_tiles },
    .windows = { tiling.x.windows_per_tile, tiling.y.windows_per_tile } };
  choose_due_tiles (&c);

  DetLook look = { .grids = &c.grid, .n_grids = 1, .n_due = 1, .due = c.due };
  g_autoptr (GArray) found = scan (&c, device, &plan, &look);

  list_runs (&c, g_array_set_size (patches, 0));

  g_autoptr (GArray) expected = scan (&c, device, &plan, NULL);

  g_assert_cmpmem (found->data, found->len * sizeof (DetHit), expected->data,
      expected->len * sizeof (DetHit));
  g_free (c.due);
  g_free (picture.data);
  return found->len;
}

static void
test_cascade (void)
{
  guint hits = 0;

  for (gint round = 0; round < ROUNDS || hits < 200; round++) {
    g_autoptr (DetWindowModel) model =
        made_up_cascade (&made_up_kinds[round % made_up_n_kinds]);
    gint step = g_test_rand_int_range (1, 3);

    g_assert_cmpint (round, <, 200);
    hits += compare_scans (model, made_up_cascade_picture (400, 300),
        (DetSize){ step, step }, round);
  }
}

static void
test_hog (gconstpointer geometry)
{
  for (gint round = 0; round < ROUNDS; round++) {
    g_autoptr (DetWindowModel) model = made_up_hog (geometry);
    DetSize step = { 8 * g_test_rand_int_range (1, 4),
      8 * g_test_rand_int_range (1, 4) };

    g_assert_cmpuint (
        compare_scans (model, made_up_hog_picture (500, 300), step, round), >,
        0);
  }
}

int
main (int argc, char **argv)
{
  static const Geometry people = { "", { 64, 128 }, STANDARD_BLOCKS, TRUE,
    FALSE };
  static const Geometry flat = { "", { 104, 16 }, STANDARD_BLOCKS, FALSE,
    TRUE };

  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/cascade", test_cascade);
  g_test_add_data_func ("/hog/people", &people, test_hog);
  g_test_add_data_func ("/hog/flat", &flat, test_hog);
  return g_test_run ();
}
