/* Finds where a video changes, from the means of square cells, on the device
 * that holds its frames. A scan can follow a look there without waiting for it.
 */

#pragma once

#include "engine/device/frame.h"
#include "engine/device/watch-math.h"

/* A back end's state for one frame in flight begins with this. What is
 * submitted stays as it is until it is collected. */
typedef struct {
  DetFrame *frame;
  /* In pixels a side. This and the frame's size may change only `afresh`. */
  gint cell;
  gboolean afresh; /* earlier frames are forgotten, and all grids are new */
  gboolean is_odd; /* see det_tile_is_due() */
  const DetWatchedGrid *grids;
  const DetCellSpan *spans;
  gint n_grids, n_spans, n_tiles; /* none is 0 */

  /* Zeroed by the caller. Known once it is collected, or sooner if `due` is
   * set. */
  guint n_due; /* windows */
  const guint8 *due; /* 1 or 0 for each tile */
} DetLook;

/* One thread submits and one, maybe another, collects. */
typedef struct {
  DetLook *(*look_new) (DetWatcher *watcher, GError **error);
  gboolean (*submit) (DetWatcher *watcher, DetLook *look, GError **error);
  /* Waits. It may be called again. */
  gboolean (*collect) (DetWatcher *watcher, DetLook *look, GError **error);
  /* Waits if it was not collected. */
  void (*look_free) (DetWatcher *watcher, DetLook *look);
  void (*free) (DetWatcher *watcher);
} DetWatcherOps;

struct DetWatcher {
  const DetWatcherOps *ops;
};

static inline DetSize
det_look_cells (const DetLook *look)
{
  return (DetSize){ det_divide_up (look->frame->gray.width, look->cell),
    det_divide_up (look->frame->gray.height, look->cell) };
}
