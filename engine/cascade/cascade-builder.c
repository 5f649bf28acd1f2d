#include "engine/cascade/cascade-builder.h"

#include "engine/cascade/cascade-model.h"

/* OpenCV lowers every stage's threshold by this. */
#define STAGE_EPSILON 1e-5f

#define STAGE(array, i) (&g_array_index (array, DetCascadeStage, i))
#define NODE(array, i) (&g_array_index (array, DetCascadeNode, i))

typedef struct {
  DetCascadeBuilder *builder;
  const GArray *source;
  gint line;
  gint path[DET_MAX_TREE_DEPTH]; /* from the root to the node in hand */
} TreeWalk;

typedef struct {
  DetCascadeBuilder *builder;
  const DetStageLinks *links;
  GArray *stages, *nodes; /* in the new order */
  gboolean seen[DET_MAX_STAGES];
} StageWalk;

DetCascadeBuilder
det_cascade_builder_begin (DetStorage *storage)
{
  return (DetCascadeBuilder){
    .storage = storage,
    .stages = g_array_new (FALSE, FALSE, sizeof (DetCascadeStage)),
    .nodes = g_array_new (FALSE, FALSE, sizeof (DetCascadeNode)),
  };
}

DetCascade
det_cascade_builder_end (DetCascadeBuilder *builder)
{
  DetCascade cascade = {
    .is_lbp = builder->is_lbp,
    .n_stages = builder->stages->len,
    .n_nodes = builder->nodes->len,
  };

  cascade.stages = (gpointer) g_array_free (builder->stages, FALSE);
  cascade.nodes = (gpointer) g_array_free (builder->nodes, FALSE);
  for (gint i = 0; i < cascade.n_nodes; i++)
    cascade.has_tilted |= cascade.nodes[i].tilted;
  return cascade;
}

void
det_cascade_builder_add_stage (
    DetCascadeBuilder *builder, const DetEntry *entry, gfloat threshold)
{
  guint index = builder->stages->len;
  DetCascadeStage stage = {
    .first_node = builder->nodes->len,
    .threshold = threshold - STAGE_EPSILON,
    .on_pass = DET_STAGE_ACCEPT,
    .on_fail = DET_STAGE_REJECT,
  };

  if (index == DET_MAX_STAGES)
    det_storage_fail (builder->storage, DET_ERROR_LIMIT, entry->line,
        "there are more stages than the limit of %d", DET_MAX_STAGES);
  if (index > 0)
    STAGE (builder->stages, index - 1)->on_pass = index;
  g_array_append_val (builder->stages, stage);
}

static gboolean
may_enter_node (TreeWalk *walk, gint index, gint depth)
{
  DetStorage *storage = walk->builder->storage;

  for (gint i = 0; i < depth; i++)
    if (walk->path[i] == index)
      det_storage_fail (storage, DET_ERROR_FORMAT, walk->line,
          "the links of this tree form a cycle through its node %d", index);
  if (depth == DET_MAX_TREE_DEPTH)
    det_storage_fail (storage, DET_ERROR_LIMIT, walk->line,
        "this tree is deeper than the limit of %d", DET_MAX_TREE_DEPTH);
  if (walk->builder->nodes->len == DET_MAX_CASCADE_NODES)
    det_storage_fail (storage, DET_ERROR_LIMIT, walk->line,
        "there are more nodes than the limit of %d", DET_MAX_CASCADE_NODES);
  return det_storage_ok (storage);
}

/* Returns the new index of the subtree's root. */
static gint
copy_subtree (TreeWalk *walk, gint index, gint depth)
{
  GArray *nodes = walk->builder->nodes;
  gint copy = nodes->len;

  if (index == DET_NODE_LEAF || !may_enter_node (walk, index, depth))
    return DET_NODE_LEAF;

  const DetCascadeNode *node = NODE (walk->source, index);

  walk->path[depth] = index;
  g_array_append_vals (nodes, node, 1);
  for (gint side = 0; side < 2; side++) {
    gint child = copy_subtree (walk, node->child[side], depth + 1);

    NODE (nodes, copy)->child[side] = child;
  }
  return copy;
}

