/* The portable steps. Every innermost loop runs over one group of channels or
 * more, with no call and no branch, so that a compiler vectorises it. */

#include "cpu/cnn/step-routines.h"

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

/* e^-x is above / below. */
typedef struct {
  float above, below;
} Decay;

static inline Decay
decay_of (float value)
{
  float x = smaller (larger (value, -DET_EXP_LIMIT), DET_EXP_LIMIT);
  union {
    float value;
    guint32 bits;
  } power = { x * (-1 / DET_LN_2) + DET_EXP_ROUNDER };
  float r = x + (power.value - DET_EXP_ROUNDER) * DET_LN_2, even = 12 + r * r;

  power.bits <<= 23;
  return (Decay){ power.value * (even - 6 * r), even + 6 * r };
}

static inline float
sigmoid (float value)
{
  Decay decay = decay_of (value);

  return decay.below / (decay.above + decay.below);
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
        values[i] = sigmoid (values[i]);
      break;
    case DET_ACTIVATION_SILU:
      for (gint i = 0; i < count; i++)
        values[i] *= sigmoid (values[i]);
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
multiply (
    const DetProduct *product, const DetPixelRun *output, DetUpcoming *upcoming)
{
  for (gint channel = 0; channel < output->channels; channel += GROUP) {
    for (gint x = 0; x < output->n_pixels; x += DET_BLOCK_PIXELS) {
      gint n_pixels = MIN (DET_BLOCK_PIXELS, output->n_pixels - x);
      float sums[DET_BLOCK_PIXELS * GROUP];

      det_prefetch (upcoming, GROUP);
      multiply_block (product, x, n_pixels, channel, sums);
      activate (product->activation, sums, G_N_ELEMENTS (sums));
      for (gint i = 0; i < n_pixels; i++)
        memcpy (output->values + (x + i) * output->pitch + channel,
            sums + i * GROUP, GROUP * sizeof (float));
    }
  }
}

/* The sums of one pixel, under any part of any filter. */
static void
weigh_window (const DetStencil *stencil, gint left, gint channels, float *pixel)
{
  gssize size = stencil->size;
  gssize first = MAX (0, -left), end = MIN (size, stencil->width - left);

  for (gssize channel = 0; channel < channels; channel += GROUP) {
    float sums[GROUP];

    memcpy (sums, stencil->bias + channel, sizeof sums);
    for (gssize y = 0; y < size; y++) {
      const float *weights =
          stencil->weights + (channel * size + y * GROUP) * size;

      for (gssize i = first; stencil->rows[y] && i < end; i++) {
        const float *input =
            stencil->rows[y] + (left + i) * stencil->pitch + channel;

        for (gint c = 0; c < GROUP; c++)
          sums[c] += input[c] * weights[i * GROUP + c];
      }
    }
    memcpy (pixel + channel, sums, sizeof sums);
  }
}

/* The sums of one group of channels in the pixels from @first to @end, whose
 * 3x3 windows are inside the input. The weights can stay in registers. */
static void
weigh_3x3_windows (const DetStencil *stencil, const DetPixelRun *output,
    gssize channel, gint first, gint end)
{
  float weights[9][GROUP], bias[GROUP];

  memcpy (weights, stencil->weights + channel * 9, sizeof weights);
  memcpy (bias, stencil->bias + channel, sizeof bias);
  for (gint x = first; x < end; x++) {
    gssize left = stencil->first_column + x * stencil->stride;
    float *pixel = output->values + x * output->pitch + channel, sums[GROUP];

    for (gint c = 0; c < GROUP; c++) {
      sums[c] = bias[c];
      for (gint tap = 0; tap < 9; tap++)
        sums[c] += weights[tap][c] *
            stencil->rows[tap / 3]
                         [(left + tap % 3) * stencil->pitch + channel + c];
    }
    for (gint c = 0; c < GROUP; c++)
      pixel[c] = sums[c];
  }
}

static void
depthwise (const DetStencil *stencil, const DetPixelRun *output)
{
  gint stride = stencil->stride, first = 0, end = 0;

  if (stencil->size == 3 && stencil->rows[0] && stencil->rows[2]) {
    first = det_divide_up (MAX (-stencil->first_column, 0), stride);
    end = MIN (output->n_pixels,
        det_divide_up (stencil->width - 2 - stencil->first_column, stride));
    for (gint channel = 0; channel < output->channels; channel += GROUP)
      weigh_3x3_windows (stencil, output, channel, first, end);
  }
  for (gint x = 0; x < output->n_pixels; x++) {
    float *pixel = output->values + x * output->pitch;

    if (x < first || x >= end)
      weigh_window (
          stencil, stencil->first_column + x * stride, output->channels, pixel);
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
combine (const DetTerms *terms, const DetPixelRun *output)
{
  for (gint x = 0; x < output->n_pixels; x++) {
    float *pixel = output->values + x * output->pitch;
    const float *enlarged = terms->enlarged +
        (x + terms->phase) / terms->zoom * terms->enlarged_pitch;

    if (terms->other) {
      const float *other = terms->other + x * terms->other_pitch;

      for (gint c = 0; c < output->channels; c++)
        pixel[c] =
            terms->multiply ? enlarged[c] * other[c] : enlarged[c] + other[c];
    } else {
      memcpy (pixel, enlarged, output->channels * sizeof (float));
    }
    activate (terms->activation, pixel, output->channels);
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

  for (gint i = 0; i < count; i++) {
    Decay decay = decay_of (peak - scores[i]);

    scores[i] = decay.above / decay.below;
  }
  for (gint i = 0; i < count; i += GROUP)
    for (gint c = 0; c < GROUP; c++)
      sums[c] += scores[i + c];
  for (gint c = 0; c < GROUP; c++)
    sum += sums[c];
  return sum;
}

const DetStepRoutines det_step_routines_plain = {
  .weight_group = GROUP,
  .multiply = multiply,
  .depthwise = depthwise,
  .maximise = maximise,
  .combine = combine,
  .exponentiate = exponentiate,
};
