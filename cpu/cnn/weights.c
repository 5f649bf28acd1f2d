#include "cpu/cnn/weights.h"

#include "cpu/cnn/input-routines.h"
#include "cpu/scratch.h"

/* Where the @index of an @output's @depth weights goes. */
static gsize
packed_place (
    const DetFilter *filter, gint group, gint output, gsize depth, gsize index)
{
  gint first = output / group * group;

  return first * depth + index * MIN (group, filter->outputs - first) + output -
      first;
}

DetFilter
det_cpu_pack_dense (const DetFilter *filter, gint group)
{
  gsize depth = (gsize) filter->size * filter->size * filter->inputs;
  float *weights =
      g_aligned_alloc (depth * filter->outputs, sizeof (float), DET_CACHE_LINE);
  const float *next = filter->weights;
  DetFilter packed = *filter;

  for (gint output = 0; output < filter->outputs; output++)
    for (gsize i = 0; i < depth; i++)
      weights[packed_place (filter, group, output, depth, i)] = *next++;
  packed.weights = weights;
  return packed;
}

DetFilter
det_cpu_pack_depthwise (const DetFilter *filter, gint group)
{
  gsize taps = (gsize) filter->size * filter->size;
  float *weights =
      g_aligned_alloc (taps * filter->outputs, sizeof (float), DET_CACHE_LINE);
  const float *next = filter->weights;
  DetFilter packed = *filter;

  for (gsize tap = 0; tap < taps; tap++)
    for (gint channel = 0; channel < filter->outputs; channel++)
      weights[packed_place (filter, group, channel, taps, tap)] = *next++;
  packed.weights = weights;
  return packed;
}

void
det_cpu_clear_packed (DetFilter *packed)
{
  g_aligned_free ((gpointer) packed->weights);
  packed->weights = NULL;
}

/* A power of two by which the largest of an output's weights fills a word. */
static gdouble
scale_of (const float *weights, gssize taps)
{
  float largest = 0;
  gint exponent;

  for (gssize tap = 0; tap < taps; tap++)
    for (gint c = 0; c < DET_COLORS; c++)
      largest = fmaxf (largest, fabsf (weights[tap * DET_INPUT_CHANNELS + c]));
  frexpf (largest, &exponent);
  return ldexp (1, exponent - 15);
}

/* What rounding takes from a weight goes to the next one of its colour.
 * Neighbouring pixels are alike, so most of the error cancels. */
static void
round_output (
    const DetFilter *filter, gint group, gint output, DetStemWeights *stem)
{
  gssize size = filter->size, taps = size * size;
  const float *weights = filter->weights + output * taps * DET_INPUT_CHANNELS;
  gdouble scale = scale_of (weights, taps), owed[DET_COLORS] = { 0 };

  stem->scales[output] = (float) scale;
  for (gssize tap = 0; tap < taps; tap++) {
    for (gint c = 0; c < DET_COLORS; c++) {
      gdouble exact = weights[tap * DET_INPUT_CHANNELS + c] / scale + owed[c];
      gdouble word = CLAMP (rint (exact), G_MININT16, G_MAXINT16);
      gsize in_row = tap % size * DET_COLORS + c;
      gsize pair = packed_place (filter, group, output, size * stem->n_pairs,
          tap / size * stem->n_pairs + in_row / 2);

      stem->words[2 * pair + in_row % 2] = (gint16) word;
      owed[c] = exact - word;
    }
  }
}

DetStemWeights
det_cpu_pack_stem (const DetFilter *filter, gint group)
{
  gint n_pairs = det_divide_up (filter->size * DET_COLORS, 2);
  DetStemWeights stem = {
    .words = g_aligned_alloc0 ((gsize) filter->outputs * filter->size * n_pairs,
        2 * sizeof (gint16), DET_CACHE_LINE),
    .n_pairs = n_pairs,
    .scales = g_new (float, filter->outputs),
  };

  for (gint output = 0; output < filter->outputs; output++)
    round_output (filter, group, output, &stem);
  return stem;
}

void
det_cpu_clear_stem (DetStemWeights *stem)
{
  g_clear_pointer (&stem->words, g_aligned_free);
  g_clear_pointer (&stem->scales, g_free);
}
