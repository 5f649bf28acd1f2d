#include "engine/window/gate.h"

#include <string.h>

#include "engine/base/results.h"
#include "engine/base/arrays.h"
#include "engine/base/box.h"
#include "engine/window/integral.h"
#include "engine/window/changes.h"
#include "engine/window/tiles.h"

/* Cells are sized to the smallest object. */
#define CELLS_ACROSS_OBJECT 4
#define MAX_CELL_SIDE 8

/* A tile is due when this share of an object's cells have changed in it. */
#define DUE_SHARE 0.15

/* Level by level, what has changed since each tile of a plan was scanned. */
typedef struct {
  guint64 serial;
  GArray *levels; /* Account */
  GArray *changes; /* gint: a count of cells for each tile */
} Ledger;

typedef struct {
  DetBox source;
  gdouble scale;
  guint first_tile, n_tiles;
  gboolean scanned; /* ever */
} Account;

/* Cells from `first` up to `end`, along one axis. */
typedef struct {
  gint first, end;
} CellSpan;

struct DetGate {
  const DetWindowModel *model;
  gint must_reset; /* atomic */

  /* Of the thread that selects. */
  DetChanges changes;
  Ledger ledger, previous;
  GArray *spans;
  DetCover *cover;

  /* Of the thread that merges. */
  GArray *kept; /* DetHit */
};

static Ledger
ledger_new (void)
{
  return (Ledger){ .levels = g_array_new (FALSE, FALSE, sizeof (Account)),
    .changes = g_array_new (FALSE, TRUE, sizeof (gint)) };
}

static void
ledger_empty (Ledger *ledger)
{
  ledger->serial = 0;
  g_array_set_size (ledger->levels, 0);
  g_array_set_size (ledger->changes, 0);
}

static void
ledger_free (Ledger *ledger)
{
  g_array_unref (ledger->levels);
  g_array_unref (ledger->changes);
}

DetGate *
det_gate_new (const DetWindowModel *model)
{
  DetGate *self = g_new0 (DetGate, 1);

  self->model = model;
  det_changes_init (&self->changes);
  self->ledger = ledger_new ();
  self->previous = ledger_new ();
  self->spans = g_array_new (FALSE, FALSE, sizeof (CellSpan));
  self->cover = det_cover_new (model->window);
  self->kept = g_array_new (FALSE, FALSE, sizeof (DetHit));
  return self;
}

void
det_gate_free (DetGate *self)
{
  det_changes_clear (&self->changes);
  ledger_free (&self->ledger);
  ledger_free (&self->previous);
  g_array_unref (self->spans);
  det_cover_free (self->cover);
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

  det_changes_restart (&self->changes, frame,
      (gint) CLAMP (object / CELLS_ACROSS_OBJECT, 1, MAX_CELL_SIDE));
  ledger_empty (&self->ledger);
}

static DetTiling
tiling_of (const DetGate *self, const DetPlan *plan, guint patch)
{
  return det_tiling_of (plan, &g_array_index (plan->patches, DetPatch, patch),
      self->model->window, self->changes.frame);
}

static void
open_ledger (DetGate *self, const DetPlan *plan)
{
  Ledger *ledger = &self->ledger;
  guint n_tiles = 0, patch = 0;

  ledger_empty (ledger);
  ledger->serial = plan->serial;
  for (gint i = 0; i < (gint) plan->levels->len; i++) {
    const DetLevel *level = &g_array_index (plan->levels, DetLevel, i);
    Account account = { level->source, level->scale, n_tiles, 0, FALSE };

    for (; patch < plan->patches->len &&
         g_array_index (plan->patches, DetPatch, patch).level == i;
         patch++) {
      DetTiling tiling = tiling_of (self, plan, patch);

      account.n_tiles += tiling.x.n_tiles * tiling.y.n_tiles;
    }
    n_tiles += account.n_tiles;
    g_array_append_val (ledger->levels, account);
  }
  g_array_set_size (ledger->changes, n_tiles);
}

/* The same level in @ledger, if it has no history yet; else DET_NONE. */
static gint
find_account (const Ledger *ledger, const Account *wanted, guint start)
{
  for (guint i = 0; i < ledger->levels->len; i++) {
    guint level = (start + i) % ledger->levels->len;
    const Account *account = &g_array_index (ledger->levels, Account, level);

    if (!account->scanned && account->scale == wanted->scale &&
        det_box_equal (&account->source, &wanted->source))
      return (gint) level;
  }
  return DET_NONE;
}

/* Areas that have not moved keep their history. */
static void
carry_over (DetGate *self, GArray *level_map)
{
  const Ledger *from = &self->previous, *to = &self->ledger;
  DetBox lost_source = { 0 };
  guint expected = 0;

  for (guint i = 0; i < from->levels->len; i++) {
    const Account *old = &g_array_index (from->levels, Account, i);
    gint level = det_box_equal (&lost_source, &old->source)
        ? DET_NONE
        : find_account (to, old, expected);

    g_array_append_val (level_map, level);
    if (level == DET_NONE) {
      lost_source = old->source;
      continue;
    }

    Account *account = &g_array_index (to->levels, Account, level);
    account->scanned = TRUE;
    if (account->n_tiles > 0)
      memcpy (&g_array_index (to->changes, gint, account->first_tile),
          &g_array_index (from->changes, gint, old->first_tile),
          account->n_tiles * sizeof (gint));
    expected = level + 1;
  }
}

