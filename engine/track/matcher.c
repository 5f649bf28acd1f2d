/* The Hungarian method on a sparse graph: each row in turn takes the cheapest
 * augmenting path, found by Dijkstra's search on costs less column prices. A
 * search only reaches the objects that compete with its row, so the time grows
 * with the size of each crowd and not with the square of the whole frame. */

#include "engine/track/matcher.h"

typedef struct {
  gint column;
  gdouble cost;
} Edge;

typedef struct {
  /* The first edge leads to a column of its own, which means no match. */
  Edge edges[1 + DET_MATCHER_MAX_OFFERS];
  guint n_edges;
  Edge taken;
} Row;

typedef struct {
  gint row; /* that took it, or DET_NONE */
  gdouble price;
  gint reached_in, settled_in; /* which row's search last did so */
  gdouble distance;
  gint from_row;
  gdouble from_cost;
} Column;

struct DetMatcher {
  GArray *rows; /* Row */
  GArray *columns; /* Column */
  gint n_real_columns;
  GArray *frontier; /* a min-heap of Edge, with distances as costs */
  GArray *settled; /* gint: columns */
};

#define ROW(matcher, i) (&g_array_index ((matcher)->rows, Row, i))
#define COLUMN(matcher, i) (&g_array_index ((matcher)->columns, Column, i))

DetMatcher *
det_matcher_new (void)
{
  DetMatcher *matcher = g_new0 (DetMatcher, 1);

  matcher->rows = g_array_new (FALSE, FALSE, sizeof (Row));
  matcher->columns = g_array_new (FALSE, FALSE, sizeof (Column));
  matcher->frontier = g_array_new (FALSE, FALSE, sizeof (Edge));
  matcher->settled = g_array_new (FALSE, FALSE, sizeof (gint));
  return matcher;
}

void
det_matcher_free (DetMatcher *matcher)
{
  g_array_unref (matcher->rows);
  g_array_unref (matcher->columns);
  g_array_unref (matcher->frontier);
  g_array_unref (matcher->settled);
  g_free (matcher);
}

void
det_matcher_begin (DetMatcher *matcher, guint n_rows, guint n_columns)
{
  matcher->n_real_columns = n_columns;
  g_array_set_size (matcher->rows, n_rows);
  g_array_set_size (matcher->columns, n_columns + n_rows);
  for (guint i = 0; i < n_rows; i++) {
    ROW (matcher, i)->edges[0] = (Edge){ n_columns + i, 0 };
    ROW (matcher, i)->n_edges = 1;
  }
  for (guint i = 0; i < matcher->columns->len; i++) {
    *COLUMN (matcher, i) = (Column){
      .row = DET_NONE, .reached_in = DET_NONE, .settled_in = DET_NONE
    };
  }
}

void
det_matcher_offer (DetMatcher *matcher, guint row, guint column, gdouble gain)
{
  Row *offers = ROW (matcher, row);
  Edge edge = { column, -gain };
  Edge *worst = &offers->edges[1];

  if (!(gain > 0))
    return;
  if (offers->n_edges < G_N_ELEMENTS (offers->edges)) {
    offers->edges[offers->n_edges++] = edge;
    return;
  }
  for (guint i = 2; i < offers->n_edges; i++) {
    if (offers->edges[i].cost > worst->cost)
      worst = &offers->edges[i];
  }
  if (edge.cost < worst->cost)
    *worst = edge;
}

static void
heap_push (GArray *heap, Edge edge)
{
  guint at = heap->len;
  Edge *items = (Edge *) g_array_set_size (heap, at + 1)->data;

  for (; at > 0 && edge.cost < items[(at - 1) / 2].cost; at = (at - 1) / 2)
    items[at] = items[(at - 1) / 2];
  items[at] = edge;
}

static Edge
heap_pop (GArray *heap)
{
  Edge *items = (Edge *) heap->data;
  guint n = heap->len - 1, at = 0;
  Edge first = items[0], last = items[n];

  for (guint child = 1; child < n; at = child, child = 2 * at + 1) {
    child += child + 1 < n && items[child + 1].cost < items[child].cost;
    if (last.cost <= items[child].cost)
      break;
    items[at] = items[child];
  }
  items[at] = last;
  g_array_set_size (heap, n);
  return first;
}

static void
reach_from_row (DetMatcher *matcher, gint search, gint row, gdouble distance)
{
  const Row *from = ROW (matcher, row);

  for (guint i = 0; i < from->n_edges; i++) {
    const Edge *edge = &from->edges[i];
    Column *to = COLUMN (matcher, edge->column);
    gdouble total = distance + edge->cost - to->price;

    if (to->settled_in == search ||
        (to->reached_in == search && to->distance <= total))
      continue;
    to->reached_in = search;
    to->distance = total;
    to->from_row = row;
    to->from_cost = edge->cost;
    heap_push (matcher->frontier, (Edge){ edge->column, total });
  }
}

/* There always is one: the row's own. */
static gint
find_nearest_free_column (DetMatcher *matcher, gint row)
{
  g_array_set_size (matcher->frontier, 0);
  g_array_set_size (matcher->settled, 0);
  reach_from_row (matcher, row, row, 0);
  for (;;) {
    gint index = heap_pop (matcher->frontier).column;
    Column *column = COLUMN (matcher, index);

    if (column->row == DET_NONE)
      return index;
    if (column->settled_in == row)
      continue;
    column->settled_in = row;
    g_array_append_val (matcher->settled, index);
    reach_from_row (matcher, row, column->row,
        column->distance + column->price -
            ROW (matcher, column->row)->taken.cost);
  }
}

static void
assign_row (DetMatcher *matcher, gint row)
{
  gint index = find_nearest_free_column (matcher, row);
  gdouble length = COLUMN (matcher, index)->distance;
  Column *column;

  for (guint i = 0; i < matcher->settled->len; i++) {
    column = COLUMN (matcher, g_array_index (matcher->settled, gint, i));
    column->price += column->distance - length;
  }

  ROW (matcher, row)->taken.column = DET_NONE;
  while (index != DET_NONE) {
    Edge *taken, given_up;

    column = COLUMN (matcher, index);
    column->row = column->from_row;
    taken = &ROW (matcher, column->row)->taken;
    given_up = *taken;
    *taken = (Edge){ index, column->from_cost };
    index = given_up.column;
  }
}

void
det_matcher_solve (DetMatcher *matcher)
{
  for (guint row = 0; row < matcher->rows->len; row++)
    assign_row (matcher, row);
}

gint
det_matcher_column_of (const DetMatcher *matcher, guint row)
{
  gint column = ROW (matcher, row)->taken.column;

  return column < matcher->n_real_columns ? column : DET_NONE;
}
