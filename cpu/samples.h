/* Reads and writes the samples of a picture in host memory. */

#pragma once

#include <glib.h>

#include "engine/device/picture.h"

/* One component, at its own resolution. */
typedef struct {
  guint8 *data;
  gssize stride, step;
  gint width, height;
  gboolean wide;
  gint shift;
  gboolean big_endian;
} DetSamples;

/* How many samples cover the first @n_pixels. */
static inline gint
det_samples_covering (gint n_pixels, gint shift)
{
  return (n_pixels + (1 << shift) - 1) >> shift;
}

/* The samples of component @index that touch @box, which is inside the picture.
 */
static inline DetSamples
det_samples_in (const DetPicture *picture, gint index, DetBox box)
{
  const DetComponent *component = &picture->format.components[index];
  gssize stride = picture->strides[component->plane], step = component->step;
  gint left = box.x >> component->x_shift, top = box.y >> component->y_shift;

  return (DetSamples){ picture->planes[component->plane] + component->offset +
        top * stride + left * step,
    stride, step,
    det_samples_covering (box.x + box.width, component->x_shift) - left,
    det_samples_covering (box.y + box.height, component->y_shift) - top,
    picture->format.depth > 8, picture->format.shift,
    picture->format.big_endian };
}

static inline DetSamples
det_samples_transpose (DetSamples samples)
{
  return (DetSamples){ samples.data, samples.step, samples.stride,
    samples.height, samples.width, samples.wide, samples.shift,
    samples.big_endian };
}

/* The bytes of a plane that hold @box: x and width count bytes. */
static inline DetBox
det_plane_bytes (const DetPixelFormat *format, gint plane, DetBox box)
{
  /* The last component is the subsampled one, where YUV shares a plane. */
  const DetComponent *component = &format->components[format->n_components - 1];
  gint left, top;

  while (component->plane != plane)
    component--;
  left = box.x >> component->x_shift;
  top = box.y >> component->y_shift;
  return (DetBox){ left * component->step, top,
    (det_samples_covering (box.x + box.width, component->x_shift) - left) *
        component->step,
    det_samples_covering (box.y + box.height, component->y_shift) - top };
}

static inline guint8 *
det_plane_at (const DetPicture *picture, gint plane, gint x, gint y)
{
  return picture->planes[plane] + (gssize) y * picture->strides[plane] + x;
}

static inline guint8 *
det_samples_at (const DetSamples *samples, gint x, gint y)
{
  return samples->data + y * samples->stride + x * samples->step;
}

static inline gint
det_sample_get (const DetSamples *samples, const guint8 *at)
{
  guint16 word;

  if (!samples->wide)
    return *at;
  memcpy (&word, at, sizeof word);
  word = samples->big_endian ? GUINT16_FROM_BE (word) : GUINT16_FROM_LE (word);
  return word >> samples->shift;
}

static inline void
det_sample_set (const DetSamples *samples, guint8 *at, gint value)
{
  guint16 word = value << samples->shift;

  word = samples->big_endian ? GUINT16_TO_BE (word) : GUINT16_TO_LE (word);
  if (samples->wide)
    memcpy (at, &word, sizeof word);
  else
    *at = value;
}

/* @weight runs from 0 to 256. */
static inline void
det_sample_blend (
    const DetSamples *samples, guint8 *at, gint value, gint weight)
{
  gint old = det_sample_get (samples, at);

  det_sample_set (samples, at, old + (((value - old) * weight + 128) >> 8));
}
