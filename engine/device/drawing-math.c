#include "engine/device/drawing-math.h"

DetStroke
det_stroke_plan (const DetOperation *op, const DetPicture *picture, int index)
{
  const DetComponent *component = &picture->format.components[index];
  DetSamples samples = det_samples_of (picture, index);
  gdouble dx = fabs (op->line.x1 - op->line.x0),
          dy = fabs (op->line.y1 - op->line.y0);
  gdouble area = op->line.thickness * sqrt (dx * dx + dy * dy);
  gdouble sx = 1.0 / (1 << component->x_shift),
          sy = 1.0 / (1 << component->y_shift);
  gboolean is_flat = dx * sx >= dy * sy;
  /* The line runs further along x than along y in these. */
  DetPoint from = { op->line.x0 * sx, op->line.y0 * sy },
           to = { op->line.x1 * sx, op->line.y1 * sy };

  if (!is_flat) {
    samples = det_samples_transpose (samples);
    from = (DetPoint){ from.y, from.x };
    to = (DetPoint){ to.y, to.x };
  }

  gdouble breadth = is_flat ? area / dx * sy : area / dy * sx;
  gdouble slope = (to.y - from.y) / (to.x - from.x);
  gint first = CLAMP (MIN (from.x, to.x) + 0.5, 0, samples.width);
  gint end = CLAMP (MAX (from.x, to.x) + 0.5, 0, samples.width);
  gdouble edge = from.y + slope * (first + 0.5 - from.x) - breadth / 2;

  return (DetStroke){ is_flat, first, end, edge * 65536, slope * 65536,
    breadth * 256, (gint64) samples.height * 256 };
}
