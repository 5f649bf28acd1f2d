#include "engine/track/matcher.h"

#define MAX_SIDE 7

typedef struct {
  guint n_rows, n_columns;
  gdouble gains[MAX_SIDE][MAX_SIDE];
} Problem;

static gdouble
brute_force (const Problem *problem, guint row, guint used)
{
  gdouble best;

  if (row == problem->n_rows)
    return 0;
  best = brute_force (problem, row + 1, used);
  for (guint column = 0; column < problem->n_columns; column++) {
    if (problem->gains[row][column] > 0 && !(used >> column & 1)) {
      gdouble total = problem->gains[row][column] +
          brute_force (problem, row + 1, used | 1 << column);

      best = MAX (best, total);
    }
  }
  return best;
}

static void
test_equals_brute_force (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autoptr (DetMatcher) matcher = det_matcher_new ();

  for (guint round = 0; round < 3000; round++) {
    Problem problem = { .n_rows = g_rand_int_range (random, 0, MAX_SIDE + 1),
      .n_columns = g_rand_int_range (random, 0, MAX_SIDE + 1) };
    gdouble total = 0;
    guint used = 0;

    det_matcher_begin (matcher, problem.n_rows, problem.n_columns);
    for (guint row = 0; row < problem.n_rows; row++) {
      for (guint column = 0; column < problem.n_columns; column++) {
        /* Small whole numbers make many ties. */
        problem.gains[row][column] = round % 2
            ? g_rand_double_range (random, -4, 9)
            : g_rand_int_range (random, -1, 4);
        det_matcher_offer (matcher, row, column, problem.gains[row][column]);
      }
    }
    det_matcher_solve (matcher);
    for (guint row = 0; row < problem.n_rows; row++) {
      gint column = det_matcher_column_of (matcher, row);

      if (column != DET_NONE) {
        g_assert_false (used >> column & 1);
        g_assert_cmpfloat (problem.gains[row][column], >, 0);
        used |= 1 << column;
        total += problem.gains[row][column];
      }
    }
    g_assert_cmpfloat_with_epsilon (total, brute_force (&problem, 0, 0), 1e-9);
  }
}

/* The last row displaces all the others, one after the other. */
static void
test_long_chain (void)
{
  g_autoptr (DetMatcher) matcher = det_matcher_new ();
  const guint n = 5000;

  det_matcher_begin (matcher, n + 1, n + 1);
  for (guint row = 0; row < n; row++) {
    det_matcher_offer (matcher, row, row, 1.0001);
    det_matcher_offer (matcher, row, row + 1, 1);
  }
  det_matcher_offer (matcher, n, 0, 1);
  det_matcher_solve (matcher);
  for (guint row = 0; row <= n; row++)
    g_assert_cmpint (
        det_matcher_column_of (matcher, row), ==, (row + 1) % (n + 1));
}

static void
test_keeps_best_offers (void)
{
  g_autoptr (DetMatcher) matcher = det_matcher_new ();
  const guint n_columns = 100;
  guint total = 0;

  det_matcher_begin (matcher, DET_MATCHER_MAX_OFFERS, n_columns);
  for (guint row = 0; row < DET_MATCHER_MAX_OFFERS; row++) {
    for (guint i = 0; i < n_columns; i++)
      det_matcher_offer (matcher, row, i * 37 % n_columns, i * 37 % n_columns);
  }
  det_matcher_solve (matcher);
  for (guint row = 0; row < DET_MATCHER_MAX_OFFERS; row++)
    total += n_columns - det_matcher_column_of (matcher, row);
  g_assert_cmpuint (
      total, ==, DET_MATCHER_MAX_OFFERS * (DET_MATCHER_MAX_OFFERS + 1) / 2);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/matcher/equals-brute-force", test_equals_brute_force);
  g_test_add_func ("/matcher/long-chain", test_long_chain);
  g_test_add_func ("/matcher/keeps-best-offers", test_keeps_best_offers);
  return g_test_run ();
}
