#include "engine/window/neighbors.h"

#include "engine/base/box.h"

/* Piles are faster than rows, but their time can grow with the square. */
#define FEW_BOXES 1024
#define NO_BOX (-1)

/* Boxes of one size and y, from left to right. */
typedef struct {
  gint y;
  guint first, end;
} BoxRow;

/* Rows of one size, from top to bottom. */
typedef struct {
  DetSize size;
  guint first, end;
} Layer;

/* Which piles reach into each strip of the picture, a bit for each. Piles share
 * their bit with every 64th, and strips their word with every 128th. */
#define STRIP_SHIFT 4
#define N_STRIPS 128
#define PILE_BITS 64
typedef guint64 Strips[N_STRIPS];

void
det_neighbor_index_init (DetNeighborIndex *self)
{
  self->rows = g_array_new (FALSE, FALSE, sizeof (BoxRow));
  self->layers = g_array_new (FALSE, FALSE, sizeof (Layer));
}

void
det_neighbor_index_clear (DetNeighborIndex *self)
{
  g_array_unref (self->rows);
  g_array_unref (self->layers);
}

static guint
find_leader (guint *leaders, guint box)
{
  while (leaders[box] != box) {
    leaders[box] = leaders[leaders[box]];
    box = leaders[box];
  }
  return box;
}

static inline void
join (guint *leaders, guint a, guint b)
{
  if (leaders[a] == leaders[b])
    return;
  a = find_leader (leaders, a);
  b = find_leader (leaders, b);
  leaders[MAX (a, b)] = MIN (a, b);
}

/* How far the edges of a box as large or larger may be from this one's. */
static gint
reach_of (DetSize size)
{
  return (size.width + size.height) / 10;
}

/* Finds the rows and layers, and joins the neighbours within each row. */
static void
index_boxes (DetNeighborIndex *self, const DetGroup *boxes, guint n_boxes,
    guint *leaders)
{
  BoxRow *rows = (BoxRow *) g_array_set_size (self->rows, n_boxes)->data;
  Layer *layers = (Layer *) g_array_set_size (self->layers, n_boxes)->data;
  guint n_rows = 0, n_layers = 0;

  for (guint i = 0; i < n_boxes; i++) {
    const DetBox *box = &boxes[i].box, *last = &boxes[i > 0 ? i - 1 : 0].box;
    DetSize size = { box->width, box->height };
    gboolean new_layer = i == 0 ||
        !det_size_equal (size, layers[n_layers - 1].size) || box->y < last->y ||
        (box->y == last->y && box->x < last->x);

    leaders[i] = i;
    if (new_layer)
      layers[n_layers++] = (Layer){ size, n_rows, n_rows };
    if (new_layer || box->y != last->y)
      rows[n_rows++] = (BoxRow){ box->y, i, i };
    else if (box->x - last->x <= reach_of (size))
      leaders[i] = leaders[i - 1];
    rows[n_rows - 1].end = i + 1;
    layers[n_layers - 1].end = n_rows;
  }
  g_array_set_size (self->layers, n_layers);
}

/* Joins each box of @row to those of @other from @left before it to @right
 * after it. Both rows are passed once: what the box before could reach is one
 * group already, so the last of that stands for all. */
static inline void
join_rows (guint *leaders, const DetGroup *boxes, const BoxRow *row,
    const BoxRow *other, gint left, gint right)
{
  guint j = other->first;

  for (guint i = row->first; i < row->end; i++) {
    gint x = boxes[i].box.x;

    while (boxes[j].box.x < x - left)
      if (++j == other->end)
        return;
    if (boxes[j].box.x > x + right)
      continue;
    join (leaders, i, j);
    while (j + 1 < other->end && boxes[j + 1].box.x <= x + right)
      join (leaders, i, ++j);
  }
}

