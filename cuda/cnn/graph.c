#include "cuda/cnn/graph.h"

#include "cuda/cnn/launches.h"
#include "cuda/frame.h"
#include "engine/base/lock.h"

extern const guint8 det_cnn_ends_fatbin[];

struct DetCudaGraph {
  DetProgram *program;
  CUfunction make_input, select_candidates;
  DetCudaBuffer memory;
  guint32 *picture; /* in the arena */
  DetSelectArguments selecting; /* the part that never changes */
  gint n_places;
  CUgraphExec steps;

  GMutex lock; /* keeps a pass's launches together */
  DetCudaStream stream;
};

/* Every other step waits for the stem, so the picture may lie anywhere in the
 * arena but under the stem's output. The counters come last. */
static gboolean
allocate (DetCudaGraph *self, GError **error)
{
  const DetProgram *program = self->program;
  const DetTensor *stem = &program->tensors[program->network->steps[0].output];
  gsize picture_bytes =
      sizeof (guint32) * program->size.width * program->size.height;
  gsize stem_start = sizeof (guint16) * stem->offset;
  gsize stem_end =
      stem_start + sizeof (guint16) * stem->pitch * stem->width * stem->height;
  gsize picture = stem_start >= picture_bytes ? 0 : stem_end;
  gsize counters =
      MAX (picture + picture_bytes, sizeof (guint16) * program->arena_values);
  gsize size = counters + sizeof (DetPassCounters);

  if (!det_cuda_buffer_reserve (
          &self->memory, DET_MEMORY_DEVICE, size, &self->stream, error))
    return FALSE;

  guint8 *memory = self->memory.data;
  self->picture = (guint32 *) (memory + picture);
  self->selecting.arena = (guint16 *) memory;
  self->selecting.counters = (DetPassCounters *) (memory + counters);
  return DET_CU (error, cuMemsetD32Async, det_cuda_address (memory), 0,
      size / sizeof (guint32), self->stream.handle);
}

static void
describe_heads (DetCudaGraph *self)
{
  const DetHeads *heads = &self->program->network->heads;

  self->selecting.heads = *heads;
  for (gint i = 0; i < heads->n_heads; i++) {
    const DetHead *head = &heads->heads[i];
    const DetHeadPart parts[] = { head->box, head->objectness, head->classes,
      head->landmarks };
    DetTensor *tensors = self->selecting.tensors[i];

    for (guint j = 0; j < G_N_ELEMENTS (parts); j++)
      if (parts[j].tensor != DET_NO_TENSOR)
        tensors[j] = self->program->tensors[parts[j].tensor];
    self->n_places += tensors[0].width * tensors[0].height * head->n_anchors;
  }
}

static DetHalfTensor
locate (const DetCudaGraph *self, gint index)
{
  if (index == DET_NO_TENSOR)
    return (DetHalfTensor){ 0 };

  const DetTensor *tensor = &self->program->tensors[index];
  return (DetHalfTensor){ (guint16 *) self->memory.data + tensor->offset,
    tensor->pitch, tensor->width, tensor->height, tensor->channels };
}

static DetStepArguments
arguments_of (
    const DetCudaGraph *self, const DetStep *step, const DetPackedStep *filters)
{
  DetSize size = self->program->size;

  return (DetStepArguments){
    .input = step->kind == DET_STEP_STEM
        ? (DetHalfTensor){ (guint16 *) self->picture, .width = size.width,
              .height = size.height }
        : locate (self, step->input),
    .addend = locate (self, step->addend),
    .output = locate (self, step->output),
    .second_output = locate (self, step->second_output),
    .dense = filters->dense,
    .depthwise = filters->depthwise,
    .combine = step->combine,
    .attention = step->attention,
    .counters = self->selecting.counters,
  };
}

/* A kernel that was compiled for Hopper or later waits by itself (values.cuh),
 * so it may start while the one before it runs. */
static gboolean
add_edge (CUgraph graph, CUgraphNode from, CUgraphNode to, CUfunction kernel,
    GError **error)
{
#if CUDA_VERSION >= 13000
  CUgraphEdgeData early = { .from_port = CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC,
    .type = CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC };
  gint compiled_for = 0;

  return DET_CU (error, cuFuncGetAttribute, &compiled_for,
             CU_FUNC_ATTRIBUTE_PTX_VERSION, kernel) &&
      DET_CU (error, cuGraphAddDependencies, graph, &from, &to,
          compiled_for >= 90 ? &early : NULL, 1);
#else
  return DET_CU (error, cuGraphAddDependencies, graph, &from, &to, 1);
#endif
}

