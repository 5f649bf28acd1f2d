/* The convolutions with AVX-512. Where that has no more arithmetic units than
 * AVX2, half as many instructions still keep them busier. Channels that do not
 * fill a register are left to AVX2. */

#include <immintrin.h>

#define Lanes __m512
#define LANES 16
#define all _mm512_set1_ps
#define load_lanes _mm512_loadu_ps
#define store_lanes _mm512_storeu_ps
#define fused _mm512_fmadd_ps
#define larger _mm512_max_ps
#define smaller _mm512_min_ps

#include "cpu/cnn/convolution-loops.h"

/* Scales 2^f, a polynomial within 3e-6 for f from 0 to 1, by the rest of the
 * exponent. Scaling ends at 0 and at infinity, so nothing needs clamping. */
DET_SPECIALISED Lanes
times_sigmoid (Lanes factor, Lanes value)
{
  static const float terms[] = { 1.0000026f, 0.69300383f, 0.24144276f,
    0.05201149f, 0.013534137f };
  Lanes exponent = value * (-1 / DET_LN_2), power = all (terms[4]);
  Lanes f =
      _mm512_reduce_ps (exponent, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC);

  DET_UNROLLED
  for (gint i = 3; i >= 0; i--)
    power = fused (power, f, all (terms[i]));
  return factor / (1 + _mm512_scalef_ps (power, exponent));
}

/* Cuts @run down to whole registers, and returns the channels after those. */
static DetPixelRun
split_off_rest (DetPixelRun *run)
{
  DetPixelRun rest = *run;

  rest.channels %= LANES;
  run->channels -= rest.channels;
  rest.values += run->channels;
  return rest;
}

static void
multiply (
    const DetProduct *product, const DetPixelRun *output, DetUpcoming *upcoming)
{
  DetPixelRun whole = *output, rest = split_off_rest (&whole);

  multiply_lanes (product, &whole, upcoming);
  if (rest.channels > 0) {
    DetProduct part = *product;

    part.weights += (gssize) whole.channels * part.n_rows * part.length;
    part.bias += whole.channels;
    det_step_routines_avx2.multiply (&part, &rest, upcoming);
  }
}

static void
depthwise (const DetStencil *stencil, const DetPixelRun *output)
{
  DetPixelRun whole = *output, rest = split_off_rest (&whole);

  depthwise_lanes (stencil, &whole);
  if (rest.channels > 0) {
    DetStencil part = *stencil;

    for (gint y = 0; y < part.size; y++)
      if (part.rows[y])
        part.rows[y] += whole.channels;
    part.weights += (gssize) whole.channels * part.size * part.size;
    part.bias += whole.channels;
    det_step_routines_avx2.depthwise (&part, &rest);
  }
}

const DetStepRoutines det_step_routines_avx512 = {
  .weight_group = LANES,
  .multiply = multiply,
  .depthwise = depthwise,
  .maximise = det_maximise_avx2,
  .combine = det_combine_avx2,
  .exponentiate = det_exponentiate_avx2,
};
