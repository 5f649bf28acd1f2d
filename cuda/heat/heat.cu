/* Particle-to-grid transfer, as in the material point method. */

#include "cuda/heat/heat.h"

/* A thread for each node. */
extern "C" __global__ void
fade_nodes (const DetHeatArguments args)
{
  int index = blockIdx.x * blockDim.x + threadIdx.x;

  if (index >= args.size.width * args.size.height)
    return;
  for (int64_t &amount : args.nodes[index].amounts)
    amount = det_heat_fade (amount, args.fade);
}

/* A thread for each of the nodes that each particle reaches. */
extern "C" __global__ void
scatter_particles (const DetHeatArguments args)
{
  int index = blockIdx.x * blockDim.x + threadIdx.x;
  int tap = index % DET_HEAT_TAPS;

  if (index / DET_HEAT_TAPS >= args.n_particles)
    return;

  const DetParticle particle = args.particles[index / DET_HEAT_TAPS];
  DetHeatNode &node = args.nodes[det_heat_tap_node (&particle, tap, args.size)];

  /* In two's complement, unsigned addition serves negative momenta too. */
#pragma unroll
  for (int quantity = 0; quantity < DET_HEAT_QUANTITIES; quantity++)
    atomicAdd ((unsigned long long *) &node.amounts[quantity],
        (unsigned long long) det_heat_tap_share (&particle, tap, quantity));
}