static gboolean
add_steps (DetCudaGraph *self, DetDevice *device, const DetCudaWeights *weights,
    CUgraph graph, GError **error)
{
  const DetNetwork *network = self->program->network;
  g_autofree CUgraphNode *nodes = g_new0 (CUgraphNode, network->n_steps);

  for (guint i = 0; i < network->n_steps; i++) {
    const DetStep *step = &network->steps[i];
    DetStepArguments arguments = arguments_of (self, step, &weights->steps[i]);
    DetCudaLaunch launch;

    if (!det_cuda_choose_launch (device, step, &arguments, &launch, error))
      return FALSE;
    if (!det_cuda_add_node (graph, launch, &arguments, NULL, &nodes[i], error))
      return FALSE;
    for (gint j = 0; j < step->n_after; j++)
      if (!add_edge (
              graph, nodes[step->after[j]], nodes[i], launch.kernel, error))
        return FALSE;
  }
  return TRUE;
}

DetCudaGraph *
det_cuda_graph_new (DetDevice *device, DetProgram *program,
    const DetCudaWeights *weights, GError **error)
{
  DetCudaGraph *self = g_new0 (DetCudaGraph, 1);
  CUgraph graph = NULL;

  self->program = det_program_ref (program);
  g_mutex_init (&self->lock);
  describe_heads (self);

  gboolean ok = det_cuda_stream_init (&self->stream, error) &&
      allocate (self, error) &&
      det_cuda_find_kernel (device, det_cnn_ends_fatbin, "make_input",
          &self->make_input, error) &&
      det_cuda_find_kernel (device, det_cnn_ends_fatbin, "select_candidates",
          &self->select_candidates, error) &&
      DET_CU (error, cuGraphCreate, &graph, 0) &&
      add_steps (self, device, weights, graph, error) &&
      DET_CU (error, cuGraphInstantiateWithFlags, &self->steps, graph, 0);

  if (graph)
    DET_CU (NULL, cuGraphDestroy, graph);
  if (!ok)
    g_clear_pointer (&self, det_cuda_graph_free);
  return self;
}

void
det_cuda_graph_free (DetCudaGraph *self)
{
  det_cuda_stream_clear (&self->stream);
  if (self->steps)
    DET_CU (NULL, cuGraphExecDestroy, self->steps);
  det_cuda_buffer_clear (&self->memory);
  det_program_unref (self->program);
  g_mutex_clear (&self->lock);
  g_free (self);
}

gboolean
det_cuda_graph_queue (DetCudaGraph *self, const DetInference *inference,
    guint index, DetCandidateList *list, guint capacity, DetCudaEvent *done,
    GError **error)
{
  DetInputArguments making = { inference->passes[index].input,
    inference->frame->color, self->picture };
  DetSelectArguments selecting = self->selecting;
  DetSize size = making.input.size;
  gint input_blocks = det_divide_up (size.width, DET_CNN_THREADS) *
      det_divide_up (size.height, DET_INPUT_ROWS);
  DetCudaStream *stream = &self->stream;

  selecting.selection = inference->selection;
  selecting.pass = index;
  selecting.capacity = capacity;
  selecting.list = list;

  DET_HOLD (&self->lock);
  if (det_cuda_frame_order_before (inference->frame, stream, error) &&
      det_cuda_launch (stream,
          (DetCudaLaunch){ self->make_input, input_blocks, DET_CNN_THREADS, 0 },
          &making, error) &&
      DET_CU (error, cuGraphLaunch, self->steps, stream->handle) &&
      det_cuda_launch (stream,
          (DetCudaLaunch){ self->select_candidates,
              det_divide_up (self->n_places, DET_CNN_THREADS), DET_CNN_THREADS,
              0 },
          &selecting, error) &&
      DET_CU (error, cuEventRecord, done->handle, stream->handle))
    return TRUE;
  det_cuda_stream_wait (stream, NULL);
  return FALSE;
}

void
det_cuda_graph_drain (DetCudaGraph *self)
{
  DET_HOLD (&self->lock);

  det_cuda_stream_wait (&self->stream, NULL);
}
