#include "cpu/window/tile-scanner.h"

#include "engine/base/limits.h"

static DetScan *
scan_new (DetScanner *scanner, GError **error)
{
  return g_new0 (DetScan, 1);
}

static void
scan_free (DetScanner *scanner, DetScan *scan)
{
  g_free (scan);
}

static gboolean
scanner_submit (DetScanner *scanner, DetScan *scan, GError **error)
{
  return TRUE;
}

static void
scan_tile (gpointer data, guint index, guint worker)
{
  DetTileScanner *self = data;
  GArray *hits = self->hits[worker];
  guint before = hits->len;

  if (g_atomic_int_get (&self->n_hits) > DET_MAX_HITS)
    return;
  self->ops->scan (
      self, self->tiles->data + index * self->ops->tile_size, worker, hits);
  if (hits->len > before)
    g_atomic_int_add (&self->n_hits, hits->len - before);
}

static const DetPlan *
plan_due_windows (DetTileScanner *self)
{
  GArray *patches = self->due_plan.patches;

  det_cover_due_windows (self->cover, self->scan, self->model->window, patches);
  self->due_plan = *self->scan->plan;
  self->due_plan.patches = patches;
  self->due_plan.serial = 0;
  return &self->due_plan;
}

static gboolean
scanner_collect (
    DetScanner *scanner, DetScan *scan, GArray *hits, GError **error)
{
  DetTileScanner *self = (DetTileScanner *) scanner;

  self->scan = scan;
  self->plan = scan->look ? plan_due_windows (self) : scan->plan;
  if (scan->look || self->tiles_serial != self->plan->serial) {
    g_array_set_size (self->tiles, 0);
    self->ops->cut (self);
    self->tiles_serial = self->plan->serial;
  }

  self->n_hits = 0;
  for (guint i = 0; i < self->n_workers; i++)
    g_array_set_size (self->hits[i], 0);
  det_cpu_levels_prepare (self->levels, scan->frame, self->plan);
  det_cpu_run (self->device, scan_tile, self, self->tiles->len);

  if (self->n_hits > DET_MAX_HITS) {
    g_set_error (error, DET_ERROR, DET_ERROR_LIMIT,
        "the model finds more than the limit of %d hits in one frame",
        DET_MAX_HITS);
    return FALSE;
  }
  for (guint i = 0; i < self->n_workers; i++)
    g_array_append_vals (hits, self->hits[i]->data, self->hits[i]->len);
  return TRUE;
}

static void
scanner_free (DetScanner *scanner)
{
  DetTileScanner *self = (DetTileScanner *) scanner;

  self->ops->clear (self);
  for (guint i = 0; i < self->n_workers; i++)
    g_array_unref (self->hits[i]);
  g_free (self->hits);
  g_array_unref (self->tiles);
  g_array_unref (self->due_plan.patches);
  det_cover_free (self->cover);
  det_cpu_levels_free (self->levels);
  det_model_unref (&self->model->parent);
  det_device_unref (self->device);
  g_free (self);
}

gpointer
det_tile_scanner_new (gsize size, const DetTileScannerOps *ops,
    DetDevice *device, DetWindowModel *model)
{
  static const DetScannerOps scanner_ops = {
    .scan_new = scan_new,
    .submit = scanner_submit,
    .collect = scanner_collect,
    .scan_free = scan_free,
    .free = scanner_free,
  };
  DetTileScanner *self = g_malloc0 (size);

  self->parent.ops = &scanner_ops;
  self->ops = ops;
  self->device = det_device_ref (device);
  self->n_workers = det_cpu_device_workers (device);
  self->model = DET_WINDOW_MODEL (det_model_ref (&model->parent));
  self->levels = det_cpu_levels_new (device);
  self->tiles = g_array_new (FALSE, FALSE, ops->tile_size);
  self->due_plan.patches = g_array_new (FALSE, FALSE, sizeof (DetPatch));
  self->cover = det_cover_new (model->window, ops->cost);
  self->hits = g_new (GArray *, self->n_workers);
  for (guint i = 0; i < self->n_workers; i++)
    self->hits[i] = g_array_new (FALSE, FALSE, sizeof (DetHit));
  return self;
}
