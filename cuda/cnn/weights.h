/* A network's filters on a GPU, as halves in the order that kernels read. */

#pragma once

#include "cuda/cnn/cnn-arguments.h"
#include "cuda/memory.h"
#include "engine/cnn/network.h"

typedef struct {
  DetPackedFilter dense, depthwise;
} DetPackedStep;

/* Starts zeroed. */
typedef struct {
  DetPackedStep *steps;
  DetCudaBuffer memory;
} DetCudaWeights;

gboolean det_cuda_weights_upload (
    DetCudaWeights *weights, const DetNetwork *network, GError **error);
void det_cuda_weights_clear (DetCudaWeights *weights);

/* What the kernel of @step rounds its dense filter's inputs or outputs up to,
 * if it has this many @channels. */
gint det_cuda_rounded_channels (const DetStep *step, gint channels);
