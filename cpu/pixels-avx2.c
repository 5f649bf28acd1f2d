#include "cpu/pixels.h"

#include <string.h>

#include "cpu/avx2.h"
#include "engine/device/resize.h"

#define BLOCK 16 /* output pixels a step */
#define BLOCKS_AT_ONCE 16
#define ROWS_AHEAD 3
#define NO_BYTE 0x80 /* makes a shuffle give zero */

/* A shuffle that puts two bytes of each of four pixels in its 32 bits. */
static __m256i
pick_from_pixels (gint pixel_bytes, guint8 first, guint8 second, gint spacing)
{
  guint8 picks[16];

  memset (picks, NO_BYTE, sizeof picks);
  for (gint i = 0; i < 4; i++) {
    picks[4 * i] = first + i * pixel_bytes;
    picks[4 * i + spacing] = second + i * pixel_bytes;
  }
  return load_twice (picks);
}

typedef struct {
  gint pixel_bytes;
  __m256i picks[2], shift;
  __m256 gain, offset;
} LumaConstants;

static LumaConstants
luma_constants (const DetLumaFormat *format)
{
  const guint8 *at = format->offsets;
  gboolean deep = format->kind == DET_LUMA_10_BIT;
  gint bytes = format->pixel_bytes;
  gint black = format->limited_range ? (deep ? 64 : 16) : 0;
  gint range = format->limited_range ? (deep ? 876 : 219) : (deep ? 1023 : 255);
  /* The extra half keeps every quotient clear of the floats' rounding. */
  gint rounding = range / 2 - 255 * black;

  return (LumaConstants){
    .pixel_bytes = bytes,
    .picks = { format->kind == DET_LUMA_RGB
            ? pick_from_pixels (bytes, at[0], at[1], 2)
            : pick_from_pixels (bytes, at[0], deep ? at[0] + 1 : NO_BYTE, 1),
        pick_from_pixels (bytes, at[2], NO_BYTE, 2) },
    .shift = _mm256_set1_epi32 (deep ? format->shift : 0),
    .gain = _mm256_set1_ps (255.0f / range),
    .offset = _mm256_set1_ps ((rounding + 0.5f) / range),
  };
}

/* Eight gray values, not yet clamped. */
DET_SPECIALISED __m256i
luma_of_eight (const LumaConstants *with, const guint8 *pixels, gboolean is_rgb)
{
  __m256i bytes = load_halves (pixels, pixels + 4 * with->pixel_bytes);
  __m256i picked = _mm256_shuffle_epi8 (bytes, with->picks[0]);

  if (!is_rgb)
    return _mm256_cvttps_epi32 (_mm256_fmadd_ps (
        _mm256_cvtepi32_ps (_mm256_srlv_epi32 (picked, with->shift)),
        with->gain, with->offset));

  __m256i red_green =
      _mm256_madd_epi16 (picked, _mm256_set1_epi32 (9798 | 19235 << 16));
  __m256i blue = _mm256_madd_epi16 (
      _mm256_shuffle_epi8 (bytes, with->picks[1]), _mm256_set1_epi32 (3735));
  return _mm256_srli_epi32 (
      _mm256_add_epi32 (
          _mm256_add_epi32 (red_green, blue), _mm256_set1_epi32 (16384)),
      15);
}

static void
luma (const DetLumaFormat *format, const guint8 *row, guint8 *gray, gint width)
{
  const LumaConstants with = luma_constants (format);
  gboolean is_rgb = format->kind == DET_LUMA_RGB;
  gint bytes = format->pixel_bytes, x = 0;

  /* A block's last load takes 16 bytes from its 12th pixel on. */
  for (; bytes <= 4 && (x + 12) * bytes + 16 <= width * bytes; x += BLOCK)
    _mm_storeu_si128 ((__m128i *) (gray + x),
        narrow_to_bytes (
            narrow_to_words (luma_of_eight (&with, row + x * bytes, is_rgb),
                luma_of_eight (&with, row + (x + 8) * bytes, is_rgb))));
  det_pixel_routines_plain.luma (format, row + x * bytes, gray + x, width - x);
}

#define MAX_LOADS 8

/* How a block of output pixels gathers its pairs of source pixels. Each half
 * takes up to MAX_LOADS runs of 16 bytes, as many as the ratio calls for. */
typedef struct {
  guint8 weights[2 * BLOCK];
  struct {
    guint8 picks[2 * BLOCK];
    gint32 starts[2];
  } loads[MAX_LOADS];
  gint32 x;
} Gather;

static void
plan_block (Gather *block, gint loads, gdouble ratio, gint first, gint length)
{
  gint each = BLOCK / 2 / loads;

  for (gint run = 0; run < loads; run++)
    memset (block->loads[run].picks, NO_BYTE, sizeof block->loads[run].picks);

  for (gint i = 0, start = 0; i < BLOCK; i++) {
    DetTap tap = det_resize_tap (ratio, first + i, length);
    gint run = i % (BLOCK / 2) * loads / (BLOCK / 2);
    /* A byte cannot hold 256, so the pixel is weighed twice by 128. */
    gboolean single = tap.weight % 256 == 0;

    if ((i & (each - 1)) == 0)
      start = block->loads[run].starts[i / (BLOCK / 2)] =
          MIN (tap.index, length - 16);
    block->loads[run].picks[2 * i] = tap.index - start + (tap.weight == 256);
    block->loads[run].picks[2 * i + 1] = tap.index - start + (tap.weight > 0);
    block->weights[2 * i] = single ? 128 : 256 - tap.weight;
    block->weights[2 * i + 1] = single ? 128 : tap.weight;
  }
}

