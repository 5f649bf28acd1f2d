/* What the network kernels take, and how their work is cut up. */

#pragma once

#include "cuda/warp.h"
#include "engine/cnn/heads.h"
#include "engine/cnn/input.h"

#define DET_CNN_THREADS 128

/* A warp multiplies this many pixels at a time, by 16 or 32 channels. */
#define DET_MMA_PIXELS 16
#define DET_NARROW_CHANNELS 16
#define DET_WIDE_CHANNELS 32

#define DET_INPUT_ROWS 4
#define DET_STEM_TILES 2
#define DET_DEPTH_POINT_THREADS 256
#define DET_POINT_DEPTH_THREADS 256

/* A block of a DET_STEP_POINT_DEPTH makes this square of outputs. */
#define DET_POINT_DEPTH_SIDE (DET_MMA_PIXELS - 2)

/* Threads that share the rows of a pool's window, if that is large. */
DET_SHARED int32_t
det_pool_team (int32_t size)
{
  return size > 3 ? 8 : 1;
}

/* Of a DET_STEP_DEPTH_POINT's pixels in shared memory. At an odd number of
 * 64-byte pieces, two neighbours cover all banks. */
DET_SHARED int32_t
det_depth_point_pitch (int32_t channels)
{
  return (det_divide_up (channels, DET_WIDE_CHANNELS) | 1) * DET_WIDE_CHANNELS;
}

/* So many tiles of pixels give each thread of a block one group of channels. */
DET_SHARED int32_t
det_depth_point_tiles (int32_t channels)
{
  return det_divide_up (
      DET_DEPTH_POINT_THREADS * DET_CHANNEL_GROUP, DET_MMA_PIXELS * channels);
}

typedef struct {
  uint16_t *data; /* halves; NULL if the step has no such tensor */
  int32_t pitch, width, height, channels;
} DetHalfTensor;

typedef struct {
  /* A dense filter's are halves, in the order of fragments.cuh. A depthwise
   * one's are floats, but halves in a DET_STEP_POINT_DEPTH. */
  const uint16_t *weights;
  /* With 2 parts, the weights are followed by what rounding took from them.
   * Without those, the edges of large boxes can be off by several pixels. */
  int32_t parts;
  const float *bias; /* filled up to a whole group of outputs */
  int32_t size, stride, padding, outputs;
  DetActivation activation;
} DetPackedFilter;

/* Counters on the device, which are 0 between passes. */
typedef struct {
  uint32_t candidates, finished_blocks, overflowed;
} DetPassCounters;

/* The stem's input has the pixels of input.h. */
typedef struct {
  DetHalfTensor input, addend, output, second_output;
  DetPackedFilter dense, depthwise; /* the latter is also a pool's window */
  DetCombination combine;
  DetAttention attention;
  DetPassCounters *counters;
} DetStepArguments;

typedef struct {
  DetInput input;
  DetPicture picture;
  uint32_t *pixels;
} DetInputArguments;

/* In pinned memory, followed by its candidates. */
typedef struct {
  uint32_t count; /* may be more than were stored */
  uint32_t overflowed; /* some value was too large for a half */
} DetCandidateList;

typedef struct {
  DetHeads heads;
  /* For each head: the tensors of its box, objectness, classes and landmarks.
   */
  DetTensor tensors[DET_MAX_HEADS][4];
  const uint16_t *arena;
  DetSelection selection;
  int32_t pass;
  uint32_t capacity;
  DetPassCounters *counters;
  DetCandidateList *list;
} DetSelectArguments;
