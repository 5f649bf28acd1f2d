/* What the cascade loaders make of good and bad content. */

#include <string.h>

#include "tests/engine/model/model-helpers.h"

#define KIND DET_MODEL_CASCADE
#define LEAF DET_NODE_LEAF

static void
assert_links (const DetCascadeNode *node, gint left, gint right)
{
  g_assert_cmpint (node->child[0], ==, left);
  g_assert_cmpint (node->child[1], ==, right);
}

static void
test_haar (void)
{
  g_autoptr (DetWindowModel) model = parse_sample (KIND, "haar.xml");
  const DetCascade *cascade = det_cascade_of (model);
  const DetCascadeNode *nodes = cascade->nodes;
  const DetBox third = { 7, 9, 3, 4 };

  g_assert_true (model->window.width == 24 && model->window.height == 20);
  g_assert_true (cascade->has_tilted && !cascade->is_lbp);
  g_assert_true (cascade->n_stages == 2 && cascade->n_nodes == 4);
  g_assert_cmpfloat (cascade->stages[1].threshold, ==, 0.75f - 1e-5f);

  g_assert_true (nodes[0].n_rects == 2 && !nodes[0].tilted);
  g_assert_true (nodes[0].threshold == 0.25f && nodes[0].weights[1] == 2);
  g_assert_true (nodes[1].n_rects == 3 && nodes[1].tilted);
  g_assert_cmpmem (&nodes[1].rects[2], sizeof third, &third, sizeof third);

  assert_links (&nodes[1], 2, 3);
  g_assert_true (nodes[2].threshold == 0.3f && nodes[2].leaf[0] == 12 &&
      nodes[2].leaf[1] == 13);
  g_assert_true (nodes[3].threshold == 0.2f && nodes[3].leaf[0] == 10 &&
      nodes[3].leaf[1] == 11);
}

static void
test_yaml (void)
{
  g_autoptr (DetWindowModel) model = parse_sample (KIND, "haar.xml");
  g_autofree gchar *text = sample_text ("haar.yml");

  assert_same_model (model, text);
}

static void
test_lbp (void)
{
  g_autoptr (DetWindowModel) model = parse_sample (KIND, "lbp.xml");
  const guint32 words[] = { 0xffffffff, 0x80000000, 0x7fffffff, 3, 4, 5, 6, 7 };
  const DetCascadeNode *node = det_cascade_of (model)->nodes;

  g_assert_true (det_cascade_of (model)->is_lbp);
  g_assert_cmpmem (node->categories, sizeof words, words, sizeof words);
  g_assert_true (node->rects[0].x == 3 && node->rects[0].height == 4);
}

static void
test_digest_follows_content (void)
{
  g_autoptr (DetWindowModel) model = parse_sample (KIND, "haar.xml");
  g_autofree gchar *comment = edited_sample ("haar.xml", "Made up", "Other");
  g_autofree gchar *leaf = edited_sample ("haar.xml", "12 13", "12 14");
  g_autoptr (DetWindowModel) other = parse_ok (KIND, leaf);

  assert_same_model (model, comment);
  g_assert_cmpstr (model->parent.digest, !=, other->parent.digest);
}

static void
test_shared_node_is_copied (void)
{
  g_autofree gchar *text = edited_sample ("haar.xml", "2 1 1 0.1", "2 2 1 0.1");
  g_autoptr (DetWindowModel) model = parse_ok (KIND, text);
  const DetCascadeNode *nodes = det_cascade_of (model)->nodes;

  g_assert_cmpint (det_cascade_of (model)->n_nodes, ==, 4);
  g_assert_true (nodes[2].threshold == 0.3f && nodes[3].threshold == 0.3f);
}

static void
test_unreachable_node_is_dropped (void)
{
  g_autofree gchar *text = edited_sample ("haar.xml", "2 1 1 0.1", "2 0 1 0.1");
  g_autoptr (DetWindowModel) model = parse_ok (KIND, text);

  g_assert_cmpint (det_cascade_of (model)->n_nodes, ==, 3);
  assert_links (&det_cascade_of (model)->nodes[1], 2, LEAF);
}

static void
test_stage_tree (void)
{
  static const struct {
    gint in_file, on_pass, on_fail;
  } expected[] = {
    { 0, 1, DET_STAGE_REJECT },
    { 1, 2, 4 },
    { 3, DET_STAGE_ACCEPT, 3 },
    { 4, DET_STAGE_ACCEPT, 4 },
    { 2, DET_STAGE_ACCEPT, DET_STAGE_REJECT },
  };
  g_autoptr (DetWindowModel) model = parse_sample (KIND, "old-tree.xml");
  const DetCascade *cascade = det_cascade_of (model);

  g_assert_cmpint (cascade->n_stages, ==, G_N_ELEMENTS (expected));
  for (gint i = 0; i < cascade->n_stages; i++) {
    const DetCascadeStage *stage = &cascade->stages[i];

    g_assert_cmpfloat (stage->threshold, ==, expected[i].in_file - 1e-5f);
    g_assert_cmpfloat (cascade->nodes[stage->first_node].leaf[0], ==,
        10 + expected[i].in_file);
    g_assert_cmpint (stage->on_pass, ==, expected[i].on_pass);
    g_assert_cmpint (stage->on_fail, ==, expected[i].on_fail);
  }
  assert_links (&cascade->nodes[4], LEAF, 5);
}

