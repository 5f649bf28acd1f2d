/* Both of OpenCV's cascade formats. */

#include "engine/cascade/cascade-builder.h"
#include "engine/cascade/cascade-model.h"

/* Haar normalises over the window less its rim; LBP needs 3 x 3 cells. */
#define MIN_WINDOW 3
#define LBP_WORDS 8

static gboolean
ok (const DetCascadeBuilder *builder)
{
  return det_storage_ok (builder->storage);
}

static void
check_count (DetCascadeBuilder *builder, const DetEntry *entry,
    const gchar *what, guint count)
{
  if (count == 0)
    det_storage_fail (builder->storage, DET_ERROR_FORMAT, entry->line,
        "there are no %s here", what);
  if (count > DET_MAX_CASCADE_NODES)
    det_storage_fail (builder->storage, DET_ERROR_LIMIT, entry->line,
        "there are more %s than the limit of %d", what, DET_MAX_CASCADE_NODES);
}

static const DetEntry *
get_list (DetCascadeBuilder *builder, const DetEntry *parent, const gchar *name)
{
  const DetEntry *list = det_entry_get (builder->storage, parent, name);

  check_count (builder, list, name, list->n_children);
  return list;
}

static gboolean
fits_window (const DetCascadeBuilder *builder, const DetBox *r, gboolean tilted)
{
  gint cells = builder->is_lbp ? 3 : 1;
  gint left = tilted ? r->x - r->height : r->x;
  gint bottom = r->y + cells * r->height + (tilted ? r->width : 0);

  return r->width >= 0 && r->height >= 0 && left >= 0 && r->y >= 0 &&
      r->x + cells * r->width <= builder->window.width &&
      bottom <= builder->window.height;
}

static DetBox
read_rect (DetCascadeBuilder *builder, DetNumbers *numbers, gboolean tilted)
{
  gint v[4];

  for (gint i = 0; i < 4; i++)
    v[i] = det_numbers_int (numbers, "a coordinate", G_MININT16, G_MAXINT16);

  DetBox rect = { v[0], v[1], v[2], v[3] };

  if (!fits_window (builder, &rect, tilted))
    det_storage_fail (builder->storage, DET_ERROR_FORMAT, numbers->line,
        "the %sfeature at %d %d %d %d reaches outside the %dx%d window",
        tilted ? "tilted " : "", v[0], v[1], v[2], v[3], builder->window.width,
        builder->window.height);
  return rect;
}

static void
read_haar_feature (
    DetCascadeBuilder *builder, const DetEntry *feature, DetCascadeNode *node)
{
  DetStorage *storage = builder->storage;
  const DetEntry *rects = get_list (builder, feature, "rects");

  if (rects->n_children > (gint) G_N_ELEMENTS (node->rects))
    det_storage_fail (storage, DET_ERROR_FORMAT, rects->line,
        "a feature has at most 3 rectangles, not %d", rects->n_children);
  node->tilted = det_entry_get_flag (storage, feature, "tilted");
  for (const DetEntry *e = rects->children; e && ok (builder); e = e->next) {
    DetNumbers numbers = det_entry_numbers (storage, e, 5);

    node->rects[node->n_rects] = read_rect (builder, &numbers, node->tilted);
    node->weights[node->n_rects++] =
        det_numbers_real (&numbers, DET_MAX_WEIGHT);
  }
}

static void
read_lbp_feature (
    DetCascadeBuilder *builder, const DetEntry *feature, DetCascadeNode *node)
{
  DetNumbers numbers = det_entry_numbers (
      builder->storage, det_entry_get (builder->storage, feature, "rect"), 4);

  node->rects[node->n_rects++] = read_rect (builder, &numbers, FALSE);
}

/* Zeroed, padding and all, since a model's digest covers whole nodes. */
static GArray *
node_array_new (void)
{
  return g_array_new (FALSE, TRUE, sizeof (DetCascadeNode));
}

static DetCascadeNode *
append_node (GArray *nodes)
{
  g_array_set_size (nodes, nodes->len + 1);
  return &g_array_index (nodes, DetCascadeNode, nodes->len - 1);
}

static GArray *
read_features (DetCascadeBuilder *builder, const DetEntry *top)
{
  const DetEntry *list = get_list (builder, top, "features");
  GArray *features = node_array_new ();

  for (const DetEntry *e = list->children; e && ok (builder); e = e->next)
    (builder->is_lbp ? read_lbp_feature : read_haar_feature) (
        builder, e, append_node (features));
  return features;
}

