/* The cascade scan with a tile in shared memory. It is also embedded as PTX,
 * into which a model's first stages and its tile's shape are generated. */

#include "cuda/cascade/tile.cuh"

#define MAKE_CONSTANT(member) \
  { \
    int value = args.member; \
    asm("{\n.reg .b32 value;\nmov.b32 value, %0;\n" DET_PTX_CONSTANT ( \
        member) "\nmov.b32 %0, value;\n}" \
        : "+r"(value)); \
    args.member = value; \
  }

extern "C" __global__ void
__launch_bounds__ (DET_TILE_THREADS, DET_TILE_MAX_BLOCKS)
    scan_tiles (DetCascadeArguments args)
{
  extern __shared__ uint32_t memory[];
  /* Otherwise, Hopper works the address out again wherever it is used. */
  uint32_t address =
      __shfl_sync (ALL_LANES, (uint32_t) __cvta_generic_to_shared (memory), 0);

  DET_PTX_CONSTANTS (MAKE_CONSTANT)

  Tile<true> (args, blockIdx.x, (uint32_t *) __cvta_shared_to_generic (address))
      .scan ();
}
