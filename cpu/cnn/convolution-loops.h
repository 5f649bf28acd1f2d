/* The convolutions, for registers of any width. A group of channels is one
 * register, and runs have whole groups.
 *
 * The file that includes this defines the type Lanes, its number of LANES, and
 * all(), load_lanes(), store_lanes(), fused(), larger() and smaller() first,
 * and times_sigmoid() afterwards.
 */

#pragma once

#include "cpu/avx2.h"
#include "cpu/cnn/step-routines.h"

#define BLOCK_GROUPS 2
#define BLOCK_CHANNELS (BLOCK_GROUPS * LANES)

/* Calls @function with the kind of @activation as a constant last argument. */
#define SPECIALISE_FOR(activation, function, ...) \
  switch ((activation).kind) { \
    case DET_ACTIVATION_NONE: \
      function (__VA_ARGS__, DET_ACTIVATION_NONE); \
      break; \
    case DET_ACTIVATION_RELU: \
      function (__VA_ARGS__, DET_ACTIVATION_RELU); \
      break; \
    case DET_ACTIVATION_SILU: \
      function (__VA_ARGS__, DET_ACTIVATION_SILU); \
      break; \
    default: \
      function (__VA_ARGS__, (activation).kind); \
  }

static inline Lanes
clamp (Lanes value, float low, float high)
{
  return smaller (larger (value, all (low)), all (high));
}

/* @factor / (1 + e^-@value), which each width finds in its own way. */
DET_SPECIALISED Lanes times_sigmoid (Lanes factor, Lanes value);

DET_SPECIALISED Lanes
activate (DetActivationKind kind, float slope, Lanes value)
{
  switch (kind) {
    case DET_ACTIVATION_RELU:
      return larger (value, all (0));
    case DET_ACTIVATION_LEAKY_RELU:
      return fused (
          smaller (value, all (0)), all (slope), larger (value, all (0)));
    case DET_ACTIVATION_SIGMOID:
      return times_sigmoid (all (1), value);
    case DET_ACTIVATION_SILU:
      return times_sigmoid (value, value);
    case DET_ACTIVATION_HARD_SWISH:
      return value * clamp (fused (value, all (1.0f / 6), all (0.5f)), 0, 1);
    default:
      return value;
  }
}

/* Makes a block at the start of @output, and moves on to the next. A whole one
 * keeps 12 sums, 2 weights and an input in 15 registers, and needs 8 loads
 * for 12 multiply-adds. */
DET_SPECIALISED void
multiply_block (DetProduct *product, DetPixelRun *output, gint n_pixels,
    gint n_groups, DetActivationKind kind)
{
  gssize pitch = product->pitch, length = product->length;
  gssize next_group = product->n_rows * length * LANES;
  const float *weights = product->weights, *row = product->input;
  Lanes sums[DET_BLOCK_PIXELS][BLOCK_GROUPS];

  DET_UNROLLED
  for (gint i = 0; i < n_pixels; i++) {
    DET_UNROLLED
    for (gssize g = 0; g < n_groups; g++)
      sums[i][g] = load_lanes (product->bias + g * LANES);
  }
  do {
    const float *value = row, *end = row + length;

    do {
      DET_UNROLLED
      for (gint i = 0; i < n_pixels; i++) {
        Lanes input = all (value[i * pitch]);

        DET_UNROLLED
        for (gint g = 0; g < n_groups; g++)
          sums[i][g] =
              fused (input, load_lanes (weights + g * next_group), sums[i][g]);
      }
      weights += LANES;
    } while (++value < end);
    row += product->stride;
  } while (weights < product->weights + next_group);

  DET_UNROLLED
  for (gint i = 0; i < n_pixels; i++) {
    DET_UNROLLED
    for (gssize g = 0; g < n_groups; g++)
      store_lanes (output->values + g * LANES,
          activate (kind, product->activation.slope, sums[i][g]));
    output->values += output->pitch;
  }
  product->input += n_pixels * pitch;
  output->n_pixels -= n_pixels;
}

/* Under 4 pixels, a block waits for its own sums. So a run ends with blocks of
 * 4 where that avoids one of 1 or 2. */
DET_SPECIALISED void
multiply_groups (DetProduct product, DetPixelRun output, DetUpcoming *upcoming,
    gint n_groups, DetActivationKind kind)
{
  while (output.n_pixels > 8 || output.n_pixels == DET_BLOCK_PIXELS) {
    det_prefetch (upcoming, n_groups * LANES);
    multiply_block (&product, &output, DET_BLOCK_PIXELS, n_groups, kind);
  }
  while (output.n_pixels >= 4)
    multiply_block (&product, &output, 4, n_groups, kind);
  if (output.n_pixels >= 2)
    multiply_block (&product, &output, 2, n_groups, kind);
  if (output.n_pixels == 1)
    multiply_block (&product, &output, 1, n_groups, kind);
}

