/* The sieve's routines: SIMD against scalar, and deviations against exact ones.
 */

#include "cpu/cascade/sieve-routines.h"
#include "tests/cpu/checkasm.h"
#include "tests/cpu/made-up-cascade.h"

#define MAX_WINDOWS (DET_TILE_COLUMNS * DET_TILE_HEIGHT)

/* What one table of routines makes of a tile. */
typedef struct {
  const gchar *name;
  DetSieveRoutines routines;
  CheckOutput sums, deviations, textured;
} Side;

typedef struct {
  const DetWindowModel *model;
  DetSieveModel sieve;
  DetSize grid, size;
  guint8 *pixels;
  gboolean timed;
  Side sides[2];
} Tile;

/* Runs a routine of @side, and on a tile that is timed, again and again. */
#define RUN(tile, side, routine, ...) \
  G_STMT_START \
  { \
    g_autofree gchar *name = g_strconcat ((side)->name, " " #routine, NULL); \
\
    (side)->routines.routine (__VA_ARGS__); \
    if ((tile)->timed) \
      CHECK_TIME (name, (side)->routines.routine (__VA_ARGS__)); \
  } \
  G_STMT_END

static void
prepare_side (const Tile *tile, Side *side)
{
  const DetSieveLayout *layout = &tile->sieve.layout;

  side->sums = check_output_new (2 * (4 * layout->plane + DET_GROUP_SIZE));
  side->deviations = check_output_new (2 * (MAX_WINDOWS + DET_GROUP_SIZE));
  side->textured = check_output_new (sizeof (DetWindowSet));
  for (gint plane = 0; plane < 4; plane++)
    memset ((guint16 *) side->sums.data + plane * layout->plane, 0,
        2 * layout->pitch);

  RUN (
      tile, side, integrate, layout, tile->pixels, tile->size, side->sums.data);
  RUN (tile, side, integrate_tilted, layout, tile->size, side->sums.data);
  RUN (tile, side, measure, layout, tile->pixels, tile->grid,
      side->deviations.data, side->textured.data);
}

static void
check_deviation (const Tile *tile, gint column, gint row)
{
  const DetSieveLayout *layout = &tile->sieve.layout;
  const gint16 *deviations = tile->sides[0].deviations.data;
  const guint8 *corner =
      tile->pixels + layout->step * (row * DET_SIEVE_STRIDE + column);
  gint area = (layout->window.width - 2) * (layout->window.height - 2);
  guint32 sum = 0, squares = 0;

  for (gint y = 1; y < layout->window.height - 1; y++) {
    for (gint x = 1; x < layout->window.width - 1; x++) {
      guint value = corner[y * DET_SIEVE_STRIDE + x];

      sum += value;
      squares += value * value;
    }
  }

  g_assert (deviations);
  gint deviation = deviations[row * DET_TILE_COLUMNS + column];
  gdouble norm = det_haar_norm (area, sum, squares);
  if (norm == 0) {
    g_assert_cmpint (deviation, <=, 2561);
    return;
  }
  g_assert_cmpint (deviation, >=, DET_MIN_DEVIATION);
  g_assert_cmpfloat_with_epsilon (
      deviation * norm * area / 256, 1, 0.9 * DET_DEVIATION_ERROR);
}

static void
compare_stage (const Tile *tile, const DetSieveStage *stage, gint n_groups)
{
  const DetSieveLayout *layout = &tile->sieve.layout;
  g_autofree DetSieveGroup *groups = g_new (DetSieveGroup, n_groups);
  CheckOutput failed[2];

  for (gint i = 0; i < n_groups; i++) {
    gint row = g_test_rand_int_range (0, tile->grid.height);
    gint column = g_test_rand_int_range (0, tile->grid.width);

    groups[i] = (DetSieveGroup){ row * layout->step * layout->pitch + column,
      row * DET_TILE_COLUMNS + column };
  }
  for (gint i = 0; i < 2; i++) {
    const Side *side = &tile->sides[i];
    DetSieveGroups in = { side->sums.data, side->deviations.data, groups,
      n_groups };

    failed[i] = check_output_new (2 * n_groups);
    if (det_cascade_of (tile->model)->is_lbp)
      RUN (tile, side, lbp_stage, stage, &in, failed[i].data);
    else
      RUN (tile, side, haar_stage, stage, &in, failed[i].data);
  }
  check_outputs_equal (failed[0], failed[1]);
  check_output_clear (&failed[0]);
  check_output_clear (&failed[1]);
}

static void
compare_tile (Tile *tile)
{
  Side *sides = tile->sides;

  sides[0] = (Side){ "scalar", .routines = det_sieve_routines (0) };
  sides[1] =
      (Side){ "SIMD", .routines = det_sieve_routines (det_cpu_flags ()) };
  prepare_side (tile, &sides[0]);
  prepare_side (tile, &sides[1]);
  check_outputs_equal (sides[0].sums, sides[1].sums);
  check_outputs_equal (sides[0].deviations, sides[1].deviations);
  check_outputs_equal (sides[0].textured, sides[1].textured);

  for (gint i = 0; i < 20; i++)
    check_deviation (tile, g_test_rand_int_range (0, tile->grid.width),
        g_test_rand_int_range (0, tile->grid.height));
  for (gint i = 0;
       i < (tile->timed ? 1 : det_cascade_of (tile->model)->n_stages); i++)
    compare_stage (tile, &tile->sieve.stages[i],
        tile->timed ? 256 : g_test_rand_int_range (1, 40));

  for (Side *side = sides; side < sides + 2; side++) {
    check_output_clear (&side->sums);
    check_output_clear (&side->deviations);
    check_output_clear (&side->textured);
  }
}

/* The first rounds take a whole tile of each pattern, the rest part of one. */
static void
run_round (const DetWindowModel *model, gint step, gint round)
{
  Tile tile = { .model = model,
    .grid = { DET_TILE_COLUMNS, DET_TILE_HEIGHT / step },
    .timed = round == CHECK_RANDOM };

  if (round >= CHECK_N_PATTERNS)
    tile.grid = (DetSize){ g_test_rand_int_range (0, tile.grid.width) + 1,
      g_test_rand_int_range (0, tile.grid.height) + 1 };
  tile.size = (DetSize){ (tile.grid.width - 1) * step + model->window.width,
    (tile.grid.height - 1) * step + model->window.height };
  tile.pixels = round < CHECK_N_PATTERNS
      ? check_input_new (DET_SIEVE_STRIDE * tile.size.height, round)
      : made_up_cascade_picture (DET_SIEVE_STRIDE, tile.size.height).data;

  det_sieve_model_init (&tile.sieve, model, step);
  compare_tile (&tile);
  det_sieve_model_clear (&tile.sieve);
  g_free (tile.pixels);
}

static void
test_kind (gconstpointer kind)
{
  if (!check_has_simd ())
    return;
  for (gint round = 0; round < CHECK_N_PATTERNS + 6; round++) {
    g_autoptr (DetWindowModel) model = made_up_cascade (kind);

    run_round (model, 1, round);
    run_round (model, 2, round);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (guint i = 0; i < made_up_n_kinds; i++) {
    const MadeUpKind *kind = &made_up_kinds[i];
    g_autofree gchar *path = g_strconcat ("/sieve/", kind->name, NULL);

    if (!kind->fractional && kind->window.width <= DET_SIEVE_MAX_WIDTH / 2)
      g_test_add_data_func (path, kind, test_kind);
  }
  return g_test_run ();
}
