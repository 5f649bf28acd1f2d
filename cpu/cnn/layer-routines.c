/* The portable layers. Every innermost loop runs over one group of channels or
 * more, with no call and no branch, so that a compiler vectorises it. */

#include "cpu/cnn/layer-routines.h"

#define GROUP DET_CHANNEL_GROUP

/* Unlike fmaxf() and fminf(), these are one instruction everywhere. */
static inline float
larger (float a, float b)
{
  return a > b ? a : b;
}

static inline float
smaller (float a, float b)
{
  return a < b ? a : b;
}

static inline float
power_of_two (float exponent)
{
  float x = smaller (larger (exponent, -DET_EXP2_LIMIT), DET_EXP2_LIMIT);
  union {
    float value;
    guint32 bits;
  } whole = { x + DET_EXP2_ROUNDER }, power;
  float f = x - (whole.value - DET_EXP2_ROUNDER);

  power.value = DET_EXP2_TERM_3 + f * DET_EXP2_TERM_4;
  power.value = DET_EXP2_TERM_2 + f * power.value;
  power.value = DET_EXP2_TERM_1 + f * power.value;
  power.value = 1 + f * power.value;
  power.bits += whole.bits << 23;
  return power.value;
}

/* det_activate(), in place. */
static inline void
activate (DetActivation activation, float *values, gint count)
{
  switch (activation.kind) {
    case DET_ACTIVATION_NONE:
      break;
    case DET_ACTIVATION_RELU:
      for (gint i = 0; i < count; i++)
        values[i] = larger (values[i], 0);
      break;
    case DET_ACTIVATION_LEAKY_RELU:
      for (gint i = 0; i < count; i++)
        values[i] *= values[i] < 0 ? activation.slope : 1;
      break;
    case DET_ACTIVATION_SIGMOID:
      for (gint i = 0; i < count; i++)
        values[i] = 1 / (1 + power_of_two (-DET_LOG2_E * values[i]));
      break;
    case DET_ACTIVATION_SILU:
      for (gint i = 0; i < count; i++)
        values[i] /= 1 + power_of_two (-DET_LOG2_E * values[i]);
      break;
    case DET_ACTIVATION_HARD_SWISH:
      for (gint i = 0; i < count; i++)
        values[i] *= smaller (larger (values[i] * (1.0f / 6) + 0.5f, 0), 1);
      break;
  }
}

/* The sums of one group of channels in a block of pixels. A block that is not
 * full repeats its last pixel. */
static void
multiply_block (const DetProduct *product, gint first_pixel, gint n_pixels,
    gint channel, float *restrict result)
{
  const float *weights =
      product->weights + (gsize) channel * product->n_rows * product->length;
  const float *inputs[DET_BLOCK_PIXELS];
  float sums[DET_BLOCK_PIXELS][GROUP];

  for (gint i = 0; i < DET_BLOCK_PIXELS; i++) {
    inputs[i] =
        product->input + (first_pixel + MIN (i, n_pixels - 1)) * product->pitch;
    for (gint c = 0; c < GROUP; c++)
      sums[i][c] = product->bias[channel + c];
  }
  for (gint row = 0; row < product->n_rows; row++) {
    gssize start = row * product->stride;

    for (gssize k = start; k < start + product->length; k++, weights += GROUP)
      for (gint i = 0; i < DET_BLOCK_PIXELS; i++)
        for (gint c = 0; c < GROUP; c++)
          sums[i][c] += inputs[i][k] * weights[c];
  }
  for (gint i = 0; i < DET_BLOCK_PIXELS; i++)
    for (gint c = 0; c < GROUP; c++)
      result[i * GROUP + c] = sums[i][c];
}

