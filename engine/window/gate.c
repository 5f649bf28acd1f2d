#include "engine/window/gate.h"

#include "engine/base/arrays.h"
#include "engine/base/box.h"
#include "engine/base/results.h"
#include "engine/window/plan.h"
#include "engine/window/tiles.h"

/* Cells are sized to the smallest object. */
#define CELLS_ACROSS_OBJECT 4
#define MAX_CELL_SIDE 8

/* A tile is due when this share of an object's cells have changed in it. */
#define DUE_SHARE 0.15

/* By what a patch is known again in another plan. */
typedef struct {
  DetBox source;
  gdouble scale;
  DetPatch patch; /* without its level */
  gint first_tile;
} Account;

typedef struct {
  DetHit hit;
  gint patch, tile; /* in that patch */
} KeptHit;

struct DetGate {
  DetDevice *device;
  const DetWindowModel *model;
  DetWatcher *watcher; /* from the first frame on */
  gint must_reset; /* atomic */

  /* Of the thread that submits. */
  DetSize frame;
  gint cell, n_tiles;
  gboolean is_odd_look;
  guint64 serial; /* of the plan that the rest is about */
  GArray *accounts, *previous; /* Account */
  GArray *grids, *spans;

  /* Of the thread that collects. */
  GArray *kept; /* KeptHit */
};

DetGate *
det_gate_new (DetDevice *device, const DetWindowModel *model)
{
  DetGate *self = g_new0 (DetGate, 1);

  self->device = device;
  self->model = model;
  self->accounts = g_array_new (FALSE, FALSE, sizeof (Account));
  self->previous = g_array_new (FALSE, FALSE, sizeof (Account));
  self->grids = g_array_new (FALSE, FALSE, sizeof (DetWatchedGrid));
  self->spans = g_array_new (FALSE, FALSE, sizeof (DetCellSpan));
  self->kept = g_array_new (FALSE, FALSE, sizeof (KeptHit));
  return self;
}

void
det_gate_free (DetGate *self)
{
  if (self->watcher)
    self->watcher->ops->free (self->watcher);
  g_array_unref (self->accounts);
  g_array_unref (self->previous);
  g_array_unref (self->grids);
  g_array_unref (self->spans);
  g_array_unref (self->kept);
  g_free (self);
}

void
det_gate_reset (DetGate *self)
{
  g_atomic_int_set (&self->must_reset, TRUE);
}

static void
restart (DetGate *self, DetSize frame, DetSize base)
{
  const DetWindowModel *model = self->model;
  gdouble object = MIN (model->window.width * (1 - 2 * model->margin_x),
                       model->window.height * (1 - 2 * model->margin_y)) *
      frame.width / base.width;

  self->frame = frame;
  self->cell = (gint) CLAMP (object / CELLS_ACROSS_OBJECT, 1, MAX_CELL_SIDE);
  self->serial = 0;
  g_array_set_size (self->accounts, 0);
}

/* The cells in which each tile's windows expect their objects. */
static void
add_spans (DetGate *self, const DetTileAxis *axis, gdouble margin, gint length)
{
  gint n_cells = det_divide_up (length, self->cell);

  for (gint tile = 0; tile < axis->n_tiles; tile++) {
    gdouble from = det_tile_first (axis, tile) + margin * axis->window;
    gdouble to = det_tile_last (axis, tile) + (1 - margin) * axis->window;
    DetCellSpan span = { .first = CLAMP (
                             (gint) (from / self->cell), 0, n_cells - 1) };

    span.end = CLAMP ((gint) (to / self->cell) + 1, span.first + 1, n_cells);
    g_array_append_val (self->spans, span);
  }
}

