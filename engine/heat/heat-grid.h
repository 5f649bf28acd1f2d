/* Mass and momentum on a grid of nodes, summed on any device. */

#pragma once

#include "engine/device/device.h"
#include "engine/heat/heat-math.h"

#define DET_MAX_HEAT_SIDE 512

/* One frame's change. */
typedef struct {
  gdouble fade; /* what there is already is first multiplied by this, 0 to 1 */
  const DetParticle *particles;
  guint n_particles;
} DetHeatStep;

/* The caller keeps a copy of the nodes, row by row, which therefore outlives a
 * device that fails. A new grid is loaded first. One thread at a time uses it.
 */
typedef struct {
  /* Makes the grid equal to @nodes. */
  gboolean (*load) (
      DetHeatGrid *grid, const DetHeatNode *nodes, GError **error);
  /* Applies @step to the grid and to @nodes, which equal it. Waits for that.
   * On failure @nodes are as they were. */
  gboolean (*advance) (DetHeatGrid *grid, const DetHeatStep *step,
      DetHeatNode *nodes, GError **error);
  void (*free) (DetHeatGrid *grid);
} DetHeatGridOps;

struct DetHeatGrid {
  const DetHeatGridOps *ops;
};
