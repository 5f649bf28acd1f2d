/* The steps with AVX2 and FMA. A group of channels is one register. */

#include "cpu/avx2.h"
#include "cpu/cnn/step-routines.h"

#define GROUP DET_CHANNEL_GROUP
#define BLOCK_GROUPS (DET_BLOCK_CHANNELS / GROUP)

G_STATIC_ASSERT (sizeof (__m256) == GROUP * sizeof (float));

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

static inline __m256
all (float value)
{
  return _mm256_set1_ps (value);
}

static inline __m256
clamp (__m256 value, float low, float high)
{
  return _mm256_min_ps (_mm256_max_ps (value, all (low)), all (high));
}

/* e^-x is power * above / below. */
typedef struct {
  __m256 power, above, below;
} WideDecay;

DET_SPECIALISED WideDecay
decay_of (__m256 value)
{
  __m256 x = clamp (value, -DET_EXP_LIMIT, DET_EXP_LIMIT);
  __m256 rounded =
      _mm256_fmadd_ps (x, all (-1 / DET_LN_2), all (DET_EXP_ROUNDER));
  __m256 r = _mm256_fmadd_ps (rounded - DET_EXP_ROUNDER, all (DET_LN_2), x);
  __m256 even = _mm256_fmadd_ps (r, r, all (12));

  return (WideDecay){ _mm256_castsi256_ps (_mm256_slli_epi32 (
                          _mm256_castps_si256 (rounded), 23)),
    _mm256_fnmadd_ps (r, all (6), even), _mm256_fmadd_ps (r, all (6), even) };
}

DET_SPECIALISED __m256
times_sigmoid (__m256 factor, __m256 value)
{
  WideDecay decay = decay_of (value);

  return factor * decay.below /
      _mm256_fmadd_ps (decay.power, decay.above, decay.below);
}

DET_SPECIALISED __m256
activate (DetActivationKind kind, float slope, __m256 value)
{
  switch (kind) {
    case DET_ACTIVATION_RELU:
      return _mm256_max_ps (value, all (0));
    case DET_ACTIVATION_LEAKY_RELU:
      return _mm256_blendv_ps (value, value * slope, value);
    case DET_ACTIVATION_SIGMOID:
      return times_sigmoid (all (1), value);
    case DET_ACTIVATION_SILU:
      return times_sigmoid (value, value);
    case DET_ACTIVATION_HARD_SWISH:
      return value *
          clamp (_mm256_fmadd_ps (value, all (1.0f / 6), all (0.5f)), 0, 1);
    default:
      return value;
  }
}

/* Makes a block at the start of @output, and moves on to the next. A whole one
 * keeps 12 sums, 2 weights and an input in the 16 registers, and needs 8 loads
 * for 12 multiply-adds. */
