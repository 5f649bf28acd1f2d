/* What the scanners on a GPU share: lanes, levels and the lists of hits. */

#pragma once

#include "cuda/device.h"
#include "cuda/window/hit-list.h"
#include "cuda/resizer.h"
#include "engine/window/scanner.h"

typedef struct DetCudaScanner DetCudaScanner;

/* A stream with the large memory that its scans use one after the other. */
typedef struct {
  DetCudaStream stream;
  DetCudaBuffer base, atlas;
  DetCudaBuffer scratch; /* the subclass's */
} DetCudaLane;

/* One frame's scan, with its levels queued already. */
typedef struct {
  const DetPlan *plan;
  const DetPlane *levels; /* valid for those that have a patch */
  DetCudaLane *lane;
  DetCudaTable *jobs; /* the subclass's */
  DetHitOutput output;
} DetCudaScan;

typedef struct {
  /* Queues the kernels that end in `output.confirmed`. Calls never overlap. */
  gboolean (*queue) (
      DetCudaScanner *scanner, const DetCudaScan *scan, GError **error);
  void (*settle) (DetCudaScanner *scanner); /* optional */
  /* Frees the subclass's members, once nothing is in flight. */
  void (*clear) (DetCudaScanner *scanner);
} DetCudaScannerClass;

struct DetCudaScanner {
  DetScanner parent;
  const DetCudaScannerClass *klass;
  DetDevice *device;
  DetWindowModel *model;
  DetCudaLane *lanes;

  /*< private >*/
  guint n_lanes;
  GMutex lock; /* a collect queues too, after an overflow */
  GArray *levels; /* DetPlane */

  guint next_lane;
  guint hit_capacity;
};

/* Frames on different lanes overlap on the GPU, at the price of their memory.
 * @scanner is zeroed memory from g_malloc(); after a failure too, it is freed
 * through its ops. */
gboolean det_cuda_scanner_init (DetCudaScanner *scanner,
    const DetCudaScannerClass *klass, DetDevice *device, DetWindowModel *model,
    guint n_lanes, GError **error);
