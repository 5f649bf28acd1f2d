#include "engine/cascade/cascade-bounds.h"

#include <stdlib.h>

#define MAX_RECTS 6

/* A weighted sum of rectangles. Turned by 45 degrees, tilted ones are upright,
 * with a pixel at every other point. */
typedef struct {
  DetBox rects[MAX_RECTS];
  gdouble weights[MAX_RECTS];
  gint n_rects;
  gboolean tilted;
} Filter;

static void
add_feature (Filter *filter, const DetCascadeNode *node, gint shift, gint sign)
{
  filter->tilted = node->tilted;
  for (gint i = 0; i < node->n_rects; i++) {
    DetBox rect = node->rects[i];

    rect.x += shift;
    if (node->tilted)
      rect = (DetBox){ rect.x + rect.y, rect.y - rect.x, 2 * rect.width,
        2 * rect.height };
    filter->rects[filter->n_rects] = rect;
    filter->weights[filter->n_rects++] = (gdouble) sign * node->weights[i];
  }
}

static gdouble
weight_at (const Filter *filter, gint x, gint y)
{
  gdouble weight = 0;

  for (gint i = 0; i < filter->n_rects; i++) {
    const DetBox *rect = &filter->rects[i];

    if (x >= rect->x && x < rect->x + rect->width && y >= rect->y &&
        y < rect->y + rect->height)
      weight += filter->weights[i];
  }
  return weight;
}

static int
compare_ints (gconstpointer a, gconstpointer b)
{
  return *(const gint *) a - *(const gint *) b;
}

/* The rectangles' edges cut the plane into cells of one weight each. */
static gdouble
filter_bound (const Filter *filter)
{
  gint xs[2 * MAX_RECTS], ys[2 * MAX_RECTS], edges = 0;
  gdouble positive = 0, negative = 0;

  for (gint i = 0; i < filter->n_rects; i++, edges += 2) {
    const DetBox *rect = &filter->rects[i];

    xs[edges] = rect->x;
    xs[edges + 1] = rect->x + rect->width;
    ys[edges] = rect->y;
    ys[edges + 1] = rect->y + rect->height;
  }
  qsort (xs, edges, sizeof *xs, compare_ints);
  qsort (ys, edges, sizeof *ys, compare_ints);

  for (gint i = 0; i + 1 < edges; i++) {
    for (gint j = 0; j + 1 < edges; j++) {
      gint points = (xs[i + 1] - xs[i]) * (ys[j + 1] - ys[j]);
      gint pixels = filter->tilted ? (points + 1) / 2 : points;
      gdouble weight = weight_at (filter, xs[i], ys[j]);

      positive += MAX (weight, 0) * pixels;
      negative += MAX (-weight, 0) * pixels;
    }
  }
  return 255 * MAX (positive, negative);
}

gdouble
det_haar_bound (const DetCascadeNode *node)
{
  Filter filter = { 0 };

  add_feature (&filter, node, 0, 1);
  return filter_bound (&filter);
}

gdouble
det_haar_change_bound (const DetCascadeNode *node, gint step)
{
  Filter filter = { 0 };

  add_feature (&filter, node, 0, -1);
  add_feature (&filter, node, step, 1);
  return filter_bound (&filter);
}
