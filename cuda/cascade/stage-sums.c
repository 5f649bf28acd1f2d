#include "cuda/cascade/stage-sums.h"

#define COMPUTE(...) det_ptx_compute (&writer->ptx, __VA_ARGS__)

/* Evaluates all nodes, as the lanes of a warp would take all branches anyway.
 * The predicates from p@reached on say which windows get to this one. */
static void
write_exact_tree (DetStageWriter *writer, gint index, gint reached)
{
  const DetPlacedNode *node = &writer->nodes[index];
  GString *text = writer->ptx.text;
  gint lefts = writer->n_predicates, rights = lefts + 2;

  writer->n_predicates += 4;
  (writer->cascade->is_lbp ? det_write_lbp_test : det_write_haar_test) (
      &writer->ptx, node, det_node_width (writer->cascade, index));
  for (gint i = 0; i < 2; i++) {
    g_string_append_printf (text,
        "and.pred p%d, p%d, left%d;\n@p%d add.s32 margin%d, margin%d, %d;\n",
        lefts + i, reached + i, i, lefts + i, i, i,
        det_margin_gain (&writer->margin, index));
    if (node->child[1] != DET_NODE_LEAF)
      g_string_append_printf (text,
          "not.pred left%d, left%d;\nand.pred p%d, p%d, left%d;\n", i, i,
          rights + i, reached + i, i);
  }
  for (gint side = 0; side < 2; side++) {
    if (node->child[side] != DET_NODE_LEAF)
      write_exact_tree (writer, node->child[side], side == 0 ? lefts : rights);
  }
}

typedef struct {
  gdouble least, most;
} LeafRange;

static LeafRange
range_of_side (
    const DetStageWriter *writer, const DetPlacedNode *node, gint side)
{
  if (node->child[side] == DET_NODE_LEAF) {
    gdouble leaf = ldexp (node->leaf[side], writer->margin.exponent);

    return (LeafRange){ leaf, leaf };
  }

  LeafRange left = range_of_side (writer, &writer->nodes[node->child[side]], 0),
            right =
                range_of_side (writer, &writer->nodes[node->child[side]], 1);

  return (
      LeafRange){ MIN (left.least, right.least), MAX (left.most, right.most) };
}

/* Gives 1.0 where a node goes to @side. It may be lenient only if one side is
 * the better whatever follows. */
static DetPtxPair
write_turn (DetStageWriter *writer, gint index, gint side)
{
  const DetPlacedNode *node = &writer->nodes[index];
  DetNodeWidth width = det_node_width (writer->cascade, index);
  LeafRange left = range_of_side (writer, node, 0),
            right = range_of_side (writer, node, 1);
  DetSize window = writer->device_cascade->window;
  DetPtxPair turns;

  /* Larger norms are those of flat windows. */
  if (left.least >= right.most || right.least >= left.most)
    return det_write_lenient_test (&writer->ptx, node, width, side,
        right.least >= left.most,
        0.1 / ((window.width - 2) * (window.height - 2)));

  det_write_haar_test (&writer->ptx, node, width);
  for (gint i = 0; i < 2; i++)
    turns.of[i] = COMPUTE ("selp.f32", "0f%08X, 0f%08X, left%d",
        det_ptx_float (side == 0), det_ptx_float (side == 1), i);
  return turns;
}

static DetPtxPair
write_constant (DetStageWriter *writer, gdouble value)
{
  gint constant = COMPUTE ("mov.b32", "0f%08X", det_ptx_float (value));

  return (DetPtxPair){ { constant, constant } };
}

/* The leaf that a sieve's tree is measured from: the nearest, or else 0. */
static gint
base_side (const DetPlacedNode *node)
{
  return node->child[1] == DET_NODE_LEAF || node->child[0] != DET_NODE_LEAF;
}

static gdouble
base_of (const DetStageWriter *writer, const DetPlacedNode *node)
{
  return node->child[base_side (node)] == DET_NODE_LEAF
      ? range_of_side (writer, node, base_side (node)).least
      : 0;
}

static DetPtxPair write_lenient_tree (
    DetStageWriter *writer, gint index, DetPtxPair sums);

/* Gives what one side of a node leads to, less the node's base. */
static DetPtxPair
write_side (DetStageWriter *writer, const DetPlacedNode *node, gint side)
{
  gint child = node->child[side];
  gdouble start = child == DET_NODE_LEAF
      ? range_of_side (writer, node, side).least
      : base_of (writer, &writer->nodes[child]);
  DetPtxPair values = write_constant (writer, start - base_of (writer, node));

  return child == DET_NODE_LEAF ? values
                                : write_lenient_tree (writer, child, values);
}

