/* A CUDA stream and the launches on it. */

#pragma once

#include "cuda/event.h"

typedef struct {
  CUstream handle;
  DetCudaEvent mark;
} DetCudaStream;

typedef struct {
  CUfunction kernel;
  guint blocks, threads;
  guint shared_bytes;
} DetCudaLaunch;

gboolean det_cuda_stream_init (DetCudaStream *stream, GError **error);
/* For many small kernels, each of which would wait behind the large ones. */
gboolean det_cuda_stream_init_urgent (DetCudaStream *stream, GError **error);
/* Waits for its work. It may be zeroed or half made. */
void det_cuda_stream_clear (DetCudaStream *stream);

/* Moves `mark` behind all that is queued. */
gboolean det_cuda_stream_mark (DetCudaStream *stream, GError **error);
gboolean det_cuda_stream_wait (DetCudaStream *stream, GError **error);
/* Makes later work wait for what is queued on @other, unless that is NULL. It
 * moves `mark` there. */
gboolean det_cuda_stream_follow (
    DetCudaStream *stream, CUstream other, GError **error);

/* Every kernel takes one struct by value. Does nothing for no blocks. */
gboolean det_cuda_launch (DetCudaStream *stream, DetCudaLaunch launch,
    gconstpointer arguments, GError **error);

/* The same as a @node of @graph, behind @after unless that is NULL. */
gboolean det_cuda_add_node (CUgraph graph, DetCudaLaunch launch,
    gconstpointer arguments, CUgraphNode after, CUgraphNode *node,
    GError **error);