static void
test_stages_without_links_are_a_chain (void)
{
  static const gchar *const links[] = { "",
    "<parent>-1</parent><next>-1</next>" };
  g_autofree gchar *tree = sample_text ("old-tree.xml");
  g_autoptr (GRegex) regex = g_regex_new ("<parent>.*</next>", 0, 0, NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (links); i++) {
    g_autofree gchar *text =
        g_regex_replace (regex, tree, -1, 0, links[i], 0, NULL);
    g_autoptr (DetWindowModel) model = parse_ok (KIND, text);

    for (gint s = 0; s < 5; s++) {
      g_assert_cmpint (det_cascade_of (model)->stages[s].on_pass, ==,
          s < 4 ? s + 1 : DET_STAGE_ACCEPT);
      g_assert_cmpint (
          det_cascade_of (model)->stages[s].on_fail, ==, DET_STAGE_REJECT);
    }
  }
}

static void
test_bad_content (void)
{
  static const BadEdit edits[] = {
    { "haar.xml", "BOOST", "TREE", "line 5: the stageType is 'TREE'*" },
    { "haar.xml", "HAAR", "ACF", "line 6: the featureType is 'ACF'*" },
    { "haar.xml", "HAAR", "HOG", "this is a HOG cascade*" },
    { "haar.xml", ">24<", ">257<", "line 8: width is 257,* 3 to 256" },
    { "haar.xml", ">20<", ">0<", "line 7: height is 0,*" },
    { "haar.xml", ">20<", ">20.5<", "line 7: height is not a whole number" },
    { "haar.xml", "<width>24</width>", "", "line 4: *has no 'width'" },
    { "haar.xml", "</height>", "</height>x", "line 7: *stray text*" },
    { "haar.xml", "</height>", "</width>", "the XML is broken*" },
    { "haar.xml", "-0.5", "nan", "line 11: 'nan' is not a finite number" },
    { "haar.xml", "-0.5", "-0,5", "line 11: '-0,5' is not a finite number" },
    { "haar.xml", "0.3", ".Inf", "line 23: '.Inf' is not a finite number" },
    { "haar.xml", "12 13", "12 1e39", "line 24: '1e39' is too large" },
    { "haar.xml", "20 2.", "20 1e30", "line 29: '1e30' is too large" },
    { "haar.xml", "12 13", "12", "line 24: 'leafValues' should hold 4*not 3" },
    { "haar.xml", " 0.3", "", "line 20: 'internalNodes' should hold 12*" },
    { "haar.xml", "0 -1 0 2.5e-01", "", "line 14: there are no nodes here" },
    { "haar.xml", "-3 1 0.3", "-3 2 0.3", "line 23: a feature's index is 2*" },
    { "haar.xml", "-3 1 0.3", "-3 -1 0.3",
        "line 23: a feature's index is -1*" },
    { "haar.xml", "-2 -3", "-2 -4", "line 23: a node's link is -4*" },
    { "haar.xml", "2 1 1", "3 1 1", "line 21: a node's link is 3*" },
    { "haar.xml", "-2 -3", "-2 2", "line 20: *cycle through its node 2" },
    { "haar.xml", "12 0 12", "13 0 12", "line 29: *outside the 24x20 window" },
    { "haar.xml", "12 0 12", "12 1 12", "line 29: *outside*" },
    { "haar.xml", "12 0 12", "-1 0 12", "line 29: *outside*" },
    { "haar.xml", "12 0 12", "12 0 -2", "line 29: *outside*" },
    { "haar.xml", "8 2 6 8", "7 2 6 8",
        "line 32: the tilted feature*outside*" },
    { "haar.xml", "8 2 6 8", "19 2 6 8", "line 32: the tilted*outside*" },
    { "haar.xml", "8 2 6 8", "8 7 6 8", "line 32: the tilted*outside*" },
    { "haar.xml", "<_>7 9", "<_>4 0 1 1 1</_><_>7 9", "*at most 3 rect*" },
    { "haar.yml", "0.75", ".Nan", "line 17: '.Nan' is not a finite number" },
    { "haar.yml", "10, 11", "10,, 11", "line 20: a value is missing*" },
    { "lbp.xml", "3 0 2 4", "4 0 2 4", "line 18: *outside the 9x12 window" },
    { "lbp.xml", "3 0 2 4", "3 1 2 4", "line 18: *outside*" },
    { "lbp.xml", "-2147483648", "-2147483649", "line 14: a mask word is*" },
    { "old-tree.xml", "8 6<", "8<", "line 5: 'size' should hold 2*" },
    { "old-tree.xml", "node>1", "node>0", "*cycle through its node 0" },
    { "old-tree.xml", "node>1", "node>2", "*right_node is 2*" },
    { "old-tree.xml", "<left_val>10</left_val>", "", "*has no 'left_val'" },
    { "old-tree.xml", "<next>2", "<next>5", "*next is 5*" },
    { "old-tree.xml", "<next>2", "<next>1", "*stage 1 form a cycle*" },
    { "old-tree.xml", "<next>2", "<next>3", "*stage 3*join two branches" },
    { "old-tree.xml", "<next>2", "<next>-1", "*stage 2 is never reached*" },
    { "old-tree.xml", "<parent>-1", "<parent>4", "*stage 0 is never reached*" },
  };

  assert_edits_refused (KIND, edits, G_N_ELEMENTS (edits));
}

