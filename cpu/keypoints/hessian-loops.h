/* Plain loops, which the compiler vectorises once for each instruction set. */

#pragma once

#include <glib.h>

#include "engine/keypoints/hessian-math.h"

static void
integrate (guint32 *restrict row, gint stride,
    const guint32 *restrict column_sums, gint width)
{
  guint32 *even = row, *odd = row + det_hessian_integral_column (stride, 1);
  guint32 sum = 0;

  /* Only the even entries wait for each other. */
  even[0] = 0;
  for (gint pair = 0; pair < width / 2; pair++) {
    sum += column_sums[2 * pair] + column_sums[2 * pair + 1];
    even[pair + 1] = sum;
  }
  for (gint pair = 0; pair < (width + 1) / 2; pair++)
    odd[pair] = even[pair] + column_sums[2 * pair];
}

static inline void
respond_in_octave (gfloat *restrict responses, const guint32 *restrict origin,
    gint stride, gint octave, gint layer, gint columns)
{
  for (gssize x = DET_HESSIAN_BORDER; x < columns - DET_HESSIAN_BORDER; x++)
    responses[x] = det_hessian_response (
        origin + x * (1 << octave), stride, octave, layer);
}

__attribute__ ((flatten)) static void
respond (gfloat *responses, DetHessianIntegral integral, DetOctave octave,
    gint layer, gint row)
{
  const guint32 *origin = det_hessian_origin (integral, octave.index, 0, row);
  gint stride = integral.stride, columns = octave.columns;

  /* The first two octaves have nearly all samples. With a constant octave the
   * compiler knows the spacing of the loads, and can vectorise them. */
  if (octave.index == 0)
    respond_in_octave (responses, origin, stride, 0, layer, columns);
  else if (octave.index == 1)
    respond_in_octave (responses, origin, stride, 1, layer, columns);
  else
    respond_in_octave (responses, origin, stride, octave.index, layer, columns);
}

static void
shortlist (guint8 *restrict marks, DetNeighbourhood first, gint count,
    gfloat threshold)
{
  for (gint x = 0; x < count; x++) {
    gfloat bar = threshold;

    for (gint side = -1; side <= 1; side += 2) {
      bar = MAX (bar, det_neighbourhood_at (first, x + side, 0, 0));
      bar = MAX (bar, det_neighbourhood_at (first, x, side, 0));
      bar = MAX (bar, det_neighbourhood_at (first, x, 0, side));
    }
    marks[x] = det_neighbourhood_at (first, x, 0, 0) >= bar;
  }
}
