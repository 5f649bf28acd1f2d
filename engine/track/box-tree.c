/* A bounding volume hierarchy. Each node holds a range of the items, and its
 * two children the halves on either side of their median centre. */

#include "engine/track/box-tree.h"

#define LEAF_SIZE 8

/* By axis. */
typedef struct {
  gint least[2], most[2];
} Bounds;

typedef struct {
  Bounds bounds;
  guint index;
} Item;

struct DetBoxTree {
  GArray *items; /* Item */
  GArray *nodes; /* Bounds: the children of node n are 2n + 1 and 2n + 2 */
  GArray *found; /* guint */
};

DetBoxTree *
det_box_tree_new (void)
{
  DetBoxTree *tree = g_new (DetBoxTree, 1);

  tree->items = g_array_new (FALSE, FALSE, sizeof (Item));
  tree->nodes = g_array_new (FALSE, FALSE, sizeof (Bounds));
  tree->found = g_array_new (FALSE, FALSE, sizeof (guint));
  return tree;
}

void
det_box_tree_free (DetBoxTree *tree)
{
  g_array_unref (tree->items);
  g_array_unref (tree->nodes);
  g_array_unref (tree->found);
  g_free (tree);
}

void
det_box_tree_clear (DetBoxTree *tree)
{
  g_array_set_size (tree->items, 0);
  g_array_set_size (tree->nodes, 0);
}

static Bounds
bounds_of (DetBox box)
{
  return (
      Bounds){ { box.x, box.y }, { box.x + box.width, box.y + box.height } };
}

void
det_box_tree_add (DetBoxTree *tree, DetBox box, guint index)
{
  Item item = { bounds_of (box), index };

  g_array_append_val (tree->items, item);
}

/* Doubled. */
static gint64
centre_of (const Item *item, gint axis)
{
  return (gint64) item->bounds.least[axis] + item->bounds.most[axis];
}

/* Hoare's selection: no item of the first half is left beyond one of the
 * second. */
static void
split_at_median (Item *items, gint n_items, gint axis)
{
  gint middle = n_items / 2, low = 0, high = n_items - 1;

  while (low < high) {
    gint64 pivot = centre_of (&items[middle], axis);
    gint i = low, j = high;

    while (i <= j) {
      while (centre_of (&items[i], axis) < pivot)
        i++;
      while (centre_of (&items[j], axis) > pivot)
        j--;
      if (i <= j) {
        Item swapped = items[i];

        items[i++] = items[j];
        items[j--] = swapped;
      }
    }
    if (j < middle)
      low = i;
    if (middle < i)
      high = j;
  }
}

static void
build (GArray *nodes, guint node, Item *items, guint n_items)
{
  Bounds bounds = items[0].bounds;
  gint64 spread[2];

  for (gint axis = 0; axis < 2; axis++) {
    gint64 first = G_MAXINT64, last = G_MININT64;

    for (const Item *item = items; item < items + n_items; item++) {
      bounds.least[axis] = MIN (bounds.least[axis], item->bounds.least[axis]);
      bounds.most[axis] = MAX (bounds.most[axis], item->bounds.most[axis]);
      first = MIN (first, centre_of (item, axis));
      last = MAX (last, centre_of (item, axis));
    }
    spread[axis] = last - first;
  }
  if (nodes->len <= node)
    g_array_set_size (nodes, node + 1);
  g_array_index (nodes, Bounds, node) = bounds;
  if (n_items <= LEAF_SIZE)
    return;

  guint half = n_items / 2;

  split_at_median (items, (gint) n_items, spread[1] > spread[0]);
  build (nodes, 2 * node + 1, items, half);
  build (nodes, 2 * node + 2, items + half, n_items - half);
}

static gboolean
meet (const Bounds *a, const Bounds *b)
{
  return a->least[0] <= b->most[0] && b->least[0] <= a->most[0] &&
      a->least[1] <= b->most[1] && b->least[1] <= a->most[1];
}

static void
search (DetBoxTree *tree, const Bounds *wanted, guint node, const Item *items,
    guint n_items)
{
  guint half = n_items / 2;

  if (!meet (wanted, &g_array_index (tree->nodes, Bounds, node)))
    return;
  if (n_items > LEAF_SIZE) {
    search (tree, wanted, 2 * node + 1, items, half);
    search (tree, wanted, 2 * node + 2, items + half, n_items - half);
    return;
  }
  for (guint i = 0; i < n_items; i++) {
    if (meet (wanted, &items[i].bounds))
      g_array_append_vals (tree->found, &items[i].index, 1);
  }
}

const GArray *
det_box_tree_search (DetBoxTree *tree, DetBox box)
{
  Item *items = (Item *) tree->items->data;
  Bounds wanted = bounds_of (box);

  g_array_set_size (tree->found, 0);
  if (tree->items->len == 0)
    return tree->found;
  if (tree->nodes->len == 0)
    build (tree->nodes, 0, items, tree->items->len);
  search (tree, &wanted, 0, items, tree->items->len);
  return tree->found;
}
