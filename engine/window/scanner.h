/* What a back end is asked to scan, and the interface that scans it. */

#pragma once

#include "engine/device/watcher.h"
#include "engine/window/window-model.h"

typedef struct {
  DetBox source; /* the part of the base that is resized to this level */
  DetSize size;
  gdouble scale; /* source pixels per level pixel, for the boxes */
  DetSize box; /* a hit's size in the source */
  guint area; /* which of the searched areas it belongs to */
} DetLevel;

/* No window is in two patches. A cascade's patches have one step, 1 or 2, on
 * both axes; their windows lie inside the level, and OpenCV's skip rule starts
 * afresh in each row of a patch. HOG's have steps that are multiples of the
 * block stride, and pixels outside the level are mirrored. */
typedef struct {
  DetSize base; /* the frame is first resized to this, unless it is its size */
  GArray *levels; /* DetLevel */
  GArray *patches; /* DetPatch, by level; a scanner gets some, none empty */
  gdouble hit_threshold;
  /* Above 0, and the same for two plans only if all the above is, so that a
   * back end can keep what it derived. */
  guint64 serial;
} DetPlan;

/* The pixels of @level if @frame has them already, else NULL. */
static inline const DetPlane *
det_plan_find_level (
    const DetPlan *plan, const DetLevel *level, const DetFrame *frame)
{
  const DetPlane *gray = &frame->gray;

  if (plan->base.width != gray->width || plan->base.height != gray->height ||
      level->source.width != gray->width ||
      level->source.height != gray->height)
    return NULL;
  return det_frame_find_level (frame, level->size.width, level->size.height);
}

/* A back end's state for one frame in flight begins with this. The frame, which
 * is on the scanner's device, and the plan stay as they are until it is
 * collected. */
typedef struct {
  DetFrame *frame;
  const DetPlan *plan;
  /* NULL, or a submitted look with a grid for each patch. Then only the windows
   * of its due tiles need be scanned, and a cascade's skip rule starts afresh
   * after any other. */
  DetLook *look;
} DetScan;

/* One thread submits and one, maybe another, collects, in the same order. */
typedef struct {
  DetScan *(*scan_new) (DetScanner *scanner, GError **error);
  gboolean (*submit) (DetScanner *scanner, DetScan *scan, GError **error);
  /* Waits, and appends every DetHit in any order. More than DET_MAX_HITS are a
   * DET_ERROR_LIMIT. */
  gboolean (*collect) (
      DetScanner *scanner, DetScan *scan, GArray *hits, GError **error);
  /* Waits if it was not collected. */
  void (*scan_free) (DetScanner *scanner, DetScan *scan);
  /* Optional: waits for what is tuned in the background, for benchmarks. */
  void (*settle) (DetScanner *scanner);
  void (*free) (DetScanner *scanner);
} DetScannerOps;

struct DetScanner {
  const DetScannerOps *ops;
};
