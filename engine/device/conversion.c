#include "engine/device/conversion.h"

/* The most that a back end reads. */
#define MAX_DEPTH 10

/* A band is measured on a grid of this side. */
#define GRID 128
/* One sample in so many may lie beyond each end: dead pixels, or the sun. */
#define OUTLIERS 1000
/* A narrower band is noise, which stretching must not turn into a scene. */
#define MIN_BAND 32
/* A band that is narrower than the range by this factor is faint. */
#define FAINT 16

gboolean
det_pixel_format_is_loadable (const DetPixelFormat *format)
{
  return !format->big_endian &&
      (!format->is_rgb || (format->n_planes == 1 && format->depth == 8));
}

DetPixelFormat
det_pixel_format_narrow (const DetPixelFormat *format)
{
  DetPixelFormat narrow = *format;

  if (format->n_planes == DET_MAX_PLANES)
    narrow.n_planes = narrow.n_components = DET_MAX_PLANES - 1;
  narrow.depth = MIN (format->depth, MAX_DEPTH);
  narrow.shift += format->depth - narrow.depth;
  return narrow;
}

/* The value that would be at @rank if they were sorted, a byte at a time. */
static gint
value_at_rank (const guint16 *values, guint n_values, guint rank)
{
  gint found = 0;

  for (gint shift = 8; shift >= 0; shift -= 8) {
    guint counts[256] = { 0 };
    gint byte = 0;

    for (guint i = 0; i < n_values; i++)
      counts[values[i] >> shift & 255] += values[i] >> shift >> 8 == found;
    while (rank >= counts[byte])
      rank -= counts[byte++];
    found = found << 8 | byte;
  }
  return found;
}

DetBand
det_picture_find_band (const DetPicture *picture)
{
  const DetPixelFormat *format = &picture->format;
  const DetComponent *component = &format->components[format->is_rgb ? 1 : 0];
  gint columns = MIN (picture->width, GRID), rows = MIN (picture->height, GRID);
  guint16 values[GRID * GRID];
  guint n = 0;

  for (gint row = 0; row < rows; row++) {
    const guint8 *first = picture->planes[component->plane] +
        component->offset +
        (gssize) (row * picture->height / rows) *
            picture->strides[component->plane];

    for (gint column = 0; column < columns; column++) {
      const guint8 *at = first +
          (gssize) (column * picture->width / columns) * component->step;

      values[n++] = format->depth == 8
          ? at[0]
          : (at[format->big_endian] | at[!format->big_endian] << 8) >>
              format->shift;
    }
  }
  return (DetBand){ value_at_rank (values, n, n / OUTLIERS),
    value_at_rank (values, n, n - 1 - n / OUTLIERS) };
}

gboolean
det_band_is_faint (DetBand band, const DetPixelFormat *format)
{
  gint width = band.high - band.low;

  return width >= MIN_BAND && width < (1 << format->depth) / FAINT;
}

/* Packed 8-bit RGB, or a plane for each of Y, U and V. */
static DetPixelFormat
choose_format (
    const DetPixelFormat *source, DetOrientation turn, gboolean in_color)
{
  DetPixelFormat format = { source->kr, source->kb, .is_rgb = source->is_rgb,
    .limited_range = source->limited_range };

  format.n_components =
      source->is_rgb || in_color ? MIN (source->n_components, 3) : 1;
  format.n_planes = source->is_rgb ? 1 : format.n_components;
  format.depth = source->is_rgb ? 8 : MIN (source->depth, MAX_DEPTH);
  format.shift = format.depth == source->depth ? source->shift : 0;
  for (gint i = 0; i < format.n_components; i++) {
    const DetComponent *from = &source->components[i];
    DetSize shifts =
        det_size_to_upright ((DetSize){ from->x_shift, from->y_shift }, turn);

    format.components[i] = source->is_rgb
        ? (DetComponent){ .offset = i, .step = 3 }
        : (DetComponent){ i, 0, format.depth > 8 ? 2 : 1, shifts.width,
            shifts.height };
  }
  return format;
}

static DetSampleMap
map_band (DetBand band, const DetPixelFormat *target)
{
  gint unit = 1 << (target->depth - 8);
  gint width = MAX (band.high - band.low, MIN_BAND);
  DetBand to = target->limited_range ? (DetBand){ 16 * unit, 235 * unit }
                                     : (DetBand){ 0, 256 * unit - 1 };

  return (DetSampleMap){ (band.low + band.high - width) / 2,
    det_divide_up ((to.high - to.low) << 16, width), to };
}

DetConversion
det_conversion_plan (const DetPicture *source, DetOrientation turn,
    const DetBand *stretch, gboolean in_color)
{
  DetSize size =
      det_size_to_upright ((DetSize){ source->width, source->height }, turn);
  DetConversion plan = { .turn = turn,
    .target = { .format = choose_format (&source->format, turn, in_color),
        .memory = DET_MEMORY_HOST,
        .width = size.width,
        .height = size.height } };
  const DetPixelFormat *format = &plan.target.format;

  for (gint i = 0; i < format->n_components; i++)
    plan.maps[i] = stretch && (i == 0 || format->is_rgb)
        ? map_band (*stretch, format)
        : (DetSampleMap){ 0, 65536 >> (source->format.depth - format->depth),
            { 0, (1 << format->depth) - 1 } };
  return plan;
}