/* In 256ths of a gray value, less 32768. */
DET_SPECIALISED __m256i
blend_across (const Gather *block, gint loads, const guint8 *row)
{
  __m256i pairs = _mm256_set1_epi8 (-128);

  DET_UNROLLED
  for (gint i = 0; i < loads; i++) {
    const gint32 *starts = block->loads[i].starts;

    pairs = _mm256_xor_si256 (pairs,
        _mm256_shuffle_epi8 (load_halves (row + starts[0], row + starts[1]),
            load (block->loads[i].picks)));
  }
  return _mm256_maddubs_epi16 (load (block->weights), pairs);
}

static inline __m256i
blend_down (__m256i pairs, __m256i weights)
{
  return _mm256_srli_epi32 (
      _mm256_add_epi32 (_mm256_madd_epi16 (pairs, weights),
          _mm256_set1_epi32 (32768 * 256 + 32768)),
      16);
}

DET_SPECIALISED void
resize_row (const DetPlane *source, DetTap down, const Gather *blocks,
    gint n_blocks, gint loads, guint8 *out)
{
  const guint8 *upper = det_plane_row (source, down.index);
  const guint8 *lower = det_plane_row (source, down.index + (down.weight > 0));
  __m256i weights = _mm256_set1_epi32 ((256 - down.weight) | down.weight << 16);

  for (const Gather *block = blocks; block < blocks + n_blocks; block++) {
    __m256i above = blend_across (block, loads, upper);
    __m256i below = blend_across (block, loads, lower);

    _mm_storeu_si128 ((__m128i *) (out + block->x),
        narrow_to_bytes (_mm256_packs_epi32 (
            blend_down (_mm256_unpacklo_epi16 (above, below), weights),
            blend_down (_mm256_unpackhi_epi16 (above, below), weights))));
  }
}

/* The hardware prefetcher does not follow such short runs of a row. */
DET_SPECIALISED void
prefetch_rows (const DetPlane *source, DetTap down, gint first, gint last)
{
  const guint8 *upper = det_plane_row (source, down.index);
  const guint8 *lower = det_plane_row (source, down.index + (down.weight > 0));

  for (gint x = first; x < last + 64; x += 64) {
    __builtin_prefetch (upper + x);
    __builtin_prefetch (lower + x);
  }
}

DET_SPECIALISED void
resize_with_loads (const DetPlane *source, DetSize size, gint x, gint y,
    const DetPlane *part, gint loads)
{
  gdouble ratio_x = det_resize_ratio (source->width, size.width);
  gdouble ratio_y = det_resize_ratio (source->height, size.height);
  Gather blocks[BLOCKS_AT_ONCE];

  for (gint left = 0; left < part->width;) {
    gint n = 0;

    /* The last block overlaps the one before. */
    for (; n < BLOCKS_AT_ONCE && left < part->width; n++, left += BLOCK) {
      blocks[n].x = MIN (left, part->width - BLOCK);
      plan_block (&blocks[n], loads, ratio_x, x + blocks[n].x, source->width);
    }
    for (gint row = 0; row < part->height; row++) {
      prefetch_rows (source,
          det_resize_tap (ratio_y, y + row + ROWS_AHEAD, source->height),
          blocks[0].loads[0].starts[0],
          blocks[n - 1].loads[loads - 1].starts[1]);
      resize_row (source, det_resize_tap (ratio_y, y + row, source->height),
          blocks, n, loads, det_plane_row (part, row));
    }
  }
}

/* Whether 16 source bytes always hold the pairs of this many output pixels. */
static gboolean
load_covers (const DetPlane *source, DetSize size, gint outputs)
{
  return (outputs - 1) * source->width < 14 * size.width;
}

static void
resize (
    const DetPlane *source, DetSize size, gint x, gint y, const DetPlane *part)
{
  if (source->width < 16 || part->width < BLOCK)
    det_pixel_routines_plain.resize (source, size, x, y, part);
  else if (load_covers (source, size, 8))
    resize_with_loads (source, size, x, y, part, 1);
  else if (load_covers (source, size, 4))
    resize_with_loads (source, size, x, y, part, 2);
  else if (load_covers (source, size, 2))
    resize_with_loads (source, size, x, y, part, 4);
  else
    resize_with_loads (source, size, x, y, part, MAX_LOADS);
}

static void
add_row (const guint8 *row, guint32 *sums, gint width)
{
  gint x = 0;

  for (; x + 8 <= width; x += 8)
    store (sums + x,
        _mm256_add_epi32 (
            load (sums + x), _mm256_cvtepu8_epi32 (_mm_loadu_si64 (row + x))));
  det_pixel_routines_plain.add_row (row + x, sums + x, width - x);
}

const DetPixelRoutines det_pixel_routines_avx2 = { luma, resize, add_row };
