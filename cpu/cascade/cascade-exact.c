#include "cpu/cascade/cascade-exact.h"

#include "cpu/pixels.h"
#include "cpu/scratch.h"
#include "cpu/window/due-patches.h"
#include "engine/base/limits.h"
#include "engine/cascade/cascade-layout.h"

#define MAX_SIDE (DET_TILE_HEIGHT + DET_MAX_CASCADE_WINDOW)
/* How far left the skip rule looks at a time. Most runs are shorter. */
#define LOOK_BACK 8

G_STATIC_ASSERT (2 * DET_TILE_COLUMNS <= DET_TILE_HEIGHT);

/* The integrals under some of a tile's windows, or of those to its left: the
 * upright one, that of the squares and the tilted one. */
typedef struct {
  DetBox windows; /* in the tile's columns and rows */
  DetScratch sums;
} View;

typedef struct {
  View candidates, left;
} ExactWorker;

struct DetExactCascade {
  const DetWindowModel *model;
  DetCpuLevels *levels;
  DetPlacedNode *nodes;
  gint stride, plane;
  guint n_workers;
  ExactWorker workers[];
};

typedef struct {
  const DetExactCascade *exact;
  const DetCascadeTile *tile;
  guint worker;
  ExactWorker *views;
} Scan;

DetExactCascade *
det_exact_cascade_new (
    const DetWindowModel *model, DetCpuLevels *levels, guint workers)
{
  DetExactCascade *self =
      g_malloc0 (sizeof *self + workers * sizeof (ExactWorker));

  self->model = model;
  self->levels = levels;
  self->n_workers = workers;
  self->stride = 2 * DET_TILE_COLUMNS + model->window.width;
  self->plane = self->stride * (DET_TILE_HEIGHT + model->window.height);
  self->nodes = det_cascade_place (det_cascade_of (model),
      &(DetIntegralLayout){
          2, 1, 2 * self->stride, self->stride, 2 * self->plane });
  return self;
}

void
det_exact_cascade_free (DetExactCascade *self)
{
  for (guint i = 0; i < self->n_workers; i++) {
    det_scratch_clear (&self->workers[i].candidates.sums);
    det_scratch_clear (&self->workers[i].left.sums);
  }
  g_free (self->nodes);
  g_free (self);
}

/* Row 0 and column 0 stay zero from their allocation. */
static void
integrate (const DetPlane *pixels, gint stride, guint32 *sums, guint32 *squares)
{
  for (gint y = 0; y < pixels->height; y++) {
    const guint8 *row = det_plane_row (pixels, y);
    guint32 sum = 0, square = 0;

    for (gint x = 0, above = y * stride + 1; x < pixels->width; x++, above++) {
      sum += row[x];
      square += row[x] * row[x];
      sums[above + stride] = sums[above] + sum;
      squares[above + stride] = squares[above] + square;
    }
  }
}

/* A tilted entry is the difference of the row sums along two diagonals. */
static void
integrate_tilted (const DetPlane *pixels, gint stride, guint32 *tilted)
{
  guint32 rising[2 * MAX_SIDE] = { 0 }, falling[2 * MAX_SIDE] = { 0 };

  for (gint y = 0; y < pixels->height; y++) {
    const guint8 *row = det_plane_row (pixels, y);
    guint32 *up = rising + y, *down = falling + pixels->height - y;
    guint32 *out = tilted + (y + 1) * stride, sum = 0;

    out[0] = up[0];
    for (gint x = 1; x <= pixels->width; x++) {
      down[x] += sum;
      sum += row[x - 1];
      up[x] += sum;
      out[x] = up[x] - down[x];
    }
  }
}

static void
load_view (const Scan *scan, View *view, DetBox box)
{
  const DetExactCascade *self = scan->exact;
  DetPatch windows = scan->tile->windows;

  windows.x += box.x * windows.step_x;
  windows.y += box.y * windows.step_y;
  windows.columns = box.width;
  windows.rows = box.height;

  gboolean has_tilted = det_cascade_of (self->model)->has_tilted;
  DetBox part = det_windows_extent (&windows, self->model->window);
  DetPlane pixels =
      det_cpu_levels_read (self->levels, windows.level, &part, scan->worker);
  guint32 *sums = det_scratch_reserve (
      &view->sums, sizeof (guint32) * self->plane * (has_tilted ? 3 : 2));

  view->windows = box;
  integrate (&pixels, self->stride, sums, sums + self->plane);
  if (has_tilted)
    integrate_tilted (&pixels, self->stride, sums + 2 * self->plane);
}

static gboolean
view_holds (const View *view, gint column, gint row)
{
  const DetBox *box = &view->windows;

  return column >= box->x && column < box->x + box->width && row >= box->y &&
      row < box->y + box->height;
}

/* The corner of a window in the integrals. Only the skip rule asks for one that
 * is not among the candidates, and it walks left. */
