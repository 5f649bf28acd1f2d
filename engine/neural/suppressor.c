#include "engine/neural/suppressor.h"

#define MAX_CELLS_A_SIDE 64
#define END_OF_CELL G_MAXUINT

/* A survivor is listed in every cell of a grid that its box touches. */
typedef struct {
  guint survivor, next;
} CellLink;

struct DetSuppressor {
  GArray *survivors; /* DetSurvivor */
  GArray *cells; /* guint: the first of the cell's links */
  GArray *links; /* CellLink */
  const DetCandidate *candidates;
  const GQuark *labels;
  gfloat max_overlap;
};

DetSuppressor *
det_suppressor_new (void)
{
  DetSuppressor *self = g_new0 (DetSuppressor, 1);

  self->survivors = g_array_new (FALSE, FALSE, sizeof (DetSurvivor));
  self->cells = g_array_new (FALSE, FALSE, sizeof (guint));
  self->links = g_array_new (FALSE, FALSE, sizeof (CellLink));
  return self;
}

void
det_suppressor_free (DetSuppressor *self)
{
  g_array_unref (self->survivors);
  g_array_unref (self->cells);
  g_array_unref (self->links);
  g_free (self);
}

static gfloat
area_of (const DetCandidate *box)
{
  return (box->right - box->left) * (box->bottom - box->top);
}

static gboolean
suppresses (
    const DetSuppressor *self, const DetCandidate *a, const DetCandidate *b)
{
  gfloat width = MIN (a->right, b->right) - MAX (a->left, b->left);
  gfloat height = MIN (a->bottom, b->bottom) - MAX (a->top, b->top);

  return width > 0 && height > 0 &&
      (!self->labels ||
          self->labels[a->class_index] == self->labels[b->class_index]) &&
      width * height >
      self->max_overlap * (area_of (a) + area_of (b) - width * height);
}

static gint
cell_of (gfloat position, gint start, gint length, gint side)
{
  return (gint) fminf (fmaxf ((position - start) * side / length, 0), side - 1);
}

/* A survivor in the cells of @range that suppresses @box. */
static DetSurvivor *
find_stronger (
    DetSuppressor *self, const DetCandidate *box, DetBox range, gint side)
{
  DetSurvivor *survivors = (DetSurvivor *) self->survivors->data;
  const CellLink *links = (const CellLink *) self->links->data;

  for (gint y = range.y; y < range.y + range.height; y++)
    for (gint x = range.x; x < range.x + range.width; x++)
      for (guint i = g_array_index (self->cells, guint, y * side + x);
           i != END_OF_CELL; i = links[i].next)
        if (suppresses (self,
                &self->candidates[survivors[links[i].survivor].candidate], box))
          return &survivors[links[i].survivor];
  return NULL;
}

static void
add_survivor (DetSuppressor *self, guint candidate, DetBox range, gint side)
{
  for (gint y = range.y; y < range.y + range.height; y++) {
    for (gint x = range.x; x < range.x + range.width; x++) {
      guint *first = &g_array_index (self->cells, guint, y * side + x);
      CellLink link = { self->survivors->len, *first };

      *first = self->links->len;
      g_array_append_val (self->links, link);
    }
  }
  g_array_append_vals (self->survivors, &(DetSurvivor){ candidate, 1 }, 1);
}

/* Cells are no smaller than the boxes, or each would be listed in many. */
static gint
count_cells_a_side (
    const DetCandidate *boxes, guint count, const DetBox *bounds)
{
  gfloat covered = 1; /* in whole bounds */

  for (const DetCandidate *box = boxes; box < boxes + count; box++) {
    gfloat share = fmaxf ((box->right - box->left) / bounds->width,
        (box->bottom - box->top) / bounds->height);

    covered += fminf (share * share, 1);
  }
  return CLAMP (
      (gint) sqrtf (count / fmaxf (covered, 16)), 1, MAX_CELLS_A_SIDE);
}

const GArray *
det_suppressor_run (DetSuppressor *self, const DetCandidate *candidates,
    guint count, const GQuark *labels, const DetBox *bounds, gfloat max_overlap)
{
  /* Nothing overlaps by more than 1, so no grid is needed then. */
  gint side =
      max_overlap < 1 ? count_cells_a_side (candidates, count, bounds) : 0;

  self->candidates = candidates;
  self->labels = labels;
  self->max_overlap = max_overlap;
  g_array_set_size (self->survivors, 0);
  g_array_set_size (self->links, 0);
  g_array_set_size (self->cells, side * side);
  for (gint i = 0; i < side * side; i++)
    g_array_index (self->cells, guint, i) = END_OF_CELL;

  for (guint i = 0; i < count; i++) {
    const DetCandidate *box = &candidates[i];
    DetBox range = { 0 };

    if (side > 0) {
      range.x = cell_of (box->left, bounds->x, bounds->width, side);
      range.y = cell_of (box->top, bounds->y, bounds->height, side);
      range.width =
          cell_of (box->right, bounds->x, bounds->width, side) - range.x + 1;
      range.height =
          cell_of (box->bottom, bounds->y, bounds->height, side) - range.y + 1;
    }

    DetSurvivor *stronger = find_stronger (self, box, range, side);
    if (stronger)
      stronger->count++;
    else
      add_survivor (self, i, range, side);
  }
  return self->survivors;
}
