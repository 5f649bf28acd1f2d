#include "cpu/cascade/sieve.h"

#include <string.h>

#include "cpu/cascade/sieve-routines.h"
#include "cpu/pixels.h"
#include "cpu/scratch.h"

#define MAX_WINDOWS (DET_TILE_COLUMNS * DET_TILE_HEIGHT)
#define MAX_GROUPS (MAX_WINDOWS / DET_GROUP_SIZE)

typedef struct {
  DetScratch pixels, deviations, branches;
  DetScratch sums[2]; /* by step, so that the first row of each stays zero */
} SieveWorker;

struct DetSieve {
  const DetWindowModel *model;
  DetSieveRoutines routines;
  DetSieveModel steps[2];
  /* In a stage tree, for each stage that a failure leads to, the number of the
   * set of windows that wait for it. The accepted ones gather in set 0. */
  gint *branch_of_stage;
  gint n_branches;
  guint n_workers;
  SieveWorker workers[];
};

/* One tile on its way through the stages. */
typedef struct {
  const DetSieveModel *model;
  DetStageRoutine routine;
  guint16 *sums;
  gint16 *deviations;
  gint rows;
} Pass;

DetSieve *
det_sieve_new (const DetWindowModel *model, DetCpuFlags flags, guint workers)
{
  const DetCascade *cascade = det_cascade_of (model);

  if (!det_sieve_suits (model))
    return NULL;

  DetSieve *self = g_malloc0 (sizeof *self + workers * sizeof (SieveWorker));
  self->model = model;
  self->routines = det_sieve_routines (flags);
  self->n_workers = workers;
  for (gint step = 1; step <= 2; step++)
    det_sieve_model_init (&self->steps[step - 1], model, step);

  self->branch_of_stage = g_new0 (gint, cascade->n_stages);
  for (gint i = 0; i < cascade->n_stages; i++) {
    gint target = cascade->stages[i].on_fail;

    if (target >= 0 && !self->branch_of_stage[target])
      self->branch_of_stage[target] = ++self->n_branches;
  }
  return self;
}

void
det_sieve_free (DetSieve *self)
{
  for (SieveWorker *w = self->workers; w < self->workers + self->n_workers;
       w++) {
    det_scratch_clear (&w->pixels);
    det_scratch_clear (&w->deviations);
    det_scratch_clear (&w->branches);
    det_scratch_clear (&w->sums[0]);
    det_scratch_clear (&w->sums[1]);
  }
  det_sieve_model_clear (&self->steps[0]);
  det_sieve_model_clear (&self->steps[1]);
  g_free (self->branch_of_stage);
  g_free (self);
}

/* Covers @set with as few groups as can be: each starts at a window of it. A
 * row with windows left queues again, as a loop over each would mispredict. */
static gint
form_groups (const Pass *pass, const DetWindowSet *set, DetSieveGroup *groups)
{
  gint row_entries = pass->model->layout.step * pass->model->layout.pitch;
  guint64 rests[MAX_GROUPS + 1];
  gint rows[MAX_GROUPS + 1], count = 0;

  for (gint row = 0; row < pass->rows; row++) {
    rows[count] = row;
    rests[count] = set->rows[row];
    count += rests[count] != 0;
  }
  for (gint i = 0; i < count; i++) {
    gint row = rows[i], column = __builtin_ctzll (rests[i]);
    guint64 rest = rests[i] & (G_MAXUINT64 << DET_GROUP_SIZE) << column;

    groups[i] = (DetSieveGroup){ row * row_entries + column,
      row * DET_TILE_COLUMNS + column };
    rows[count] = row;
    rests[count] = rest;
    count += rest != 0;
  }
  return count;
}

/* Returns FALSE if @set was empty. */
static gboolean
run_stage (const Pass *pass, gint stage, DetWindowSet *set)
{
  DetSieveGroup groups[MAX_GROUPS];
  guint16 failed[MAX_GROUPS];
  gint count = form_groups (pass, set, groups);

  pass->routine (&pass->model->stages[stage],
      &(DetSieveGroups){ pass->sums, pass->deviations, groups, count }, failed);
  for (gint i = 0; i < count; i++)
    set->rows[groups[i].window / DET_TILE_COLUMNS] &=
        ~((guint64) failed[i] << groups[i].window % DET_TILE_COLUMNS);
  return count > 0;
}