static void
open_account (DetGate *self, const DetPlan *plan, const DetPatch *patch)
{
  const DetWindowModel *model = self->model;
  const DetLevel *level = &g_array_index (plan->levels, DetLevel, patch->level);
  DetTiling tiling = det_tiling_of (plan, patch, model->window, self->frame);
  gdouble object = tiling.x.window * (1 - 2 * model->margin_x) *
      tiling.y.window * (1 - 2 * model->margin_y);
  Account account = { level->source, level->scale, *patch, self->n_tiles };
  DetWatchedGrid grid = {
    .first_tile = self->n_tiles,
    .previous_tile = DET_NEW_GRID,
    .tiles = { tiling.x.n_tiles, tiling.y.n_tiles },
    .windows = { tiling.x.windows_per_tile, tiling.y.windows_per_tile },
    .all_windows = { patch->columns, patch->rows },
    .first_span = self->spans->len,
    .enough = 1 + (gint) (DUE_SHARE * object / (self->cell * self->cell)),
  };

  account.patch.level = 0;
  g_array_append_val (self->accounts, account);
  g_array_append_val (self->grids, grid);
  add_spans (self, &tiling.x, model->margin_x, self->frame.width);
  add_spans (self, &tiling.y, model->margin_y, self->frame.height);
  self->n_tiles += grid.tiles.width * grid.tiles.height;
}

/* The same patch in the present plan, if it has no history yet; else DET_NONE.
 */
static gint
find_account (const DetGate *self, const Account *wanted, guint start)
{
  for (guint i = 0; i < self->accounts->len; i++) {
    guint patch = (start + i) % self->accounts->len;
    const Account *account = &g_array_index (self->accounts, Account, patch);

    if (account->scale == wanted->scale &&
        det_box_equal (&account->source, &wanted->source) &&
        memcmp (&account->patch, &wanted->patch, sizeof wanted->patch) == 0 &&
        g_array_index (self->grids, DetWatchedGrid, patch).previous_tile ==
            DET_NEW_GRID)
      return (gint) patch;
  }
  return DET_NONE;
}

/* Areas that have not moved keep their history. */
static void
carry_over (DetGate *self, GArray *successors)
{
  DetBox lost_source = { 0 };
  guint expected = 0;

  for (guint i = 0; i < self->previous->len; i++) {
    const Account *old = &g_array_index (self->previous, Account, i);
    gint patch = det_box_equal (&lost_source, &old->source)
        ? DET_NONE
        : find_account (self, old, expected);

    g_array_append_val (successors, patch);
    if (patch == DET_NONE) {
      lost_source = old->source;
      continue;
    }
    g_array_index (self->grids, DetWatchedGrid, patch).previous_tile =
        old->first_tile;
    expected = patch + 1;
  }
}

static void
follow_plan (DetGate *self, const DetPlan *plan, GArray *successors)
{
  g_array_set_size (successors, 0);
  if (self->serial == plan->serial) {
    for (gint i = 0; i < (gint) self->grids->len; i++) {
      DetWatchedGrid *grid = &g_array_index (self->grids, DetWatchedGrid, i);

      grid->previous_tile = grid->first_tile;
      g_array_append_val (successors, i);
    }
    return;
  }

  det_array_assign (self->previous, self->accounts);
  g_array_set_size (self->accounts, 0);
  g_array_set_size (self->grids, 0);
  g_array_set_size (self->spans, 0);
  self->n_tiles = 0;
  self->serial = plan->serial;
  for (guint i = 0; i < plan->patches->len; i++)
    open_account (self, plan, &g_array_index (plan->patches, DetPatch, i));
  carry_over (self, successors);
}

static gboolean
init_visit (DetGate *self, DetGateVisit *visit, GError **error)
{
  if (!self->watcher)
    self->watcher = self->device->ops->watcher_new (self->device, error);
  if (self->watcher)
    visit->look = self->watcher->ops->look_new (self->watcher, error);
  if (!visit->look)
    return FALSE;
  visit->grids = g_array_new (FALSE, FALSE, sizeof (DetWatchedGrid));
  visit->spans = g_array_new (FALSE, FALSE, sizeof (DetCellSpan));
  visit->successors = g_array_new (FALSE, FALSE, sizeof (gint));
  return TRUE;
}

