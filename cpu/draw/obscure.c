/* Blurs or pixelates a box. It is cut into bands, one for each row of cells.
 * Each band is averaged into its first row, that row into cells, and the other
 * rows are painted from the first ones. Only the middle step treats components
 * separately, so the other two vectorize. */

#include "cpu/draw/draw.h"
#include "cpu/draw/planes.h"
#include "engine/device/drawing-math.h"

/* So many samples of a row are worked on at a time, to fit on the stack. */
#define STRIP 1024

/* The samples of all components in @plane, as if they were of one. */
static inline DetSamples
samples_of_plane (const DetPicture *picture, gint plane, DetBox box, gint step)
{
  DetBox bytes = det_plane_bytes (&picture->format, plane, box);

  return (DetSamples){ det_plane_at (picture, plane, bytes.x, bytes.y),
    picture->strides[plane], step, bytes.width / step, bytes.height, step > 1,
    picture->format.shift, picture->format.big_endian };
}

static inline DetSamples
find_band (DetSamples samples, DetSize grid, gint index)
{
  gint top = det_cell_start (samples.height, index, grid.height);

  samples.data = det_samples_at (&samples, 0, top);
  samples.height =
      det_cell_start (samples.height, index + 1, grid.height) - top;
  return samples;
}

static inline DetSamples
find_columns (DetSamples samples, gint left, gint right)
{
  samples.data = det_samples_at (&samples, left, 0);
  samples.width = MIN (right, samples.width) - left;
  return samples;
}

static inline DetSamples
find_cell (DetSamples band, DetSize grid, gint index)
{
  return find_columns (band, det_cell_start (band.width, index, grid.width),
      det_cell_start (band.width, index + 1, grid.width));
}

static inline void
average_into_first_row (DetSamples strip)
{
  gint32 sums[STRIP];

  memset (sums, 0, strip.width * sizeof *sums);
  for (gint y = 0; y < strip.height; y++) {
    for (gint x = 0; x < strip.width; x++)
      sums[x] += det_sample_get (&strip, det_samples_at (&strip, x, y));
  }
  for (gint x = 0; x < strip.width; x++)
    det_sample_set (&strip, det_samples_at (&strip, x, 0),
        det_column_mean (sums[x], strip.height));
}

static inline gfloat
average_first_row (DetSamples cell)
{
  gint sum = 0;

  for (gint x = 0; x < cell.width; x++)
    sum += det_sample_get (&cell, det_samples_at (&cell, x, 0));
  return det_cell_mean (sum, cell.width);
}

static inline void
obscure_first_row (DetSamples band, DetSize grid, gboolean smooth)
{
  gfloat means[DET_OBSCURE_CELLS] = { 0 };

  for (gint i = 0; i < grid.width; i++)
    means[i] = average_first_row (find_cell (band, grid, i));
  for (gint i = 0; i < grid.width; i++) {
    DetSamples cell = find_cell (band, grid, i);

    for (gint x = 0; x < cell.width; x++)
      det_sample_set (&cell, det_samples_at (&cell, x, 0),
          smooth ? det_blur_along (means, grid.width, i, x, cell.width)
                 : (gint) means[i]);
  }
}

static inline void
repeat_first_row (DetSamples band)
{
  for (gint y = 1; y < band.height; y++)
    memcpy (det_samples_at (&band, 0, y), band.data, band.width * band.step);
}

/* Sums of bytes fit 16 bits, for narrow vector lanes. */
static inline void
blend_rows (DetSamples band, const guint16 *before, const guint16 *own,
    const guint16 *after)
{
  for (gint y = 0; y < band.height; y++) {
    DetBandWeights weights = det_band_weights (y, band.height);

    for (gint x = 0; x < band.width; x++) {
      guint sum = det_blend_bands (weights, before[x], own[x], after[x]);

      det_sample_set (&band, det_samples_at (&band, x, y),
          (band.wide ? sum : (guint16) sum) >> 8);
    }
  }
}

static inline void
blend_bands (DetSamples strip, DetSize grid)
{
  guint16 firsts[DET_OBSCURE_CELLS][STRIP] = { 0 };

  for (gint i = 0; i < grid.height; i++) {
    DetSamples band = find_band (strip, grid, i);

    for (gint x = 0; x < band.width; x++)
      firsts[i][x] = det_sample_get (&band, det_samples_at (&band, x, 0));
  }
  for (gint i = 0; i < grid.height; i++)
    blend_rows (find_band (strip, grid, i), firsts[MAX (i - 1, 0)], firsts[i],
        firsts[MIN (i + 1, grid.height - 1)]);
}

static inline void
obscure_plane (const DetPicture *picture, gint plane, DetBox box, DetSize grid,
    gboolean smooth, gint sample_bytes)
{
  DetSamples all = samples_of_plane (picture, plane, box, sample_bytes);

  for (gint i = 0; i < grid.height; i++) {
    DetSamples band = find_band (all, grid, i);

    for (gint x = 0; x < band.width; x += STRIP)
      average_into_first_row (find_columns (band, x, x + STRIP));
    for (gint c = 0; c < picture->format.n_components; c++) {
      if (picture->format.components[c].plane == plane)
        obscure_first_row (
            find_band (det_samples_in (picture, c, box), grid, i), grid,
            smooth);
    }
    if (!smooth)
      repeat_first_row (band);
  }
  for (gint x = 0; smooth && x < all.width; x += STRIP)
    blend_bands (find_columns (all, x, x + STRIP), grid);
}

/* Inlining makes the sample size a constant, which lets the loops vectorize. */
__attribute__ ((flatten)) void
det_cpu_obscure (const DetPicture *picture, const DetOperation *op)
{
  gboolean smooth = op->kind == DET_OPERATION_BLUR;

  for (gint i = 0; i < picture->format.n_planes; i++) {
    if (picture->format.depth > 8)
      obscure_plane (picture, i, op->box, op->cells, smooth, 2);
    else
      obscure_plane (picture, i, op->box, op->cells, smooth, 1);
  }
}
