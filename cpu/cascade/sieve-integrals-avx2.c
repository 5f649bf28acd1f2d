#include <string.h>

#include "cpu/avx2.h"
#include "cpu/cascade/sieve-routines.h"

/* The running sums of sixteen words, from @carry on, which it advances. */
static inline __m256i
running_words (__m256i words, __m256i *carry)
{
  words = _mm256_add_epi16 (words, _mm256_slli_epi64 (words, 16));
  words = _mm256_add_epi16 (words, _mm256_slli_epi64 (words, 32));
  words = _mm256_add_epi16 (words,
      _mm256_shuffle_epi8 (words,
          _mm256_set_epi64x (0x0706070607060706, -1, 0x0706070607060706, -1)));

  __m256i ends = _mm256_shuffle_epi8 (words, _mm256_set1_epi16 (0x0f0e));
  __m256i swapped = _mm256_permute2x128_si256 (ends, ends, 1);

  words = _mm256_add_epi16 (_mm256_add_epi16 (words, *carry),
      _mm256_blend_epi32 (_mm256_setzero_si256 (), swapped, 0xf0));
  *carry = _mm256_add_epi16 (*carry, _mm256_add_epi16 (ends, swapped));
  return words;
}

/* The same for eight 32-bit numbers. */
static inline __m256i
running_sums (__m256i values, __m256i *carry)
{
  values = _mm256_add_epi32 (values, _mm256_slli_epi64 (values, 32));
  values = _mm256_add_epi32 (values,
      _mm256_shuffle_epi8 (values,
          _mm256_set_epi64x (0x0706050407060504, -1, 0x0706050407060504, -1)));

  __m256i ends = _mm256_shuffle_epi32 (values, 0xff);
  __m256i swapped = _mm256_permute2x128_si256 (ends, ends, 1);

  values = _mm256_add_epi32 (_mm256_add_epi32 (values, *carry),
      _mm256_blend_epi32 (_mm256_setzero_si256 (), swapped, 0xf0));
  *carry = _mm256_add_epi32 (*carry, _mm256_add_epi32 (ends, swapped));
  return values;
}

typedef struct {
  __m128i count;
  __m256i lost_bits;
} Shift;

static inline Shift
coarse_shift (const DetSieveLayout *layout)
{
  return (Shift){ _mm_cvtsi32_si128 (layout->shift),
    _mm256_set1_epi16 ((1 << layout->shift) - 1) };
}

/* How much a coarse (shifted) entry grows when @gain is added. The low bits
 * that the shift dropped are read back from the fine entry. */
static inline __m256i
coarse_gain (__m256i fine, __m256i gain, Shift shift)
{
  return _mm256_srl_epi16 (
      _mm256_add_epi16 (gain, _mm256_and_si256 (fine, shift.lost_bits)),
      shift.count);
}

static inline void
add_below (
    const DetSieveLayout *layout, guint16 *above, __m256i row_sums, Shift shift)
{
  __m256i fine = load (above);

  store (above + layout->pitch, _mm256_add_epi16 (fine, row_sums));
  if (layout->shift)
    store (above + layout->plane + layout->pitch,
        _mm256_add_epi16 (
            load (above + layout->plane), coarse_gain (fine, row_sums, shift)));
}

void
det_sieve_integrate_avx2 (const DetSieveLayout *shared, const guint8 *pixels,
    DetSize size, guint16 *sums)
{
  const DetSieveLayout layout = *shared; /* which no store can alias */
  const Shift shift = coarse_shift (&layout);
  gint entries = det_sieve_row_entries (size.width);

  for (gint y = 0; y < size.height; y++) {
    const guint8 *row = pixels + y * DET_SIEVE_STRIDE;
    guint16 *above = sums + y * layout.pitch;
    __m256i carry = _mm256_setzero_si256 ();

    for (gint x = 0; layout.step == 1 && x < entries; x += 16) {
      __m256i values = _mm256_cvtepu8_epi16 (load_half (row + x));

      add_below (&layout, above + x,
          _mm256_sub_epi16 (running_words (values, &carry), values), shift);
    }
    for (gint x = 0; layout.step == 2 && x < entries; x += 32, above += 16) {
      __m256i bytes = load (row + x);
      __m256i pairs = _mm256_maddubs_epi16 (bytes, _mm256_set1_epi8 (1));
      __m256i after = running_words (pairs, &carry);

      add_below (&layout, above, _mm256_sub_epi16 (after, pairs), shift);
      add_below (&layout, above + layout.pitch / 2,
          _mm256_sub_epi16 (after, _mm256_srli_epi16 (bytes, 8)), shift);
    }
  }
}

