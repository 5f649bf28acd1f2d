/* Bilinear sampling in integers is exact in either order. Blending two rows
 * first suits SIMD, and leaves two loads for each sample of the result. */

#include "cpu/cnn/input-rows.h"

/* Reads the same columns of the scaled picture in one row after another. */
typedef struct {
  const DetInputRoutines *routines;
  const DetInput *input;
  const DetPicture *picture;
  gint x, count;
  gint n_components;
  gboolean one_to_one; /* 8-bit samples, each taken as it is */
  DetInputTap *taps; /* of each column, unless one to one */
  gint32 *components[3];
  gint32 *blended; /* a stretch of two rows of a plane */
} RowReader;

static DetInputTap
tap_across (const DetInput *input, gint x)
{
  return det_input_tap (x, input->step_x, input->source.x, input->source.width);
}

static void
reader_prepare (RowReader *self, DetScratch *scratch)
{
  const DetInput *input = self->input;
  const DetPixelFormat *format = &self->picture->format;
  gsize count = self->count, max_step = 1;
  gsize columns = tap_across (input, self->x + self->count - 1).second -
      tap_across (input, self->x).first + 1;

  self->n_components = MIN (format->n_components, 3);
  self->one_to_one = format->depth == 8 && input->step_x == 1 << 16 &&
      input->step_y == 1 << 16;
  for (gint i = 0; i < self->n_components; i++)
    max_step = MAX (max_step, (gsize) format->components[i].step);

  self->taps = det_scratch_reserve (scratch,
      count * sizeof (DetInputTap) +
          (3 * count + columns * max_step) * sizeof (gint32));
  for (gint i = 0; i < 3; i++)
    self->components[i] = (gint32 *) (self->taps + count) + i * count;
  self->blended = self->components[2] + count;

  for (gint i = self->n_components; i < 3; i++)
    memset (self->components[i], 0, count * sizeof (gint32));
  for (gint i = 0; !self->one_to_one && i < self->count; i++)
    self->taps[i] = tap_across (input, self->x + i);
}

static const guint8 *
row_of (const DetPicture *picture, const DetComponent *component, gint y)
{
  return picture->planes[component->plane] +
      (gssize) (y >> component->y_shift) * picture->strides[component->plane];
}

/* Blends the samples @first to @last of a component, and returns how far apart
 * they are in `blended`. */
static gint
blend_rows (
    const RowReader *self, gint index, DetInputTap down, gint first, gint last)
{
  const DetPicture *picture = self->picture;
  const DetComponent *component = &picture->format.components[index];
  gint start = first * component->step + component->offset;

  if (picture->format.depth == 8) {
    self->routines->blend (row_of (picture, component, down.first) + start,
        row_of (picture, component, down.second) + start, down.weight,
        (last - first) * component->step + 1, self->blended);
    return component->step;
  }
  for (gint i = first; i <= last; i++) {
    gint x = i << component->x_shift;

    self->blended[i - first] = (256 - down.weight) *
            det_picture_sample (picture, index, x, down.first) +
        down.weight * det_picture_sample (picture, index, x, down.second);
  }
  return 1;
}

static void
scale_component (const RowReader *self, gint index, DetInputTap down)
{
  gint shift = self->picture->format.components[index].x_shift;
  gint count = self->count, first = self->taps[0].first >> shift;
  gssize step = blend_rows (
      self, index, down, first, self->taps[count - 1].second >> shift);
  const gint32 *blended = self->blended;
  gint32 *samples = self->components[index];

  for (gint i = 0; i < count; i++) {
    DetInputTap tap = self->taps[i];

    samples[i] =
        (256 - tap.weight) * blended[((tap.first >> shift) - first) * step] +
        tap.weight * blended[((tap.second >> shift) - first) * step];
  }
}

static void
read_row (const RowReader *self, gint y, float *pixels)
{
  const DetInput *input = self->input;
  DetInputTap down =
      det_input_tap (y, input->step_y, input->source.y, input->source.height);

  for (gint i = 0; i < self->n_components; i++) {
    const DetComponent *component = &self->picture->format.components[i];

    if (self->one_to_one)
      self->routines->spread (component,
          row_of (self->picture, component, down.first),
          input->source.x + self->x, self->count, self->components[i]);
    else
      scale_component (self, i, down);
  }
  self->routines->to_rgb (input, self->components, self->count, pixels);
}

/* Sets the columns from @left to @right in row @y, as far as @view has them. */
static void
fill_columns (
    const DetTensorView *view, gint y, gint left, gint right, float value)
{
  float *row = det_view_at (view, view->box.x, y);
  gint end = MIN (right - view->box.x, view->box.width) * DET_COLORS;

  for (gint i = MAX (left - view->box.x, 0) * DET_COLORS; i < end; i++)
    row[i] = value;
}

void
det_cpu_read_input (const DetInputRoutines *routines, const DetInput *input,
    const DetPicture *picture, const DetTensorView *output, DetScratch *scratch)
{
  DetBox box = output->box;
  gint left = MAX (box.x, 0), right = box.x + box.width;
  RowReader reader = { .routines = routines,
    .input = input,
    .picture = picture,
    .x = left,
    .count = MIN (right, input->scaled.width) - left };

  if (reader.count > 0)
    reader_prepare (&reader, scratch);
  for (gint y = box.y; y < box.y + box.height; y++) {
    gint picture_end =
        y >= 0 && y < input->scaled.height ? input->scaled.width : 0;
    gint input_end = y >= 0 && y < input->size.height ? input->size.width : 0;

    fill_columns (output, y, box.x, 0, 0);
    if (picture_end > 0 && reader.count > 0)
      read_row (&reader, y, det_view_at (output, left, y));
    fill_columns (output, y, picture_end, input_end, input->padding);
    fill_columns (output, y, input_end, right, 0);
  }
}
