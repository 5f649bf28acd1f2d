#include "cuda/cascade/program.h"

#include "cuda/cascade/chunks.h"
#include "cuda/cascade/generator.h"
#include "cuda/cascade/integers.h"
#include "cuda/cascade/shape.h"
#include "cuda/cascade/stage-order.h"
#include "engine/base/lock.h"
#include "engine/base/log.h"

#define KERNEL_NAME "scan_tiles"

/* On average; with fewer, the finals are faster than the queues. */
#define LEAST_BUSY_LANES 8

/* The lock also guards the reference counts. */
static GList *programs;
G_LOCK_DEFINE_STATIC (programs);

static gboolean
has_trees (const DetCascade *cascade)
{
  for (gint i = 0; i < cascade->n_stages; i++) {
    if (cascade->stages[i].n_nodes > cascade->stages[i].n_trees)
      return TRUE;
  }
  return FALSE;
}

static gboolean
upload_tables (DetCudaProgram *self, const DetChunks *chunks,
    DetCudaStream *stream, GError **error)
{
  const DetCascade *cascade = self->ordered;
  DetCudaBuffer *tables = self->tables;

  if (!det_cuda_buffer_upload (&tables[0], cascade->stages,
          cascade->n_stages * sizeof *cascade->stages, stream, error) ||
      !det_cuda_buffer_upload (&tables[1], self->nodes,
          cascade->n_nodes * sizeof *self->nodes, stream, error))
    return FALSE;
  if (chunks &&
      (!det_cuda_buffer_upload (&tables[2], chunks->chunks->data,
           chunks->chunks->len * sizeof (DetChunk), stream, error) ||
          !det_cuda_buffer_upload (&tables[3], chunks->stages,
              cascade->n_stages * sizeof *chunks->stages, stream, error)))
    return FALSE;

  self->cascade.stages = tables[0].data;
  self->cascade.nodes = tables[1].data;
  self->cascade.chunks = tables[2].data;
  self->cascade.chunked_stages = tables[3].data;
  return TRUE;
}

/* Allows the device's maximum, as other models use the same kernel. */
static gboolean
allow_shared_memory (DetCudaProgram *self, CUfunction kernel, GError **error)
{
  return DET_CU (error, cuFuncSetAttribute, kernel,
      CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
      DET_CUDA_DEVICE (self->device)->shared_per_block);
}

static gboolean
prepare (DetCudaProgram *self, DetCudaStream *stream, GError **error)
{
  const DetCascade *cascade = self->ordered;
  g_autoptr (DetChunks) chunks = NULL;

  self->tile_is_shared = det_tile_shape_choose (
      DET_CUDA_DEVICE (self->device), self->model, &self->shape);
  DetIntegralLayout layout = det_tile_shape_layout (&self->shape);
  self->nodes = det_cascade_place (cascade, &layout);

  if (self->tile_is_shared && det_cascade_has_integer_features (cascade)) {
    self->generated_stages = det_count_stages_to_generate (cascade);
    chunks = det_chunks_new (cascade, self->nodes);
  }

  gint chained = det_count_chained_stages (cascade);
  self->cascade = (DetDeviceCascade){
    .window = self->model->window,
    .is_lbp = cascade->is_lbp,
    .has_tilted = cascade->has_tilted,
    .branches = chained < cascade->n_stages,
    .has_trees = has_trees (cascade),
    .doubt = det_margin_doubt (cascade),
    .least_lanes = chunks ? LEAST_BUSY_LANES : 0,
    .n_queued =
        chunks ? MIN (chained, MAX (self->generated_stages, 1)) : chained,
  };

  return upload_tables (self, chunks, stream, error) &&
      det_cuda_find_kernel (self->device,
          self->tile_is_shared ? det_cascade_shared_fatbin
                               : det_cascade_global_fatbin,
          KERNEL_NAME, &self->kernel, error) &&
      (!self->tile_is_shared ||
          allow_shared_memory (self, self->kernel, error));
}

static void
program_free (DetCudaProgram *self)
{
  g_clear_pointer (&self->tuner, g_thread_join);
  if (self->generated)
    DET_CU (NULL, cuModuleUnload, self->generated);
  for (guint i = 0; i < G_N_ELEMENTS (self->tables); i++)
    det_cuda_buffer_clear (&self->tables[i]);
  g_mutex_clear (&self->lock);
  det_model_unref (&self->model->parent);
  g_free (self->ordered);
  g_free (self->nodes);
  g_free (self);
}

DetCudaProgram *
det_cuda_program_get (DetDevice *device, DetWindowModel *model,
    DetCudaStream *stream, GError **error)
{
  DET_HOLD (&G_LOCK_NAME (programs));
  DetCudaProgram *self;

  for (GList *link = programs; link; link = link->next) {
    self = link->data;
    if (self->device == device &&
        g_str_equal (self->model->parent.digest, model->parent.digest)) {
      self->references++;
      return self;
    }
  }

  self = g_new (DetCudaProgram, 1);
  *self = (DetCudaProgram){ .device = device,
    .model = DET_WINDOW_MODEL (det_model_ref (&model->parent)),
    .ordered = det_cascade_reorder (det_cascade_of (model)),
    .references = 1 };
  g_mutex_init (&self->lock);
  if (!prepare (self, stream, error)) {
    program_free (self);
    return NULL;
  }
  programs = g_list_prepend (programs, self);
  return self;
}

void
det_cuda_program_unref (DetCudaProgram *self)
{
  G_LOCK (programs);
  gboolean was_last = --self->references == 0;
  if (was_last)
    programs = g_list_remove (programs, self);
  G_UNLOCK (programs);

  if (was_last)
    program_free (self);
}

CUfunction
det_cuda_program_kernel (DetCudaProgram *self)
{
  return g_atomic_pointer_get (&self->kernel);
}

static gpointer
compile (gpointer data)
{
  DetCudaProgram *self = data;
  g_autoptr (GError) error = NULL;
  g_autoptr (DetCudaScope) scope = det_cuda_enter (self->device, &error);
  DetCascadeArguments constants = { .cascade = self->cascade,
    .shape = self->shape };
  g_autofree gchar *ptx =
      det_generate_kernel (DET_CUDA_DEVICE (self->device)->compute_major,
          &constants, self->ordered, self->nodes, self->generated_stages);
  CUfunction kernel;

  if (scope && DET_CU (&error, cuModuleLoadData, &self->generated, ptx) &&
      DET_CU (
          &error, cuModuleGetFunction, &kernel, self->generated, KERNEL_NAME) &&
      allow_shared_memory (self, kernel, &error))
    g_atomic_pointer_set (&self->kernel, kernel);
  else
    DET_WARNING (DET_LOG_DRIVER,
        "staying with the slower table-driven cascade kernel: %s",
        error->message);
  return NULL;
}

void
det_cuda_program_tune (DetCudaProgram *self, gboolean wait)
{
  DET_HOLD (&self->lock);

  if (!self->tuning_began && self->generated_stages > 0 &&
      g_strcmp0 (g_getenv ("GST_DETECT_PTX"), "off") != 0)
    self->tuner = g_thread_try_new ("detect-ptx", compile, self, NULL);
  self->tuning_began = TRUE;
  if (wait)
    g_clear_pointer (&self->tuner, g_thread_join);
}
