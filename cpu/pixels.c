#include "cpu/pixels.h"

#include "engine/device/resize.h"

#define TAPS_AT_ONCE 256

static void
luma (const DetLumaFormat *format, const guint8 *row, guint8 *gray, gint width)
{
  /* A copy, which the stores below cannot alias. */
  const DetLumaFormat own = *format;

  for (gint x = 0; x < width; x++)
    gray[x] = det_luma_at (&own, row, x);
}

static inline guint32
blend_across (const guint8 *row, DetTap tap)
{
  return det_resize_blend (
      row[tap.index], row[tap.index + (tap.weight > 0)], tap.weight);
}

static void
resize_row (const DetPlane *source, DetTap down, const DetTap *across,
    guint8 *out, gint width)
{
  const guint8 *upper = det_plane_row (source, down.index);
  const guint8 *lower = det_plane_row (source, down.index + (down.weight > 0));

  for (gint x = 0; x < width; x++)
    out[x] =
        det_resize_round (det_resize_blend (blend_across (upper, across[x]),
            blend_across (lower, across[x]), down.weight));
}

static void
resize (
    const DetPlane *source, DetSize size, gint x, gint y, const DetPlane *part)
{
  gdouble ratio_x = det_resize_ratio (source->width, size.width);
  gdouble ratio_y = det_resize_ratio (source->height, size.height);
  DetTap across[TAPS_AT_ONCE];

  for (gint left = 0; left < part->width; left += TAPS_AT_ONCE) {
    gint width = MIN (TAPS_AT_ONCE, part->width - left);

    for (gint i = 0; i < width; i++)
      across[i] = det_resize_tap (ratio_x, x + left + i, source->width);
    for (gint row = 0; row < part->height; row++)
      resize_row (source, det_resize_tap (ratio_y, y + row, source->height),
          across, det_plane_row (part, row) + left, width);
  }
}

static void
add_row (const guint8 *row, guint32 *sums, gint width)
{
  for (gint x = 0; x < width; x++)
    sums[x] += row[x];
}

const DetPixelRoutines det_pixel_routines_plain = { luma, resize, add_row };
