/* What the scanners on a GPU share: lanes, levels and the lists of hits. */

#pragma once

#include "cuda/device.h"
#include "cuda/window/hit-list.h"
#include "cuda/resizer.h"
#include "cuda/watch.h"
#include "cuda/sequence.h"
#include "cuda/window/lanes.h"
#include "engine/window/scanner.h"

typedef struct DetCudaScanner DetCudaScanner;

/* One frame's scan, whose levels are made before the rest of its sequence. */
typedef struct {
  const DetPlan *plan;
  const DetPlane *levels; /* valid for those that have a patch */
  DetCudaLane *lane;
  const DetLook *look; /* or NULL, as is then the next */
  const guint8 *due;
  DetCudaSequence *sequence;
  DetCudaTable *jobs, *tiles; /* the subclass's */
  gboolean repeats_plan; /* for which those were last set */
  DetHitOutput output;
} DetCudaScan;

typedef struct {
  /* Sets up the model's tables, with the help of @stream. */
  gboolean (*prepare) (
      DetCudaScanner *scanner, DetCudaStream *stream, GError **error);
  /* Adds the kernels that end in `output.confirmed`. Calls never overlap. */
  gboolean (*queue) (
      DetCudaScanner *scanner, const DetCudaScan *scan, GError **error);
  void (*settle) (DetCudaScanner *scanner); /* optional */
  /* Frees the subclass's members, once nothing is in flight. */
  void (*clear) (DetCudaScanner *scanner);
  guint n_lanes; /* that it may use */
} DetCudaScannerClass;

struct DetCudaScanner {
  DetScanner parent;
  const DetCudaScannerClass *klass;
  DetDevice *device;
  DetWindowModel *model;

  /*< private >*/
  DetCudaLanes *lanes;
  GMutex lock; /* a collect queues too, after an overflow */
  GArray *levels; /* DetPlane */
  guint hit_capacity;
  gint was_still; /* atomic: nothing was due in the last scan */
};

/* Takes @scanner, which is from g_malloc0(), and frees it on failure. */
DetScanner *det_cuda_scanner_init (DetCudaScanner *scanner,
    const DetCudaScannerClass *klass, DetDevice *device, DetWindowModel *model,
    GError **error);

static inline DetDueWindows
det_cuda_scan_due_windows (const DetCudaScan *scan, guint patch)
{
  return scan->look ? (DetDueWindows){ scan->look->grids[patch], 0 }
                    : (DetDueWindows){ 0 };
}
