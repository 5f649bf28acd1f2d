/* The arguments of the heat grid's kernels. */

#pragma once

#include "cuda/warp.h"
#include "engine/heat/heat-math.h"

extern const uint8_t det_heat_fatbin[];

#define DET_HEAT_THREADS 256

typedef struct {
  DetHeatNode *nodes;
  DetSize size;
  double fade;
  const DetParticle *particles;
  int32_t n_particles;
} DetHeatArguments;