/* A row of sums along diagonals, between zeros. At step 2 the odd columns are
 * in the second part. */
#define PART (DET_SIEVE_MAX_WIDTH + 16)

typedef struct {
  _Alignas(32) guint16 fine[16 + 2 * PART];
  guint16 coarse[16 + 2 * PART];
} Diagonals;

/* What is carried from one row to the next. */
typedef struct {
  Diagonals rising, falling;
} TiltedRow;

/* Sixteen tilted entries, which lie at @at in a row of diagonals, with their
 * neighbours at @left and @right. */
static inline void
tilt_entries (const DetSieveLayout *layout, guint16 *upright, gint left,
    gint at, gint right, const TiltedRow *above, TiltedRow *row,
    const guint16 *row_sums, Shift shift)
{
  __m256i own = load (row_sums + at), before = load (row_sums + left);
  __m256i up = load (above->rising.fine + right);
  __m256i down = load (above->falling.fine + left);
  __m256i up_coarse = _mm256_add_epi16 (
      load (above->rising.coarse + right), coarse_gain (up, own, shift));
  __m256i down_coarse = _mm256_add_epi16 (
      load (above->falling.coarse + left), coarse_gain (down, before, shift));

  up = _mm256_add_epi16 (up, own);
  down = _mm256_add_epi16 (down, before);
  store (row->rising.fine + at, up);
  store (row->falling.fine + at, down);
  store (upright + 2 * layout->plane, _mm256_sub_epi16 (up, down));
  if (layout->shift) {
    store (row->rising.coarse + at, up_coarse);
    store (row->falling.coarse + at, down_coarse);
    store (
        upright + 3 * layout->plane, _mm256_sub_epi16 (up_coarse, down_coarse));
  }
}

void
det_sieve_integrate_tilted_avx2 (
    const DetSieveLayout *shared, DetSize size, guint16 *sums)
{
  const DetSieveLayout layout = *shared;
  const Shift shift = coarse_shift (&layout);
  gint length = det_sieve_row_entries (size.width) / layout.step;
  /* From a column to its neighbours, by its parity at step 2. */
  const gint lefts[2] = { layout.step == 1 ? -1 : PART - 1, -PART };
  const gint rights[2] = { layout.step == 1 ? 1 : PART, 1 - PART };
  _Alignas(32) guint16 row_sums[16 + 2 * PART] = { 0 };
  TiltedRow rows[2] = { 0 };

  for (gint y = 1; y <= size.height; y++) {
    for (gint part = 0; part < layout.step; part++) {
      guint16 *upright = sums + y * layout.pitch + part * layout.pitch / 2;

      for (gint i = 0; i < length; i += 16)
        store (row_sums + 16 + part * PART + i,
            _mm256_sub_epi16 (
                load (upright + i), load (upright + i - layout.pitch)));
    }
    for (gint part = 0; part < layout.step; part++) {
      guint16 *upright = sums + y * layout.pitch + part * layout.pitch / 2;

      for (gint i = 0, at = 16 + part * PART; i < length; i += 16, at += 16)
        tilt_entries (&layout, upright + i, at + lefts[part], at,
            at + rights[part], &rows[~y & 1], &rows[y & 1], row_sums, shift);
    }
  }
}

/* Of the pixels less 128 and of their squares, for each column. */
typedef struct {
  _Alignas(32) gint32 sums[DET_SIEVE_STRIDE];
  gint32 squares[DET_SIEVE_STRIDE];
} VectorColumns;

/* Adds one row to the columns and takes another out. */
static inline void
exchange_rows (
    VectorColumns *columns, const guint8 *in, const guint8 *out, gint entries)
{
  const __m256i signs = _mm256_set1_epi32 ((gint) 0xffff0001);

  for (gint x = 0; x < entries; x += 8) {
    __m256i pairs = _mm256_cvtepi8_epi16 (_mm_xor_si128 (
        _mm_unpacklo_epi8 (_mm_loadu_si64 (in + x), _mm_loadu_si64 (out + x)),
        _mm_set1_epi8 (-128)));

    store (columns->sums + x,
        _mm256_add_epi32 (
            load (columns->sums + x), _mm256_madd_epi16 (pairs, signs)));
    store (columns->squares + x,
        _mm256_add_epi32 (load (columns->squares + x),
            _mm256_madd_epi16 (pairs, _mm256_sign_epi16 (pairs, signs))));
  }
}

