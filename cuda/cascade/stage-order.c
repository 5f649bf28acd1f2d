#include "cuda/cascade/stage-order.h"

/* Later stages have too few windows to pay for the instruction cache that their
 * code would take. */
#define GENERATED_HAAR_NODES 330
#define GENERATED_LBP_NODES 80

/* The first stages keep their places. */
#define KEPT_STAGES 4

gint
det_count_chained_stages (const DetCascade *cascade)
{
  gint n = 0;

  while (n < cascade->n_stages &&
      cascade->stages[n].on_fail == DET_STAGE_REJECT &&
      (n == 0 || cascade->stages[n - 1].on_pass == n))
    n++;
  return n;
}

gint
det_count_stages_to_generate (const DetCascade *cascade)
{
  gint budget = cascade->is_lbp ? GENERATED_LBP_NODES : GENERATED_HAAR_NODES;
  gint chained = det_count_chained_stages (cascade), n = 0;

  while (n < MIN (chained, DET_MAX_GENERATED_STAGES) &&
      (budget -= cascade->stages[n].n_nodes) >= 0)
    n++;
  return n;
}

/* Neighbouring stages reject much the same windows, so every other one is put
 * off. Few windows get that far, and the longest are best at rejecting those.
 */
DetCascade *
det_cascade_reorder (const DetCascade *cascade)
{
  gint n_stages = cascade->n_stages, front = 0, back = n_stages;
  DetCascade *copy = g_malloc (sizeof *copy + n_stages * sizeof *copy->stages);
  gboolean is_chain = det_count_chained_stages (cascade) == n_stages;

  *copy = *cascade;
  copy->stages = (DetCascadeStage *) (copy + 1);
  for (gint i = 0; i < n_stages; i++) {
    gint place = is_chain && i >= KEPT_STAGES && i % 2 == 0 ? --back : front++;

    copy->stages[place] = cascade->stages[i];
    copy->stages[place].on_pass = cascade->stages[place].on_pass;
  }
  return copy;
}