static void
multiply (const DetProduct *product, const DetPixelRun *output)
{
  for (gint channel = 0; channel < output->channels; channel += GROUP) {
    for (gint x = 0; x < output->n_pixels; x += DET_BLOCK_PIXELS) {
      gint n_pixels = MIN (DET_BLOCK_PIXELS, output->n_pixels - x);
      float sums[DET_BLOCK_PIXELS * GROUP];

      multiply_block (product, x, n_pixels, channel, sums);
      activate (product->activation, sums, G_N_ELEMENTS (sums));
      for (gint i = 0; i < n_pixels; i++)
        memcpy (output->values + (x + i) * output->pitch + channel,
            sums + i * GROUP, GROUP * sizeof (float));
    }
  }
}

static void
depthwise (const DetStencil *stencil, const DetPixelRun *output)
{
  gint size = stencil->size;

  for (gint x = 0; x < output->n_pixels; x++) {
    gint left = stencil->first_column + x * stencil->stride;
    gint first = MAX (0, -left), end = MIN (size, stencil->width - left);
    float *pixel = output->values + x * output->pitch;

    for (gint channel = 0; channel < output->channels; channel += GROUP) {
      float sums[GROUP];

      for (gint c = 0; c < GROUP; c++)
        sums[c] = stencil->bias[channel + c];
      for (gint row = 0; row < size; row++) {
        const float *weights =
            stencil->weights + (channel * size + row * GROUP) * size;

        for (gint i = first; stencil->rows[row] && i < end; i++) {
          const float *input =
              stencil->rows[row] + (left + i) * stencil->pitch + channel;

          for (gint c = 0; c < GROUP; c++)
            sums[c] += input[c] * weights[i * GROUP + c];
        }
      }
      for (gint c = 0; c < GROUP; c++)
        pixel[channel + c] = sums[c];
    }
    activate (stencil->activation, pixel, output->channels);
  }
}

static void
maximise (const DetMaxima *maxima, const DetPixelRun *output)
{
  for (gint x = 0; x < output->n_pixels; x++) {
    float *restrict pixel = output->values + x * output->pitch;

    for (gint c = 0; c < output->channels; c++)
      pixel[c] = -INFINITY;
    for (gint row = 0; row < maxima->rows; row++) {
      for (gint column = 0; column < maxima->columns; column++) {
        const float *input = maxima->input + x * maxima->step +
            row * maxima->stride + column * maxima->pitch;

        for (gint c = 0; c < output->channels; c++)
          pixel[c] = larger (input[c], pixel[c]);
      }
    }
  }
}

static void
combine (const DetCombination *combination, const DetPixelRun *output)
{
  for (gint x = 0; x < output->n_pixels; x++) {
    float *pixel = output->values + x * output->pitch;
    const float *enlarged = combination->enlarged +
        (x + combination->phase) / combination->zoom *
            combination->enlarged_pitch;

    if (combination->other) {
      const float *other = combination->other + x * combination->other_pitch;

      for (gint c = 0; c < output->channels; c++)
        pixel[c] = combination->multiply ? enlarged[c] * other[c]
                                         : enlarged[c] + other[c];
    } else {
      memcpy (pixel, enlarged, output->channels * sizeof (float));
    }
    activate (combination->activation, pixel, output->channels);
  }
}

static float
exponentiate (float *scores, gint count)
{
  float peaks[GROUP], sums[GROUP] = { 0 }, peak = -INFINITY, sum = 0;

  memcpy (peaks, scores, sizeof peaks);
  for (gint i = 0; i < count; i += GROUP)
    for (gint c = 0; c < GROUP; c++)
      peaks[c] = larger (scores[i + c], peaks[c]);
  for (gint c = 0; c < GROUP; c++)
    peak = larger (peaks[c], peak);

  for (gint i = 0; i < count; i++)
    scores[i] = power_of_two (DET_LOG2_E * (scores[i] - peak));
  for (gint i = 0; i < count; i += GROUP)
    for (gint c = 0; c < GROUP; c++)
      sums[c] += scores[i + c];
  for (gint c = 0; c < GROUP; c++)
    sum += sums[c];
  return sum;
}

const DetLayerRoutines det_layer_routines_plain = {
  .multiply = multiply,
  .depthwise = depthwise,
  .maximise = maximise,
  .combine = combine,
  .exponentiate = exponentiate,
};
