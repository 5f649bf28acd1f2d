/* Does all the work when an inference is collected, one pass after another, so
 * one arena serves every frame in flight. */

#include "engine/base/integral.h"
#include "engine/cnn/runner.h"

#include <sys/mman.h>

#include "cpu/cnn/executor.h"
#include "cpu/cpu.h"

/* Enough work to be worth waking a thread for. */
#define CELLS_AT_ONCE 1024
#define HUGE_PAGE (2 << 20)

typedef struct {
  DetRunner parent;
  DetDevice *device;
  DetNetwork *network;
  DetExecutor *executor;
  float *arena;
  gsize arena_size; /* in bytes */
  DetOpenCells open_cells[DET_MAX_HEADS];
  GByteArray *marks;
  GArray **found; /* DetCandidate, for each worker */
  guint n_workers;
  gint n_found; /* by all of them; atomic */
} CpuRunner;

/* The cells of one head in one pass. */
typedef struct {
  CpuRunner *runner;
  const DetSelection *selection;
  const DetHead *head;
  const DetTensor *tensors;
  gint pass, first_place;
  gint columns, n_cells;
} SelectJob;

static const float *
part_at (const SelectJob *job, DetHeadPart part, gint pixel, gint anchor)
{
  const DetTensor *tensor = &job->tensors[part.tensor];

  return job->runner->arena + tensor->offset + (gssize) pixel * tensor->pitch +
      part.channel + (gssize) anchor * job->head->anchor_channels;
}

static DetCell
cell_at (const SelectJob *job, gint pixel, gint anchor)
{
  const DetHead *head = job->head;
  DetCell cell = { .box = part_at (job, head->box, pixel, anchor),
    .classes = part_at (job, head->classes, pixel, anchor),
    .column = pixel % job->columns,
    .row = pixel / job->columns,
    .anchor = anchor };

  if (head->objectness.tensor != DET_NO_TENSOR)
    cell.objectness = part_at (job, head->objectness, pixel, anchor);
  if (head->landmarks.tensor != DET_NO_TENSOR)
    cell.landmarks = part_at (job, head->landmarks, pixel, anchor);
  return cell;
}

static void
select_cells (gpointer data, guint index, guint worker)
{
  const SelectJob *job = data;
  const DetHead *head = job->head;
  CpuRunner *self = job->runner;
  GArray *found = self->found[worker];
  gint first = (gint) index * CELLS_AT_ONCE;
  gint end = MIN (first + CELLS_AT_ONCE, job->n_cells);
  guint before = found->len;

  if (g_atomic_int_get (&self->n_found) > DET_MAX_CANDIDATES)
    return;
  for (gint pixel = first; pixel < end; pixel++) {
    for (gint anchor = 0; anchor < head->n_anchors; anchor++) {
      DetCell cell = cell_at (job, pixel, anchor);
      DetCandidate candidate;

      g_assert (cell.classes);
      if (det_cell_select (
              &self->network->heads, head, &cell, job->selection, &candidate)) {
        candidate.pass = job->pass;
        candidate.place = job->first_place + pixel * head->n_anchors + anchor;
        g_array_append_val (found, candidate);
      }
    }
  }
  g_atomic_int_add (&self->n_found, found->len - before);
}

/* Looks only at objectness, or failing that at classes: the rest is not there
 * yet. */
static void
find_open_cells (const SelectJob *job, DetOpenCells *cells)
{
  const DetHeads *heads = &job->runner->network->heads;
  guint8 *marks =
      g_byte_array_set_size (job->runner->marks, job->n_cells)->data;

  for (gint pixel = 0; pixel < job->n_cells; pixel++) {
    marks[pixel] = FALSE;
    for (gint anchor = 0; anchor < job->head->n_anchors; anchor++) {
      DetCell cell = cell_at (job, pixel, anchor);
      DetCandidate unused;

      marks[pixel] |= cell.objectness
          ? det_cell_may_pass (heads, &cell, job->selection)
          : det_cell_classify (heads, &cell, job->selection, &unused);
    }
  }
  cells->size = (DetSize){ job->columns, job->n_cells / job->columns };
  det_integral_fill (cells->sums, marks, cells->size);
}

static void
turn_to_head (SelectJob *job, const DetHead *head)
{
  const DetTensor *boxes = &job->tensors[head->box.tensor];

  job->head = head;
  job->columns = boxes->width;
  job->n_cells = boxes->width * boxes->height;
}

