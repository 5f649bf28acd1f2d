#include "cuda/stream.h"

static gboolean
init_with_priority (DetCudaStream *stream, gint priority, GError **error)
{
  return det_cuda_event_init (&stream->mark, error) &&
      DET_CU (error, cuStreamCreateWithPriority, &stream->handle,
          CU_STREAM_NON_BLOCKING, priority);
}

gboolean
det_cuda_stream_init (DetCudaStream *stream, GError **error)
{
  return init_with_priority (stream, 0, error);
}

gboolean
det_cuda_stream_init_urgent (DetCudaStream *stream, GError **error)
{
  return init_with_priority (stream, -1, error);
}

void
det_cuda_stream_clear (DetCudaStream *stream)
{
  if (stream->handle) {
    det_cuda_stream_wait (stream, NULL);
    DET_CU (NULL, cuStreamDestroy, g_steal_pointer (&stream->handle));
  }
  det_cuda_event_clear (&stream->mark);
}

gboolean
det_cuda_stream_mark (DetCudaStream *stream, GError **error)
{
  return DET_CU (error, cuEventRecord, stream->mark.handle, stream->handle);
}

gboolean
det_cuda_stream_wait (DetCudaStream *stream, GError **error)
{
  return det_cuda_stream_mark (stream, error) &&
      det_cuda_event_wait (&stream->mark, error);
}

gboolean
det_cuda_stream_follow (DetCudaStream *stream, CUstream other, GError **error)
{
  return !other ||
      (DET_CU (error, cuEventRecord, stream->mark.handle, other) &&
          DET_CU (error, cuStreamWaitEvent, stream->handle, stream->mark.handle,
              0));
}

gboolean
det_cuda_launch (DetCudaStream *stream, DetCudaLaunch launch,
    gconstpointer arguments, GError **error)
{
  gpointer parameters[] = { (gpointer) arguments };

  return launch.blocks == 0 ||
      DET_CU (error, cuLaunchKernel, launch.kernel, launch.blocks, 1, 1,
          launch.threads, 1, 1, launch.shared_bytes, stream->handle, parameters,
          NULL);
}

gboolean
det_cuda_add_node (CUgraph graph, DetCudaLaunch launch, gconstpointer arguments,
    CUgraphNode after, CUgraphNode *node, GError **error)
{
  gpointer parameters[] = { (gpointer) arguments };
  CUDA_KERNEL_NODE_PARAMS kernel = { .func = launch.kernel,
    .gridDimX = launch.blocks,
    .gridDimY = 1,
    .gridDimZ = 1,
    .blockDimX = launch.threads,
    .blockDimY = 1,
    .blockDimZ = 1,
    .sharedMemBytes = launch.shared_bytes,
    .kernelParams = parameters };

  return DET_CU (error, cuGraphAddKernelNode, node, graph,
      after ? &after : NULL, after != NULL, &kernel);
}
