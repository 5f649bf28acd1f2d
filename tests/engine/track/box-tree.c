#include "engine/track/box-tree.h"

static DetBox
random_box (GRand *random, DetSize field)
{
  gint side = g_rand_int_range (random, 0, 50) ? 20 : 2000;

  return (DetBox){ g_rand_int_range (random, -field.width, field.width),
    g_rand_int_range (random, -field.height, field.height),
    g_rand_int_range (random, 0, side), g_rand_int_range (random, 0, side) };
}

static gboolean
meet (DetBox a, DetBox b)
{
  return MAX (a.x, b.x) <= MIN (a.x + a.width, b.x + b.width) &&
      MAX (a.y, b.y) <= MIN (a.y + a.height, b.y + b.height);
}

static void
check_search (DetBoxTree *tree, const DetBox *boxes, guint n_boxes, DetBox box)
{
  const GArray *found = det_box_tree_search (tree, box);
  g_autofree guint *times = g_new0 (guint, n_boxes + 1);

  for (guint i = 0; i < found->len; i++)
    times[g_array_index (found, guint, i)]++;
  for (guint i = 0; i < n_boxes; i++)
    g_assert_cmpuint (times[i], ==, meet (boxes[i], box));
}

/* Scattered, in a row, in a column and on a heap. */
static void
test_finds_what_meets (void)
{
  static const DetSize fields[] = { { 200, 200 }, { 2000, 1 }, { 1, 2000 },
    { 1, 1 } };
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autoptr (DetBoxTree) tree = det_box_tree_new ();
  DetBox boxes[300];

  for (guint round = 0; round < 200; round++) {
    guint n_boxes = round < 40 ? round : g_rand_int (random) % 300;
    DetSize field = fields[round % G_N_ELEMENTS (fields)];

    det_box_tree_clear (tree);
    for (guint i = 0; i < n_boxes; i++) {
      boxes[i] = random_box (random, field);
      det_box_tree_add (tree, boxes[i], i);
    }
    for (guint i = 0; i < 20; i++)
      check_search (tree, boxes, n_boxes, random_box (random, field));
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/box-tree/finds-what-meets", test_finds_what_meets);
  return g_test_run ();
}