/* Gives @sums plus the tree's leaf, less its base. */
static DetPtxPair
write_lenient_tree (DetStageWriter *writer, gint index, DetPtxPair sums)
{
  const DetPlacedNode *node = &writer->nodes[index];
  gint side = !base_side (node);
  DetPtxPair values = write_side (writer, node, side);

  if (node->child[!side] != DET_NODE_LEAF) {
    DetPtxPair others = write_side (writer, node, !side);

    for (gint i = 0; i < 2; i++) {
      values.of[i] =
          COMPUTE ("sub.rn.f32", "v%d, v%d", values.of[i], others.of[i]);
      sums.of[i] = COMPUTE ("add.rn.f32", "v%d, v%d", sums.of[i], others.of[i]);
    }
  }

  DetPtxPair turns = write_turn (writer, index, side);

  for (gint i = 0; i < 2; i++)
    sums.of[i] = COMPUTE (
        "fma.rn.f32", "v%d, v%d, v%d", turns.of[i], values.of[i], sums.of[i]);
  return sums;
}

static gint
count_kept_corners (const DetStageWriter *writer, gint root)
{
  const DetPlacedNode *tree = &writer->nodes[root];
  gint n_corners = 0;

  for (const DetPlacedNode *node = tree; node < tree + tree->tree_size;
       node++) {
    DetTerm terms[16];
    gint n_terms = writer->cascade->is_lbp ? 16 : det_haar_terms (node, terms);

    for (gint i = 0; i < n_terms; i++)
      n_corners += det_ptx_has_corner (&writer->ptx, 0,
          writer->cascade->is_lbp ? node->corners[i] : terms[i].offset);
  }
  return n_corners;
}

/* Trees may come in any order, so take the tree that reads the least. */
static gint
take_cheapest_tree (const DetStageWriter *writer, GArray *roots)
{
  guint best = 0;
  gint most_kept = -1;

  for (guint i = 0; i < roots->len; i++) {
    gint kept = count_kept_corners (writer, g_array_index (roots, gint, i));

    if (kept > most_kept) {
      most_kept = kept;
      best = i;
    }
  }

  gint root = g_array_index (roots, gint, best);
  g_array_remove_index (roots, best);
  return root;
}

static void
write_exact_stage (DetStageWriter *writer, GArray *roots)
{
  gint always = writer->n_predicates;

  writer->n_predicates += 2;
  g_string_append_printf (writer->ptx.text,
      "mov.pred p%d, 1;\nmov.pred p%d, 1;\nmov.b32 margin0, %d;\n"
      "mov.b32 margin1, margin0;\n",
      always, always + 1, writer->margin.start);
  while (roots->len > 0)
    write_exact_tree (writer, take_cheapest_tree (writer, roots), always);
}

static void
write_sieve_stage (
    DetStageWriter *writer, const DetCascadeStage *stage, GArray *roots)
{
  /* A node takes up to four roundings, of values below 2^31. */
  gdouble start = 0x1p8 * (stage->n_nodes + 1) -
      ldexp (stage->threshold, writer->margin.exponent);

  for (guint i = 0; i < roots->len; i++)
    start += base_of (writer, &writer->nodes[g_array_index (roots, gint, i)]);
  for (gint i = 0; i < 2; i++)
    g_string_append_printf (writer->ptx.text,
        "mul.rn.f32 steep%d, norm%d, 0f%08X;\n", i, i,
        det_ptx_float (DET_STEEPNESS));

  DetPtxPair sums = write_constant (writer, start);

  while (roots->len > 0)
    sums =
        write_lenient_tree (writer, take_cheapest_tree (writer, roots), sums);
  g_string_append_printf (writer->ptx.text,
      "mov.b32 margin0, v%d;\nmov.b32 margin1, v%d;\n", sums.of[0], sums.of[1]);
}

void
det_write_stage (DetStageWriter *writer, gint index)
{
  const DetCascadeStage *stage = &writer->cascade->stages[index];
  g_autoptr (GArray) roots = g_array_new (FALSE, FALSE, sizeof (gint));

  for (gint root = stage->first_node; root < stage->first_node + stage->n_nodes;
       root += writer->nodes[root].tree_size)
    g_array_append_val (roots, root);

  writer->margin = det_margin_of_stage (writer->cascade, index);
  if (det_stage_is_sieve (writer->device_cascade, index))
    write_sieve_stage (writer, stage, roots);
  else
    write_exact_stage (writer, roots);
}