static const guint32 *
find_window (const Scan *scan, gint column, gint row)
{
  View *view = &scan->views->candidates;

  if (!view_holds (view, column, row))
    view = &scan->views->left;
  if (!view_holds (view, column, row)) {
    const DetPatch *windows = &scan->tile->windows;
    gint first = MAX (column + 1 - LOOK_BACK, -windows->x / windows->step_x);

    load_view (scan, view, (DetBox){ first, row, column + 1 - first, 1 });
  }
  return (guint32 *) view->sums.data +
      scan->tile->windows.step_x *
      ((row - view->windows.y) * scan->exact->stride + column -
          view->windows.x);
}

/* 0 for a flat window. */
static gfloat
window_norm (const DetExactCascade *self, const guint32 *window)
{
  gint width = self->model->window.width - 2;
  gint height = self->model->window.height - 2, down = height * self->stride;
  const guint32 *inner = window + self->stride + 1;

  if (det_cascade_of (self->model)->is_lbp)
    return 1;
  return det_haar_norm (width * height,
      det_rect_sum (inner, 0, width, down, down + width),
      det_rect_sum (inner + self->plane, 0, width, down, down + width));
}

/* det_stage_passes(), without waiting to read where each next tree starts. */
static gboolean
stage_passes (const DetExactCascade *self, const DetCascadeStage *stage,
    const guint32 *window, gfloat norm)
{
  const DetPlacedNode *stumps = self->nodes + stage->first_node;
  gboolean is_lbp = det_cascade_of (self->model)->is_lbp;
  gdouble sum = 0;

  if (is_lbp || stage->n_nodes > stage->n_trees)
    return det_stage_passes (stage, self->nodes, is_lbp, window, norm);
  for (gint i = 0; i < stage->n_nodes; i++)
    sum += stumps[i].leaf[!det_haar_goes_left (&stumps[i], window, norm)];
  return sum >= stage->threshold;
}

static gboolean
window_passes (const DetExactCascade *self, const guint32 *window)
{
  const DetCascade *cascade = det_cascade_of (self->model);
  gfloat norm = window_norm (self, window);
  gint index = norm != 0 ? 0 : DET_STAGE_REJECT;

  while (index >= 0) {
    const DetCascadeStage *stage = &cascade->stages[index];

    index = stage_passes (self, stage, window, norm) ? stage->on_pass
                                                     : stage->on_fail;
  }
  return index == DET_STAGE_ACCEPT;
}

static gboolean
first_stage_rejects (const DetExactCascade *self, const guint32 *window)
{
  const DetCascade *cascade = det_cascade_of (self->model);
  gfloat norm = window_norm (self, window);

  return norm != 0 && cascade->stages->on_fail == DET_STAGE_REJECT &&
      !stage_passes (self, cascade->stages, window, norm);
}

/* OpenCV steps over the window after one that the first stage rejects, so it
 * never sees one with an odd run of those to its left. */
static gboolean
is_skipped (const Scan *scan, gint column, gint row, gint n_before)
{
  gboolean odd = FALSE;

  while (n_before-- > 0 &&
      first_stage_rejects (scan->exact, find_window (scan, --column, row)))
    odd = !odd;
  return odd;
}

/* Around the windows of @set, with the skip rule's first look to their left. */
static DetBox
bounding_box (const DetWindowSet *set, gint rows)
{
  guint64 columns = 0;
  gint top = rows, bottom = 0;

  for (gint row = 0; row < rows; row++) {
    if (set->rows[row]) {
      columns |= set->rows[row];
      top = MIN (top, row);
      bottom = row + 1;
    }
  }
  if (!columns)
    return (DetBox){ 0 };

  gint left = MAX (__builtin_ctzll (columns) - 2, 0);
  return (DetBox){ left, top,
    DET_TILE_COLUMNS - __builtin_clzll (columns) - left, bottom - top };
}

void
det_exact_cascade_scan (DetExactCascade *self, const DetScan *whole,
    const DetCascadeTile *tile, const DetWindowSet *candidates, guint worker,
    GArray *hits)
{
  const Scan scan = { self, tile, worker, &self->workers[worker] };
  const DetPatch *windows = &tile->windows;
  DetBox box = bounding_box (candidates, windows->rows);

  if (box.width == 0)
    return;
  load_view (&scan, &scan.views->candidates, box);
  scan.views->left.windows = (DetBox){ 0 };

  for (gint row = box.y; row < box.y + box.height; row++) {
    for (guint64 rest = candidates->rows[row]; rest; rest &= rest - 1) {
      gint column = __builtin_ctzll (rest);
      DetHit hit = { windows->level, windows->x + column * windows->step_x,
        windows->y + row * windows->step_y, 0 };

      if (window_passes (self, find_window (&scan, column, row)) &&
          !is_skipped (&scan, column, row,
              whole->look ? det_count_due_before (whole, &hit)
                          : tile->columns_before + column))
        g_array_append_val (hits, hit);
    }
  }
}
