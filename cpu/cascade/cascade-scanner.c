/* Scans a cascade tile by tile: first the sieve, then what is left exactly. */

#include "cpu/cascade/cascade-exact.h"
#include "cpu/cascade/sieve.h"
#include "cpu/device.h"
#include "cpu/window/tile-scanner.h"

typedef struct {
  DetTileScanner parent;
  DetSieve *sieve; /* or NULL */
  DetExactCascade *exact;
} CpuCascadeScanner;

static void
cut_patch (const DetPatch *patch, GArray *tiles)
{
  gint max_rows = DET_TILE_HEIGHT / patch->step_y;

  for (gint row = 0; row < patch->rows; row += max_rows) {
    for (gint column = 0; column < patch->columns; column += DET_TILE_COLUMNS) {
      DetCascadeTile tile = { *patch, column };

      tile.windows.x += column * patch->step_x;
      tile.windows.y += row * patch->step_y;
      tile.windows.columns = MIN (DET_TILE_COLUMNS, patch->columns - column);
      tile.windows.rows = MIN (max_rows, patch->rows - row);
      g_array_append_val (tiles, tile);
    }
  }
}

static void
cut (DetTileScanner *scanner)
{
  const GArray *patches = scanner->plan->patches;

  for (guint i = 0; i < patches->len; i++)
    cut_patch (&g_array_index (patches, DetPatch, i), scanner->tiles);
}

static void
scan (DetTileScanner *scanner, gconstpointer data, guint worker, GArray *hits)
{
  CpuCascadeScanner *self = (CpuCascadeScanner *) scanner;
  const DetCascadeTile *tile = data;
  const DetPatch *windows = &tile->windows;
  DetWindowSet set = { 0 };

  for (gint row = 0; row < windows->rows; row++)
    set.rows[row] = G_MAXUINT64 >> (DET_TILE_COLUMNS - windows->columns);
  if (scanner->scan->look)
    det_keep_due_windows (scanner->scan, windows, set.rows);
  if (self->sieve) {
    DetBox part = det_windows_extent (windows, scanner->model->window);
    DetPlane pixels =
        det_cpu_levels_read (scanner->levels, windows->level, &part, worker);

    det_sieve_run (self->sieve, windows, &pixels, worker, &set);
  }
  det_exact_cascade_scan (self->exact, scanner->scan, tile, &set, worker, hits);
}

static void
clear (DetTileScanner *scanner)
{
  CpuCascadeScanner *self = (CpuCascadeScanner *) scanner;

  g_clear_pointer (&self->sieve, det_sieve_free);
  det_exact_cascade_free (self->exact);
}

DetScanner *
det_cpu_cascade_scanner_new (
    DetDevice *device, DetWindowModel *model, GError **error)
{
  static const DetTileScannerOps ops = { sizeof (DetCascadeTile),
    det_patch_pixels, cut, scan, clear };
  CpuCascadeScanner *self =
      det_tile_scanner_new (sizeof *self, &ops, device, model);
  guint workers = self->parent.n_workers;

  self->sieve = det_sieve_new (model, DET_CPU_DEVICE (device)->flags, workers);
  self->exact = det_exact_cascade_new (model, self->parent.levels, workers);
  return &self->parent.parent;
}