static void
test_cut_anywhere (void)
{
  g_autofree gchar *text = sample_text ("haar.xml");

  for (gsize length = strlen (text) - 2; length > 0; length--) {
    text[length] = '\0';
    assert_refused (
        KIND, text, DET_ERROR_FORMAT, "line *: the file is cut off*");
  }
}

/* A tree in which node i leads to i + 1 on one side or on both. */
static gchar *
ladder (gint n_nodes, gboolean both_sides)
{
  g_autoptr (GString) tree = g_string_new (NULL);
  g_autofree gchar *leaves = repeated ("0 ", n_nodes - 1);

  for (gint i = 1; i < n_nodes; i++)
    g_string_append_printf (tree, "%d %d 0 0 ", i, both_sides ? i : 0);
  g_string_append_printf (
      tree, "0 0 0 0</internalNodes><leafValues>%s", leaves);
  return edited_sample ("haar.xml",
      "0 -1 0 2.5e-01</internalNodes>\n          <leafValues>", tree->str);
}

static void
assert_past_limit (gchar *text, const gchar *pattern)
{
  assert_refused (KIND, text, DET_ERROR_LIMIT, pattern);
  g_free (text);
}

static void
test_limits (void)
{
  g_autofree gchar *deepest = ladder (DET_MAX_TREE_DEPTH, FALSE);
  g_autoptr (DetWindowModel) model = parse_ok (KIND, deepest);
  g_autofree gchar *nest = repeated ("<a>", 100000);
  g_autofree gchar *brackets = repeated ("[", 100000);
  g_autofree gchar *entries = repeated ("<a/>", DET_MAX_MODEL_ENTRIES + 1);
  g_autofree gchar *stages = repeated (
      "<_><stageThreshold>0</stageThreshold><weakClassifiers><_><internalNodes>"
      "0 -1 0 0</internalNodes><leafValues>0 0</leafValues></_>"
      "</weakClassifiers></_>",
      DET_MAX_STAGES - 1);
  g_autofree gchar *list = g_strconcat ("<stages>", stages, NULL);

  g_assert_cmpint (
      det_cascade_of (model)->nodes[0].tree_size, ==, DET_MAX_TREE_DEPTH);
  assert_past_limit (ladder (DET_MAX_TREE_DEPTH + 1, FALSE), "*deeper*256");
  assert_past_limit (ladder (200, TRUE), "*more nodes than*131072");
  assert_past_limit (
      edited_sample ("haar.xml", "<stages>", list), "*more stages than*1024");
  assert_past_limit (edited_sample ("haar.xml", "BOOST", nest), "*nested*32");
  assert_past_limit (edited_sample ("haar.yml", "BOOST", brackets), "*nested*");
  assert_past_limit (
      edited_sample ("haar.xml", "BOOST", entries), "*more entries than*");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/cascade/haar", test_haar);
  g_test_add_func ("/cascade/yaml", test_yaml);
  g_test_add_func ("/cascade/lbp", test_lbp);
  g_test_add_func ("/cascade/digest", test_digest_follows_content);
  g_test_add_func ("/cascade/shared-node", test_shared_node_is_copied);
  g_test_add_func (
      "/cascade/unreachable-node", test_unreachable_node_is_dropped);
  g_test_add_func ("/cascade/stage-tree", test_stage_tree);
  g_test_add_func (
      "/cascade/stage-chain", test_stages_without_links_are_a_chain);
  g_test_add_func ("/cascade/bad-content", test_bad_content);
  g_test_add_func ("/cascade/cut-anywhere", test_cut_anywhere);
  g_test_add_func ("/cascade/limits", test_limits);
  return g_test_run ();
}
