/* Counts the marks in any rectangle of a grid in constant time. */

#pragma once

#include <glib.h>

#include "engine/base/plain.h"

/* Makes @sums, of gint, the integral image of @marks. */
static inline void
det_integral_fill (GArray *sums, const guint8 *marks, DetSize size)
{
  gint stride = size.width + 1;
  gint *row =
      (gint *) g_array_set_size (sums, stride * (size.height + 1))->data;

  for (gint x = 0; x < stride; x++)
    row[x] = 0;
  for (gint y = 0; y < size.height; y++) {
    gint in_row = 0;

    row += stride;
    row[0] = 0;
    for (gint x = 1; x < stride; x++) {
      in_row += *marks++;
      row[x] = row[x - stride] + in_row;
    }
  }
}

/* @right and @bottom are just outside the rectangle. */
static inline gint
det_integral_sum (const GArray *sums, gint grid_width, gint left, gint top,
    gint right, gint bottom)
{
  const gint *above = &g_array_index (sums, gint, top * (grid_width + 1));
  const gint *below = &g_array_index (sums, gint, bottom * (grid_width + 1));

  return below[right] - below[left] - above[right] + above[left];
}
