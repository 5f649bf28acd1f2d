/* Whole rows of a picture's planes, with all of their components. */

#pragma once

#include <glib.h>

#include "engine/device/samples.h"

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
