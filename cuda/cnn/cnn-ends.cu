/* What comes before a network's steps and after them. Unlike the steps, these
 * two take other arguments for each frame. */

#include "cuda/cnn/cnn-arguments.h"

/* A thread makes a few pixels of a column, which share their place in a row. */
extern "C" __global__ void
__launch_bounds__ (DET_CNN_THREADS) make_input (const DetInputArguments args)
{
  const DetInput &input = args.input;
  int per_row = det_divide_up (input.size.width, DET_CNN_THREADS);
  int x = blockIdx.x % per_row * DET_CNN_THREADS + threadIdx.x,
      top = blockIdx.x / per_row * DET_INPUT_ROWS;
  bool unscaled = input.scaled.width == input.source.width &&
      input.scaled.height == input.source.height;
  uint32_t pixels[DET_INPUT_ROWS];

  if (unscaled && x < input.scaled.width &&
      top + DET_INPUT_ROWS <= input.scaled.height) {
#pragma unroll
    for (int row = 0; row < DET_INPUT_ROWS; row++) {
      int32_t components[3] = { 0, 0, 0 };

#pragma unroll
      for (int i = 0; i < 3; i++)
        if (i < args.picture.format.n_components)
          components[i] = det_picture_sample (&args.picture, i,
                              input.source.x + x, input.source.y + top + row)
              << 16;
      pixels[row] = det_input_to_rgb (&input, components);
    }
  } else {
#pragma unroll
    for (int row = 0; row < DET_INPUT_ROWS; row++)
      pixels[row] = det_input_pixel (&input, &args.picture, x, top + row);
  }

#pragma unroll
  for (int row = 0; row < DET_INPUT_ROWS; row++)
    if (x < input.size.width && top + row < input.size.height)
      args.pixels[(top + row) * input.size.width + x] = pixels[row];
}

namespace
{

__device__ void
select_place (const DetSelectArguments &args, int place)
{
  const __half *arena = reinterpret_cast<const __half *> (args.arena);
  int index = place;

  for (int i = 0; i < args.heads.n_heads; i++) {
    const DetHead &head = args.heads.heads[i];
    const DetTensor *tensors = args.tensors[i];
    int width = tensors[0].width,
        n_places = width * tensors[0].height * head.n_anchors;

    if (index >= n_places) {
      index -= n_places;
      continue;
    }

    int pixel = index / head.n_anchors, anchor = index % head.n_anchors;
    auto part = [&] (int slot, DetHeadPart which) {
      return det_head_part_at (
          arena, tensors[slot], which, pixel, anchor * head.anchor_channels);
    };
    DetCell cell = { part (0, head.box), part (1, head.objectness),
      part (2, head.classes), part (3, head.landmarks), pixel % width,
      pixel / width, anchor };
    DetCandidate candidate = { args.pass, place };

    if (det_cell_select (
            &args.heads, &head, &cell, &args.selection, &candidate)) {
      uint32_t position = atomicAdd (&args.counters->candidates, 1);

      if (position < args.capacity)
        reinterpret_cast<DetCandidate *> (args.list + 1)[position] = candidate;
    }
    return;
  }
}

} // namespace

/* A thread for each anchor of each cell. Candidates go straight to the host,
 * and the block that ends last sends their count. */
extern "C" __global__ void
__launch_bounds__ (DET_CNN_THREADS)
    select_candidates (const __grid_constant__ DetSelectArguments args)
{
  DetPassCounters *counters = args.counters;

  select_place (args, blockIdx.x * DET_CNN_THREADS + threadIdx.x);
  __syncthreads ();
  if (threadIdx.x > 0)
    return;

  __threadfence ();
  if (atomicInc (&counters->finished_blocks, gridDim.x - 1) == gridDim.x - 1)
    *args.list = { atomicExch (&counters->candidates, 0),
      atomicExch (&counters->overflowed, 0) };
}
