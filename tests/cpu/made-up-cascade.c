#include "tests/cpu/made-up-cascade.h"

#include <math.h>

#define STAGES 6

const MadeUpKind made_up_kinds[] = {
  { "stumps", { 24, 24 }, .trees = 9, .tree_size = 1 },
  /* One wrong decision of a node changes the result. */
  { "single-stumps", { 21, 19 }, .trees = 1, .tree_size = 1, .tilted = TRUE },
  { "single-trees", { 30, 33 }, .trees = 1, .tree_size = 4 },
  { "trees", { 20, 20 }, .trees = 5, .tree_size = 5, .tilted = TRUE },
  { "huge-trees", { 20, 20 }, .trees = 3, .tree_size = 50 },
  { "smallest", { 4, 4 }, .trees = 3, .tree_size = 1 },
  { "widest-for-the-sieve", { 128, 90 }, .trees = 2, .tree_size = 2,
      .tilted = TRUE },
  { "tall", { 12, 256 }, .trees = 2, .tree_size = 1, .tilted = TRUE },
  { "largest", { 256, 256 }, .trees = 2, .tree_size = 2, .tilted = TRUE },
  { "fractional", { 24, 24 }, .trees = 4, .tree_size = 2, .fractional = TRUE },
  { "stage-tree", { 20, 20 }, .trees = 4, .tree_size = 2, .stage_tree = TRUE },
  { "lbp", { 24, 24 }, .trees = 4, .tree_size = 1, .lbp = TRUE },
  { "lbp-trees", { 45, 45 }, .trees = 3, .tree_size = 4, .lbp = TRUE },
  { "lbp-large-cells", { 90, 75 }, .trees = 3, .tree_size = 1, .lbp = TRUE },
};
const guint made_up_n_kinds = G_N_ELEMENTS (made_up_kinds);

static gint
pick (gint lowest, gint highest)
{
  return g_test_rand_int_range (lowest, highest + 1);
}

static gdouble
pick_leaf (void)
{
  return g_test_rand_double_range (-1, 1);
}

/* A cell such that a grid of @parts of them fits in the window. */
static DetBox
pick_rect (DetSize window, gboolean tilted, DetSize parts)
{
  gint side = MIN (window.width, window.height);
  DetBox rect;

  rect.width =
      pick (1, (tilted ? side - parts.height : window.width) / parts.width);

  gint width = parts.width * rect.width;
  rect.height =
      pick (1, (tilted ? side - width : window.height) / parts.height);

  gint height = parts.height * rect.height;
  rect.x = pick (tilted ? height : 0, window.width - width);
  rect.y = pick (0, window.height - height - (tilted ? width : 0));
  return rect;
}

static void
write_rect (GString *xml, DetBox rect, gdouble weight)
{
  g_string_append_printf (xml, "<_>%d %d %d %d %g</_>", rect.x, rect.y,
      rect.width, rect.height, weight);
}

/* An edge, a line, a checkerboard, or two rectangles anywhere. Returns a
 * threshold of the size of its values. */
static gdouble
write_haar_feature (GString *xml, const MadeUpKind *kind)
{
  static const DetSize shapes[] = { { 2, 1 }, { 3, 1 }, { 2, 2 }, { 1, 1 } };
  gboolean tilted = kind->tilted && g_test_rand_bit ();
  gint shape = pick (0, 3);
  DetSize parts = shapes[shape];
  DetBox cell = pick_rect (kind->window, tilted, parts), second = cell;
  gdouble gain = kind->fractional ? g_test_rand_double_range (0.5, 2) : 1;

  second.x += cell.width;
  second.y += tilted ? cell.width : 0;
  g_string_append (xml, "<feature><rects>");
  write_rect (xml,
      (DetBox){ cell.x, cell.y, parts.width * cell.width,
          parts.height * cell.height },
      -gain);
  if (shape == 3)
    write_rect (xml, pick_rect (kind->window, tilted, parts), pick (1, 3));
  else
    write_rect (xml, second, parts.width * gain);
  if (shape == 2)
    write_rect (xml,
        (DetBox){ cell.x - (tilted ? cell.height : 0), cell.y + cell.height,
            cell.width, cell.height },
        2 * gain);
  g_string_append_printf (xml, "</rects><tilted>%d</tilted></feature>", tilted);

  return pick (0, 9) == 0 ? 0
                          : pick_leaf () * sqrt (cell.width * cell.height) /
          (kind->window.width * kind->window.height);
}

/* Hands out the later nodes of a tree to its sides. Returns 0 for a leaf. */
static gint
pick_child (gint node, gint side, gint size, gint *next)
{
  gboolean last_chance = side == 1 && *next == node + 1;

  return *next < size && (last_chance || g_test_rand_bit ()) ? (*next)++ : 0;
}

static void
write_haar_tree (GString *xml, const MadeUpKind *kind)
{
  static const gchar *const sides[] = { "left", "right" };

  for (gint node = 0, next = 1, size = pick (1, kind->tree_size); node < size;
       node++) {
    g_string_append (xml, "<_>");
    g_string_append_printf (
        xml, "<threshold>%g</threshold>", write_haar_feature (xml, kind));
    for (gint side = 0; side < 2; side++) {
      gint child = pick_child (node, side, size, &next);
      const gchar *type = child ? "node" : "val";
      /* Leaves of both signs, so that no stage passes or fails everything. */
      gdouble leaf = fabs (pick_leaf ()) * ((size + side + node) % 2 ? 1 : -1);

      g_string_append_printf (xml, "<%s_%s>%g</%s_%s>", sides[side], type,
          child ? child : leaf, sides[side], type);
    }
    g_string_append (xml, "</_>\n");
  }
}

