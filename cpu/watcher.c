/* Does a look's work when it is submitted. */

#include "engine/device/watcher.h"

#include <stdlib.h>

#include "cpu/device.h"
#include "engine/base/integral.h"

typedef struct {
  DetWatcher parent;
  GByteArray *means, *reference;
  gboolean any_change;
  GArray *sums; /* if so, the integral image of the changed cells */
  gboolean may_have_put_off; /* the last look did, some tiles */
  GArray *changes, *previous; /* gint: each tile's, since it was last due */
} CpuWatcher;

typedef struct {
  DetLook parent;
  GByteArray *due;
} CpuLook;

/* Replaces each mean with whether it has changed. */
static void
mark_changes (guint8 *restrict means, guint8 *restrict reference, guint count)
{
  for (guint i = 0; i < count; i++) {
    gboolean changed = abs (means[i] - reference[i]) >= DET_LEAST_CHANGE;

    reference[i] = changed ? means[i] : reference[i];
    means[i] = (guint8) changed;
  }
}

static gboolean
find_changes (CpuWatcher *self, const DetLook *look, GError **error)
{
  DetSize cells = det_look_cells (look);
  guint count = cells.width * cells.height;
  guint8 *means = g_byte_array_set_size (self->means, count)->data;

  if (!look->frame->ops->cell_means (look->frame, look->cell,
          &(DetPlane){ means, cells.width, cells.width, cells.height }, error))
    return FALSE;
  if (look->afresh)
    memcpy (g_byte_array_set_size (self->reference, count)->data, means, count);

  mark_changes (means, self->reference->data, count);
  self->any_change = memchr (means, 1, count) != NULL;
  if (self->any_change)
    det_integral_fill (self->sums, means, cells);
  return TRUE;
}

/* Returns how many windows are due. */
static guint
book_changes (CpuWatcher *self, const DetLook *look, const DetWatchedGrid *grid,
    guint8 *due)
{
  const DetCellSpan *columns = look->spans + grid->first_span,
                    *rows = columns + grid->tiles.width;
  gint *changes = &g_array_index (self->changes, gint, grid->first_tile);
  gint across = grid->tiles.width, n_tiles = across * grid->tiles.height;
  gint stride = det_look_cells (look).width;
  guint n_due = 0;

  memset (due, grid->previous_tile == DET_NEW_GRID, n_tiles);
  if (grid->previous_tile == DET_NEW_GRID) {
    memset (changes, 0, n_tiles * sizeof *changes);
    return grid->all_windows.width * grid->all_windows.height;
  }
  memcpy (changes, &g_array_index (self->previous, gint, grid->previous_tile),
      n_tiles * sizeof *changes);

  for (gint y = 0; y < grid->tiles.height; y++) {
    gboolean has_changed = self->any_change &&
        det_integral_sum (self->sums, stride, columns[0].first, rows[y].first,
            columns[across - 1].end, rows[y].end) > 0;

    if (!has_changed && !self->may_have_put_off)
      continue;
    for (gint x = 0, tile = y * across; x < across; x++, tile++) {
      gint latest = has_changed
          ? det_integral_sum (self->sums, stride, columns[x].first,
                rows[y].first, columns[x].end, rows[y].end)
          : 0;

      due[tile] = det_tile_is_due (grid, latest, changes[tile], look->is_odd);
      changes[tile] = due[tile] ? 0 : changes[tile] + latest;
      if (due[tile])
        n_due += det_count_tile_windows (grid, x, y);
    }
  }
  return n_due;
}

static gboolean
watcher_submit (DetWatcher *watcher, DetLook *look, GError **error)
{
  CpuWatcher *self = (CpuWatcher *) watcher;
  GArray *spare = self->previous;
  guint8 *due =
      g_byte_array_set_size (((CpuLook *) look)->due, look->n_tiles)->data;

  if (!find_changes (self, look, error))
    return FALSE;
  self->previous = self->changes;
  self->changes = g_array_set_size (spare, look->n_tiles);
  for (gint i = 0; i < look->n_grids; i++)
    look->n_due += book_changes (
        self, look, &look->grids[i], due + look->grids[i].first_tile);
  self->may_have_put_off = look->is_odd && self->any_change;
  look->due = due;
  return TRUE;
}

static gboolean
watcher_collect (DetWatcher *watcher, DetLook *look, GError **error)
{
  return TRUE;
}

static DetLook *
look_new (DetWatcher *watcher, GError **error)
{
  CpuLook *look = g_new0 (CpuLook, 1);

  look->due = g_byte_array_new ();
  return &look->parent;
}

static void
look_free (DetWatcher *watcher, DetLook *look)
{
  g_byte_array_unref (((CpuLook *) look)->due);
  g_free (look);
}

static void
watcher_free (DetWatcher *watcher)
{
  CpuWatcher *self = (CpuWatcher *) watcher;

  g_byte_array_unref (self->means);
  g_byte_array_unref (self->reference);
  g_array_unref (self->sums);
  g_array_unref (self->changes);
  g_array_unref (self->previous);
  g_free (self);
}

DetWatcher *
det_cpu_watcher_new (DetDevice *device, GError **error)
{
  static const DetWatcherOps ops = { look_new, watcher_submit, watcher_collect,
    look_free, watcher_free };
  CpuWatcher *self = g_new0 (CpuWatcher, 1);

  self->parent.ops = &ops;
  self->means = g_byte_array_new ();
  self->reference = g_byte_array_new ();
  self->sums = g_array_new (FALSE, FALSE, sizeof (gint));
  self->changes = g_array_new (FALSE, FALSE, sizeof (gint));
  self->previous = g_array_new (FALSE, FALSE, sizeof (gint));
  return &self->parent;
}
