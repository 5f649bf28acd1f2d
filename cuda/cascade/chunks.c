#include "cuda/cascade/chunks.h"

#include <stdlib.h>
#include <string.h>

#include "cuda/cascade/integers.h"

#define MAX_WEIGHT G_MAXINT8

G_STATIC_ASSERT (sizeof (DetChunk) % 128 == 0);
G_STATIC_ASSERT (DET_CHUNK_TERMS == DET_MAX_TERMS);

/* A chunk being filled. In each round, every lane reads one corner. */
typedef struct {
  DetTerm terms[DET_WARP][DET_MAX_TERMS];
  DetChunk chunk;
  gint n_lanes, n_rounds;
  gboolean is_lbp;
} Draft;

typedef struct {
  gint root, most_terms;
  gboolean is_narrow;
} Tree;

typedef gint BankLoads[DET_MAX_TERMS][DET_WARP];

static void
count_read (BankLoads loads, gint round, const DetTerm *term, gint change)
{
  if (term->weight != 0)
    loads[round][term->offset % DET_WARP] += change;
}

static gint
crowding (BankLoads loads, gint round, const DetTerm *term)
{
  gint others = term->weight != 0 ? loads[round][term->offset % DET_WARP] : 0;

  return others * others;
}

static void
swap_if_better (BankLoads loads, DetTerm *terms, gint a, gint b)
{
  count_read (loads, a, &terms[a], -1);
  count_read (loads, b, &terms[b], -1);
  if (crowding (loads, a, &terms[b]) + crowding (loads, b, &terms[a]) <
      crowding (loads, a, &terms[a]) + crowding (loads, b, &terms[b])) {
    DetTerm first = terms[a];

    terms[a] = terms[b];
    terms[b] = first;
  }
  count_read (loads, a, &terms[a], 1);
  count_read (loads, b, &terms[b], 1);
}

/* Which reads share a bank does not depend on the window, and a feature's terms
 * may come in any order: so most conflicts can be ordered away. */
static void
spread_over_banks (Draft *draft)
{
  BankLoads loads = { 0 };

  for (gint lane = 0; lane < draft->n_lanes; lane++) {
    for (gint round = 0; round < draft->n_rounds; round++)
      count_read (loads, round, &draft->terms[lane][round], 1);
  }
  for (gint visit = 0; visit < 3 * draft->n_lanes; visit++) {
    for (gint a = 0; a < draft->n_rounds; a++) {
      for (gint b = a + 1; b < draft->n_rounds; b++)
        swap_if_better (loads, draft->terms[visit % draft->n_lanes], a, b);
    }
  }
}

static void
pack_terms (Draft *draft)
{
  draft->n_rounds = MAX (draft->n_rounds, DET_CHUNK_USUAL_TERMS);
  draft->chunk.n_more_terms = draft->n_rounds - DET_CHUNK_USUAL_TERMS;
  spread_over_banks (draft);

  for (gint round = 0; round < draft->n_rounds; round++) {
    /* An idle lane reads another lane's address, which causes no conflict. */
    gint busy_offset = 0;

    for (gint lane = 0; lane < DET_WARP; lane++) {
      if (draft->terms[lane][round].weight != 0)
        busy_offset = draft->terms[lane][round].offset;
    }
    for (gint lane = 0; lane < DET_WARP; lane++) {
      const DetTerm *term = &draft->terms[lane][round];
      gint offset = term->weight != 0 ? term->offset : busy_offset;

      if (round < DET_CHUNK_USUAL_TERMS) {
        draft->chunk.offsets[lane][round] = offset;
        draft->chunk.nodes[lane].weights[round / 4] |=
            (guint32) (guint8) term->weight << round % 4 * 8;
      } else {
        draft->chunk.more_terms[round - DET_CHUNK_USUAL_TERMS][lane] =
            term->weight * 65536 + offset;
      }
    }
  }
}

static void
finish_chunk (DetChunks *chunks, DetChunkedStage *stage, Draft *draft)
{
  if (!draft->is_lbp)
    pack_terms (draft);
  stage->end = g_array_append_val (chunks->chunks, draft->chunk)->len;
  if (draft->is_lbp || draft->chunk.wide_lanes || draft->chunk.n_more_terms)
    stage->first_plain = stage->end;
  *draft = (Draft){ .is_lbp = draft->is_lbp };
}

