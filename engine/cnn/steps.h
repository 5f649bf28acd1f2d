/* The fused steps that a network is compiled to, which both back ends run.
 *
 * A tensor is stored pixel by pixel, with a pixel's channels side by side: as
 * float on the CPU, and as half on a GPU. */

#pragma once

#include <math.h>

#include "engine/base/plain.h"

/* Channel counts, pitches and offsets are multiples of this. Channels that only
 * fill up hold finite values, which no weight or head looks at. */
#define DET_CHANNEL_GROUP 8
/* The picture that a network sees has the bytes red, green, blue and 0. */
#define DET_INPUT_CHANNELS 4

#define DET_MAX_FILTER_SIZE 7
#define DET_MAX_POOL_SIZE 15
#define DET_MAX_CHANNELS 4096
/* Of the input and the output of a DET_STEP_POINT_DEPTH. */
#define DET_MAX_POINT_DEPTH_CHANNELS 64
/* Of the input of a DET_STEP_DEPTH_POINT. */
#define DET_MAX_DEPTH_POINT_CHANNELS 512
/* Of one attention head's keys, and of its values. */
#define DET_MAX_ATTENTION_CHANNELS 128

#define DET_NO_TENSOR (-1)

/* A tensor's place in the arena, in values. Concatenated tensors are ranges of
 * channels in one buffer, so the pitch may be more than the channels. */
typedef struct {
  int32_t offset; /* of the first pixel's first channel */
  int32_t pitch; /* from one pixel to the next; rows have no gap */
  int32_t width, height, channels;
} DetTensor;

typedef enum {
  DET_ACTIVATION_NONE,
  DET_ACTIVATION_RELU,
  DET_ACTIVATION_LEAKY_RELU,
  DET_ACTIVATION_SIGMOID,
  DET_ACTIVATION_SILU,
  DET_ACTIVATION_HARD_SWISH,
} DetActivationKind;

typedef struct {
  DetActivationKind kind;
  float slope; /* of a leaky ReLU below 0 */
} DetActivation;

DET_SHARED float
det_sigmoid (float value)
{
  return 1 / (1 + expf (-value));
}

DET_SHARED float
det_activate (DetActivation activation, float value)
{
  switch (activation.kind) {
    case DET_ACTIVATION_RELU:
      return fmaxf (value, 0);
    case DET_ACTIVATION_LEAKY_RELU:
      return value < 0 ? activation.slope * value : value;
    case DET_ACTIVATION_SIGMOID:
      return det_sigmoid (value);
    case DET_ACTIVATION_SILU:
      return value * det_sigmoid (value);
    case DET_ACTIVATION_HARD_SWISH:
      return value * fminf (fmaxf (value / 6 + 0.5f, 0), 1);
    default:
      return value;
  }
}

/* A square convolution with its bias and activation, or a pool's window. Output
 * pixel x reads from x * stride - padding on, and likewise y. What lies outside
 * the input is 0 to a convolution, and ignored by a pool. */
typedef struct {
  int32_t size, stride, padding; /* the stride is 1 or 2 for a convolution */
  int32_t inputs, outputs; /* channels */
  DetActivation activation;
  /* Dense: [output][y][x][input]. Depthwise: [y][x][channel]. All are within
   * the range of a half, and none is subnormal as a float. */
  const float *weights, *bias;
} DetFilter;

typedef struct {
  int32_t zoom; /* each pixel is repeated; 1 for none */
  bool multiply;
  DetActivation activation;
} DetCombination;

typedef struct {
  int32_t heads, key_channels, value_channels;
  float scale;
} DetAttention;

/* Where a step has no use for a tensor, or it is optional and absent, that is
 * DET_NO_TENSOR. No output overlaps a tensor that its step reads. */
typedef enum {
  /* output = dense (the picture). The first step, and only that. */
  DET_STEP_STEM,
  /* output = dense (input) + optional addend. With a second_output there is no
   * addend, and that takes the channels after those of output. */
  DET_STEP_DENSE,
  /* output = depthwise (input) */
  DET_STEP_DEPTHWISE,
  /* output = dense (depthwise (input)) + optional addend. The depthwise filter
   * is 3x3 with a padding of 1, and the dense one 1x1 with a stride of 1. */
  DET_STEP_DEPTH_POINT,
  /* output = depthwise (dense (input + optional addend, enlarged twice)), and
   * second_output = the 2x2 maxima of that. One of the two may be absent. The
   * dense filter is 1x1 with no activation; the depthwise one is 3x3 with a
   * padding of 1. Both have a stride of 1. */
  DET_STEP_POINT_DEPTH,
  /* output = the maxima of input under `pool` */
  DET_STEP_MAX_POOL,
  /* output = activation (input, enlarged by `zoom`, + or * optional addend) */
  DET_STEP_COMBINE,
  /* Self-attention among all pixels. For each head in turn, input has the
   * channels of its query, key and value, and output those of its result:
   * the values, weighed by softmax (scale * query . key). */
  DET_STEP_ATTENTION,
} DetStepKind;

typedef struct {
  DetStepKind kind;
  /* Indices of a program's tensors. */
  int32_t input, addend, output, second_output;

  DetFilter dense, depthwise, pool;
  DetCombination combine;
  DetAttention attention;

  /* The earlier steps that must have ended. Steps that do not wait for each
   * other, even indirectly, may run at the same time. */
  const int32_t *after;
  int32_t n_after;
} DetStep;