static void
follow_plan (DetGate *self, const DetPlan *plan, GArray *level_map)
{
  g_array_set_size (level_map, 0);
  if (self->ledger.serial == plan->serial) {
    for (gint i = 0; i < (gint) plan->levels->len; i++)
      g_array_append_val (level_map, i);
    return;
  }

  Ledger spare = self->previous;
  self->previous = self->ledger;
  self->ledger = spare;
  open_ledger (self, plan);
  carry_over (self, level_map);
}

/* The cells in which a tile's windows expect their objects. */
static CellSpan
span_of (
    const DetTileAxis *axis, gint tile, gdouble margin, gint cell, gint n_cells)
{
  gdouble from = det_tile_first (axis, tile) + margin * axis->window;
  gdouble to = det_tile_last (axis, tile) + (1 - margin) * axis->window;
  gint first = CLAMP ((gint) (from / cell), 0, n_cells - 1);

  return (
      CellSpan){ first, CLAMP ((gint) (to / cell) + 1, first + 1, n_cells) };
}

static gint
due_count (const DetGate *self, const DetTiling *tiling)
{
  gdouble object = tiling->x.window * (1 - 2 * self->model->margin_x) *
      tiling->y.window * (1 - 2 * self->model->margin_y);

  return 1 +
      (gint) (DUE_SHARE * object / (self->changes.cell * self->changes.cell));
}

/* Adds this frame's changes to each tile's, and marks the tiles that are due.
 */
static void
book_changes (
    DetGate *self, const DetTiling *tiling, gint *changes, guint8 *due)
{
  const DetChanges *moved = &self->changes;
  gint n_columns = tiling->x.n_tiles, enough = due_count (self, tiling);
  CellSpan *columns =
      (CellSpan *) g_array_set_size (self->spans, n_columns)->data;

  for (gint x = 0; x < n_columns; x++)
    columns[x] = span_of (
        &tiling->x, x, self->model->margin_x, moved->cell, moved->grid.width);

  for (gint y = 0; y < tiling->y.n_tiles; y++) {
    CellSpan row = span_of (
        &tiling->y, y, self->model->margin_y, moved->cell, moved->grid.height);

    if (det_integral_sum (moved->sums, moved->grid.width, columns[0].first,
            row.first, columns[n_columns - 1].end, row.end) == 0)
      continue;
    for (gint x = 0, tile = y * n_columns; x < n_columns; x++, tile++) {
      changes[tile] += det_integral_sum (moved->sums, moved->grid.width,
          columns[x].first, row.first, columns[x].end, row.end);
      due[tile] = changes[tile] >= enough;
    }
  }
}

static void
select_due (
    DetGate *self, const DetTiling *tiling, gint *changes, GArray *patches)
{
  guint first_patch = patches->len;

  book_changes (self, tiling, changes, det_cover_begin (self->cover, tiling));
  det_cover_finish (self->cover, patches);

  for (guint i = first_patch; i < patches->len; i++) {
    DetBox tiles =
        det_tiling_locate (tiling, &g_array_index (patches, DetPatch, i));

    for (gint y = tiles.y; y < tiles.y + tiles.height; y++)
      memset (&changes[y * tiling->x.n_tiles + tiles.x], 0,
          tiles.width * sizeof (gint));
  }
}

gboolean
det_gate_select (DetGate *self, DetFrame *frame, const DetPlan *plan,
    GArray *patches, GArray *level_map, GError **error)
{
  DetSize size = { frame->gray.width, frame->gray.height };

  if (g_atomic_int_compare_and_exchange (&self->must_reset, TRUE, FALSE) ||
      !det_size_equal (size, self->changes.frame))
    restart (self, size, plan->base);
  if (!det_changes_update (&self->changes, frame, error))
    return FALSE;
  follow_plan (self, plan, level_map);

  Account *accounts = (Account *) self->ledger.levels->data;
  gint *changes = (gint *) self->ledger.changes->data;

  g_array_set_size (patches, 0);
  for (guint i = 0; i < plan->patches->len; i++) {
    DetTiling tiling = tiling_of (self, plan, i);

    if (!accounts[tiling.patch.level].scanned)
      g_array_append_val (patches, tiling.patch);
    else if (self->changes.any_change)
      select_due (self, &tiling, changes, patches);
    changes += tiling.x.n_tiles * tiling.y.n_tiles;
  }
  for (guint i = 0; i < plan->levels->len; i++)
    accounts[i].scanned = TRUE;
  return TRUE;
}

static gboolean
grid_holds (gint offset, gint step, gint count)
{
  return offset >= 0 && offset < step * count && offset % step == 0;
}

static gboolean
was_scanned (const DetHit *hit, const GArray *patches)
{
  const DetPatch *patch = (const DetPatch *) patches->data;
  guint first = 0, end = patches->len;

  while (first < end) {
    guint middle = (first + end) / 2;

    if (patch[middle].level < hit->level)
      first = middle + 1;
    else
      end = middle;
  }

  for (guint i = first; i < patches->len && patch[i].level == hit->level; i++)
    if (grid_holds (hit->x - patch[i].x, patch[i].step_x, patch[i].columns) &&
        grid_holds (hit->y - patch[i].y, patch[i].step_y, patch[i].rows))
      return TRUE;
  return FALSE;
}

void
det_gate_merge (
    DetGate *self, const GArray *patches, const GArray *level_map, GArray *hits)
{
  for (guint i = 0; i < self->kept->len && level_map->len > 0; i++) {
    DetHit hit = g_array_index (self->kept, DetHit, i);

    hit.level = g_array_index (level_map, gint, hit.level);
    if (hit.level != DET_NONE && !was_scanned (&hit, patches))
      g_array_append_val (hits, hit);
  }
  det_array_assign (self->kept, hits);
}
