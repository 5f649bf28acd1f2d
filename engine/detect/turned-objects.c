#include "engine/detect/turned-objects.h"

#include "engine/base/box.h"

void
det_objects_to_upright (GArray *objects, DetOrientation turn, DetSize stored)
{
  for (guint i = 0; turn != DET_UPRIGHT && i < objects->len; i++) {
    DetObject *object = &g_array_index (objects, DetObject, i);

    object->box = det_box_to_upright (object->box, turn, stored);
    for (guint j = 0; j < object->n_landmarks; j++)
      object->landmarks[j] =
          det_point_to_upright (object->landmarks[j], turn, stored);
  }
}

void
det_objects_to_stored (GArray *objects, DetOrientation turn, DetSize stored)
{
  det_objects_to_upright (objects, det_orientation_invert (turn),
      det_size_to_upright (stored, turn));
}

static gint64
area_of (const DetBox *box)
{
  return (gint64) box->width * box->height;
}

/* They share more than half of what they cover together. */
static gboolean
are_one (const DetObject *a, const DetObject *b)
{
  DetBox shared = a->box;

  return a->label == b->label && a->parent == b->parent &&
      det_box_clip (&shared, &b->box) &&
      3 * area_of (&shared) > area_of (&a->box) + area_of (&b->box);
}

typedef struct {
  gint left;
  guint index;
} LeftEdge;

static gint
compare_edges (gconstpointer a, gconstpointer b)
{
  return ((const LeftEdge *) a)->left - ((const LeftEdge *) b)->left;
}

/* Only one whose left edge is less than a width away can be the same. */
static DetObject *
find_same (GArray *objects, const GArray *sorted, const DetObject *object)
{
  const LeftEdge *edges = (const LeftEdge *) sorted->data;
  const DetBox *box = &object->box;
  guint low = 0;

  for (guint high = sorted->len; low < high;) {
    guint middle = (low + high) / 2;

    if (edges[middle].left <= box->x - box->width)
      low = middle + 1;
    else
      high = middle;
  }
  for (; low < sorted->len && edges[low].left < box->x + box->width; low++) {
    DetObject *candidate =
        &g_array_index (objects, DetObject, edges[low].index);

    if (are_one (candidate, object))
      return candidate;
  }
  return NULL;
}

void
det_objects_merge (GArray *objects, const GArray *others)
{
  if (others->len == 0)
    return;

  g_autoptr (GArray) edges =
      g_array_sized_new (FALSE, FALSE, sizeof (LeftEdge), objects->len);

  for (guint i = 0; i < objects->len; i++)
    g_array_append_vals (edges,
        &(LeftEdge){ g_array_index (objects, DetObject, i).box.x, i }, 1);
  g_array_sort (edges, compare_edges);

  for (guint i = 0; i < others->len; i++) {
    const DetObject *other = &g_array_index (others, DetObject, i);
    DetObject *same = find_same (objects, edges, other);

    if (!same)
      g_array_append_vals (objects, other, 1);
    else if (other->confidence > same->confidence)
      *same = *other;
  }
}
