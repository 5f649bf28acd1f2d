/* A network's weights and graphs on one device. All its streams share them, so
 * device memory does not grow with the number of cameras. Thread-safe. */

#pragma once

#include "cuda/cnn/graph.h"

typedef struct DetGraphPool DetGraphPool;

DetGraphPool *det_graph_pool_open (
    DetDevice *device, DetNetwork *network, GError **error);
void det_graph_pool_close (DetGraphPool *pool);

/* The least busy graph for the size of @pass, which others may be using too. */
DetCudaGraph *det_graph_pool_take (
    DetGraphPool *pool, const DetPass *pass, GError **error);
/* Once the pass has ended. */
void det_graph_pool_return (DetGraphPool *pool, DetCudaGraph *graph);
