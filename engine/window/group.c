#include "engine/window/group.h"

#include "engine/base/box.h"

typedef struct {
  gint64 x, y, width, height;
  gfloat score;
  guint count;
} Sum;

/* A group in the list of those whose corners share a cell of a grid. */
typedef struct {
  gint next;
  gboolean swallowed;
} GridEntry;

struct DetGrouper {
  DetPrecision precision;
  DetNeighborIndex index;
  GArray *sums, *entries;
  GArray *leaders; /* guint */
  GArray *cells; /* gint: the first GridEntry, or NO_ENTRY */
};

#define NO_ENTRY (-1)

DetGrouper *
det_grouper_new (DetPrecision precision)
{
  DetGrouper *self = g_new0 (DetGrouper, 1);

  self->precision = precision;
  det_neighbor_index_init (&self->index);
  self->sums = g_array_new (FALSE, FALSE, sizeof (Sum));
  self->entries = g_array_new (FALSE, FALSE, sizeof (GridEntry));
  self->leaders = g_array_new (FALSE, FALSE, sizeof (guint));
  self->cells = g_array_new (FALSE, FALSE, sizeof (gint));
  return self;
}

void
det_grouper_free (DetGrouper *self)
{
  det_neighbor_index_clear (&self->index);
  g_array_unref (self->sums);
  g_array_unref (self->entries);
  g_array_unref (self->leaders);
  g_array_unref (self->cells);
  g_free (self);
}

static gpointer
resize (GArray *array, guint length)
{
  return g_array_set_size (array, length)->data;
}

/* OpenCV multiplies by the reciprocal, which now and then rounds differently.
 */
static gint
mean (DetPrecision precision, gint64 sum, guint count)
{
  return det_round (det_narrow (precision,
      det_narrow (precision, sum) * det_narrow (precision, 1.0 / count)));
}

/* Overwrites @boxes with the large enough groups, and returns their number. */
static guint
average_groups (
    DetGrouper *self, DetGroup *boxes, guint n_boxes, guint min_neighbors)
{
  guint *leaders = (guint *) self->leaders->data;
  Sum *sums = resize (self->sums, n_boxes);
  guint n_sums = 0, n_groups = 0;

  /* Leaders come first, so each can be replaced by the number of its sum. */
  for (guint i = 0; i < n_boxes; i++) {
    if (leaders[i] == i) {
      sums[n_sums] = (Sum){ .score = boxes[i].score };
      leaders[i] = n_sums++;
    } else {
      leaders[i] = leaders[leaders[i]];
    }

    Sum *sum = &sums[leaders[i]];
    sum->x += boxes[i].box.x;
    sum->y += boxes[i].box.y;
    sum->width += boxes[i].box.width;
    sum->height += boxes[i].box.height;
    sum->score = MAX (sum->score, boxes[i].score);
    sum->count++;
  }

  for (const Sum *sum = sums; sum < sums + n_sums; sum++) {
    DetPrecision precision = self->precision;
    guint n = sum->count;

    if (n > min_neighbors)
      boxes[n_groups++] = (DetGroup){
        { mean (precision, sum->x, n), mean (precision, sum->y, n),
            mean (precision, sum->width, n), mean (precision, sum->height, n) },
        sum->score, n
      };
  }
  return n_groups;
}

/* Square cells over the groups' top left corners, about one for each. */
typedef struct {
  gint x, y, shift, columns, rows;
  gint *cells;
  GridEntry *entries;
} CornerGrid;

static CornerGrid
make_grid (DetGrouper *self, const DetGroup *groups, guint n_groups)
{
  CornerGrid grid = { .x = G_MAXINT, .y = G_MAXINT };
  gint right = G_MININT, bottom = G_MININT;

  for (guint i = 0; i < n_groups; i++) {
    grid.x = MIN (grid.x, groups[i].box.x);
    grid.y = MIN (grid.y, groups[i].box.y);
    right = MAX (right, groups[i].box.x);
    bottom = MAX (bottom, groups[i].box.y);
  }
  do {
    grid.shift++;
    grid.columns = ((right - grid.x) >> grid.shift) + 1;
    grid.rows = ((bottom - grid.y) >> grid.shift) + 1;
  } while ((gint64) grid.columns * grid.rows > 2 * (gint64) n_groups);

  grid.cells = resize (self->cells, grid.columns * grid.rows);
  grid.entries = resize (self->entries, n_groups);
  for (gint i = 0; i < grid.columns * grid.rows; i++)
    grid.cells[i] = NO_ENTRY;
  for (guint i = 0; i < n_groups; i++) {
    gint column = (groups[i].box.x - grid.x) >> grid.shift;
    gint row = (groups[i].box.y - grid.y) >> grid.shift;
    gint *cell = &grid.cells[row * grid.columns + column];

    grid.entries[i] = (GridEntry){ .next = *cell };
    *cell = (gint) i;
  }
  return grid;
}

/* Marks the weaker groups that lie inside @outer, give or take a fifth. */
static void
swallow_inner (
    const CornerGrid *grid, const DetGroup *groups, const DetGroup *outer)
{
  const DetBox *box = &outer->box;
  gint slack_x = (box->width + 2) / 5, slack_y = (box->height + 2) / 5;
  gint left = box->x - slack_x, right = box->x + box->width + slack_x;
  gint top = box->y - slack_y, bottom = box->y + box->height + slack_y;
  gint first_column = MAX (left - grid->x, 0) >> grid->shift;
  gint first_row = MAX (top - grid->y, 0) >> grid->shift;
  gint last_column = MIN ((right - grid->x) >> grid->shift, grid->columns - 1);
  gint last_row = MIN ((bottom - grid->y) >> grid->shift, grid->rows - 1);

  for (gint row = first_row; row <= last_row; row++) {
    for (gint column = first_column; column <= last_column; column++) {
      for (gint i = grid->cells[row * grid->columns + column]; i != NO_ENTRY;
           i = grid->entries[i].next) {
        const DetGroup *inner = &groups[i];

        if (inner != outer && inner->box.x >= left && inner->box.y >= top &&
            inner->box.x + inner->box.width <= right &&
            inner->box.y + inner->box.height <= bottom &&
            (inner->neighbors < 3 || outer->neighbors > inner->neighbors))
          grid->entries[i].swallowed = TRUE;
      }
    }
  }
}

static guint
drop_nested (DetGrouper *self, DetGroup *groups, guint n_groups)
{
  guint n_kept = 0;

  if (n_groups < 2)
    return n_groups;

  CornerGrid grid = make_grid (self, groups, n_groups);
  for (guint i = 0; i < n_groups; i++)
    swallow_inner (&grid, groups, &groups[i]);
  for (guint i = 0; i < n_groups; i++)
    if (!grid.entries[i].swallowed)
      groups[n_kept++] = groups[i];
  return n_kept;
}

void
det_grouper_run (DetGrouper *self, GArray *boxes, guint min_neighbors)
{
  DetGroup *groups = (DetGroup *) boxes->data;

  if (min_neighbors == 0)
    return;

  det_join_neighbors (
      &self->index, groups, boxes->len, resize (self->leaders, boxes->len));
  guint n_groups = average_groups (self, groups, boxes->len, min_neighbors);
  g_array_set_size (boxes, drop_nested (self, groups, n_groups));
}
