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
  DetCpuStep step;
  DetDemand demand;
  DetStepTiling tiling;
  guint first_tile; /* among those of all steps */
  gint unfinished; /* tiles; atomic */
} ScheduledStep;

struct DetExecutor {
  DetDevice *device;
  ScheduledStep *steps;
  guint n_steps;
  const DetOpenCells *open_cells; /* or NULL before they are known */
  DetStepWorker *workers;
  guint n_workers;
  GMutex lock;
  GCond step_ended;
};

static DetStepFunction *const step_functions[] = {
  [DET_STEP_STEM] = det_cpu_stem,
  [DET_STEP_DENSE] = det_cpu_dense,
  [DET_STEP_DEPTHWISE] = det_cpu_depthwise,
  [DET_STEP_DEPTH_POINT] = det_cpu_depth_point,
  [DET_STEP_POINT_DEPTH] = det_cpu_point_depth,
  [DET_STEP_MAX_POOL] = det_cpu_max_pool,
  [DET_STEP_COMBINE] = det_cpu_combine,
  [DET_STEP_ATTENTION] = det_cpu_attention,
};

static const DetStepRoutines *
choose_routines (DetCpuFlags flags)
{
#ifdef HAVE_AVX2
  if (flags & DET_CPU_AVX512)
    return &det_step_routines_avx512;
#endif
  return DET_CPU_ROUTINES (&det_step_routines, flags);
}

static DetCpuStep
pack_step (const DetStep *spec, gint group)
{
  DetCpuStep step = { .spec = spec };
  gboolean fused =
      spec->kind == DET_STEP_DEPTH_POINT || spec->kind == DET_STEP_POINT_DEPTH;

  if (spec->kind == DET_STEP_STEM)
    step.dense = det_cpu_pack_dense (&spec->dense, DET_COLORS, group);
  if (spec->kind == DET_STEP_DENSE || fused)
    step.dense = det_cpu_pack_dense (&spec->dense, spec->dense.inputs, group);
  if (spec->kind == DET_STEP_DEPTHWISE || fused)
    step.depthwise = det_cpu_pack_depthwise (&spec->depthwise, group);
  return step;
}

