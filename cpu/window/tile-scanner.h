/* What the CPU's scanners have in common: they cut a plan into tiles, which the
 * workers scan when a scan is collected. */

#pragma once

#include "cpu/window/due-patches.h"
#include "cpu/window/levels.h"

typedef struct DetTileScanner DetTileScanner;

typedef struct {
  gsize tile_size;
  DetPatchCost cost;
  /* Fills `tiles`, which is empty, from `plan`. */
  void (*cut) (DetTileScanner *scanner);
  /* Appends the DetHits of one tile. */
  void (*scan) (
      DetTileScanner *scanner, gconstpointer tile, guint worker, GArray *hits);
  void (*clear) (DetTileScanner *scanner);
} DetTileScannerOps;

struct DetTileScanner {
  DetScanner parent;
  const DetTileScannerOps *ops;
  DetDevice *device;
  guint n_workers;
  DetWindowModel *model;
  DetCpuLevels *levels;
  const DetScan *scan; /* that is being done */
  const DetPlan *plan; /* its own, or what is due of that */
  GArray *tiles;

  /*< private >*/
  guint64 tiles_serial;
  DetPlan due_plan; /* only its patches are its own */
  DetCover *cover;
  GArray **hits; /* one a worker */
  gint n_hits;
};

/* Returns @size bytes that begin with a DetTileScanner; the rest is zero. */
gpointer det_tile_scanner_new (gsize size, const DetTileScannerOps *ops,
    DetDevice *device, DetWindowModel *model);
