/* A step may take less time than waking a thread does. So the tiles of all
 * steps are one job for the pool, and a tile waits for the steps that its own
 * comes after. The pool hands out tiles in order, so those are under way. */

#include "cpu/cnn/executor.h"

#include "cpu/cnn/subnormals.h"
#include "cpu/cnn/tiling.h"
#include "cpu/cnn/weights.h"
#include "cpu/device.h"

/* About as long as a tile takes. After that, its thread may have no core. */
#define SPIN_MICROSECONDS 100

typedef struct {
  DetLayer layer;
  DetTiling tiling;
  guint first_tile; /* among those of all steps */
  gint unfinished; /* tiles; atomic */
} ScheduledStep;

struct DetExecutor {
  DetDevice *device;
  ScheduledStep *steps;
  guint n_steps;
  DetLayerWorker *workers;
  guint n_workers;
  GMutex lock;
  GCond step_ended;
};

static DetLayerFunction *const layer_functions[] = {
  [DET_STEP_STEM] = det_cpu_stem,
  [DET_STEP_DENSE] = det_cpu_dense,
  [DET_STEP_DEPTHWISE] = det_cpu_depthwise,
  [DET_STEP_DEPTH_POINT] = det_cpu_depth_point,
  [DET_STEP_POINT_DEPTH] = det_cpu_point_depth,
  [DET_STEP_MAX_POOL] = det_cpu_max_pool,
  [DET_STEP_COMBINE] = det_cpu_combine,
  [DET_STEP_ATTENTION] = det_cpu_attention,
};

static DetLayer
layer_of (const DetStep *step)
{
  DetLayer layer = { .step = step };
  gboolean fused =
      step->kind == DET_STEP_DEPTH_POINT || step->kind == DET_STEP_POINT_DEPTH;

  if (step->kind == DET_STEP_STEM)
    layer.dense = det_cpu_pack_dense (&step->dense, DET_COLORS);
  if (step->kind == DET_STEP_DENSE || fused)
    layer.dense = det_cpu_pack_dense (&step->dense, step->dense.inputs);
  if (step->kind == DET_STEP_DEPTHWISE || fused)
    layer.depthwise = det_cpu_pack_depthwise (&step->depthwise);
  return layer;
}

DetExecutor *
det_executor_new (DetDevice *device, const DetNetwork *network)
{
  DetExecutor *self = g_new0 (DetExecutor, 1);
  DetCpuFlags flags G_GNUC_UNUSED = DET_CPU_DEVICE (device)->flags;

  self->device = device;
  self->n_steps = network->n_steps;
  self->steps = g_new0 (ScheduledStep, self->n_steps);
  for (guint i = 0; i < self->n_steps; i++)
    self->steps[i].layer = layer_of (&network->steps[i]);

  self->n_workers = det_cpu_device_workers (device);
  self->workers = g_new (DetLayerWorker, self->n_workers);
  for (guint i = 0; i < self->n_workers; i++)
    self->workers[i] = (DetLayerWorker){
      .routines = DET_CPU_ROUTINES (&det_layer_routines, flags),
      .input_routines = DET_CPU_ROUTINES (&det_input_routines, flags),
    };
  g_mutex_init (&self->lock);
  g_cond_init (&self->step_ended);
  return self;
}

void
det_executor_free (DetExecutor *self)
{
  for (guint i = 0; i < self->n_steps; i++) {
    det_cpu_clear_packed (&self->steps[i].layer.dense);
    det_cpu_clear_packed (&self->steps[i].layer.depthwise);
  }
  for (guint i = 0; i < self->n_workers; i++)
    for (guint j = 0; j < G_N_ELEMENTS (self->workers[i].scratch); j++)
      det_scratch_clear (&self->workers[i].scratch[j]);
  g_cond_clear (&self->step_ended);
  g_mutex_clear (&self->lock);
  g_free (self->workers);
  g_free (self->steps);
  g_free (self);
}

static gboolean
has_ended (const ScheduledStep *step)
{
  return g_atomic_int_get (&step->unfinished) == 0;
}

static void
wait_for (DetExecutor *self, const ScheduledStep *step)
{
  if (has_ended (step))
    return;

  gint64 deadline = g_get_monotonic_time () + SPIN_MICROSECONDS;
  while (g_get_monotonic_time () < deadline)
    if (has_ended (step))
      return;

  g_mutex_lock (&self->lock);
  while (!has_ended (step))
    g_cond_wait (&self->step_ended, &self->lock);
  g_mutex_unlock (&self->lock);
}

static void
finish_tile (DetExecutor *self, ScheduledStep *step)
{
  if (g_atomic_int_dec_and_test (&step->unfinished)) {
    g_mutex_lock (&self->lock);
    g_cond_broadcast (&self->step_ended);
    g_mutex_unlock (&self->lock);
  }
}

static ScheduledStep *
step_of_tile (const DetExecutor *self, guint index)
{
  guint low = 0, high = self->n_steps;

  while (high - low > 1) {
    guint middle = (low + high) / 2;

    if (self->steps[middle].first_tile <= index)
      low = middle;
    else
      high = middle;
  }
  return &self->steps[low];
}

static void
run_tile (gpointer data, guint index, guint worker)
{
  DetExecutor *self = data;
  ScheduledStep *scheduled = step_of_tile (self, index);
  const DetStep *step = scheduled->layer.step;

  for (gint i = 0; i < step->n_after; i++)
    wait_for (self, &self->steps[step->after[i]]);

  DetFloatMode mode = det_flush_subnormals ();
  layer_functions[step->kind](&scheduled->layer,
      det_tiling_get (&scheduled->tiling, index - scheduled->first_tile),
      &self->workers[worker]);
  det_set_float_mode (mode);
  finish_tile (self, scheduled);
}

static DetView
view_of (const DetProgram *program, float *arena, gint tensor)
{
  return tensor == DET_NO_TENSOR
      ? (DetView){ 0 }
      : det_view_of_tensor (arena, &program->tensors[tensor]);
}

void
det_executor_run (DetExecutor *self, const DetPass *pass,
    const DetPicture *picture, float *arena)
{
  guint n_tiles = 0;

  for (guint i = 0; i < self->n_steps; i++) {
    ScheduledStep *scheduled = &self->steps[i];
    DetLayer *layer = &scheduled->layer;
    const DetStep *step = layer->step;

    layer->input = view_of (pass->program, arena, step->input);
    layer->addend = view_of (pass->program, arena, step->addend);
    layer->output = view_of (pass->program, arena, step->output);
    layer->second_output = view_of (pass->program, arena, step->second_output);
    layer->scaling = &pass->input;
    layer->picture = picture;

    scheduled->tiling = det_cpu_cut_layer (layer);
    scheduled->first_tile = n_tiles;
    scheduled->unfinished = (gint) scheduled->tiling.n_tiles;
    n_tiles += scheduled->tiling.n_tiles;
  }
  det_cpu_run (self->device, run_tile, self, n_tiles);
}