static void
add_set (DetWindowSet *to, const DetWindowSet *from)
{
  for (gint row = 0; row < DET_TILE_HEIGHT; row++)
    to->rows[row] |= from->rows[row];
}

/* The sieve is never sure that a window passes, so it sends all of them down
 * the branch for a failure too. */
static void
run_stage_tree (const DetSieve *self, const Pass *pass, SieveWorker *worker,
    DetWindowSet *set)
{
  const DetCascade *cascade = det_cascade_of (self->model);
  gsize size = (self->n_branches + 1) * sizeof (DetWindowSet);
  DetWindowSet *waiting = det_scratch_reserve (&worker->branches, size);

  memset (waiting, 0, size);
  for (gint i = 0; i < cascade->n_stages; i++) {
    const DetCascadeStage *stage = &cascade->stages[i];

    if (self->branch_of_stage[i])
      add_set (set, &waiting[self->branch_of_stage[i]]);
    if (stage->on_fail >= 0)
      add_set (&waiting[self->branch_of_stage[stage->on_fail]], set);
    run_stage (pass, i, set);
    if (stage->on_pass == DET_STAGE_ACCEPT) {
      add_set (&waiting[0], set);
      *set = (DetWindowSet){ 0 };
    }
  }
  *set = waiting[0];
}

static const guint8 *
copy_pixels (SieveWorker *worker, const DetPlane *pixels)
{
  guint8 *copy = det_scratch_reserve (
      &worker->pixels, (gsize) DET_SIEVE_STRIDE * pixels->height);

  for (gint y = 0; y < pixels->height; y++)
    memcpy (
        copy + y * DET_SIEVE_STRIDE, det_plane_row (pixels, y), pixels->width);
  return copy;
}

/* Returns FALSE if no window is left. */
static gboolean
drop_flat_windows (const DetSieve *self, const Pass *pass, const guint8 *pixels,
    gint columns, DetWindowSet *set)
{
  DetWindowSet textured;
  guint64 any = 0;

  self->routines.measure (&pass->model->layout, pixels,
      (DetSize){ columns, pass->rows }, pass->deviations, &textured);
  for (gint row = 0; row < pass->rows; row++)
    any |= set->rows[row] &= textured.rows[row];
  return any != 0;
}

void
det_sieve_run (DetSieve *self, const DetPatch *windows, const DetPlane *pixels,
    guint worker_index, DetWindowSet *set)
{
  const DetCascade *cascade = det_cascade_of (self->model);
  const DetSieveModel *model = &self->steps[windows->step_x - 1];
  SieveWorker *worker = &self->workers[worker_index];
  const guint8 *copy = copy_pixels (worker, pixels);
  DetSize size = { pixels->width, pixels->height };
  gsize entries = (gsize) model->layout.plane * (cascade->has_tilted ? 4 : 2);
  /* A group may hang over the end of the last row. */
  const Pass pass = {
    .model = model,
    .routine =
        cascade->is_lbp ? self->routines.lbp_stage : self->routines.haar_stage,
    .sums = det_scratch_reserve (&worker->sums[windows->step_x - 1],
        sizeof (guint16) * (entries + DET_GROUP_SIZE)),
    .deviations = det_scratch_reserve (
        &worker->deviations, sizeof (gint16) * (MAX_WINDOWS + DET_GROUP_SIZE)),
    .rows = windows->rows,
  };

  if (!cascade->is_lbp &&
      !drop_flat_windows (self, &pass, copy, windows->columns, set))
    return;
  self->routines.integrate (&model->layout, copy, size, pass.sums);
  if (cascade->has_tilted)
    self->routines.integrate_tilted (&model->layout, size, pass.sums);

  if (self->n_branches > 0) {
    run_stage_tree (self, &pass, worker, set);
    return;
  }
  for (gint i = 0; i < cascade->n_stages; i++)
    if (!run_stage (&pass, i, set))
      break;
}