static gdouble
stage_threshold (const MadeUpKind *kind)
{
  return -0.2 * sqrt (kind->trees - 1);
}

static void
write_haar (GString *xml, const MadeUpKind *kind)
{
  /* A trunk of one stage, then 1, 2, or else 1, 3, or else 4, 5. */
  static const gint parents[STAGES] = { -1, 0, 1, 1, 0, 4 };
  static const gint nexts[STAGES] = { -1, 4, 3, -1, -1, -1 };

  g_string_append_printf (xml, "<size>%d %d</size><stages>", kind->window.width,
      kind->window.height);
  for (gint stage = 0; stage < STAGES; stage++) {
    g_string_append (xml, "<_><trees>");
    for (gint tree = 0; tree < kind->trees; tree++) {
      g_string_append (xml, "<_>");
      write_haar_tree (xml, kind);
      g_string_append (xml, "</_>");
    }
    g_string_append_printf (xml,
        "</trees><stage_threshold>%g</stage_threshold>"
        "<parent>%d</parent><next>%d</next></_>",
        stage_threshold (kind), kind->stage_tree ? parents[stage] : stage - 1,
        kind->stage_tree ? nexts[stage] : -1);
  }
  g_string_append (xml, "</stages>");
}

#define LBP_FEATURES 64

static void
write_lbp_tree (GString *xml, const MadeUpKind *kind)
{
  gint size = pick (1, kind->tree_size);

  g_string_append (xml, "<_><internalNodes>");
  for (gint node = 0, next = 1, leaves = 0; node < size; node++) {
    for (gint side = 0; side < 2; side++) {
      gint child = pick_child (node, side, size, &next);

      g_string_append_printf (xml, " %d", child ? child : -leaves++);
    }
    g_string_append_printf (xml, " %d", pick (0, LBP_FEATURES - 1));
    for (gint word = 0; word < 8; word++)
      g_string_append_printf (xml, " %d", g_test_rand_int ());
  }
  g_string_append (xml, "</internalNodes><leafValues>");
  for (gint leaf = 0; leaf <= size; leaf++)
    g_string_append_printf (
        xml, " %g", fabs (pick_leaf ()) * (leaf % 2 ? 1 : -1));
  g_string_append (xml, "</leafValues></_>\n");
}

static void
write_lbp (GString *xml, const MadeUpKind *kind)
{
  g_string_append_printf (xml,
      "<stageType>BOOST</stageType><featureType>LBP</featureType>"
      "<width>%d</width><height>%d</height>"
      "<featureParams><maxCatCount>256</maxCatCount></featureParams><stages>",
      kind->window.width, kind->window.height);
  for (gint stage = 0; stage < STAGES; stage++) {
    g_string_append_printf (xml,
        "<_><stageThreshold>%g</stageThreshold><weakClassifiers>",
        stage_threshold (kind));
    for (gint tree = 0; tree < kind->trees; tree++)
      write_lbp_tree (xml, kind);
    g_string_append (xml, "</weakClassifiers></_>");
  }
  g_string_append (xml, "</stages><features>");
  for (gint i = 0; i < LBP_FEATURES; i++) {
    DetBox cell = pick_rect (kind->window, FALSE, (DetSize){ 3, 3 });

    g_string_append_printf (xml, "<_><rect>%d %d %d %d</rect></_>", cell.x,
        cell.y, cell.width, cell.height);
  }
  g_string_append (xml, "</features>");
}

DetWindowModel *
made_up_cascade (const MadeUpKind *kind)
{
  g_autoptr (GString) xml = g_string_new ("<opencv_storage><cascade>");

  (kind->lbp ? write_lbp : write_haar) (xml, kind);
  g_string_append (xml, "</cascade></opencv_storage>");
  return test_model_parse (DET_MODEL_CASCADE, xml->str, NULL);
}

DetPlane
made_up_cascade_picture (gint width, gint height)
{
  /* Noise of 17 is at the edge of flat. */
  static const gint strengths[] = { 0, 17, 17, 20, 60, 1000 };
  static const gint means[] = { 0, 20, 128, 128, 235, 255 };
  g_autoptr (GRand) rand = g_rand_new_with_seed (g_test_rand_int ());
  DetPlane plane = { g_malloc0 (width * height), width, width, height };

  for (gint top = 0, rows; top < height; top += rows) {
    rows = pick (1, 70);
    for (gint left = 0, columns; left < width; left += columns) {
      gint strength = strengths[pick (0, 5)], mean = means[pick (0, 5)];

      columns = pick (1, 70);
      for (gint y = top; y < MIN (top + rows, height); y++) {
        for (gint x = left; x < MIN (left + columns, width); x++) {
          gint value = mean + g_rand_int_range (rand, -strength, strength + 1);

          plane.data[y * width + x] = CLAMP (value, 0, 255);
        }
      }
    }
  }
  return plane;
}
