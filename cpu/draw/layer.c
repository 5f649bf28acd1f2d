#include "cpu/draw/draw.h"
#include "engine/device/samples.h"
#include "engine/device/resize.h"

/* So many columns are worked on at a time, for their taps to fit on the stack.
 */
#define STRIP 2048

/* Blends the pixels of @span, one row high. @taps has one for each of them. */
static void
blend_span (const DetPicture *picture, DetBox span, const guint32 *levels,
    const DetTap *taps, const DetInk *inks)
{
  for (gint i = 0; i < picture->format.n_components; i++) {
    const DetComponent *component = &picture->format.components[i];
    const DetSamples samples = det_samples_in (picture, i, span);
    gint pixels = 1 << component->x_shift, skip = -span.x & (pixels - 1);
    guint8 *at = det_samples_at (&samples, skip > 0, 0);

    if (span.y % (1 << component->y_shift))
      continue;
    for (gint x = skip; x < span.width; x += pixels, at += samples.step) {
      const guint32 *pair = &levels[taps[x].index];
      const DetInk *ink = &inks[det_resize_round (
          det_resize_blend (pair[0], pair[1], taps[x].weight))];

      if (ink->weight)
        det_sample_blend (&samples, at, ink->samples[i], ink->weight);
    }
  }
}

/* Draws the columns of the box from @start up to @end. */
static void
draw_strip (
    const DetPicture *picture, const DetOperation *op, gint start, gint end)
{
  const DetPlane grid = op->layer.levels;
  const DetBox box = op->box;
  guint32 levels[DET_MAX_LAYER_SIDE + 1] = { 0 };
  DetTap taps[STRIP];

  for (gint x = start; x < end; x++)
    taps[x - start] = det_resize_tap (
        det_resize_ratio (grid.width, box.width), x, grid.width);

  for (gint y = 0; y < box.height; y++) {
    DetTap down = det_resize_tap (
        det_resize_ratio (grid.height, box.height), y, grid.height);
    const guint8 *above = grid.data + (gssize) down.index * grid.stride;
    const guint8 *below = down.weight ? above + grid.stride : above;
    gint first = grid.width, last = -1;

    for (gint i = 0; i < grid.width; i++) {
      levels[i] = det_resize_blend (above[i], below[i], down.weight);
      first = levels[i] ? MIN (first, i) : first;
      last = levels[i] ? i : last;
    }
    gint left = MAX ((first - 1) * box.width / grid.width, start);
    gint right = MIN (det_divide_up ((last + 2) * box.width, grid.width), end);

    if (first <= last && left < right)
      blend_span (picture, (DetBox){ box.x + left, box.y + y, right - left, 1 },
          levels, &taps[left - start], op->layer.inks);
  }
}

void
det_cpu_draw_layer (const DetPicture *picture, const DetOperation *op)
{
  for (gint x = 0; x < op->box.width; x += STRIP)
    draw_strip (picture, op, x, MIN (x + STRIP, op->box.width));
}
