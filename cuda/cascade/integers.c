#include "cuda/cascade/integers.h"

#include "engine/cascade/cascade-bounds.h"

/* Sums and thresholds stay below this power of two, and margins in int32. */
#define SUM_BITS 29

/* Each tree's leaf is off by half a unit at most. */
static gint
rounding_of (const DetCascadeStage *stage)
{
  return stage->n_trees / 2 + 2;
}

/* The leaf on @side of a node, or else the rightmost one below that side. */
static gint32
rightmost_leaf (const DetMargin *margin, gint index, gint side)
{
  const DetCascadeNode *nodes = margin->cascade->nodes;

  for (; nodes[index].child[side] != DET_NODE_LEAF; side = 1)
    index = nodes[index].child[side];
  return (gint32) rint (ldexp (nodes[index].leaf[side], margin->exponent));
}

DetMargin
det_margin_of_stage (const DetCascade *cascade, gint index)
{
  const DetCascadeStage *stage = &cascade->stages[index];
  const DetCascadeNode *nodes = cascade->nodes;
  gint end = stage->first_node + stage->n_nodes, bits;
  gdouble bound = 0;

  for (gint i = stage->first_node; i < end; i++)
    bound += MAX (fabsf (nodes[i].leaf[0]), fabsf (nodes[i].leaf[1]));
  frexp (MAX (bound, fabsf (stage->threshold)), &bits);

  DetMargin margin = { cascade, SUM_BITS - bits, -rounding_of (stage) };

  margin.start -= (gint32) ceil (ldexp (stage->threshold, margin.exponent));
  for (gint root = stage->first_node; root < end; root += nodes[root].tree_size)
    margin.start += rightmost_leaf (&margin, root, 1);
  return margin;
}

gint32
det_margin_gain (const DetMargin *margin, gint node)
{
  return rightmost_leaf (margin, node, 0) - rightmost_leaf (margin, node, 1);
}

gint32
det_margin_doubt (const DetCascade *cascade)
{
  gint32 doubt = 0;

  for (gint i = 0; i < cascade->n_stages; i++)
    doubt = MAX (doubt, 2 * rounding_of (&cascade->stages[i]));
  return doubt;
}

DetNodeWidth
det_node_width (const DetCascade *cascade, gint index)
{
  const DetCascadeNode *node = &cascade->nodes[index];

  if (cascade->is_lbp)
    return 255 * node->rects[0].width * node->rects[0].height <= G_MAXINT16
        ? DET_NODE_NARROW
        : DET_NODE_HUGE;
  if (det_haar_bound (node) <= G_MAXINT16)
    return DET_NODE_NARROW;
  return MAX (det_haar_change_bound (node, 1),
             det_haar_change_bound (node, 2)) <= G_MAXINT16
      ? DET_NODE_WIDE
      : DET_NODE_HUGE;
}