static void
read_node (DetCascadeBuilder *builder, DetNumbers *numbers,
    const GArray *features, const gfloat *leaves, gint n_nodes, GArray *nodes)
{
  gint links[2];

  for (gint side = 0; side < 2; side++)
    links[side] =
        det_numbers_int (numbers, "a node's link", -n_nodes, n_nodes - 1);

  gint feature =
      det_numbers_int (numbers, "a feature's index", 0, features->len - 1);

  g_array_append_vals (
      nodes, &g_array_index (features, DetCascadeNode, feature), 1);

  DetCascadeNode *node = &g_array_index (nodes, DetCascadeNode, nodes->len - 1);

  for (gint side = 0; side < 2; side++) {
    node->child[side] = links[side] > 0 ? links[side] : DET_NODE_LEAF;
    node->leaf[side] = links[side] > 0 ? 0 : leaves[-links[side]];
  }
  if (!builder->is_lbp)
    node->threshold = det_numbers_real (numbers, G_MAXFLOAT);
  for (gint i = 0; i < LBP_WORDS && builder->is_lbp; i++)
    node->categories[i] =
        det_numbers_int (numbers, "a mask word", G_MININT32, G_MAXUINT32);
}

static void
read_tree (
    DetCascadeBuilder *builder, const DetEntry *tree, const GArray *features)
{
  DetStorage *storage = builder->storage;
  const DetEntry *inner = det_entry_get (storage, tree, "internalNodes");
  guint node_words = 3 + (builder->is_lbp ? LBP_WORDS : 1);
  guint n_nodes = (det_entry_count_words (inner) + node_words - 1) / node_words;

  check_count (builder, inner, "nodes", n_nodes);

  DetNumbers numbers = det_entry_numbers (storage, inner, n_nodes * node_words);
  DetNumbers leaf_numbers = det_entry_numbers (
      storage, det_entry_get (storage, tree, "leafValues"), n_nodes + 1);

  if (!ok (builder))
    return;

  g_autofree gfloat *leaves = g_new (gfloat, n_nodes + 1);
  g_autoptr (GArray) nodes = node_array_new ();

  for (guint i = 0; i <= n_nodes; i++)
    leaves[i] = det_numbers_real (&leaf_numbers, G_MAXFLOAT);
  for (guint i = 0; i < n_nodes; i++)
    read_node (builder, &numbers, features, leaves, n_nodes, nodes);
  det_cascade_builder_add_tree (builder, inner, nodes);
}

static void
read_types (DetCascadeBuilder *builder, const DetEntry *top)
{
  DetStorage *storage = builder->storage;
  const DetEntry *stage_entry = det_entry_get (storage, top, "stageType");
  const DetEntry *feature_entry = det_entry_get (storage, top, "featureType");
  g_autofree gchar *stage_type = det_entry_dup_word (stage_entry);
  g_autofree gchar *feature_type = det_entry_dup_word (feature_entry);

  builder->is_lbp = g_ascii_strcasecmp (feature_type, "LBP") == 0;
  if (g_ascii_strcasecmp (stage_type, "BOOST") != 0)
    det_storage_fail (storage, DET_ERROR_FORMAT, stage_entry->line,
        "the stageType is '%s', and only BOOST is supported", stage_type);
  if (!builder->is_lbp && g_ascii_strcasecmp (feature_type, "HAAR") != 0)
    det_storage_fail (storage, DET_ERROR_FORMAT, feature_entry->line,
        "the featureType is '%s', and only HAAR and LBP are supported",
        feature_type);
}

/* The format of opencv_traincascade. */
static void
read_cascade (DetStorage *storage, const DetEntry *top, DetCascadeModel *model)
{
  DetCascadeBuilder builder = det_cascade_builder_begin (storage);

  read_types (&builder, top);
  builder.window.width = det_entry_get_int (
      storage, top, "width", MIN_WINDOW, DET_MAX_CASCADE_WINDOW);
  builder.window.height = det_entry_get_int (
      storage, top, "height", MIN_WINDOW, DET_MAX_CASCADE_WINDOW);

  const DetEntry *stages = get_list (&builder, top, "stages");
  g_autoptr (GArray) features = read_features (&builder, top);

  for (const DetEntry *s = stages->children; s && ok (&builder); s = s->next) {
    const DetEntry *trees = get_list (&builder, s, "weakClassifiers");

    det_cascade_builder_add_stage (
        &builder, s, det_entry_get_float (storage, s, "stageThreshold"));
    for (const DetEntry *t = trees->children; t && ok (&builder); t = t->next)
      read_tree (&builder, t, features);
  }
  model->parent.window = builder.window;
  model->cascade = det_cascade_builder_end (&builder);
}

