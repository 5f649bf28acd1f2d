/* Spreads a frame's passes over the device's graphs, and gathers what they
 * find. */

#include "cuda/cnn/graph-pool.h"
#include "cuda/device.h"

/* For each pass. A list that overflows grows, and the pass is run again. */
#define FIRST_CAPACITY 512

typedef struct {
  DetRunner parent;
  DetDevice *device;
  DetGraphPool *pool;
} CudaRunner;

typedef struct {
  DetCudaGraph *graph; /* while it runs there */
  DetCudaEvent done;
  DetCandidateList *list; /* pinned */
  guint capacity;
} RunningPass;

typedef struct {
  DetInference parent;
  GArray *passes; /* RunningPass; never shrinks */
} CudaInference;

static gboolean
reserve_list (RunningPass *pass, guint capacity, GError **error)
{
  if (pass->list && pass->capacity >= capacity)
    return TRUE;
  if (pass->list)
    det_cuda_free (DET_MEMORY_PINNED, pass->list);
  pass->list = det_cuda_alloc (DET_MEMORY_PINNED,
      sizeof (DetCandidateList) + capacity * sizeof (DetCandidate), error);
  pass->capacity = capacity;
  return pass->list != NULL;
}

static gboolean
start_pass (CudaRunner *self, CudaInference *inference, guint index,
    guint capacity, GError **error)
{
  RunningPass *pass = &g_array_index (inference->passes, RunningPass, index);

  if ((!pass->done.handle && !det_cuda_event_init (&pass->done, error)) ||
      !reserve_list (pass, capacity, error))
    return FALSE;
  if (!pass->graph)
    pass->graph = det_graph_pool_take (
        self->pool, &inference->parent.passes[index], error);
  return pass->graph &&
      det_cuda_graph_queue (pass->graph, &inference->parent, index, pass->list,
          pass->capacity, &pass->done, error);
}

/* Makes sure that nothing reads the frame any more. */
static void
abandon_passes (CudaRunner *self, CudaInference *inference)
{
  for (guint i = 0; i < inference->passes->len; i++) {
    RunningPass *pass = &g_array_index (inference->passes, RunningPass, i);

    if (pass->graph) {
      det_cuda_graph_drain (pass->graph);
      det_graph_pool_return (self->pool, g_steal_pointer (&pass->graph));
    }
  }
}

static gboolean
runner_submit (DetRunner *runner, DetInference *inference, GError **error)
{
  CudaRunner *self = (CudaRunner *) runner;
  CudaInference *own = (CudaInference *) inference;
  g_autoptr (DetCudaScope) scope = det_cuda_enter (self->device, error);
  gboolean ok = scope != NULL;

  g_array_set_size (own->passes, MAX (own->passes->len, inference->n_passes));
  for (guint i = 0; ok && i < inference->n_passes; i++)
    ok = start_pass (self, own, i, FIRST_CAPACITY, error);
  if (!ok)
    abandon_passes (self, own);
  return ok;
}

static gboolean
collect_pass (CudaRunner *self, CudaInference *inference, guint index,
    GArray *candidates, GError **error)
{
  RunningPass *pass = &g_array_index (inference->passes, RunningPass, index);

  while (det_cuda_event_wait (&pass->done, error)) {
    guint count = pass->list->count;

    if (pass->list->overflowed) {
      g_set_error (error, DET_ERROR, DET_ERROR_DEVICE,
          "the network's values are too large for the GPU's 16-bit numbers");
      break;
    }
    if (candidates->len + count > DET_MAX_CANDIDATES) {
      g_set_error (error, DET_ERROR, DET_ERROR_LIMIT,
          "one frame has more than the limit of %d candidates: raise "
          "min-confidence",
          DET_MAX_CANDIDATES);
      break;
    }
    if (count <= pass->capacity) {
      g_array_append_vals (candidates, pass->list + 1, count);
      det_graph_pool_return (self->pool, g_steal_pointer (&pass->graph));
      return TRUE;
    }
    if (!start_pass (self, inference, index, 2 * count, error))
      break;
  }
  return FALSE;
}

static gboolean
runner_collect (DetRunner *runner, DetInference *inference, GArray *candidates,
    GError **error)
{
  CudaRunner *self = (CudaRunner *) runner;
  g_autoptr (DetCudaScope) scope = det_cuda_enter (self->device, error);
  gboolean ok = scope != NULL;

  for (guint i = 0; ok && i < inference->n_passes; i++)
    ok = collect_pass (self, (CudaInference *) inference, i, candidates, error);
  abandon_passes (self, (CudaInference *) inference);
  return ok;
}

static void
clear_pass (gpointer data)
{
  RunningPass *pass = data;

  det_cuda_event_clear (&pass->done);
  if (pass->list)
    det_cuda_free (DET_MEMORY_PINNED, pass->list);
}

static DetInference *
inference_new (DetRunner *runner, GError **error)
{
  CudaInference *inference = g_new0 (CudaInference, 1);

  inference->passes = g_array_new (FALSE, TRUE, sizeof (RunningPass));
  g_array_set_clear_func (inference->passes, clear_pass);
  return &inference->parent;
}

static void
inference_free (DetRunner *runner, DetInference *inference)
{
  CudaRunner *self = (CudaRunner *) runner;
  G_GNUC_UNUSED g_autoptr (DetCudaScope) scope =
      det_cuda_enter (self->device, NULL);

  abandon_passes (self, (CudaInference *) inference);
  g_array_unref (((CudaInference *) inference)->passes);
  g_free (inference);
}

static void
runner_free (DetRunner *runner)
{
  CudaRunner *self = (CudaRunner *) runner;
  DetCudaScope *scope = det_cuda_enter (self->device, NULL);

  det_graph_pool_close (self->pool);
  g_clear_pointer (&scope, det_cuda_leave);
  det_device_unref (self->device);
  g_free (self);
}

DetRunner *
det_cuda_runner_new (DetDevice *device, DetNetwork *network, GError **error)
{
  static const DetRunnerOps ops = { inference_new, runner_submit,
    runner_collect, inference_free, runner_free };
  g_autoptr (DetCudaScope) scope = det_cuda_enter (device, error);
  DetGraphPool *pool =
      scope ? det_graph_pool_open (device, network, error) : NULL;

  if (!pool)
    return NULL;

  CudaRunner *self = g_new (CudaRunner, 1);
  *self = (CudaRunner){ { &ops }, det_device_ref (device), pool };
  return &self->parent;
}
