#include "cuda/hog/hog-weights.h"

#include "cuda/half.h"

/* A weight and a value are each off by 2^-11 of themselves. The rest covers
 * subnormal halves, and the truncated sums of the tensor cores. */
#define PRODUCT_ERROR 0x1.2p-10

/* Weights stay halves, and their sum an int32. */
static gdouble
choose_scale (const DetHog *hog)
{
  gdouble largest = 0, sum = 0;
  gint bits;

  for (gint i = 0; i < hog->n_weights; i++) {
    largest = MAX (largest, fabsf (hog->weights[i]));
    sum += fabsf (hog->weights[i]);
  }
  frexp (MAX (largest * 0x1p-15, sum * 0x1p-30), &bits);
  return ldexp (1, -bits);
}

/* A block's values have a length of 1 at most, so the products of one add up to
 * no more than the length of its weights. */
static gdouble
bound_products (const DetHog *hog)
{
  gdouble bound = 0;

  for (gint i = 0; i < hog->n_weights; i += DET_HOG_BLOCK_VALUES) {
    gdouble squares = 0;

    for (gint k = i; k < i + DET_HOG_BLOCK_VALUES; k++)
      squares += (gdouble) hog->weights[k] * hog->weights[k];
    bound += sqrt (squares);
  }
  return bound;
}

GArray *
det_hog_round_weights (
    const DetHog *hog, DetSize window, DetHogRounding *rounding)
{
  GArray *columns = g_array_new (FALSE, TRUE, sizeof (DetHogWeightColumn));

  rounding->scale = choose_scale (hog);
  /* Each row's sum is also rounded to a whole number. */
  rounding->doubt =
      PRODUCT_ERROR * bound_products (hog) + window.height / rounding->scale;

  g_array_set_size (columns,
      window.width * det_divide_up (window.height, DET_HOG_WEIGHT_ROWS));
  for (gint i = 0; i < hog->n_weights; i++) {
    gint block = i / DET_HOG_BLOCK_VALUES, cell = i / DET_HOG_BINS % 4;
    gint bin = i % DET_HOG_BINS, y = block % window.height;
    gint row = y % DET_HOG_WEIGHT_ROWS;
    DetHogWeightColumn *column = &g_array_index (columns, DetHogWeightColumn,
        y / DET_HOG_WEIGHT_ROWS * window.width + block / window.height);

    *(bin < DET_HOG_BINS - 1 ? &column->first_bins[row][cell][bin]
                             : column->last_bin[row][cell]) =
        det_half_of ((gfloat) (hog->weights[i] * rounding->scale));
  }
  return columns;
}

gint32
det_hog_least_sum (
    const DetHog *hog, const DetHogRounding *rounding, gdouble threshold)
{
  gdouble least = (threshold - hog->bias - rounding->doubt) * rounding->scale;

  return (gint32) CLAMP (floor (least), G_MININT32, G_MAXINT32);
}