static void
multiply_lanes (
    const DetProduct *product, const DetPixelRun *output, DetUpcoming *upcoming)
{
  DetProduct part = *product;
  DetPixelRun run = *output;

  for (; run.channels >= BLOCK_CHANNELS; run.channels -= BLOCK_CHANNELS) {
    SPECIALISE_FOR (
        part.activation, multiply_groups, part, run, upcoming, BLOCK_GROUPS);
    part.weights += (gssize) BLOCK_CHANNELS * part.n_rows * part.length;
    part.bias += BLOCK_CHANNELS;
    run.values += BLOCK_CHANNELS;
  }
  if (run.channels > 0) {
    SPECIALISE_FOR (part.activation, multiply_groups, part, run, upcoming, 1);
  }
}

/* One group of channels under a 3x3 filter. */
typedef struct {
  const float *rows[3];
  Lanes weights[3][3];
} StencilGroup;

/* Adds the input at @offset, weighed by the filter's @column, to @sum. */
DET_SPECIALISED Lanes
add_column (const StencilGroup *group, gssize offset, gint column, Lanes sum)
{
  DET_UNROLLED
  for (gint y = 0; y < 3; y++)
    sum = fused (
        load_lanes (group->rows[y] + offset), group->weights[y][column], sum);
  return sum;
}

/* Slides along the row with the weights in registers. Each column is loaded
 * once, and goes into the sums of all the windows that hold it. */
DET_SPECIALISED void
slide_3x3 (const DetStencil *stencil, const DetPixelRun *output, gint channel,
    gint stride, DetActivationKind kind)
{
  gssize pitch = stencil->pitch, output_pitch = output->pitch;
  gssize offset = (stencil->first_column + 1) * pitch + channel;
  float *values = output->values + channel, slope = stencil->activation.slope;
  gint last_column =
      stencil->first_column + (output->n_pixels - 1) * stride + 2;
  gint n_whole = output->n_pixels - (last_column >= stencil->width);
  Lanes bias = load_lanes (stencil->bias + channel), sum = bias;
  StencilGroup group;

  /* A row of zeros is the middle row with no weight. */
  DET_UNROLLED
  for (gint y = 0; y < 3; y++) {
    group.rows[y] = stencil->rows[stencil->rows[y] ? y : 1];
    DET_UNROLLED
    for (gint x = 0; x < 3; x++)
      group.weights[y][x] = stencil->rows[y]
          ? load_lanes (
                stencil->weights + (gssize) (channel * 9 + (y * 3 + x) * LANES))
          : all (0);
  }

  if (stencil->first_column >= 0)
    sum = add_column (&group, offset - pitch, 0, sum);
  if (stride == 1) {
    Lanes next = add_column (&group, offset, 0, bias);

    sum = add_column (&group, offset, 1, sum);
    for (gint x = 0; x < n_whole; x++, values += output_pitch) {
      offset += pitch;
      Lanes whole = add_column (&group, offset, 2, sum);

      sum = add_column (&group, offset, 1, next);
      next = add_column (&group, offset, 0, bias);
      store_lanes (values, activate (kind, slope, whole));
    }
  } else {
    for (gint x = 0; x < n_whole; x++, values += output_pitch) {
      Lanes whole = add_column (
          &group, offset + pitch, 2, add_column (&group, offset, 1, sum));

      sum = add_column (&group, offset + pitch, 0, bias);
      offset += 2 * pitch;
      store_lanes (values, activate (kind, slope, whole));
    }
    if (n_whole < output->n_pixels)
      sum = add_column (&group, offset, 1, sum);
  }
  if (n_whole < output->n_pixels)
    store_lanes (values, activate (kind, slope, sum));
}

DET_SPECIALISED void
depthwise_3x3 (const DetStencil *stencil, const DetPixelRun *output,
    DetActivationKind kind)
{
  for (gint channel = 0; channel < output->channels; channel += LANES) {
    if (stencil->stride == 1)
      slide_3x3 (stencil, output, channel, 1, kind);
    else
      slide_3x3 (stencil, output, channel, 2, kind);
  }
}

static void
depthwise_of_any_size (const DetStencil *stencil, const DetPixelRun *output)
{
  gint size = stencil->size;

  for (gint x = 0; x < output->n_pixels; x++) {
    gint left = stencil->first_column + x * stencil->stride;
    gint first = MAX (0, -left), end = MIN (size, stencil->width - left);

    for (gssize channel = 0; channel < output->channels; channel += LANES) {
      Lanes sum = load_lanes (stencil->bias + channel);

      for (gssize y = 0; y < size; y++) {
        const float *row = stencil->rows[y];
        const float *weights =
            stencil->weights + (channel * size + y * LANES) * size;

        for (gssize i = first; row && i < end; i++)
          sum = fused (load_lanes (row + (left + i) * stencil->pitch + channel),
              load_lanes (weights + i * LANES), sum);
      }
      store_lanes (output->values + x * output->pitch + channel,
          activate (stencil->activation.kind, stencil->activation.slope, sum));
    }
  }
}

static void
depthwise_lanes (const DetStencil *stencil, const DetPixelRun *output)
{
  gint last_middle =
      stencil->first_column + (output->n_pixels - 1) * stencil->stride + 1;

  /* Sliding needs the middle of every window inside the input. */
  if (stencil->size == 3 && stencil->rows[1] && stencil->first_column >= -1 &&
      last_middle < stencil->width) {
    SPECIALISE_FOR (stencil->activation, depthwise_3x3, stencil, output);
  } else {
    depthwise_of_any_size (stencil, output);
  }
}
