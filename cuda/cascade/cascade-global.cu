/* The cascade scan for windows so large that a tile needs global memory. */

#include "cuda/cascade/tile.cuh"

extern "C" __global__ void
__launch_bounds__ (DET_TILE_THREADS)
    scan_tiles (const __grid_constant__ DetCascadeArguments args)
{
  uint32_t *memory = args.tile_memory + blockIdx.x * args.shape.words;

  for (int tile = blockIdx.x; tile < args.n_tiles; tile += gridDim.x) {
    Tile<false> (args, tile, memory).scan ();
    __syncthreads ();
  }
}
