/* Each routine works on 8 pixels at a time, and leaves the rest of a row to the
 * portable one. */

#include "cpu/avx2.h"
#include "cpu/cnn/input-routines.h"

/* Each half of a register shuffles the samples of four pixels out of 16 bytes.
 */
static void
spread (const DetComponent *component, const guint8 *row, gint x, gint count,
    gint32 *samples)
{
  gint step = component->step, x_shift = component->x_shift, done = 0;

  if (step <= 4 && x_shift <= 2) {
    gssize half = (gssize) (4 >> x_shift) * step;
    gssize at = (gssize) (x >> x_shift) * step;
    gssize last = (gssize) ((x + count - 1) >> x_shift) * step;
    __m256i pixels =
        _mm256_add_epi32 (_mm256_setr_epi32 (0, 1, 2, 3, 0, 1, 2, 3),
            _mm256_set1_epi32 (x % (1 << x_shift)));
    __m256i order = _mm256_or_si256 (
        _mm256_mullo_epi32 (_mm256_srli_epi32 (pixels, x_shift),
            _mm256_set1_epi32 (step << 16)),
        _mm256_set1_epi32 ((gint32) 0x80008080));
    const guint8 *first = row + component->offset;

    for (; done + 8 <= count && at + half + 15 <= last;
         done += 8, at += 2 * half)
      store (samples + done,
          _mm256_shuffle_epi8 (
              load_halves (first + at, first + at + half), order));
  }
  det_input_routines_plain.spread (
      component, row, x + done, count - done, samples + done);
}

static void
blend (const guint8 *upper, const guint8 *lower, gint weight, gint count,
    gint32 *blended)
{
  __m256i weights = _mm256_set1_epi32 (weight << 16 | (256 - weight));
  gint i = 0;

  for (; i + 8 <= count; i += 8) {
    __m128i pairs = _mm_unpacklo_epi8 (
        _mm_loadu_si64 (upper + i), _mm_loadu_si64 (lower + i));

    store (
        blended + i, _mm256_madd_epi16 (_mm256_cvtepu8_epi16 (pairs), weights));
  }
  det_input_routines_plain.blend (
      upper + i, lower + i, weight, count - i, blended + i);
}

/* Not fused, since the bytes must be those of every other back end. */
static inline __m256
color_of (const float row[4], const __m256 components[3])
{
  __m256 value = row[0] * components[0] + row[1] * components[1] +
      row[2] * components[2] + row[3];

  return _mm256_round_ps (
      _mm256_min_ps (
          _mm256_max_ps (value, _mm256_setzero_ps ()), _mm256_set1_ps (255)),
      _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC);
}

/* Puts each value in the lane that it has in one of the three results. */
static inline void
store_interleaved (float *pixels, __m256 red, __m256 green, __m256 blue)
{
  __m256 r = _mm256_permutevar8x32_ps (
      red, _mm256_setr_epi32 (0, 3, 6, 1, 4, 7, 2, 5));
  __m256 g = _mm256_permutevar8x32_ps (
      green, _mm256_setr_epi32 (5, 0, 3, 6, 1, 4, 7, 2));
  __m256 b = _mm256_permutevar8x32_ps (
      blue, _mm256_setr_epi32 (2, 5, 0, 3, 6, 1, 4, 7));

  _mm256_storeu_ps (
      pixels, _mm256_blend_ps (_mm256_blend_ps (r, g, 0x92), b, 0x24));
  _mm256_storeu_ps (
      pixels + 8, _mm256_blend_ps (_mm256_blend_ps (b, r, 0x92), g, 0x24));
  _mm256_storeu_ps (
      pixels + 16, _mm256_blend_ps (_mm256_blend_ps (g, b, 0x92), r, 0x24));
}

static void
to_rgb (const DetInput *input, gint32 *const components[3], gint count,
    float *pixels)
{
  gint32 *rest[3] = { components[0], components[1], components[2] };
  float matrix[3][4];

  memcpy (matrix, input->to_rgb, sizeof matrix);
  for (; count >= 8; count -= 8, pixels += (gssize) 8 * DET_COLORS) {
    __m256 values[3];

    for (gint i = 0; i < 3; i++) {
      values[i] = _mm256_cvtepi32_ps (load (rest[i]));
      rest[i] += 8;
    }
    store_interleaved (pixels, color_of (matrix[0], values),
        color_of (matrix[1], values), color_of (matrix[2], values));
  }
  det_input_routines_plain.to_rgb (input, rest, count, pixels);
}

const DetInputRoutines det_input_routines_avx2 = {
  .spread = spread,
  .blend = blend,
  .to_rgb = to_rgb,
};
