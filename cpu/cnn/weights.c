#include "cpu/cnn/weights.h"

#include "cpu/scratch.h"

/* Where the @index of an output's @depth weights goes. */
static gsize
packed_place (gsize output, gsize depth, gsize index)
{
  return (output / DET_CHANNEL_GROUP * depth + index) * DET_CHANNEL_GROUP +
      output % DET_CHANNEL_GROUP;
}

DetFilter
det_cpu_pack_dense (const DetFilter *filter, gint inputs)
{
  gsize taps = (gsize) filter->size * filter->size, depth = taps * inputs;
  float *weights =
      g_aligned_alloc (depth * filter->outputs, sizeof (float), DET_CACHE_LINE);
  const float *next = filter->weights;
  DetFilter packed = *filter;

  for (gint output = 0; output < filter->outputs; output++)
    for (gsize tap = 0; tap < taps; tap++, next += filter->inputs)
      for (gint i = 0; i < inputs; i++)
        weights[packed_place (output, depth, tap * inputs + i)] = next[i];
  packed.inputs = inputs;
  packed.weights = weights;
  return packed;
}

DetFilter
det_cpu_pack_depthwise (const DetFilter *filter)
{
  gsize taps = (gsize) filter->size * filter->size;
  float *weights =
      g_aligned_alloc (taps * filter->outputs, sizeof (float), DET_CACHE_LINE);
  const float *next = filter->weights;
  DetFilter packed = *filter;

  for (gsize tap = 0; tap < taps; tap++)
    for (gint channel = 0; channel < filter->outputs; channel++)
      weights[packed_place (channel, taps, tap)] = *next++;
  packed.weights = weights;
  return packed;
}

void
det_cpu_clear_packed (DetFilter *packed)
{
  g_aligned_free ((gpointer) packed->weights);
  packed->weights = NULL;
}
