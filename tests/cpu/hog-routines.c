/* Each SIMD routine of HOG against the scalar one, and that against the exact
 * arithmetic. */

#include "cpu/hog/hog-routines.h"
#include "tests/cpu/checkasm.h"
#include "tests/engine/hog/made-up-hog.h"

#define VALUES DET_HOG_BLOCK_VALUES
/* What det_hog_doubt() allows a block's value. */
#define VALUE_ERROR 0x1p-18

static const Geometry geometries[] = {
  { "gamma", { 16, 16 }, STANDARD_BLOCKS, TRUE, FALSE },
  { "linear", { 16, 16 }, STANDARD_BLOCKS, FALSE, FALSE },
  { "gamma-signed", { 16, 16 }, STANDARD_BLOCKS, TRUE, TRUE },
  { "linear-signed", { 16, 16 }, STANDARD_BLOCKS, FALSE, TRUE },
};

/* A CheckPattern, or a made-up picture for a higher @pattern. No padding. */
static DetPlane
input_new (gint width, gint height, guint pattern)
{
  if (pattern >= CHECK_N_PATTERNS)
    return made_up_hog_picture (width, height);
  return (DetPlane){ check_input_new ((gsize) width * height, pattern), width,
    width, height };
}

static void
test_votes (gconstpointer geometry)
{
  if (!check_has_simd ())
    return;

  g_autoptr (DetWindowModel) model = made_up_hog (geometry);
  DetHogShape shape = det_hog_shape (model);
  DetHogRoutines scalar = det_hog_routines (0);
  DetHogRoutines simd = det_hog_routines (det_cpu_flags ());

  for (gint i = 0; i < 100; i++) {
    gint width = i > 0 ? i * i / 10 + 1 : 1024;
    DetPlane in = input_new (width + 2, 3, i % (CHECK_N_PATTERNS + 1));
    const guint8 *row = in.data + in.stride + 1;
    g_auto (CheckOutput) a = check_output_new (width * sizeof (DetHogVote));
    g_auto (CheckOutput) b = check_output_new (a.size);

    scalar.votes (&shape, row, in.stride, width, a.data);
    simd.votes (&shape, row, in.stride, width, b.data);
    check_outputs_equal (a, b);
    if (i == 0) {
      CHECK_TIME (
          "votes scalar", scalar.votes (&shape, row, in.stride, width, a.data));
      CHECK_TIME (
          "votes simd", simd.votes (&shape, row, in.stride, width, b.data));
    }
    g_free (in.data);
  }
}

static void
assert_blocks_are_near_exact (const DetWindowModel *model, const DetPlane *in,
    gint row, const DetHogBlockRow *blocks, gint count)
{
  DetHogShape shape = det_hog_shape (model);
  g_autofree DetHogPixel *pixels = det_hog_pixels (det_hog_of (model));
  gfloat exact[VALUES] = { 0 };

  for (gint i = 0; i < count; i++) {
    det_hog_exact_block (&shape, pixels, in, 1 + i * DET_HOG_CELL,
        1 + row * DET_HOG_CELL, exact);
    for (gint v = 0; v < VALUES; v++)
      g_assert_cmpfloat_with_epsilon (
          blocks->values[v * blocks->pitch + i], exact[v], VALUE_ERROR);
  }
}

static void
check_block_rows (
    const DetWindowModel *model, DetCpuFlags flags, gint n_cells, guint pattern)
{
  const gint n_rows = 4;
  DetHogRoutines routines = det_hog_routines (flags);
  DetHogBlockRule rule = det_hog_block_rule (model);
  DetPlane in = input_new (
      n_cells * DET_HOG_CELL + 2, n_rows * DET_HOG_CELL + 2, pattern);
  g_auto (CheckOutput) state =
      check_output_new (sizeof (gfloat) * n_cells * DET_HOG_STATE_PER_CELL);
  g_auto (CheckOutput) values =
      check_output_new (sizeof (gfloat) * n_cells * VALUES);
  DetHogBlockRow blocks = { values.data, n_cells };

  memset (state.data, 0, state.size);
  for (gint row = 0; row < n_rows; row++) {
    routines.block_row (&rule,
        in.data + (row * DET_HOG_CELL + 1) * in.stride + 1, in.stride, n_cells,
        state.data, &blocks);
    if (row > 0)
      assert_blocks_are_near_exact (model, &in, row - 1, &blocks, n_cells - 1);
  }
  if (n_cells > 100 && pattern == CHECK_RANDOM)
    CHECK_TIME (flags ? "block_row simd" : "block_row scalar",
        routines.block_row (&rule, in.data + in.stride + 1, in.stride, n_cells,
            state.data, &blocks));
  g_free (in.data);
}

