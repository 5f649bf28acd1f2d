#include "cpu/cnn/weights.h"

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
det_cpu_pack_dense (const DetFilter *filter, gint inputs, gint group)
{
  gsize taps = (gsize) filter->size * filter->size, depth = taps * inputs;
  float *weights =
      g_aligned_alloc (depth * filter->outputs, sizeof (float), DET_CACHE_LINE);
  const float *next = filter->weights;
  DetFilter packed = *filter;

  for (gint output = 0; output < filter->outputs; output++)
    for (gsize tap = 0; tap < taps; tap++, next += filter->inputs)
      for (gint i = 0; i < inputs; i++)
        weights[packed_place (filter, group, output, depth, tap * inputs + i)] =
            next[i];
  packed.inputs = inputs;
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