DET_SPECIALISED void
multiply_block (DetProduct *product, DetPixelRun *output, gint n_pixels,
    gint n_groups, DetActivationKind kind)
{
  gssize pitch = product->pitch, length = product->length;
  gssize next_group = product->n_rows * length * GROUP;
  const float *weights = product->weights, *row = product->input;
  __m256 sums[DET_BLOCK_PIXELS][BLOCK_GROUPS];

  DET_UNROLLED
  for (gint i = 0; i < n_pixels; i++) {
    DET_UNROLLED
    for (gssize g = 0; g < n_groups; g++)
      sums[i][g] = _mm256_loadu_ps (product->bias + g * GROUP);
  }
  do {
    const float *value = row, *end = row + length;

    do {
      DET_UNROLLED
      for (gint i = 0; i < n_pixels; i++) {
        __m256 input = all (value[i * pitch]);

        DET_UNROLLED
        for (gint g = 0; g < n_groups; g++)
          sums[i][g] = _mm256_fmadd_ps (
              input, _mm256_loadu_ps (weights + g * next_group), sums[i][g]);
      }
      weights += GROUP;
    } while (++value < end);
    row += product->stride;
  } while (weights < product->weights + next_group);

  DET_UNROLLED
  for (gint i = 0; i < n_pixels; i++) {
    DET_UNROLLED
    for (gssize g = 0; g < n_groups; g++)
      _mm256_storeu_ps (output->values + g * GROUP,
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
    det_stretch_prefetch (&upcoming->input);
    det_stretch_prefetch (&upcoming->output);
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
multiply (
    const DetProduct *product, const DetPixelRun *output, DetUpcoming *upcoming)
{
  DetProduct part = *product;
  DetPixelRun run = *output;

  for (; run.channels >= DET_BLOCK_CHANNELS;
       run.channels -= DET_BLOCK_CHANNELS) {
    SPECIALISE_FOR (
        part.activation, multiply_groups, part, run, upcoming, BLOCK_GROUPS);
    part.weights += (gssize) DET_BLOCK_CHANNELS * part.n_rows * part.length;
    part.bias += DET_BLOCK_CHANNELS;
    run.values += DET_BLOCK_CHANNELS;
  }
  if (run.channels > 0) {
    SPECIALISE_FOR (part.activation, multiply_groups, part, run, upcoming, 1);
  }
}

/* One group of channels under a 3x3 filter. */
typedef struct {
  const float *rows[3];
  __m256 weights[3][3];
} StencilGroup;

/* Adds the input at @offset, weighed by the filter's @column, to @sum. */
DET_SPECIALISED __m256
add_column (const StencilGroup *group, gssize offset, gint column, __m256 sum)
{
  DET_UNROLLED
  for (gint y = 0; y < 3; y++)
    sum = _mm256_fmadd_ps (_mm256_loadu_ps (group->rows[y] + offset),
        group->weights[y][column], sum);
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
  __m256 bias = _mm256_loadu_ps (stencil->bias + channel), sum = bias;
  StencilGroup group;

  /* A row of zeros is the middle row with no weight. */
  DET_UNROLLED
  for (gint y = 0; y < 3; y++) {
    group.rows[y] = stencil->rows[stencil->rows[y] ? y : 1];
    DET_UNROLLED
    for (gint x = 0; x < 3; x++)
      group.weights[y][x] = stencil->rows[y]
          ? _mm256_loadu_ps (
                stencil->weights + (gssize) (channel * 9 + (y * 3 + x) * GROUP))
          : all (0);
  }

  if (stencil->first_column >= 0)
    sum = add_column (&group, offset - pitch, 0, sum);
  if (stride == 1) {
    __m256 next = add_column (&group, offset, 0, bias);

    sum = add_column (&group, offset, 1, sum);
    for (gint x = 0; x < n_whole; x++, values += output_pitch) {
      offset += pitch;
      __m256 whole = add_column (&group, offset, 2, sum);

      sum = add_column (&group, offset, 1, next);
      next = add_column (&group, offset, 0, bias);
      _mm256_storeu_ps (values, activate (kind, slope, whole));
    }
  } else {
    for (gint x = 0; x < n_whole; x++, values += output_pitch) {
      __m256 whole = add_column (
          &group, offset + pitch, 2, add_column (&group, offset, 1, sum));

      sum = add_column (&group, offset + pitch, 0, bias);
      offset += 2 * pitch;
      _mm256_storeu_ps (values, activate (kind, slope, whole));
    }
    if (n_whole < output->n_pixels)
      sum = add_column (&group, offset, 1, sum);
  }
  if (n_whole < output->n_pixels)
    _mm256_storeu_ps (values, activate (kind, slope, sum));
}

DET_SPECIALISED void
depthwise_3x3 (const DetStencil *stencil, const DetPixelRun *output,
    DetActivationKind kind)
{
  for (gint channel = 0; channel < output->channels; channel += GROUP) {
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

    for (gssize channel = 0; channel < output->channels; channel += GROUP) {
      __m256 sum = _mm256_loadu_ps (stencil->bias + channel);

      for (gssize y = 0; y < size; y++) {
        const float *row = stencil->rows[y];
        const float *weights =
            stencil->weights + (channel * size + y * GROUP) * size;

        for (gssize i = first; row && i < end; i++)
          sum = _mm256_fmadd_ps (
              _mm256_loadu_ps (row + (left + i) * stencil->pitch + channel),
              _mm256_loadu_ps (weights + i * GROUP), sum);
      }
      _mm256_storeu_ps (output->values + x * output->pitch + channel,
          activate (stencil->activation.kind, stencil->activation.slope, sum));
    }
  }
}

static void
depthwise (const DetStencil *stencil, const DetPixelRun *output)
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

DET_SPECIALISED void
maximise_windows (DetMaxima maxima, DetPixelRun output, gint columns, gint rows)
{
  for (gint x = 0; x < output.n_pixels; x++) {
    for (gint channel = 0; channel < output.channels; channel += GROUP) {
      const float *window = maxima.input + x * maxima.step + channel;
      __m256 largest = all (-INFINITY);

      for (gint y = 0; y < rows; y++)
        for (gint i = 0; i < columns; i++)
          largest = _mm256_max_ps (
              _mm256_loadu_ps (window + y * maxima.stride + i * maxima.pitch),
              largest);
      _mm256_storeu_ps (output.values + x * output.pitch + channel, largest);
    }
  }
}

static void
maximise (const DetMaxima *maxima, const DetPixelRun *output)
{
  if (maxima->columns == 2 && maxima->rows == 2)
    maximise_windows (*maxima, *output, 2, 2);
  else
    maximise_windows (*maxima, *output, maxima->columns, maxima->rows);
}

DET_SPECIALISED void
combine_pixels (DetTerms from, DetPixelRun output, DetActivationKind kind)
{
  for (gint x = 0; x < output.n_pixels; x++) {
    for (gint channel = 0; channel < output.channels; channel += GROUP) {
      __m256 value = _mm256_loadu_ps (from.enlarged + channel);

      if (from.other) {
        __m256 other =
            _mm256_loadu_ps (from.other + x * from.other_pitch + channel);

        value = from.multiply ? value * other : value + other;
      }
      _mm256_storeu_ps (output.values + x * output.pitch + channel,
          activate (kind, from.activation.slope, value));
    }
    if (++from.phase == from.zoom) {
      from.phase = 0;
      from.enlarged += from.enlarged_pitch;
    }
  }
}

static void
combine (const DetTerms *terms, const DetPixelRun *output)
{
  SPECIALISE_FOR (terms->activation, combine_pixels, *terms, *output);
}

static float
exponentiate (float *scores, gint count)
{
  __m256 peaks = all (-INFINITY), sums = all (0);
  float peak = -INFINITY, sum = 0;

  for (gint i = 0; i < count; i += GROUP)
    peaks = _mm256_max_ps (_mm256_loadu_ps (scores + i), peaks);
  for (gint c = 0; c < GROUP; c++)
    peak = MAX (peaks[c], peak);

  for (gint i = 0; i < count; i += GROUP) {
    WideDecay decay = decay_of (peak - _mm256_loadu_ps (scores + i));
    __m256 power = decay.power * decay.above / decay.below;

    _mm256_storeu_ps (scores + i, power);
    sums += power;
  }
  for (gint c = 0; c < GROUP; c++)
    sum += sums[c];
  return sum;
}

const DetStepRoutines det_step_routines_avx2 = {
  .multiply = multiply,
  .depthwise = depthwise,
  .maximise = maximise,
  .combine = combine,
  .exponentiate = exponentiate,
};
