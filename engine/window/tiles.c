#include "engine/window/tiles.h"

#include <stdlib.h>
#include <string.h>

#include "engine/base/box.h"
#include "engine/base/integral.h"

/* In level pixels. Smaller tiles cost more to look after than they save. */
#define MIN_TILE_SIDE 16
#define TILES_PER_WINDOW 4

/* In pixels: what a back end wastes on filling its vectors in each row. */
#define ROW_OVERHEAD 32

/* Bounds the recursion and the number of patches for any choice of tiles. */
#define MAX_DEPTH 24

static DetTileAxis
tile_axis (gint first, gint step, gint n_windows, gint window, gint offset,
    gdouble scale, gdouble zoom)
{
  gint per_tile =
      MAX (1, MAX (MIN_TILE_SIDE, window / TILES_PER_WINDOW) / step);

  return (DetTileAxis){
    .n_tiles = det_divide_up (n_windows, per_tile),
    .n_windows = n_windows,
    .windows_per_tile = per_tile,
    .origin = (offset + first * scale) * zoom,
    .pitch = step * scale * zoom,
    .window = window * scale * zoom,
  };
}

DetTiling
det_tiling_of (
    const DetPlan *plan, const DetPatch *patch, DetSize window, DetSize frame)
{
  const DetLevel *level = &g_array_index (plan->levels, DetLevel, patch->level);

  return (DetTiling){
    *patch,
    tile_axis (patch->x, patch->step_x, patch->columns, window.width,
        level->source.x, level->scale,
        (gdouble) frame.width / plan->base.width),
    tile_axis (patch->y, patch->step_y, patch->rows, window.height,
        level->source.y, level->scale,
        (gdouble) frame.height / plan->base.height),
  };
}

gint64
det_patch_pixels (const DetPatch *patch, DetSize window)
{
  return (gint64) (patch->columns * patch->step_x + window.width +
             ROW_OVERHEAD) *
      (patch->rows * patch->step_y + window.height);
}

struct DetCover {
  DetSize window;
  DetPatchCost cost;
  DetTiling tiling;
  GArray *wanted; /* guint8 */
  GArray *sums; /* gint: the integral image of that */
};

/* Tiles from `first` up to `end`, across ([0]) and down ([1]). */
typedef struct {
  gint first[2], end[2];
} Range;

DetCover *
det_cover_new (DetSize window, DetPatchCost cost)
{
  DetCover *self = g_new0 (DetCover, 1);

  self->window = window;
  self->cost = cost;
  self->wanted = g_array_new (FALSE, TRUE, sizeof (guint8));
  self->sums = g_array_new (FALSE, FALSE, sizeof (gint));
  return self;
}

void
det_cover_free (DetCover *self)
{
  g_array_unref (self->wanted);
  g_array_unref (self->sums);
  g_free (self);
}

guint8 *
det_cover_begin (DetCover *self, const DetTiling *tiling)
{
  self->tiling = *tiling;
  g_array_set_size (self->wanted, 0);
  g_array_set_size (self->wanted, tiling->x.n_tiles * tiling->y.n_tiles);
  return (guint8 *) self->wanted->data;
}

static gint
count_wanted (const DetCover *self, Range range)
{
  return det_integral_sum (self->sums, self->tiling.x.n_tiles, range.first[0],
      range.first[1], range.end[0], range.end[1]);
}

/* In one column (@axis 0) or row of @range. */
static gint
count_in_line (const DetCover *self, Range range, gint axis, gint line)
{
  range.first[axis] = line;
  range.end[axis] = line + 1;
  return count_wanted (self, range);
}

static Range
trim (const DetCover *self, Range range)
{
  for (gint axis = 0; axis < 2; axis++) {
    while (count_in_line (self, range, axis, range.first[axis]) == 0)
      range.first[axis]++;
    while (count_in_line (self, range, axis, range.end[axis] - 1) == 0)
      range.end[axis]--;
  }
  return range;
}

static DetPatch
patch_of (const DetTiling *tiling, Range range)
{
  DetPatch patch = tiling->patch;
  gint per_x = tiling->x.windows_per_tile, per_y = tiling->y.windows_per_tile;
  gint column = range.first[0] * per_x, row = range.first[1] * per_y;

  patch.x += column * patch.step_x;
  patch.y += row * patch.step_y;
  patch.columns = MIN (range.end[0] * per_x, patch.columns) - column;
  patch.rows = MIN (range.end[1] * per_y, patch.rows) - row;
  return patch;
}

/* Cuts a trimmed @range in two, at a gap if there is one, and otherwise where
 * the number of wanted tiles changes most from one line to the next. */
static void
split (const DetCover *self, Range range, Range halves[2])
{
  gint64 best = -1;

  halves[0] = halves[1] = range;
  for (gint axis = 0; axis < 2; axis++) {
    gint first = range.first[axis], end = range.end[axis];
    gint breadth = range.end[!axis] - range.first[!axis];
    gint before = count_in_line (self, range, axis, first);

    for (gint line = first + 1; line < end; line++) {
      gint count = count_in_line (self, range, axis, line);
      gint64 contrast = count == 0
          ? 2 << 16
          : ((gint64) abs (count - before) << 16) / breadth;
      gint64 merit = contrast << 16 | MIN (line - first, end - line);

      if (merit > best) {
        best = merit;
        halves[0] = halves[1] = range;
        halves[0].end[axis] = halves[1].first[axis] = line;
      }
      before = count;
    }
  }
}

/* A cut may pay only after further cuts, as around a hole, so it is made first
 * and taken back if it did not. Returns the cost of what was appended. */
static gint64
cover_range (const DetCover *self, Range loose, gint depth, GArray *patches)
{
  Range range = trim (self, loose), halves[2];
  DetPatch whole = patch_of (&self->tiling, range);
  gint64 cost = self->cost (&whole, self->window);
  gint n_tiles =
      (range.end[0] - range.first[0]) * (range.end[1] - range.first[1]);
  guint n_patches = patches->len;

  if (count_wanted (self, range) < n_tiles && depth < MAX_DEPTH) {
    split (self, range, halves);
    gint64 parts = cover_range (self, halves[0], depth + 1, patches);

    parts += cover_range (self, halves[1], depth + 1, patches);
    if (parts < cost)
      return parts;
    g_array_set_size (patches, n_patches);
  }
  g_array_append_val (patches, whole);
  return cost;
}

void
det_cover_finish (DetCover *self, GArray *patches)
{
  DetSize size = { self->tiling.x.n_tiles, self->tiling.y.n_tiles };

  if (!memchr (self->wanted->data, 1, self->wanted->len))
    return;
  det_integral_fill (self->sums, (const guint8 *) self->wanted->data, size);
  cover_range (
      self, (Range){ { 0, 0 }, { size.width, size.height } }, 0, patches);
}
