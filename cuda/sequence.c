#include "cuda/sequence.h"

#include <string.h>

/* Making a graph takes as long as some dozens of launches. */
#define REPEATS_FOR_GRAPH 4

typedef struct {
  CUfunction kernel;
  guint blocks, threads, shared_bytes;
  guint size; /* with the arguments that follow */
} Step;

/* The one after @step, or the first if that is NULL; NULL after the last. */
static Step *
next_step (GByteArray *steps, Step *step)
{
  guint8 *next = step ? (guint8 *) step + step->size : steps->data;

  return next != steps->data + steps->len ? (Step *) next : NULL;
}

void
det_cuda_sequence_init (DetCudaSequence *self)
{
  *self = (DetCudaSequence){ g_byte_array_new (), g_byte_array_new (),
    g_byte_array_new (), 0, NULL };
}

static void
drop_graph (DetCudaSequence *self)
{
  if (self->graph)
    DET_CU (NULL, cuGraphExecDestroy, g_steal_pointer (&self->graph));
}

void
det_cuda_sequence_clear (DetCudaSequence *self)
{
  drop_graph (self);
  g_clear_pointer (&self->steps, g_byte_array_unref);
  g_clear_pointer (&self->last_steps, g_byte_array_unref);
  g_clear_pointer (&self->graph_steps, g_byte_array_unref);
}

void
det_cuda_sequence_begin (DetCudaSequence *self)
{
  GByteArray *spare = self->last_steps;

  self->last_steps = self->steps;
  self->steps = g_byte_array_set_size (spare, 0);
}

void
det_cuda_sequence_add (DetCudaSequence *self, DetCudaLaunch launch,
    gconstpointer arguments, gsize size)
{
  Step step = { launch.kernel, launch.blocks, launch.threads,
    launch.shared_bytes, sizeof step + size };

  g_assert (size % G_ALIGNOF (Step) == 0);
  if (launch.blocks == 0)
    return;
  g_byte_array_append (self->steps, (const guint8 *) &step, sizeof step);
  g_byte_array_append (self->steps, arguments, size);
}

static DetCudaLaunch
launch_of (const Step *step)
{
  return (DetCudaLaunch){ step->kernel, step->blocks, step->threads,
    step->shared_bytes };
}

static gboolean
are_same (const GByteArray *a, const GByteArray *b)
{
  return a->len > 0 && a->len == b->len &&
      memcmp (a->data, b->data, a->len) == 0;
}

static gboolean
add_nodes (DetCudaSequence *self, CUgraph graph, GError **error)
{
  CUgraphNode last = NULL;

  for (Step *step = NULL; (step = next_step (self->steps, step));) {
    if (!det_cuda_add_node (
            graph, launch_of (step), step + 1, last, &last, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
make_graph (DetCudaSequence *self, GError **error)
{
  CUgraph graph;

  drop_graph (self);
  g_byte_array_set_size (self->graph_steps, 0);
  if (!DET_CU (error, cuGraphCreate, &graph, 0))
    return FALSE;

  gboolean made = add_nodes (self, graph, error) &&
      DET_CU (error, cuGraphInstantiateWithFlags, &self->graph, graph, 0);

  DET_CU (NULL, cuGraphDestroy, graph);
  if (made)
    g_byte_array_append (
        self->graph_steps, self->steps->data, self->steps->len);
  return made;
}

gboolean
det_cuda_sequence_run (
    DetCudaSequence *self, DetCudaStream *stream, GError **error)
{
  gboolean has_graph = are_same (self->steps, self->graph_steps);

  self->repeats =
      are_same (self->steps, self->last_steps) ? self->repeats + 1 : 0;
  if (!has_graph && self->repeats >= REPEATS_FOR_GRAPH) {
    if (!make_graph (self, error))
      return FALSE;
    has_graph = TRUE;
  }
  if (has_graph)
    return DET_CU (error, cuGraphLaunch, self->graph, stream->handle);

  for (Step *step = NULL; (step = next_step (self->steps, step));) {
    if (!det_cuda_launch (stream, launch_of (step), step + 1, error))
      return FALSE;
  }
  return TRUE;
}
