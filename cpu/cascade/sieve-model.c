#include "cpu/cascade/sieve-model.h"

#include <stdlib.h>
#include <string.h>

#include "engine/cascade/cascade-bounds.h"

#define MAX_SHIFT 8 /* what a row's sum leaves free of 16 bits */

/* What is known of a node before it is placed. */
typedef struct {
  gint shift; /* the least that makes it fit 16 bits, or above MAX_SHIFT */
  gdouble best; /* of the leaves below it */
} NodeSurvey;

typedef struct {
  const DetCascade *cascade;
  const DetSieveLayout *layout;
  const DetPlacedNode *placed;
  const NodeSurvey *surveys;
} Source;

gboolean
det_sieve_suits (const DetWindowModel *model)
{
  return 2 * DET_TILE_COLUMNS + model->window.width <= DET_SIEVE_MAX_WIDTH &&
      det_cascade_has_integer_features (det_cascade_of (model));
}

/* The factor that turns a deviation into a bound on the feature, rounded up. */
static gdouble
threshold_factor (gdouble threshold, DetSize window, gint shift)
{
  gdouble factor =
      ldexp (threshold * (window.width - 2) * (window.height - 2), 8 - shift);

  return ceil (factor + fabs (factor) * DET_DEVIATION_ERROR);
}

static gint
least_shift (const DetWindowModel *model, const DetCascadeNode *node)
{
  if (det_cascade_of (model)->is_lbp)
    return 255 * node->rects[0].width * node->rects[0].height <= G_MAXUINT16
        ? 0
        : MAX_SHIFT + 1;

  gdouble bound = det_haar_bound (node), most_slack = 0;
  gint shift = 0;

  for (gint i = 0; i < node->n_rects; i++)
    most_slack += 4 * fabsf (node->weights[i]);
  while (shift <= MAX_SHIFT &&
      MAX (ldexp (bound, -shift) + (shift ? 2 * most_slack : 0),
          threshold_factor (fabsf (node->threshold), model->window, shift)) >
          G_MAXINT16)
    shift++;
  return shift;
}

static gdouble
best_of_side (const DetCascadeNode *node, const NodeSurvey *surveys, gint side)
{
  return node->child[side] == DET_NODE_LEAF ? node->leaf[side]
                                            : surveys[node->child[side]].best;
}

static NodeSurvey *
survey_nodes (const DetWindowModel *model, gint *coarse_shift)
{
  const DetCascade *cascade = det_cascade_of (model);
  NodeSurvey *surveys = g_new0 (NodeSurvey, cascade->n_nodes);

  for (gint i = cascade->n_nodes - 1; i >= 0; i--) {
    const DetCascadeNode *node = &cascade->nodes[i];

    surveys[i].best =
        MAX (best_of_side (node, surveys, 0), best_of_side (node, surveys, 1));
    surveys[i].shift = least_shift (model, node);
    if (surveys[i].shift <= MAX_SHIFT)
      *coarse_shift = MAX (*coarse_shift, surveys[i].shift);
  }
  return surveys;
}

/* Small weights first, and of those the positive ones. */
static int
compare_terms (gconstpointer a, gconstpointer b)
{
  gint first = ((const DetTerm *) a)->weight;
  gint second = ((const DetTerm *) b)->weight;

  return ABS (first) != ABS (second) ? ABS (first) - ABS (second)
                                     : second - first;
}

static DetTermPattern
find_pattern (const gint16 *weights)
{
  gint16 w = weights[4];
  const gint16 one_pair[DET_MAX_TERMS] = { 1, 1, -1, -1, w, -w };
  const gint16 two_pairs[DET_MAX_TERMS] = { 1, 1, -1, -1, w, w, -w, -w };

  if (memcmp (weights, one_pair, sizeof one_pair) == 0)
    return DET_TERMS_ONE_PAIR;
  if (memcmp (weights, two_pairs, sizeof two_pairs) == 0)
    return DET_TERMS_TWO_PAIRS;
  return DET_TERMS_ANY;
}

/* Negates the feature if need be, so that large values are the worse ones. */
static void
recast_haar (const Source *source, gint index, gint worse, DetSieveNode *out)
{
  const DetCascadeNode *node = &source->cascade->nodes[index];
  const DetSieveLayout *layout = source->layout;
  gint shift = source->surveys[index].shift ? layout->shift : 0;
  gint sign = worse ? 1 : -1;
  DetTerm terms[DET_MAX_TERMS];

  out->n_terms = det_haar_terms (&source->placed[index], terms);
  for (gint i = 0; i < out->n_terms; i++)
    terms[i].weight *= sign;
  qsort (terms, out->n_terms, sizeof *terms, compare_terms);

  for (gint i = 0; i < out->n_terms; i++) {
    out->corners[i] = terms[i].offset + (shift ? layout->plane : 0);
    out->weights[i] = terms[i].weight;
    /* A coarse entry is up to 1 too low; a tilted one may be too high too. */
    if (shift && (terms[i].weight > 0 || node->tilted))
      out->slack += ABS (terms[i].weight);
  }
  out->pattern = find_pattern (out->weights);
  out->worse = threshold_factor (sign * node->threshold, layout->window, shift);
  out->better =
      threshold_factor (-sign * node->threshold, layout->window, shift);
}

