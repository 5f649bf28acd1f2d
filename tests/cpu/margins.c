/* The sieve's margins against the worst case, which no picture comes near. */

#include "cpu/cascade/sieve-routines.h"
#include "tests/cpu/checkasm.h"
#include "tests/cpu/made-up-cascade.h"

/* One stump a stage, so that the sieve keeps the order of the nodes. */
static const MadeUpKind kind = { "stumps", { 40, 40 }, .trees = 1,
  .tree_size = 1, .tilted = TRUE };

typedef struct {
  gint least, most;
} Range;

/* By how much the entries of a fine plane exceed those of its coarse one. */
static Range
observe_errors (const DetSieveLayout *layout, gboolean tilted)
{
  const DetSize size = { layout->pitch - 1, 30 };
  DetSieveRoutines routines = det_sieve_routines (det_cpu_flags ());
  g_autofree guint8 *pixels =
      check_input_new (DET_SIEVE_STRIDE * size.height, CHECK_RANDOM);
  g_autofree guint16 *sums = g_new0 (guint16, 4 * layout->plane);
  const guint16 *fine = sums + (tilted ? 2 * layout->plane : 0);
  Range range = { 0 };

  routines.integrate (layout, pixels, size, sums);
  routines.integrate_tilted (layout, size, sums);
  for (gint i = 0; i < layout->pitch * size.height; i++) {
    gint16 error = fine[i] - (fine[layout->plane + i] << layout->shift);

    range = (Range){ MIN (range.least, error), MAX (range.most, error) };
  }
  return range;
}

static void
check_slack (const DetSieveNode *node, Range errors, gint shift)
{
  gint excess = 0;

  for (gint i = 0; i < node->n_terms; i++)
    excess +=
        node->weights[i] * (node->weights[i] > 0 ? errors.most : errors.least);
  g_assert_cmpint (node->slack << shift, >=, excess);
}

/* The lowest feature value that the sieve takes to be above the threshold must
 * really be above it. */
static void
check_factor (gint factor, gint shift, gdouble threshold)
{
  gint area = (kind.window.width - 2) * (kind.window.height - 2);

  for (gint deviation = DET_MIN_DEVIATION; deviation < 32640; deviation += 97) {
    gdouble least = ldexp ((factor * deviation >> 16) + 1, shift);
    gdouble limit = threshold * area * deviation / 256;

    g_assert_cmpfloat (least, >, limit + fabs (limit) * DET_DEVIATION_ERROR);
  }
}

static void
test_margins (void)
{
  guint coarse_nodes = 0;

  for (gint round = 0; round < 60; round++) {
    g_autoptr (DetWindowModel) model = made_up_cascade (&kind);
    DetSieveModel sieve;

    det_sieve_model_init (&sieve, model, 1 + round % 2);
    for (gint i = 0; i < det_cascade_of (model)->n_stages; i++) {
      const DetCascadeNode *stump = &det_cascade_of (model)->nodes[i];
      const DetSieveNode *node = sieve.stages[i].nodes;
      gboolean is_coarse = node->corners[0] / sieve.layout.plane % 2;
      gint shift = is_coarse ? sieve.layout.shift : 0;
      gint sign = stump->leaf[1] < stump->leaf[0] ? 1 : -1;

      g_assert_cmpint (sieve.stages[i].n_nodes, ==, 1);
      check_factor (node->worse, shift, sign * stump->threshold);
      check_factor (node->better, shift, -sign * stump->threshold);
      if (is_coarse)
        check_slack (
            node, observe_errors (&sieve.layout, stump->tilted), shift);
      coarse_nodes += is_coarse;
    }
    det_sieve_model_clear (&sieve);
  }
  g_assert_cmpuint (coarse_nodes, >, 20);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/sieve/margins", test_margins);
  return g_test_run ();
}
