#include "cpu/cnn/input-routines.h"

static inline void
spread_samples (const guint8 *restrict first, gint step, gint x_shift,
    gint count, gint32 *restrict samples)
{
  for (gssize i = 0; i < count >> x_shift; i++)
    for (gint copy = 0; copy < 1 << x_shift; copy++)
      samples[(i << x_shift) + copy] = first[i * step] << 16;
  for (gssize i = count >> x_shift << x_shift; i < count; i++)
    samples[i] = first[(i >> x_shift) * step] << 16;
}

static void
spread (const DetComponent *component, const guint8 *row, gint x, gint count,
    gint32 *samples)
{
  gint step = component->step, x_shift = component->x_shift;

  row += component->offset;
  for (; count > 0 && x % (1 << x_shift) != 0; count--, x++)
    *samples++ = row[(gssize) (x >> x_shift) * step] << 16;
  row += (gssize) (x >> x_shift) * step;

  /* As constants, the layouts of NV12 and I420 vectorise. */
  if (step == 1 && x_shift == 0)
    spread_samples (row, 1, 0, count, samples);
  else if (step == 1 && x_shift == 1)
    spread_samples (row, 1, 1, count, samples);
  else if (step == 2 && x_shift == 1)
    spread_samples (row, 2, 1, count, samples);
  else
    spread_samples (row, step, x_shift, count, samples);
}

static inline gint32
mix (gint32 first, gint32 second, gint32 weight)
{
  return 256 * first + weight * (second - first);
}

static void
interpolate (
    DetRowTap rows, DetColumnTaps columns, gint count, gint32 *restrict samples)
{
  for (gint i = 0; i < count; i++) {
    gint32 first = columns.first[i], second = columns.second[i];

    samples[i] = mix (mix (rows.upper[first], rows.lower[first], rows.weight),
        mix (rows.upper[second], rows.lower[second], rows.weight),
        columns.weight[i]);
  }
}

static inline gint32
mix_words (DetRowTap rows, gint32 offset, gint shift)
{
  guint16 upper, lower;

  memcpy (&upper, rows.upper + offset, sizeof upper);
  memcpy (&lower, rows.lower + offset, sizeof lower);
  return mix (det_deep_sample (GUINT16_FROM_LE (upper), shift),
      det_deep_sample (GUINT16_FROM_LE (lower), shift), rows.weight);
}

void
det_interpolate_words (DetRowTap rows, DetColumnTaps columns, gint shift,
    gint count, gint32 *samples)
{
  for (gint i = 0; i < count; i++)
    samples[i] = mix (mix_words (rows, columns.first[i], shift),
        mix_words (rows, columns.second[i], shift), columns.weight[i]);
}

/* Clamping the whole number gives the same, and needs no call of fmaxf(). */
static inline float
color_of (const float row[4], float first, float second, float third)
{
  gint32 value =
      (gint32) (row[0] * first + row[1] * second + row[2] * third + row[3]);

  value = MAX (value, 0);
  return (float) MIN (value, 255);
}

static void
to_rgb (const DetInput *input, gint32 *const components[3], gint count,
    float *restrict pixels)
{
  const gint32 *first = components[0], *second = components[1];
  const gint32 *third = components[2];
  float matrix[3][4];

  memcpy (matrix, input->to_rgb, sizeof matrix);
  for (gssize x = 0; x < count; x++)
    for (gint i = 0; i < DET_COLORS; i++)
      pixels[x * DET_COLORS + i] = color_of (
          matrix[i], (float) first[x], (float) second[x], (float) third[x]);
}

const DetInputRoutines det_input_routines_plain = {
  .spread = spread,
  .interpolate = interpolate,
  .to_rgb = to_rgb,
};
