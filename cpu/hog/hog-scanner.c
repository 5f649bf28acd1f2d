/* Cuts a HOG plan into tiles, and picks the path for each window. */

#include "cpu/device.h"
#include "cpu/hog/hog-exact.h"
#include "cpu/hog/hog-fast.h"
#include "cpu/window/tile-scanner.h"

/* A tile this wide keeps its rows of sums in the second-level cache. */
#define MAX_TILE_WIDTH 2048
/* Bounds a worker's memory for a model of very many or very large blocks. */
#define MAX_CACHED_VALUES (1 << 20)
/* Bounds the hits that a tile finds before they are counted. */
#define MAX_TILE_ROWS 512

typedef struct {
  DetScratch pixels, wanted;
  DetHogFastScratch fast;
  DetHogExactCache exact;
} HogWorker;

/* Its tiles are DetPatch, the largest first. */
typedef struct {
  DetTileScanner parent;
  gboolean is_standard;
  DetHogFastModel fast;
  DetHogExactModel exact;
  HogWorker *workers;
} CpuHogScanner;

static gint64
tile_area (const DetPatch *tile, DetSize window)
{
  return ((gint64) (tile->columns - 1) * tile->step_x + window.width) *
      ((gint64) (tile->rows - 1) * tile->step_y + window.height);
}

static gint
compare_areas (gconstpointer a, gconstpointer b, gpointer window)
{
  gint64 first = tile_area (a, *(DetSize *) window);
  gint64 second = tile_area (b, *(DetSize *) window);

  return (first < second) - (first > second);
}

static gint
divide_up (gint64 dividend, gint64 divisor)
{
  return (dividend + divisor - 1) / divisor;
}

/* How many columns and rows of windows go in a tile. Neighbouring tiles both
 * compute the blocks where they meet, so a patch is cut no more than it must
 * be, and across first, as windows are seldom wide. */
static DetSize
choose_tile_size (
    const CpuHogScanner *self, const DetPatch *patch, gint64 max_area)
{
  const DetHogShape *shape = &self->exact.shape;
  DetSize window = self->parent.model->window;
  gint column_values = shape->window_blocks.height * shape->block_values;
  gint max_width = MIN (MAX_TILE_WIDTH,
      MAX_CACHED_VALUES / column_values * shape->block_stride.width);
  gint max_columns = MAX (max_width / patch->step_x, 1);
  gint pieces = divide_up (tile_area (patch, window), max_area);
  gint across = MAX (pieces, divide_up (patch->columns, max_columns));
  /* Scores are fastest two groups at a time. */
  gint pairs =
      divide_up (divide_up (patch->columns, across), 2 * DET_HOG_GROUP);
  gint columns = MIN (pairs * 2 * DET_HOG_GROUP, max_columns);
  gint down = MAX (pieces / divide_up (patch->columns, columns), 1);
  gint min_rows = divide_up (window.height, patch->step_y);

  return (DetSize){ columns,
    MIN (MAX (divide_up (patch->rows, down), min_rows), MAX_TILE_ROWS) };
}

static void
cut_patch (CpuHogScanner *self, const DetPatch *patch, gint64 max_area)
{
  DetSize size = choose_tile_size (self, patch, max_area);

  for (gint row = 0; row < patch->rows; row += size.height) {
    for (gint column = 0; column < patch->columns; column += size.width) {
      DetPatch tile = *patch;

      tile.x += column * patch->step_x;
      tile.y += row * patch->step_y;
      tile.columns = MIN (size.width, patch->columns - column);
      tile.rows = MIN (size.height, patch->rows - row);
      g_array_append_val (self->parent.tiles, tile);
    }
  }
}

