#include "cpu/cnn/input-rows.h"

/* Reads the same columns of the scaled picture in one row after another. */
typedef struct {
  const DetInputRoutines *routines;
  const DetInput *input;
  const DetPicture *picture;
  gint x, count;
  gint n_components;
  gboolean one_to_one; /* 8-bit samples, each taken as it is */
  DetColumnTaps taps[3]; /* unless one to one */
  gint32 *components[3];
} RowReader;

static void
place_taps (RowReader *self, gint index)
{
  const DetInput *input = self->input;
  DetComponent component = self->picture->format.components[index];
  DetColumnTaps taps = self->taps[index];

  for (gint i = 0; i < self->count; i++) {
    DetInputTap tap = det_input_tap (
        self->x + i, input->step_x, input->source.x, input->source.width);

    taps.first[i] =
        (tap.first >> component.x_shift) * component.step + component.offset;
    taps.second[i] =
        (tap.second >> component.x_shift) * component.step + component.offset;
    taps.weight[i] = tap.weight;
  }
}

static void
reader_prepare (RowReader *self, DetScratch *scratch)
{
  const DetPixelFormat *format = &self->picture->format;
  gsize count = self->count;
  gint32 *next = det_scratch_reserve (scratch, count * 3 * 4 * sizeof (gint32));

  self->n_components = MIN (format->n_components, 3);
  self->one_to_one = format->depth == 8 && self->input->step_x == 1 << 16 &&
      self->input->step_y == 1 << 16;
  for (gint i = 0; i < 3; i++, next += 4 * count) {
    self->taps[i] = (DetColumnTaps){ next, next + count, next + 2 * count };
    self->components[i] = next + 3 * count;
    if (i >= self->n_components)
      memset (self->components[i], 0, count * sizeof (gint32));
    else if (!self->one_to_one)
      place_taps (self, i);
  }
}

static const guint8 *
row_of (const DetPicture *picture, const DetComponent *component, gint y)
{
  return picture->planes[component->plane] +
      (gssize) (y >> component->y_shift) * picture->strides[component->plane];
}

/* Scaling skips rows, so the processor cannot guess which come next. Unless it
 * is inlined, GCC drops a function that only prefetches. */
static inline __attribute__ ((always_inline)) void
prefetch_row (const RowReader *self, gint y)
{
  const DetInput *input = self->input;
  DetInputTap down =
      det_input_tap (y, input->step_y, input->source.y, input->source.height);

  for (gint i = 0; i < self->n_components; i++) {
    const DetComponent *component = &self->picture->format.components[i];
    const guint8 *upper = row_of (self->picture, component, down.first);
    const guint8 *lower = row_of (self->picture, component, down.second);
    gint last = self->taps[i].second[self->count - 1];

    for (gint at = self->taps[i].first[0]; at <= last; at += DET_CACHE_LINE) {
      __builtin_prefetch (upper + at, 0, 2);
      __builtin_prefetch (lower + at, 0, 2);
    }
  }
}

static void
read_row (const RowReader *self, gint y, float *pixels)
{
  const DetInput *input = self->input;
  const DetPixelFormat *format = &self->picture->format;
  DetInputTap down =
      det_input_tap (y, input->step_y, input->source.y, input->source.height);

  for (gint i = 0; i < self->n_components; i++) {
    const DetComponent *component = &format->components[i];
    DetRowTap rows = { row_of (self->picture, component, down.first),
      row_of (self->picture, component, down.second), down.weight };

    if (self->one_to_one)
      self->routines->spread (component, rows.upper, input->source.x + self->x,
          self->count, self->components[i]);
    else if (format->depth == 8)
      self->routines->interpolate (
          rows, self->taps[i], self->count, self->components[i]);
    else
      det_interpolate_words (
          rows, self->taps[i], format->shift, self->count, self->components[i]);
  }
  if (!self->one_to_one)
    prefetch_row (self, y + 1);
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
