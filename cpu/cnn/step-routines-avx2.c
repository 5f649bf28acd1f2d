/* The steps with AVX2 and FMA. */

#include <immintrin.h>

#define Lanes __m256
#define LANES 8
#define all _mm256_set1_ps
#define load_lanes _mm256_loadu_ps
#define store_lanes _mm256_storeu_ps
#define fused _mm256_fmadd_ps
#define larger _mm256_max_ps
#define smaller _mm256_min_ps

#include "cpu/cnn/convolution-loops.h"

/* e^-x is power * above / below. */
typedef struct {
  Lanes power, above, below;
} WideDecay;

DET_SPECIALISED WideDecay
decay_of (Lanes value)
{
  Lanes x = clamp (value, -DET_EXP_LIMIT, DET_EXP_LIMIT);
  Lanes rounded = fused (x, all (-1 / DET_LN_2), all (DET_EXP_ROUNDER));
  Lanes r = fused (rounded - DET_EXP_ROUNDER, all (DET_LN_2), x);
  Lanes even = fused (r, r, all (12));

  return (WideDecay){ _mm256_castsi256_ps (_mm256_slli_epi32 (
                          _mm256_castps_si256 (rounded), 23)),
    fused (r, all (-6), even), fused (r, all (6), even) };
}

DET_SPECIALISED Lanes
times_sigmoid (Lanes factor, Lanes value)
{
  WideDecay decay = decay_of (value);

  return factor * decay.below / fused (decay.power, decay.above, decay.below);
}

DET_SPECIALISED void
maximise_windows (DetMaxima maxima, DetPixelRun output, gint columns, gint rows)
{
  for (gint x = 0; x < output.n_pixels; x++) {
    for (gint channel = 0; channel < output.channels; channel += LANES) {
      const float *window = maxima.input + x * maxima.step + channel;
      Lanes largest = all (-INFINITY);

      for (gint y = 0; y < rows; y++)
        for (gint i = 0; i < columns; i++)
          largest = larger (
              load_lanes (window + y * maxima.stride + i * maxima.pitch),
              largest);
      store_lanes (output.values + x * output.pitch + channel, largest);
    }
  }
}

void
det_maximise_avx2 (const DetMaxima *maxima, const DetPixelRun *output)
{
  if (maxima->columns == 2 && maxima->rows == 2)
    maximise_windows (*maxima, *output, 2, 2);
  else if (maxima->columns == 1)
    maximise_windows (*maxima, *output, 1, maxima->rows);
  else
    maximise_windows (*maxima, *output, maxima->columns, maxima->rows);
}

DET_SPECIALISED void
combine_pixels (DetTerms from, DetPixelRun output, DetActivationKind kind)
{
  for (gint x = 0; x < output.n_pixels; x++) {
    for (gint channel = 0; channel < output.channels; channel += LANES) {
      Lanes value = load_lanes (from.enlarged + channel);

      if (from.other) {
        Lanes other = load_lanes (from.other + x * from.other_pitch + channel);

        value = from.multiply ? value * other : value + other;
      }
      store_lanes (output.values + x * output.pitch + channel,
          activate (kind, from.activation.slope, value));
    }
    if (++from.phase == from.zoom) {
      from.phase = 0;
      from.enlarged += from.enlarged_pitch;
    }
  }
}

void
det_combine_avx2 (const DetTerms *terms, const DetPixelRun *output)
{
  SPECIALISE_FOR (terms->activation, combine_pixels, *terms, *output);
}

float
det_exponentiate_avx2 (float *scores, gint count)
{
  Lanes peaks = all (-INFINITY), sums = all (0);
  float peak = -INFINITY, sum = 0;

  for (gint i = 0; i < count; i += LANES)
    peaks = larger (load_lanes (scores + i), peaks);
  for (gint c = 0; c < LANES; c++)
    peak = MAX (peaks[c], peak);

  for (gint i = 0; i < count; i += LANES) {
    WideDecay decay = decay_of (peak - load_lanes (scores + i));
    Lanes power = decay.power * decay.above / decay.below;

    store_lanes (scores + i, power);
    sums += power;
  }
  for (gint c = 0; c < LANES; c++)
    sum += sums[c];
  return sum;
}

const DetStepRoutines det_step_routines_avx2 = {
  .weight_group = LANES,
  .multiply = multiply_lanes,
  .depthwise = depthwise_lanes,
  .maximise = det_maximise_avx2,
  .combine = det_combine_avx2,
  .exponentiate = det_exponentiate_avx2,
};
