#include "engine/keypoints/thumbnail.h"

#include <math.h>

#define MIN_CORRELATION 0.7
#define MIN_CONTRAST 0.4

gboolean
det_thumbnail_take (DetThumbnail *self, DetFrame *frame, GError **error)
{
  gint width = frame->gray.width, height = frame->gray.height;
  gint cell = (MAX (width, height) - 1) / DET_THUMBNAIL_SIDE + 1;
  gint columns = (width - 1) / cell + 1, rows = (height - 1) / cell + 1;
  guint8 means[G_N_ELEMENTS (self->means)];

  if (!frame->ops->cell_means (
          frame, cell, &(DetPlane){ means, columns, columns, rows }, error))
    return FALSE;

  self->frame = (DetSize){ width, height };
  self->n_cells = columns * rows;
  for (gint i = 0; i < self->n_cells; i++)
    self->means[i] = means[i];
  return TRUE;
}

void
det_thumbnail_blend (
    DetThumbnail *mean, const DetThumbnail *next, gfloat weight)
{
  for (gint i = 0; i < mean->n_cells; i++)
    mean->means[i] += weight * (next->means[i] - mean->means[i]);
}

static gdouble
covariance (const DetThumbnail *first, const DetThumbnail *second)
{
  gdouble first_sum = 0, second_sum = 0, products = 0;

  for (gint i = 0; i < first->n_cells; i++) {
    first_sum += first->means[i];
    second_sum += second->means[i];
    products += (gdouble) first->means[i] * second->means[i];
  }
  return (products - first_sum * second_sum / first->n_cells) / first->n_cells;
}

gboolean
det_thumbnail_resembles (
    const DetThumbnail *present, const DetThumbnail *learnt)
{
  gdouble shared = covariance (present, learnt);
  gdouble learnt_variance = covariance (learnt, learnt);

  return shared > MIN_CONTRAST * learnt_variance &&
      shared >
      MIN_CORRELATION * sqrt (learnt_variance * covariance (present, present));
}