/* Returns FALSE if the boxes of @other are too large to be neighbours. */
static gboolean
join_layers (const DetNeighborIndex *self, guint *leaders,
    const DetGroup *boxes, const Layer *layer, const Layer *other)
{
  const BoxRow *rows = (const BoxRow *) self->rows->data;
  gint reach = reach_of (layer->size);
  gint right = reach - (other->size.width - layer->size.width);
  gint down = reach - (other->size.height - layer->size.height);
  guint top = other->first;

  if (right < -reach || down < -reach)
    return FALSE;

  for (guint i = layer->first; i < layer->end; i++) {
    if (layer == other)
      top = i + 1;
    while (top < other->end && rows[top].y < rows[i].y - reach)
      top++;
    for (guint j = top; j < other->end && rows[j].y <= rows[i].y + down; j++)
      join_rows (leaders, boxes, &rows[i], &rows[j], reach, right);
  }
  return TRUE;
}

static void
join_by_rows (DetNeighborIndex *self, const DetGroup *boxes, guint n_boxes,
    guint *leaders)
{
  index_boxes (self, boxes, n_boxes, leaders);

  const Layer *layers = (const Layer *) self->layers->data;

  for (guint i = 0; i < self->layers->len; i++)
    for (guint j = i; j < self->layers->len; j++)
      if (!join_layers (self, leaders, boxes, &layers[i], &layers[j]))
        break;
}

/* Without a branch, which would be hard to predict. */
static inline gboolean
are_neighbors (const DetBox *smaller, const DetBox *box)
{
  guint reach = reach_of ((DetSize){ smaller->width, smaller->height });
  guint left = box->x - smaller->x + reach, top = box->y - smaller->y + reach;

  return MAX (MAX (left, left + box->width - smaller->width),
             MAX (top, top + box->height - smaller->height)) <= 2 * reach;
}

static inline guint64 *
strip_at (Strips strips, gint place)
{
  return &strips[(place >> STRIP_SHIFT) & (N_STRIPS - 1)];
}

static inline void
mark_strips (Strips strips, gint place, gint reach, gint pile)
{
  for (gint at = (place - reach) & -(1 << STRIP_SHIFT); at <= place + reach;
       at += 1 << STRIP_SHIFT)
    *strip_at (strips, at) |= G_GUINT64_CONSTANT (1) << pile % PILE_BITS;
}

/* Each box goes on a pile that has a neighbour of it, or starts one. It is only
 * compared with the piles near it, and with each until a neighbour is found. */
static void
join_by_piles (const DetGroup *boxes, gint n_boxes, guint *leaders)
{
  Strips columns = { 0 }, rows = { 0 };
  gint uppermost[FEW_BOXES], below[FEW_BOXES], n_piles = 0;

  for (gint i = 0; i < n_boxes; i++) {
    const DetBox *box = &boxes[i].box;
    gint reach = reach_of ((DetSize){ box->width, box->height }), own = n_piles;

    leaders[i] = i;
    for (guint64 near = *strip_at (columns, box->x) & *strip_at (rows, box->y);
         near; near &= near - 1) {
      for (gint pile = __builtin_ctzll (near); pile < n_piles;
           pile += PILE_BITS) {
        gint other = uppermost[pile];

        while (other != NO_BOX && !are_neighbors (&boxes[other].box, box))
          other = below[other];
        if (other != NO_BOX) {
          join (leaders, i, other);
          own = pile;
        }
      }
    }

    below[i] = own < n_piles ? uppermost[own] : NO_BOX;
    uppermost[own] = i;
    n_piles = MAX (n_piles, own + 1);
    mark_strips (columns, box->x, reach, own);
    mark_strips (rows, box->y, reach, own);
  }
}

void
det_join_neighbors (DetNeighborIndex *self, const DetGroup *boxes,
    guint n_boxes, guint *leaders)
{
  if (n_boxes <= FEW_BOXES)
    join_by_piles (boxes, n_boxes, leaders);
  else
    join_by_rows (self, boxes, n_boxes, leaders);
}