void
det_gate_clear_visit (DetGate *self, DetGateVisit *visit)
{
  if (!visit->look)
    return;
  self->watcher->ops->look_free (self->watcher, visit->look);
  g_array_unref (visit->grids);
  g_array_unref (visit->spans);
  g_array_unref (visit->successors);
}

gboolean
det_gate_enter (DetGate *self, DetGateVisit *visit, DetFrame *frame,
    const DetPlan *plan, GError **error)
{
  DetSize size = { frame->gray.width, frame->gray.height };
  gboolean afresh =
      g_atomic_int_compare_and_exchange (&self->must_reset, TRUE, FALSE) ||
      !det_size_equal (size, self->frame);

  if (!visit->look && !init_visit (self, visit, error))
    return FALSE;
  if (afresh)
    restart (self, size, plan->base);
  self->is_odd_look = !afresh && !self->is_odd_look;
  follow_plan (self, plan, visit->successors);
  det_array_assign (visit->grids, self->grids);
  det_array_assign (visit->spans, self->spans);
  *visit->look = (DetLook){
    .frame = frame,
    .cell = self->cell,
    .afresh = afresh,
    .is_odd = self->is_odd_look,
    .grids = (const DetWatchedGrid *) visit->grids->data,
    .spans = (const DetCellSpan *) visit->spans->data,
    .n_grids = visit->grids->len,
    .n_spans = visit->spans->len,
    .n_tiles = self->n_tiles,
  };
  return self->watcher->ops->submit (self->watcher, visit->look, error);
}

static KeptHit
place_hit (const DetLook *look, const DetPlan *plan, const DetHit *hit)
{
  DetWindowPlace place = det_plan_find_window (plan, hit);
  const DetWatchedGrid *grid = &look->grids[place.patch];

  return (KeptHit){ *hit, place.patch,
    det_watched_tile (grid, place.column, place.row) - grid->first_tile };
}

static gboolean
is_due (const DetLook *look, const KeptHit *kept)
{
  return look->n_due > 0 &&
      look->due[look->grids[kept->patch].first_tile + kept->tile];
}

static void
keep_hits (DetGate *self, const DetGateVisit *visit, const DetPlan *plan,
    const GArray *hits)
{
  guint n_kept = 0;

  for (guint i = 0; i < self->kept->len && visit->successors->len > 0; i++) {
    KeptHit kept = g_array_index (self->kept, KeptHit, i);

    kept.patch = g_array_index (visit->successors, gint, kept.patch);
    if (kept.patch == DET_NONE || is_due (visit->look, &kept))
      continue;
    kept.hit.level = g_array_index (plan->patches, DetPatch, kept.patch).level;
    g_array_index (self->kept, KeptHit, n_kept++) = kept;
  }
  g_array_set_size (self->kept, n_kept);

  for (guint i = 0; i < hits->len; i++) {
    KeptHit found =
        place_hit (visit->look, plan, &g_array_index (hits, DetHit, i));

    if (is_due (visit->look, &found))
      g_array_append_val (self->kept, found);
  }
}

gboolean
det_gate_leave (DetGate *self, DetGateVisit *visit, const DetPlan *plan,
    GArray *hits, GError **error)
{
  if (!self->watcher->ops->collect (self->watcher, visit->look, error))
    return FALSE;

  keep_hits (self, visit, plan, hits);
  g_array_set_size (hits, self->kept->len);
  for (guint i = 0; i < hits->len; i++)
    g_array_index (hits, DetHit, i) =
        g_array_index (self->kept, KeptHit, i).hit;
  return TRUE;
}

void
det_gate_forget (DetGate *self)
{
  g_array_set_size (self->kept, 0);
  det_gate_reset (self);
}