static void
add_feature (Draft *draft, gint lane, const DetPlacedNode *node)
{
  DetChunk *chunk = &draft->chunk;
  DetTerm terms[DET_MAX_TERMS];

  if (!draft->is_lbp) {
    memcpy (draft->terms[lane], terms,
        det_haar_terms (node, terms) * sizeof *terms);
    return;
  }
  for (gint i = 0; i < 4; i++) {
    chunk->offsets[lane][i] = node->corners[4 * i];
    chunk->offsets[lane][4 + i] = node->corners[i] - node->corners[0];
  }
  memcpy (chunk->categories[lane], node->categories, sizeof node->categories);
}

static void
add_tree (Draft *draft, const DetPlacedNode *nodes, const Tree *tree,
    const DetMargin *margin)
{
  for (gint i = tree->root; i < tree->root + nodes[tree->root].tree_size; i++) {
    gint lane = draft->n_lanes++;
    DetChunkNode *node = &draft->chunk.nodes[lane];

    add_feature (draft, lane, &nodes[i]);
    node->threshold = nodes[i].threshold;
    node->gain = det_margin_gain (margin, i);
    if (det_node_width (margin->cascade, i) != DET_NODE_NARROW)
      draft->chunk.wide_lanes |= 1u << lane;

    for (gint side = 0; side < 2; side++) {
      if (nodes[i].child[side] == DET_NODE_LEAF)
        continue;

      gint distance = nodes[i].child[side] - i;
      guint32 path = draft->chunk.paths[lane];
      guint32 ancestors = (1 << DET_PATH_BITS | (guint16) path) >> distance;
      guint32 left_turns =
          (!side << DET_PATH_BITS | path >> DET_PATH_BITS) >> distance;

      draft->chunk.paths[lane + distance] =
          left_turns << DET_PATH_BITS | ancestors;
    }
  }
  draft->n_rounds = MAX (draft->n_rounds, tree->most_terms);
}

static gboolean
measure_tree (const DetCascade *cascade, const DetPlacedNode *nodes, gint root,
    Tree *tree)
{
  *tree = (Tree){ root, 0, TRUE };
  for (gint i = root; i < root + nodes[root].tree_size; i++) {
    DetTerm terms[DET_MAX_TERMS];
    gint n_terms = det_haar_terms (&nodes[i], terms);

    tree->most_terms = MAX (tree->most_terms, n_terms);
    tree->is_narrow &= det_node_width (cascade, i) == DET_NODE_NARROW;
    while (n_terms-- > 0) {
      if (abs (terms[n_terms].weight) > MAX_WEIGHT)
        return FALSE;
    }
  }
  return nodes[root].tree_size <= DET_PATH_BITS + 1;
}

static gint
compare_trees (gconstpointer a, gconstpointer b)
{
  const Tree *first = a, *second = b;

  return first->is_narrow != second->is_narrow
      ? first->is_narrow - second->is_narrow
      : second->most_terms - first->most_terms;
}

static gboolean
add_stage (DetChunks *chunks, const DetCascade *cascade,
    const DetPlacedNode *nodes, gint index)
{
  const DetCascadeStage *stage = &cascade->stages[index];
  DetMargin margin = det_margin_of_stage (cascade, index);
  g_autofree Tree *trees = g_new (Tree, stage->n_trees);
  Draft draft = { .is_lbp = cascade->is_lbp };
  DetChunkedStage *chunked = &chunks->stages[index];

  chunked->first = chunked->first_plain = chunks->chunks->len;
  chunked->start = margin.start;
  for (gint i = 0, root = stage->first_node; i < stage->n_trees;
       root += nodes[root].tree_size, i++) {
    if (!measure_tree (cascade, nodes, root, &trees[i]))
      return FALSE;
  }

  /* So most chunks are plain. */
  qsort (trees, stage->n_trees, sizeof *trees, compare_trees);
  for (gint i = 0; i < stage->n_trees; i++) {
    if (draft.n_lanes + nodes[trees[i].root].tree_size > DET_WARP)
      finish_chunk (chunks, chunked, &draft);
    add_tree (&draft, nodes, &trees[i], &margin);
  }
  finish_chunk (chunks, chunked, &draft);
  return TRUE;
}

DetChunks *
det_chunks_new (const DetCascade *cascade, const DetPlacedNode *nodes)
{
  g_autoptr (DetChunks) chunks = g_new (DetChunks, 1);

  chunks->chunks = g_array_new (FALSE, TRUE, sizeof (DetChunk));
  chunks->stages = g_new0 (DetChunkedStage, cascade->n_stages);
  for (gint i = 0; i < cascade->n_stages; i++) {
    if (!add_stage (chunks, cascade, nodes, i))
      return NULL;
  }
  return g_steal_pointer (&chunks);
}

void
det_chunks_free (DetChunks *chunks)
{
  g_array_unref (chunks->chunks);
  g_free (chunks->stages);
  g_free (chunks);
}
