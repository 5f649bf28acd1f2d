/* A rectangle of a tensor, in the arena or in a worker's scratch memory.
 *
 * Both are addressed by the tensor's own coordinates, so a step need not know
 * which it reads or writes.
 */

#pragma once

#include "cpu/scratch.h"
#include "engine/base/box.h"
#include "engine/cnn/steps.h"

/* Enough for a 3x3 filter, and a power of two. */
#define DET_RING_ROWS 4

typedef struct {
  float *values; /* of the box's first pixel; NULL for an absent tensor */
  DetBox box;
  gint channels;
  gssize pitch, stride; /* in values, to the next pixel and the next row */
  gint row_mask; /* all bits, but in a ring */
} DetTensorView;

static inline float *
det_view_at (const DetTensorView *view, gint x, gint y)
{
  return view->values + ((y - view->box.y) & view->row_mask) * view->stride +
      (x - view->box.x) * view->pitch;
}

static inline DetTensorView
det_view_of_tensor (float *arena, const DetTensor *tensor)
{
  return (DetTensorView){ arena + tensor->offset,
    { 0, 0, tensor->width, tensor->height }, tensor->channels, tensor->pitch,
    (gssize) tensor->pitch * tensor->width, -1 };
}

static inline DetTensorView
det_view_of_scratch (DetScratch *scratch, DetBox box, gint channels)
{
  gssize stride = (gssize) box.width * channels;

  return (DetTensorView){ det_scratch_reserve (
                              scratch, stride * box.height * sizeof (float)),
    box, channels, channels, stride, -1 };
}

/* Holds only the last DET_RING_ROWS rows of @box that were written. */
static inline DetTensorView
det_view_of_ring (DetScratch *scratch, DetBox box, gint channels)
{
  DetTensorView view = det_view_of_scratch (
      scratch, (DetBox){ 0, 0, box.width, DET_RING_ROWS }, channels);

  view.box = box;
  view.row_mask = DET_RING_ROWS - 1;
  return view;
}

/* Up to @count channels from @first on. */
static inline DetTensorView
det_view_slice (DetTensorView view, gint first, gint count)
{
  if (view.values) {
    view.values += first;
    view.channels = MIN (count, view.channels - first);
  }
  return view;
}

/* Whether the pixels of @box follow each other as if they were one row. */
static inline gboolean
det_view_is_gapless (const DetTensorView *view, DetBox box)
{
  return view->stride == box.width * view->pitch && view->row_mask == -1;
}
