/* A program on a GPU: its arena, a stream, and its steps as one CUDA graph. */

#pragma once

#include "cuda/cnn/weights.h"
#include "engine/cnn/runner.h"

typedef struct DetCudaGraph DetCudaGraph;

/* Borrows @device and @weights. */
DetCudaGraph *det_cuda_graph_new (DetDevice *device, DetProgram *program,
    const DetCudaWeights *weights, GError **error);
void det_cuda_graph_free (DetCudaGraph *graph);

/* Queues pass @index of @inference behind the graph's earlier ones, and records
 * @done when at most @capacity candidates are in @list. From any thread. After
 * a failure, nothing reads the frame. */
gboolean det_cuda_graph_queue (DetCudaGraph *graph,
    const DetInference *inference, guint index, DetCandidateList *list,
    guint capacity, DetCudaEvent *done, GError **error);

/* Waits for all that has been queued. */
void det_cuda_graph_drain (DetCudaGraph *graph);