static void
test_block_row (gconstpointer geometry)
{
  static const gint groups[] = { 1, 2, 15 };
  g_autoptr (DetWindowModel) model = made_up_hog (geometry);

  for (gsize i = 0; i < G_N_ELEMENTS (groups); i++) {
    for (guint pattern = 0; pattern <= CHECK_N_PATTERNS; pattern++) {
      check_block_rows (model, 0, groups[i] * DET_HOG_GROUP, pattern);
      if (det_cpu_flags ())
        check_block_rows (
            model, det_cpu_flags (), groups[i] * DET_HOG_GROUP, pattern);
    }
  }
}

/* Small whole numbers, whose sums are exact in any order. */
static gfloat *
small_numbers_new (gint count)
{
  gfloat *numbers = g_new (gfloat, count);

  for (gint i = 0; i < count; i++)
    numbers[i] = g_test_rand_int_range (-20, 20);
  return numbers;
}

static void
check_score_rows (gint width, gint n_windows, gint n_rows, gboolean timed)
{
  gint pitch = n_windows + (width + 7) / DET_HOG_GROUP * DET_HOG_GROUP;
  g_autofree gfloat *values = small_numbers_new (pitch * VALUES);
  g_autofree gfloat *weights = small_numbers_new (n_rows * width * VALUES);
  g_autofree gfloat *before = small_numbers_new (n_rows * n_windows);
  g_autofree DetHogScoreRow *rows = g_new (DetHogScoreRow, n_rows);
  DetHogBlockRow blocks = { values, pitch };
  CheckOutput scores[2];

  for (gint simd = 0; simd < 2; simd++) {
    DetHogRoutines routines = det_hog_routines (simd ? det_cpu_flags () : 0);

    scores[simd] = check_output_new (sizeof (gfloat) * n_rows * n_windows);
    memcpy (scores[simd].data, before, scores[simd].size);
    for (gint r = 0; r < n_rows; r++)
      rows[r] = (DetHogScoreRow){ weights + r * width * VALUES,
        (gfloat *) scores[simd].data + r * n_windows };
    routines.score_rows (&blocks, width, n_windows, rows, n_rows);
  }
  check_outputs_equal (scores[0], scores[1]);
  for (gint simd = 0; simd < 2 && timed; simd++)
    CHECK_TIME (simd ? "score_rows simd" : "score_rows scalar",
        det_hog_routines (simd ? det_cpu_flags () : 0)
            .score_rows (&blocks, width, n_windows, rows, n_rows));
  check_output_clear (&scores[0]);
  check_output_clear (&scores[1]);
}

static void
test_score_rows (void)
{
  if (!check_has_simd ())
    return;

  check_score_rows (7, 14 * DET_HOG_GROUP, 15, TRUE);
  for (gint n_rows = 1; n_rows <= 20; n_rows++)
    check_score_rows (g_test_rand_int_range (1, 20),
        g_test_rand_int_range (1, 8) * DET_HOG_GROUP, n_rows, FALSE);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (geometries); i++) {
    g_autofree gchar *votes = g_strconcat ("/votes/", geometries[i].name, NULL);
    g_autofree gchar *blocks =
        g_strconcat ("/block-row/", geometries[i].name, NULL);

    g_test_add_data_func (votes, &geometries[i], test_votes);
    g_test_add_data_func (blocks, &geometries[i], test_block_row);
  }
  g_test_add_func ("/score-rows", test_score_rows);
  return g_test_run ();
}