/* Makes each entry of @before the total of the columns to its left. */
static inline void
total_columns (
    const VectorColumns *columns, VectorColumns *before, gint entries)
{
  __m256i sum = _mm256_setzero_si256 (), square = sum;

  for (gint x = 0; x <= entries; x += 8) {
    __m256i sums = load (columns->sums + x);
    __m256i squares = load (columns->squares + x);

    store (
        before->sums + x, _mm256_sub_epi32 (running_sums (sums, &sum), sums));
    store (before->squares + x,
        _mm256_sub_epi32 (running_sums (squares, &square), squares));
  }
}

/* The totals of eight windows. At step 2 the middle pairs are swapped. */
DET_SPECIALISED __m256
window_totals (const gint32 *before, gint width, gint step)
{
  __m256i totals = _mm256_sub_epi32 (load (before + width), load (before));

  if (step == 2)
    totals =
        _mm256_castps_si256 (_mm256_shuffle_ps (_mm256_castsi256_ps (totals),
            _mm256_castsi256_ps (_mm256_sub_epi32 (
                load (before + 8 + width), load (before + 8))),
            0x88));
  return _mm256_cvtepi32_ps (totals);
}

DET_SPECIALISED __m256i
eight_deviations (const VectorColumns *before, gint x, gint width, gint step,
    __m256 per_pixel)
{
  __m256 mean =
      _mm256_mul_ps (window_totals (before->sums + x, width, step), per_pixel);
  __m256 variance = _mm256_sub_ps (
      _mm256_mul_ps (
          window_totals (before->squares + x, width, step), per_pixel),
      _mm256_mul_ps (mean, mean));

  return _mm256_cvttps_epi32 (_mm256_fmadd_ps (
      _mm256_sqrt_ps (_mm256_max_ps (variance, _mm256_setzero_ps ())),
      _mm256_set1_ps (256), _mm256_set1_ps (0.5f)));
}

DET_SPECIALISED guint64
measure_row (const VectorColumns *before, gint windows, gint width, gint step,
    __m256 per_pixel, gint16 *deviations)
{
  const __m256i order = step == 1 ? _mm256_setr_epi32 (0, 1, 4, 5, 2, 3, 6, 7)
                                  : _mm256_setr_epi32 (0, 4, 1, 5, 2, 6, 3, 7);
  guint64 textured = 0;

  for (gint i = 0; i < windows; i += DET_GROUP_SIZE) {
    __m256i group = _mm256_permutevar8x32_epi32 (
        _mm256_packs_epi32 (
            eight_deviations (before, i * step, width, step, per_pixel),
            eight_deviations (before, (i + 8) * step, width, step, per_pixel)),
        order);

    store (deviations + i, group);
    textured |= (guint64) mask_of_words (_mm256_cmpgt_epi16 (
                    group, _mm256_set1_epi16 (DET_MIN_DEVIATION - 1)))
        << i;
  }
  return textured;
}

void
det_sieve_measure_avx2 (const DetSieveLayout *layout, const guint8 *pixels,
    DetSize grid, gint16 *deviations, DetWindowSet *textured)
{
  const guint8 *inner = pixels + DET_SIEVE_STRIDE + 1;
  gint step = layout->step, windows = det_whole_groups (grid.width);
  gint width = layout->window.width - 2, height = layout->window.height - 2;
  gint entries = (windows - 1) * step + width;
  __m256 per_pixel = _mm256_set1_ps (1.0f / (width * height));
  VectorColumns columns = { 0 }, before = { 0 };
  guint8 nothing[DET_SIEVE_STRIDE];

  memset (nothing, 128, sizeof nothing);
  for (gint row = 0, y = 0; row < grid.height; row++) {
    for (; y < row * step + height; y++)
      exchange_rows (&columns, inner + y * DET_SIEVE_STRIDE,
          y < height ? nothing : inner + (y - height) * DET_SIEVE_STRIDE,
          entries);
    total_columns (&columns, &before, entries);
    textured->rows[row] = step == 1
        ? measure_row (&before, windows, width, 1, per_pixel, deviations)
        : measure_row (&before, windows, width, 2, per_pixel, deviations);
    deviations += DET_TILE_COLUMNS;
  }
}
