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

/* Whether the samples of the four pixels from @i on lie within 16 bytes, none
 * of which is after the @last that may be read. */
static inline gboolean
fits_shuffle (DetColumnTaps columns, gint i, gint32 last)
{
  gint32 end = columns.first[i] + 15;

  return columns.second[i + 3] <= end && end <= last;
}

/* Shuffles each pixel's two samples into a pair of words, in both rows. That
 * serves up to a reduction of four or so. */
static void
interpolate (DetRowTap rows, DetColumnTaps columns, gint count, gint32 *samples)
{
  const __m256i signs = _mm256_set1_epi16 (G_MININT16);
  __m256i upper_weight = _mm256_set1_epi16 ((gint16) (256 - rows.weight));
  __m256i lower_weight = _mm256_set1_epi16 ((gint16) rows.weight);
  gint32 last = columns.second[count - 1];
  gint i = 0;

  for (; i + 8 <= count && fits_shuffle (columns, i, last) &&
       fits_shuffle (columns, i + 4, last);
       i += 8) {
    gint32 low = columns.first[i], high = columns.first[i + 4];
    __m256i first = load (columns.first + i),
            weight = load (columns.weight + i);
    __m256i start = _mm256_shuffle_epi32 (first, 0);
    __m256i order = signs | _mm256_sub_epi32 (first, start) |
        _mm256_slli_epi32 (
            _mm256_sub_epi32 (load (columns.second + i), start), 16);
    __m256i upper = _mm256_shuffle_epi8 (
        load_halves (rows.upper + low, rows.upper + high), order);
    __m256i lower = _mm256_shuffle_epi8 (
        load_halves (rows.lower + low, rows.lower + high), order);
    __m256i pairs = _mm256_add_epi16 (_mm256_mullo_epi16 (upper, upper_weight),
        _mm256_mullo_epi16 (lower, lower_weight));
    __m256i weights = _mm256_sub_epi32 (_mm256_set1_epi32 (256), weight) |
        _mm256_slli_epi32 (weight, 16);

    /* The multiplication is signed, so 2^15 is taken off and put back. */
    store (samples + i,
        _mm256_add_epi32 (_mm256_madd_epi16 (pairs ^ signs, weights),
            _mm256_set1_epi32 (256 << 15)));
  }
  det_input_routines_plain.interpolate (rows,
      (DetColumnTaps){
          columns.first + i, columns.second + i, columns.weight + i },
      count - i, samples + i);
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
  .interpolate = interpolate,
  .to_rgb = to_rgb,
};