static void
recast_lbp (const DetPlacedNode *node, gint worse, DetSieveNode *out)
{
  memcpy (out->corners, node->corners, sizeof out->corners);
  for (gint i = 0; i < 32; i++)
    out->worse_codes[i] =
        (node->categories[i / 4] >> i % 4 * 8) ^ (worse ? 0xff : 0);
}

static DetSieveNode
recast_node (const Source *source, gint root, gint index, gdouble scale)
{
  const DetCascadeNode *node = &source->cascade->nodes[index];
  gdouble left = best_of_side (node, source->surveys, 0);
  gdouble right = best_of_side (node, source->surveys, 1);
  gint worse = right < left;
  DetSieveNode out = {
    .penalty = MIN (fabs (left - right) * scale, DET_SIEVE_FAILED),
    .number = index - root,
    .if_worse = MAX (node->child[worse] - root, 0),
    .if_better = MAX (node->child[!worse] - root, 0),
  };

  if (source->cascade->is_lbp)
    recast_lbp (&source->placed[index], worse, &out);
  else
    recast_haar (source, index, worse, &out);
  return out;
}

/* Converts leaf values to penalties, scaled so that a window which only just
 * passes the stage gets DET_SIEVE_FAILED - 1. */
static gdouble
penalty_scale (const Source *source, const DetCascadeStage *stage)
{
  gdouble spare = -stage->threshold, magnitude = 1e-30;

  for (gint i = 0; i < stage->n_nodes; i++) {
    const DetCascadeNode *node = &source->cascade->nodes[stage->first_node + i];

    magnitude += MAX (fabsf (node->leaf[0]), fabsf (node->leaf[1]));
    if (node->tree_size > 0)
      spare += source->surveys[stage->first_node + i].best;
  }
  /* Allows for the rounding of sums in double. */
  return (DET_SIEVE_FAILED - 1) / (MAX (spare, 0) + 1e-9 * magnitude);
}

typedef struct {
  const DetSieveNode *nodes;
  gint size;
} SieveTree;

static gint
node_kind (const DetSieveNode *node)
{
  return node->pattern << 16 | node->n_terms << 2 | (node->if_worse > 0) << 1 |
      (node->if_better > 0);
}

static gint
compare_trees (gconstpointer a, gconstpointer b)
{
  const SieveTree *first = a, *second = b;
  gint order = first->size - second->size;

  for (gint i = 0; order == 0 && i < first->size; i++)
    order = node_kind (&first->nodes[i]) - node_kind (&second->nodes[i]);
  return order;
}

static gboolean
tree_fits (const Source *source, gint root, gint size)
{
  for (gint i = root; i < root + size; i++)
    if (source->surveys[i].shift > MAX_SHIFT)
      return FALSE;
  return size <= DET_SIEVE_MAX_TREE;
}

/* Puts trees of one kind together, so that the branches on it are predicted. */
static DetSieveStage
recast_stage (
    const Source *source, const DetCascadeStage *stage, DetSieveNode *out)
{
  g_autofree DetSieveNode *nodes = g_new (DetSieveNode, stage->n_nodes);
  g_autoptr (GArray) trees = g_array_new (FALSE, FALSE, sizeof (SieveTree));
  gdouble scale = penalty_scale (source, stage);
  DetSieveStage result = { .nodes = out };

  for (gint at = 0, size; at < stage->n_nodes; at += size) {
    gint root = stage->first_node + at;

    size = source->cascade->nodes[root].tree_size;
    if (!tree_fits (source, root, size))
      continue;
    for (gint i = 0; i < size; i++)
      nodes[at + i] = recast_node (source, root, root + i, scale);
    g_array_append_vals (trees, &(SieveTree){ nodes + at, size }, 1);
  }

  g_array_sort (trees, compare_trees);
  for (guint i = 0; i < trees->len; i++) {
    const SieveTree *tree = &g_array_index (trees, SieveTree, i);

    memcpy (out + result.n_nodes, tree->nodes, tree->size * sizeof *out);
    result.n_nodes += tree->size;
    result.n_stumps += tree->size == 1;
  }
  return result;
}

void
det_sieve_model_init (
    DetSieveModel *self, const DetWindowModel *model, gint step)
{
  const DetCascade *cascade = det_cascade_of (model);
  DetSieveLayout *layout = &self->layout;

  *layout = (DetSieveLayout){ .window = model->window, .step = step };
  layout->pitch = det_sieve_row_entries (
      (DET_TILE_COLUMNS - 1) * step + model->window.width);
  layout->plane = layout->pitch * (DET_TILE_HEIGHT + model->window.height);

  DetIntegralLayout integrals = det_sieve_integral_layout (layout);
  g_autofree DetPlacedNode *placed = det_cascade_place (cascade, &integrals);
  g_autofree NodeSurvey *surveys = survey_nodes (model, &layout->shift);
  const Source source = { cascade, layout, placed, surveys };

  self->nodes = g_new (DetSieveNode, cascade->n_nodes);
  self->stages = g_new (DetSieveStage, cascade->n_stages);
  for (gint i = 0; i < cascade->n_stages; i++)
    self->stages[i] = recast_stage (&source, &cascade->stages[i],
        self->nodes + cascade->stages[i].first_node);
}

void
det_sieve_model_clear (DetSieveModel *self)
{
  g_clear_pointer (&self->nodes, g_free);
  g_clear_pointer (&self->stages, g_free);
}