DetExecutor *
det_executor_new (DetDevice *device, const DetNetwork *network)
{
  DetExecutor *self = g_new0 (DetExecutor, 1);
  DetCpuFlags flags = DET_CPU_DEVICE (device)->flags;
  const DetStepRoutines *routines = choose_routines (flags);
  g_autofree DetDemand *demands = det_demands_new (network);

  self->device = device;
  self->n_steps = network->n_steps;
  self->steps = g_new0 (ScheduledStep, self->n_steps);
  for (guint i = 0; i < self->n_steps; i++) {
    self->steps[i].step =
        pack_step (&network->steps[i], routines->weight_group);
    self->steps[i].demand = demands[i];
  }

  self->n_workers = det_cpu_device_workers (device);
  self->workers = g_new (DetStepWorker, self->n_workers);
  for (guint i = 0; i < self->n_workers; i++)
    self->workers[i] = (DetStepWorker){
      .routines = routines,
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
    det_cpu_clear_packed (&self->steps[i].step.dense);
    det_cpu_clear_packed (&self->steps[i].step.depthwise);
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
has_ended (const ScheduledStep *scheduled)
{
  return g_atomic_int_get (&scheduled->unfinished) == 0;
}

static void
wait_for (DetExecutor *self, const ScheduledStep *scheduled)
{
  if (has_ended (scheduled))
    return;

  gint64 deadline = g_get_monotonic_time () + SPIN_MICROSECONDS;
  while (g_get_monotonic_time () < deadline)
    if (has_ended (scheduled))
      return;

  g_mutex_lock (&self->lock);
  while (!has_ended (scheduled))
    g_cond_wait (&self->step_ended, &self->lock);
  g_mutex_unlock (&self->lock);
}

static void
finish_tile (DetExecutor *self, ScheduledStep *scheduled)
{
  if (g_atomic_int_dec_and_test (&scheduled->unfinished)) {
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
run_part (
    const ScheduledStep *scheduled, DetStepTile part, DetStepWorker *worker)
{
  step_functions[scheduled->step.spec->kind](&scheduled->step, part, worker);
}

/* Runs the stretches of @tile's rows that are in demand, in whole blocks of
 * pixels. */
static void
run_near_open_cells (const ScheduledStep *scheduled, DetStepTile tile,
    const DetOpenCells *cells, DetStepWorker *worker)
{
  DetBox whole = tile.box;
  gint right = whole.x + whole.width;

  for (gint y = whole.y; y < whole.y + whole.height; y++) {
    for (gint x = whole.x; x < right; x++) {
      gint first = x;

      while (x < right &&
          det_open_cells_near (cells, x, y, scheduled->demand.margin))
        x = MIN (x + DET_BLOCK_PIXELS, right);
      tile.box = (DetBox){ first, y, x - first, 1 };
      if (x > first)
        run_part (scheduled, tile, worker);
    }
  }
}

static void
run_tile (gpointer data, guint index, guint worker)
{
  DetExecutor *self = data;
  ScheduledStep *scheduled = step_of_tile (self, index);
  const DetStep *spec = scheduled->step.spec;
  DetStepTile tile =
      det_tiling_get (&scheduled->tiling, index - scheduled->first_tile);

  for (gint i = 0; i < spec->n_after; i++)
    wait_for (self, &self->steps[spec->after[i]]);

  DetFloatMode mode = det_flush_subnormals ();
  if (self->open_cells)
    run_near_open_cells (scheduled, tile,
        &self->open_cells[scheduled->demand.head], &self->workers[worker]);
  else
    run_part (scheduled, tile, &self->workers[worker]);
  det_set_float_mode (mode);
  finish_tile (self, scheduled);
}

static DetTensorView
view_of (const DetProgram *program, float *arena, gint tensor)
{
  return tensor == DET_NO_TENSOR
      ? (DetTensorView){ 0 }
      : det_view_of_tensor (arena, &program->tensors[tensor]);
}

static void
run_steps (DetExecutor *self, const DetOpenCells *open_cells)
{
  guint n_tiles = 0;

  self->open_cells = open_cells;
  for (guint i = 0; i < self->n_steps; i++) {
    ScheduledStep *scheduled = &self->steps[i];
    gboolean is_due = (scheduled->demand.head == DET_EVERYWHERE) == !open_cells;

    scheduled->first_tile = n_tiles;
    scheduled->unfinished = is_due ? (gint) scheduled->tiling.n_tiles : 0;
    n_tiles += scheduled->unfinished;
  }
  det_cpu_run (self->device, run_tile, self, n_tiles);
}

void
det_executor_run (DetExecutor *self, const DetPass *pass,
    const DetPicture *picture, float *arena)
{
  for (guint i = 0; i < self->n_steps; i++) {
    ScheduledStep *scheduled = &self->steps[i];
    DetCpuStep *step = &scheduled->step;
    const DetStep *spec = step->spec;

    step->input = view_of (pass->program, arena, spec->input);
    step->addend = view_of (pass->program, arena, spec->addend);
    step->output = view_of (pass->program, arena, spec->output);
    step->second_output = view_of (pass->program, arena, spec->second_output);
    step->scaling = &pass->input;
    step->picture = picture;

    scheduled->tiling = det_cpu_cut_step (step, self->n_workers);
  }
  run_steps (self, NULL);
}

gboolean
det_executor_has_more (const DetExecutor *self)
{
  for (guint i = 0; i < self->n_steps; i++)
    if (self->steps[i].demand.head != DET_EVERYWHERE)
      return TRUE;
  return FALSE;
}

void
det_executor_finish (DetExecutor *self, const DetOpenCells *cells)
{
  run_steps (self, cells);
}
