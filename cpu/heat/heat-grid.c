/* The heat grid on the CPU, where the caller's nodes are the only copy. */

#include "engine/heat/heat-grid.h"

#include "cpu/cpu.h"

typedef struct {
  DetHeatGrid parent;
  DetSize size;
} CpuHeatGrid;

static gboolean
grid_load (DetHeatGrid *grid, const DetHeatNode *nodes, GError **error)
{
  return TRUE;
}

static void
fade (DetHeatNode *nodes, DetSize size, gdouble factor)
{
  for (gint i = 0; i < size.width * size.height; i++)
    for (gint quantity = 0; quantity < DET_HEAT_QUANTITIES; quantity++)
      nodes[i].amounts[quantity] =
          det_heat_fade (nodes[i].amounts[quantity], factor);
}

static void
scatter (DetHeatNode *nodes, DetSize size, const DetParticle *particle)
{
  for (gint tap = 0; tap < DET_HEAT_TAPS; tap++) {
    DetHeatNode *node = &nodes[det_heat_tap_node (particle, tap, size)];

    for (gint quantity = 0; quantity < DET_HEAT_QUANTITIES; quantity++)
      node->amounts[quantity] += det_heat_tap_share (particle, tap, quantity);
  }
}

static gboolean
grid_advance (DetHeatGrid *grid, const DetHeatStep *step, DetHeatNode *nodes,
    GError **error)
{
  CpuHeatGrid *self = (CpuHeatGrid *) grid;

  if (step->fade < 1)
    fade (nodes, self->size, step->fade);
  for (guint i = 0; i < step->n_particles; i++)
    scatter (nodes, self->size, &step->particles[i]);
  return TRUE;
}

static void
grid_free (DetHeatGrid *grid)
{
  g_free (grid);
}

DetHeatGrid *
det_cpu_heat_grid_new (
    DetDevice *device, gint columns, gint rows, GError **error)
{
  static const DetHeatGridOps ops = { grid_load, grid_advance, grid_free };
  CpuHeatGrid *self = g_new (CpuHeatGrid, 1);

  *self = (CpuHeatGrid){ { &ops }, { columns, rows } };
  return &self->parent;
}
