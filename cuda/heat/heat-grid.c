/* The heat grid on a GPU. */

#include "engine/heat/heat-grid.h"

#include <string.h>

#include "cuda/device.h"
#include "cuda/memory.h"
#include "cuda/heat/heat.h"

typedef struct {
  DetHeatGrid parent;
  DetDevice *device;
  DetSize size;
  DetCudaStream stream;
  CUfunction fade_nodes, scatter_particles;
  DetCudaBuffer nodes, readback;
  DetCudaTable particles;
} CudaHeatGrid;

static gsize
node_bytes (const CudaHeatGrid *self)
{
  return sizeof (DetHeatNode) * self->size.width * self->size.height;
}

static gboolean
grid_load (DetHeatGrid *grid, const DetHeatNode *nodes, GError **error)
{
  CudaHeatGrid *self = (CudaHeatGrid *) grid;
  g_autoptr (DetCudaScope) scope = det_cuda_enter (self->device, error);

  return scope &&
      det_cuda_buffer_upload (
          &self->nodes, nodes, node_bytes (self), &self->stream, error);
}

static gboolean
launch (CudaHeatGrid *self, CUfunction kernel, gint threads,
    const DetHeatStep *step, GError **error)
{
  gint blocks = det_divide_up (threads, DET_HEAT_THREADS);

  return det_cuda_launch (&self->stream,
      (DetCudaLaunch){ kernel, blocks, DET_HEAT_THREADS, 0 },
      &(DetHeatArguments){ self->nodes.data, self->size, step->fade,
          self->particles.device.data, step->n_particles },
      error);
}

static gboolean
grid_advance (DetHeatGrid *grid, const DetHeatStep *step, DetHeatNode *nodes,
    GError **error)
{
  CudaHeatGrid *self = (CudaHeatGrid *) grid;
  g_autoptr (DetCudaScope) scope = det_cuda_enter (self->device, error);
  gint n_fading = step->fade < 1 ? self->size.width * self->size.height : 0;

  if (!scope ||
      !det_cuda_table_set (&self->particles, step->particles,
          step->n_particles * sizeof (DetParticle), &self->stream, error) ||
      !launch (self, self->fade_nodes, n_fading, step, error) ||
      !launch (self, self->scatter_particles, step->n_particles * DET_HEAT_TAPS,
          step, error) ||
      !DET_CU (error, cuMemcpyDtoHAsync, self->readback.data,
          det_cuda_address (self->nodes.data), node_bytes (self),
          self->stream.handle) ||
      !det_cuda_stream_wait (&self->stream, error))
    return FALSE;

  memcpy (nodes, self->readback.data, node_bytes (self));
  return TRUE;
}

static void
release_memory (CudaHeatGrid *self)
{
  G_GNUC_UNUSED g_autoptr (DetCudaScope) scope =
      det_cuda_enter (self->device, NULL);

  det_cuda_stream_clear (&self->stream);
  det_cuda_buffer_clear (&self->nodes);
  det_cuda_buffer_clear (&self->readback);
  det_cuda_table_clear (&self->particles);
}

static void
grid_free (DetHeatGrid *grid)
{
  CudaHeatGrid *self = (CudaHeatGrid *) grid;

  release_memory (self);
  det_device_unref (self->device);
  g_free (self);
}

DetHeatGrid *
det_cuda_heat_grid_new (
    DetDevice *device, gint columns, gint rows, GError **error)
{
  static const DetHeatGridOps ops = { grid_load, grid_advance, grid_free };
  g_autoptr (DetCudaScope) scope = det_cuda_enter (device, error);
  CudaHeatGrid *self = g_new0 (CudaHeatGrid, 1);

  self->parent.ops = &ops;
  self->device = det_device_ref (device);
  self->size = (DetSize){ columns, rows };
  if (scope && det_cuda_stream_init (&self->stream, error) &&
      det_cuda_find_kernel (
          device, det_heat_fatbin, "fade_nodes", &self->fade_nodes, error) &&
      det_cuda_find_kernel (device, det_heat_fatbin, "scatter_particles",
          &self->scatter_particles, error) &&
      det_cuda_buffer_reserve (&self->readback, DET_MEMORY_PINNED,
          node_bytes (self), &self->stream, error))
    return &self->parent;

  grid_free (&self->parent);
  return NULL;
}