static void
cut (DetTileScanner *scanner)
{
  const DetPatch *patches = (gpointer) scanner->plan->patches->data;
  guint n_patches = scanner->plan->patches->len;
  gint64 area = 0;

  for (guint i = 0; i < n_patches; i++)
    area += tile_area (&patches[i], scanner->model->window);

  /* With several workers, half a share lets them end together. */
  gint64 max_area = area / (2 * scanner->n_workers - 1) + 1;

  for (guint i = 0; i < n_patches; i++)
    cut_patch ((CpuHogScanner *) scanner, &patches[i], max_area);
  g_array_sort_with_data (
      scanner->tiles, compare_areas, &scanner->model->window);
}

static void
scan_standard (CpuHogScanner *self, HogWorker *worker, const DetHogTile *tile)
{
  GArray *doubts = worker->fast.doubts;

  det_hog_fast_scan (&self->fast, &worker->fast, tile);
  if (doubts->len > 0)
    det_hog_exact_cache_reset (&worker->exact, &self->exact, tile);
  for (guint i = 0; i < doubts->len; i++) {
    DetHogWindow window = g_array_index (doubts, DetHogWindow, i);

    det_hog_exact_scan (
        &self->exact, &worker->exact, tile, window.row, window.column, 1);
  }
}

static void
scan_general (CpuHogScanner *self, HogWorker *worker, const DetHogTile *tile)
{
  det_hog_exact_cache_reset (&worker->exact, &self->exact, tile);
  for (gint row = 0; row < tile->windows.rows; row++)
    det_hog_exact_scan (
        &self->exact, &worker->exact, tile, row, 0, tile->windows.columns);
}

static void
scan (DetTileScanner *scanner, gconstpointer data, guint worker, GArray *hits)
{
  CpuHogScanner *self = (CpuHogScanner *) scanner;
  const DetPatch *windows = data;
  DetHogTile tile = {
    .windows = *windows,
    .threshold = scanner->plan->hit_threshold,
    .levels = scanner->levels,
    .level_size =
        g_array_index (scanner->plan->levels, DetLevel, windows->level).size,
    .worker = worker,
    .pixels = &self->workers[worker].pixels,
    .hits = hits,
  };

  if (scanner->scan->look) {
    DetCellSpan *wanted = det_scratch_reserve (
        &self->workers[worker].wanted, windows->rows * sizeof *wanted);

    det_find_due_columns (scanner->scan, windows, wanted);
    tile.wanted = wanted;
  }
  (self->is_standard ? scan_standard : scan_general) (
      self, &self->workers[worker], &tile);
}

static void
clear (DetTileScanner *scanner)
{
  CpuHogScanner *self = (CpuHogScanner *) scanner;

  for (guint i = 0; i < scanner->n_workers; i++) {
    det_scratch_clear (&self->workers[i].pixels);
    det_scratch_clear (&self->workers[i].wanted);
    det_hog_fast_scratch_clear (&self->workers[i].fast);
    det_hog_exact_cache_clear (&self->workers[i].exact);
  }
  g_free (self->workers);
  det_hog_fast_model_clear (&self->fast);
  det_hog_exact_model_clear (&self->exact);
}

DetScanner *
det_cpu_hog_scanner_new (
    DetDevice *device, DetWindowModel *model, GError **error)
{
  static const DetTileScannerOps ops = { sizeof (DetPatch), det_hog_fast_cost,
    cut, scan, clear };
  DetHogRoutines routines = det_hog_routines (DET_CPU_DEVICE (device)->flags);
  CpuHogScanner *self =
      det_tile_scanner_new (sizeof *self, &ops, device, model);

  self->is_standard = det_hog_is_standard (det_hog_of (model));
  if (self->is_standard)
    det_hog_fast_model_init (&self->fast, model, routines);
  det_hog_exact_model_init (&self->exact, model, routines);
  self->workers = g_new0 (HogWorker, self->parent.n_workers);
  for (guint i = 0; i < self->parent.n_workers; i++)
    det_hog_fast_scratch_init (&self->workers[i].fast);
  return &self->parent.parent;
}