/* Steps sweep through far more small pages than the TLB holds. Where the system
 * has no huge ones, they are only slower. */
static void
reserve_arena (CpuRunner *self, gsize size)
{
  if (size <= self->arena_size)
    return;
  g_aligned_free (self->arena);
  self->arena_size = (size + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
  self->arena = g_aligned_alloc (1, self->arena_size, HUGE_PAGE);
  madvise (self->arena, self->arena_size, MADV_HUGEPAGE);
  memset (self->arena, 0, self->arena_size);
}

static void
run_pass (CpuRunner *self, const DetInference *inference, gint index)
{
  const DetPass *pass = &inference->passes[index];
  const DetHeads *heads = &self->network->heads;
  SelectJob job = { .runner = self,
    .selection = &inference->selection,
    .tensors = pass->program->tensors,
    .pass = index };

  reserve_arena (self, pass->program->arena_values * sizeof (float));
  det_executor_run (
      self->executor, pass, &inference->frame->color, self->arena);

  if (det_executor_has_more (self->executor)) {
    for (gint i = 0; i < heads->n_heads; i++) {
      turn_to_head (&job, &heads->heads[i]);
      find_open_cells (&job, &self->open_cells[i]);
    }
    det_executor_finish (self->executor, self->open_cells);
  }

  for (gint i = 0; i < heads->n_heads; i++) {
    turn_to_head (&job, &heads->heads[i]);
    det_cpu_run (self->device, select_cells, &job,
        det_divide_up (job.n_cells, CELLS_AT_ONCE));
    job.first_place += job.n_cells * job.head->n_anchors;
  }
}

static DetInference *
inference_new (DetRunner *runner, GError **error)
{
  return g_new0 (DetInference, 1);
}

static void
inference_free (DetRunner *runner, DetInference *inference)
{
  g_free (inference);
}

static gboolean
runner_submit (DetRunner *runner, DetInference *inference, GError **error)
{
  return TRUE;
}

static gboolean
runner_collect (DetRunner *runner, DetInference *inference, GArray *candidates,
    GError **error)
{
  CpuRunner *self = (CpuRunner *) runner;

  self->n_found = 0;
  for (guint i = 0; i < self->n_workers; i++)
    g_array_set_size (self->found[i], 0);

  for (guint i = 0; i < inference->n_passes; i++) {
    run_pass (self, inference, (gint) i);
    if (self->n_found > DET_MAX_CANDIDATES) {
      g_set_error (error, DET_ERROR, DET_ERROR_LIMIT,
          "the network finds more than the limit of %d boxes in one frame",
          DET_MAX_CANDIDATES);
      return FALSE;
    }
  }
  for (guint i = 0; i < self->n_workers; i++)
    g_array_append_vals (candidates, self->found[i]->data, self->found[i]->len);
  return TRUE;
}

static void
runner_free (DetRunner *runner)
{
  CpuRunner *self = (CpuRunner *) runner;

  for (guint i = 0; i < self->n_workers; i++)
    g_array_unref (self->found[i]);
  g_free (self->found);
  for (guint i = 0; i < DET_MAX_HEADS; i++)
    g_array_unref (self->open_cells[i].sums);
  g_byte_array_unref (self->marks);
  g_aligned_free (self->arena);
  det_executor_free (self->executor);
  det_network_unref (self->network);
  det_device_unref (self->device);
  g_free (self);
}

DetRunner *
det_cpu_runner_new (DetDevice *device, DetNetwork *network, GError **error)
{
  static const DetRunnerOps ops = {
    .inference_new = inference_new,
    .submit = runner_submit,
    .collect = runner_collect,
    .inference_free = inference_free,
    .free = runner_free,
  };
  CpuRunner *self = g_new0 (CpuRunner, 1);

  self->parent.ops = &ops;
  self->device = det_device_ref (device);
  self->network = det_network_ref (network);
  self->executor = det_executor_new (device, network);
  self->n_workers = det_cpu_device_workers (device);
  self->found = g_new (GArray *, self->n_workers);
  for (guint i = 0; i < self->n_workers; i++)
    self->found[i] = g_array_new (FALSE, FALSE, sizeof (DetCandidate));
  for (guint i = 0; i < DET_MAX_HEADS; i++)
    self->open_cells[i].sums = g_array_new (FALSE, FALSE, sizeof (gint));
  self->marks = g_byte_array_new ();
  return &self->parent;
}
