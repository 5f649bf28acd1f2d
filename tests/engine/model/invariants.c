#include "tests/engine/model/invariants.h"

#include <math.h>

static void
assert_inside (DetSize window, gint x, gint y)
{
  g_assert_true (x >= 0 && x <= window.width && y >= 0 && y <= window.height);
}

static void
assert_feature (const DetWindowModel *model, const DetCascadeNode *node)
{
  gint cells = det_cascade_of (model)->is_lbp ? 3 : 1;

  g_assert_true (node->n_rects >= 1 && node->n_rects <= 3);
  g_assert_true (!node->tilted || det_cascade_of (model)->has_tilted);
  for (gint i = 0; i < node->n_rects; i++) {
    DetBox r = node->rects[i];

    g_assert_true (isfinite (node->weights[i]));
    assert_inside (model->window, r.x, r.y);
    if (node->tilted) {
      assert_inside (model->window, r.x - r.height, r.y + r.height);
      assert_inside (model->window, r.x + r.width, r.y + r.width);
      assert_inside (
          model->window, r.x + r.width - r.height, r.y + r.width + r.height);
    } else {
      assert_inside (
          model->window, r.x + cells * r.width, r.y + cells * r.height);
    }
  }
}

static void
assert_tree (const DetWindowModel *model, gint root, gint size)
{
  g_autofree guint8 *parents = g_new0 (guint8, size);

  for (gint i = root; i < root + size; i++) {
    const DetCascadeNode *node = &det_cascade_of (model)->nodes[i];

    assert_feature (model, node);
    g_assert_cmpint (parents[i - root], ==, i != root);
    g_assert_cmpint (node->tree_size, ==, i == root ? size : 0);
    g_assert_true (isfinite (node->threshold));
    for (gint side = 0; side < 2; side++) {
      gint child = node->child[side];

      g_assert_true (isfinite (node->leaf[side]));
      if (child != DET_NODE_LEAF) {
        g_assert_true (child > i && child < root + size);
        parents[child - root]++;
      }
    }
  }
}

static void
assert_cascade (const DetWindowModel *model)
{
  const DetCascade *cascade = det_cascade_of (model);
  gint node = 0;

  g_assert_true (cascade->n_stages > 0 && cascade->n_stages <= DET_MAX_STAGES);
  for (gint s = 0; s < cascade->n_stages; s++) {
    const DetCascadeStage *stage = &cascade->stages[s];

    g_assert_true (stage->on_pass == DET_STAGE_ACCEPT ||
        (stage->on_pass == s + 1 && s + 1 < cascade->n_stages));
    g_assert_true (stage->on_fail == DET_STAGE_REJECT ||
        (stage->on_fail > s && stage->on_fail < cascade->n_stages));
    g_assert_true (isfinite (stage->threshold) && stage->n_trees > 0);
    g_assert_cmpint (stage->first_node, ==, node);
    for (gint t = 0; t < stage->n_trees; t++) {
      g_assert_cmpint (cascade->nodes[node].tree_size, >, 0);
      assert_tree (model, node, cascade->nodes[node].tree_size);
      node += cascade->nodes[node].tree_size;
    }
    g_assert_cmpint (stage->first_node + stage->n_nodes, ==, node);
  }
  g_assert_cmpint (cascade->n_nodes, ==, node);
}

static void
assert_hog (const DetWindowModel *model)
{
  const DetHog *hog = det_hog_of (model);
  DetSize blocks = det_hog_window_blocks (hog, model->window);

  g_assert_cmpint (hog->block.width % hog->cell.width, ==, 0);
  g_assert_cmpint (hog->block.height % hog->cell.height, ==, 0);
  g_assert_cmpint (
      (blocks.width - 1) * hog->block_stride.width + hog->block.width, ==,
      model->window.width);
  g_assert_cmpint (
      (blocks.height - 1) * hog->block_stride.height + hog->block.height, ==,
      model->window.height);
  g_assert_cmpint (hog->n_weights, ==,
      blocks.width * blocks.height * det_hog_block_values (hog));
  g_assert_true (hog->n_weights > 0 && hog->max_levels > 0);
  g_assert_true (hog->sigma > 0 && hog->clip > 0 && isfinite (hog->bias));
  for (gint i = 0; i < hog->n_weights; i++)
    g_assert_true (isfinite (hog->weights[i]));
}

const gchar *
model_label (const DetWindowModel *model)
{
  g_assert_cmpuint (g_strv_length (model->parent.labels), ==, 1);
  return model->parent.labels[0];
}

void
assert_model_is_sound (const DetWindowModel *model)
{
  gboolean is_hog = model->parent.kind == DET_MODEL_HOG;

  g_assert_cmpint (MAX (model->window.width, model->window.height), <=,
      is_hog ? DET_MAX_HOG_WINDOW : DET_MAX_CASCADE_WINDOW);
  g_assert_true (g_utf8_validate (model_label (model), -1, NULL));
  (is_hog ? assert_hog : assert_cascade) (model);
}
