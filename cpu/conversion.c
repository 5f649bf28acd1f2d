#include "cpu/conversion.h"

#include "cpu/cpu.h"
#include "engine/device/samples.h"

/* The side of a square whose rows stay in the cache while it is turned. */
#define TILE 64
/* The side of a square of bytes that is turned in as many words. */
#define BLOCK 8

typedef struct {
  const DetConversion *conversion;
  const DetPicture *source;
} ConversionJob;

static DetSamples
crop (DetSamples samples, gint x, gint y, gint width, gint height)
{
  samples.data = det_samples_at (&samples, x, y);
  samples.width = MIN (width, samples.width - x);
  samples.height = MIN (height, samples.height - y);
  return samples;
}

static void
map_samples (DetSamples from, DetSamples to, DetSampleMap map)
{
  for (gint y = 0; y < to.height; y++) {
    for (gint x = 0; x < to.width; x++)
      det_sample_set (&to, det_samples_at (&to, x, y),
          det_sample_map (
              &map, det_sample_get (&from, det_samples_at (&from, x, y))));
  }
}

static void
copy_bytes (DetSamples from, DetSamples to)
{
  for (gint y = 0; y < to.height; y++) {
#pragma GCC unroll 8
    for (gint x = 0; x < to.width; x++)
      *det_samples_at (&to, x, y) = *det_samples_at (&from, x, y);
  }
}

static void
copy_words (DetSamples from, DetSamples to)
{
  for (gint y = 0; y < to.height; y++) {
#pragma GCC unroll 8
    for (gint x = 0; x < to.width; x++)
      memcpy (det_samples_at (&to, x, y), det_samples_at (&from, x, y), 2);
  }
}

/* Exchanges the two off-diagonal quarters of every square of twice @side. */
static inline void
swap_quarters (guint64 *words, gint side, guint64 low_halves)
{
#pragma GCC unroll 8
  for (gint i = 0; i < BLOCK; i++) {
    if (i & side)
      continue;

    guint64 change = (words[i] >> 8 * side ^ words[i + side]) & low_halves;

    words[i + side] ^= change;
    words[i] ^= change << 8 * side;
  }
}

/* For whole blocks, where a column of @from and a row of @to are adjacent
 * bytes. */
static void
transpose_bytes (DetSamples from, DetSamples to)
{
  for (gint y = 0; y < to.height; y += BLOCK) {
    for (gint x = 0; x < to.width; x += BLOCK) {
      gint first = from.stride > 0 ? y : y + BLOCK - 1;
      guint64 words[BLOCK];

#pragma GCC unroll 8
      for (gint i = 0; i < BLOCK; i++) {
        memcpy (&words[i], det_samples_at (&from, x + i, first), BLOCK);
        words[i] = GUINT64_FROM_LE (words[i]);
      }
      swap_quarters (words, 1, 0x00ff00ff00ff00ff);
      swap_quarters (words, 2, 0x0000ffff0000ffff);
      swap_quarters (words, 4, 0x00000000ffffffff);
#pragma GCC unroll 8
      for (gint i = 0; i < BLOCK; i++)
        memcpy (det_samples_at (&to, x, first + i * (gint) from.stride),
            &(guint64){ GUINT64_TO_LE (words[i]) }, BLOCK);
    }
  }
}

static void
convert_tile (DetSamples from, DetSamples to, DetSampleMap map)
{
  if (from.big_endian || from.wide != to.wide || map.from != 0 ||
      map.gain != 1 << 16 || map.to.low != 0)
    map_samples (from, to, map);
  else if (from.wide)
    copy_words (from, to);
  else if (ABS (from.stride) == 1 && to.step == 1 && to.width % BLOCK == 0 &&
      to.height % BLOCK == 0)
    transpose_bytes (from, to);
  else
    copy_bytes (from, to);
}

/* Subsampled components have fewer bands, and skip the last ones. */
static void
convert_band (gpointer data, guint band, guint worker)
{
  const ConversionJob *job = data;
  const DetConversion *conversion = job->conversion;
  gint y = band * TILE;

  for (gint i = 0; i < conversion->target.format.n_components; i++) {
    DetSamples to = det_samples_of (&conversion->target, i);
    DetSamples from =
        det_samples_upright (det_samples_of (job->source, i), conversion->turn);
    gint width = conversion->turn & DET_TRANSPOSE ? TILE : to.width;

    for (gint x = 0; y < to.height && x < to.width; x += width)
      convert_tile (crop (from, x, y, width, TILE),
          crop (to, x, y, width, TILE), conversion->maps[i]);
  }
}

void
det_cpu_convert (DetDevice *device, const DetConversion *conversion,
    const DetPicture *source)
{
  det_cpu_run (device, convert_band, &(ConversionJob){ conversion, source },
      det_divide_up (conversion->target.height, TILE));
}