void
det_cascade_builder_add_tree (
    DetCascadeBuilder *builder, const DetEntry *entry, const GArray *nodes)
{
  TreeWalk walk = { .builder = builder, .source = nodes, .line = entry->line };
  gint root = copy_subtree (&walk, 0, 0);

  if (!det_storage_ok (builder->storage))
    return;

  DetCascadeStage *stage = STAGE (builder->stages, builder->stages->len - 1);
  gint size = builder->nodes->len - root;

  NODE (builder->nodes, root)->tree_size = size;
  stage->n_nodes += size;
  stage->n_trees++;
}

static void
copy_stage (StageWalk *walk, gint index)
{
  DetCascadeStage stage = *STAGE (walk->builder->stages, index);
  gint shift = (gint) walk->nodes->len - stage.first_node;

  g_array_append_vals (walk->nodes,
      NODE (walk->builder->nodes, stage.first_node), stage.n_nodes);
  stage.first_node += shift;
  for (guint i = stage.first_node; i < walk->nodes->len; i++)
    for (gint side = 0; side < 2; side++)
      if (NODE (walk->nodes, i)->child[side] != DET_NODE_LEAF)
        NODE (walk->nodes, i)->child[side] += shift;
  g_array_append_val (walk->stages, stage);
}

static gint
first_child_stage (const StageWalk *walk, gint parent)
{
  for (guint i = 0; i < walk->builder->stages->len; i++)
    if (walk->links[i].parent == parent)
      return i;
  return -1;
}

/* Copies the stages under @parent, each followed by its own. */
static void
copy_child_stages (StageWalk *walk, gint parent)
{
  DetStorage *storage = walk->builder->storage;

  for (gint index = first_child_stage (walk, parent); index >= 0;
       index = walk->links[index].next) {
    const DetStageLinks *links = &walk->links[index];
    guint copy = walk->stages->len;

    if (walk->seen[index] || links->parent != parent)
      det_storage_fail (storage, DET_ERROR_FORMAT, links->line,
          "the links to stage %d form a cycle or join two branches", index);
    if (!det_storage_ok (storage))
      return;
    walk->seen[index] = TRUE;
    copy_stage (walk, index);
    copy_child_stages (walk, index);

    guint end = walk->stages->len;

    STAGE (walk->stages, copy)->on_pass =
        end > copy + 1 ? (gint) copy + 1 : DET_STAGE_ACCEPT;
    /* A failure with no nearer alternative goes on with the next branch. */
    for (guint i = copy; i < end && links->next >= 0; i++)
      if (STAGE (walk->stages, i)->on_fail == DET_STAGE_REJECT)
        STAGE (walk->stages, i)->on_fail = end;
  }
}

/* Some converters give no stage a parent, and mean a chain. */
static gboolean
is_chain (const DetStageLinks *links, gint n_stages)
{
  for (gint i = 0; i < n_stages; i++)
    if (links[i].next >= 0 ||
        (links[i].parent >= 0 && links[i].parent != i - 1))
      return FALSE;
  return TRUE;
}

void
det_cascade_builder_link_stages (
    DetCascadeBuilder *builder, const DetStageLinks *links)
{
  if (!det_storage_ok (builder->storage) ||
      is_chain (links, builder->stages->len))
    return;

  StageWalk walk = {
    .builder = builder,
    .links = links,
    .stages = g_array_new (FALSE, FALSE, sizeof (DetCascadeStage)),
    .nodes = g_array_new (FALSE, FALSE, sizeof (DetCascadeNode)),
  };

  copy_child_stages (&walk, -1);
  for (guint i = 0; i < builder->stages->len; i++)
    if (!walk.seen[i])
      det_storage_fail (builder->storage, DET_ERROR_FORMAT, links[i].line,
          "stage %u is never reached: its links form a cycle or a loose branch",
          i);
  g_array_unref (builder->stages);
  g_array_unref (builder->nodes);
  builder->stages = walk.stages;
  builder->nodes = walk.nodes;
}