static void
read_old_node (DetCascadeBuilder *builder, const DetEntry *entry, gint n_nodes,
    DetCascadeNode *node)
{
  static const gchar *const links[] = { "left_node", "right_node" };
  static const gchar *const leaves[] = { "left_val", "right_val" };
  DetStorage *storage = builder->storage;

  read_haar_feature (builder, det_entry_get (storage, entry, "feature"), node);
  node->threshold = det_entry_get_float (storage, entry, "threshold");
  for (gint side = 0; side < 2; side++) {
    node->child[side] = DET_NODE_LEAF;
    if (det_entry_find (entry, links[side]))
      node->child[side] =
          det_entry_get_int (storage, entry, links[side], 0, n_nodes - 1);
    else
      node->leaf[side] = det_entry_get_float (storage, entry, leaves[side]);
  }
}

static void
read_old_tree (DetCascadeBuilder *builder, const DetEntry *tree)
{
  g_autoptr (GArray) nodes = node_array_new ();

  check_count (builder, tree, "nodes", tree->n_children);
  for (const DetEntry *e = tree->children; e && ok (builder); e = e->next)
    read_old_node (builder, e, tree->n_children, append_node (nodes));
  det_cascade_builder_add_tree (builder, tree, nodes);
}

static DetStageLinks
read_old_links (
    DetStorage *storage, const DetEntry *stage, gint index, gint n_stages)
{
  DetStageLinks links = { index - 1, -1, stage->line };

  if (det_entry_find (stage, "parent"))
    links.parent =
        det_entry_get_int (storage, stage, "parent", -1, n_stages - 1);
  if (det_entry_find (stage, "next"))
    links.next = det_entry_get_int (storage, stage, "next", -1, n_stages - 1);
  return links;
}

/* The format of opencv_haartraining. */
static void
read_old_cascade (
    DetStorage *storage, const DetEntry *top, DetCascadeModel *model)
{
  DetCascadeBuilder builder = det_cascade_builder_begin (storage);
  g_autoptr (GArray) links = g_array_new (FALSE, FALSE, sizeof (DetStageLinks));

  builder.window = det_entry_get_size (
      storage, top, "size", MIN_WINDOW, DET_MAX_CASCADE_WINDOW);

  const DetEntry *stages = get_list (&builder, top, "stages");

  for (const DetEntry *s = stages->children; s && ok (&builder); s = s->next) {
    const DetEntry *trees = get_list (&builder, s, "trees");
    DetStageLinks stage_links =
        read_old_links (storage, s, links->len, stages->n_children);

    g_array_append_val (links, stage_links);
    det_cascade_builder_add_stage (
        &builder, s, det_entry_get_float (storage, s, "stage_threshold"));
    for (const DetEntry *t = trees->children; t && ok (&builder); t = t->next)
      read_old_tree (&builder, t);
  }
  det_cascade_builder_link_stages (&builder, (gpointer) links->data);
  model->parent.window = builder.window;
  model->cascade = det_cascade_builder_end (&builder);
}

/* Programs save sizes of their own too. */
static const DetEntry *
find_old_cascade (DetModelFile *file)
{
  const DetEntry *top = det_model_file_find (file, "stages");

  return top && det_entry_find (top, "size") ? top : NULL;
}

const gchar *
det_cascade_recognise (DetModelFile *file)
{
  return det_model_file_find (file, "stageType") || find_old_cascade (file)
      ? "a cascade"
      : NULL;
}

gboolean
det_cascade_read (
    DetModel *model, DetModelFile *file, gconstpointer hints, GError **error)
{
  DetStorage *storage = det_model_file_get_storage (file);
  const DetEntry *top = det_model_file_find (file, "stageType");
  const DetEntry *old_top = find_old_cascade (file);

  if (top)
    read_cascade (storage, top, (DetCascadeModel *) model);
  else if (old_top)
    read_old_cascade (storage, old_top, (DetCascadeModel *) model);
  else
    det_model_file_refuse (file, "Haar or LBP cascade");
  return det_storage_check (storage, error);
}
