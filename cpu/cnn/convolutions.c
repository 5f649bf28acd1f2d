/* The steps that convolve. What a fused step makes on the way stays in the
 * worker's scratch memory, and so in the cache. */

#include "cpu/cnn/cpu-step.h"

/* Enough to repay loading the weights, and few enough for the first-level
 * cache.
 */
#define BAND_PIXELS 96

/* What @view holds of @box, with any gaps in it. */
static DetStretch
stretch_of (const DetTensorView *view, DetBox box)
{
  if (!view->values || !det_box_clip (&box, &view->box))
    return (DetStretch){ 0 };
  return (DetStretch){ (const guint8 *) det_view_at (view, box.x, box.y),
    (const guint8 *) (det_view_at (
                          view, box.x + box.width - 1, box.y + box.height - 1) +
        view->channels) };
}

/* The part of a packed dense filter from output channel @first on. */
static DetFilter
filter_from (const DetFilter *filter, gint first)
{
  DetFilter part = *filter;

  part.weights += (gssize) first * filter->size * filter->size * filter->inputs;
  part.bias += first;
  return part;
}

/* Makes @box of @output. @input holds all of the reach, and has no gap between
 * pixels unless the filter is 1x1. Each row of a window is then one stretch of
 * values, and the convolution a product of matrices with no copy. */
static void
convolve (DetStepWorker *worker, const DetFilter *filter,
    const DetTensorView *input, const DetTensorView *output, DetBox box)
{
  DetBox reach = det_filter_reach (filter, box);
  DetProduct product = { .pitch = filter->stride * input->pitch,
    .stride = input->stride,
    .n_rows = filter->size,
    .length = filter->size * filter->inputs,
    .weights = filter->weights,
    .bias = filter->bias,
    .activation = filter->activation };

  if (filter->size == 1 && filter->stride == 1 &&
      det_view_is_gapless (input, box) && det_view_is_gapless (output, box))
    box = (DetBox){ box.x, box.y, box.width * box.height, 1 };

  for (gint y = 0; y < box.height; y++) {
    DetPixelRun run = det_view_run (output, box, box.y + y);

    product.input = det_view_at (input, reach.x, reach.y + y * filter->stride);
    worker->routines->multiply (&product, &run, &worker->upcoming);
  }
}

/* Makes @box of @sum from @other, which may be @sum, and from @addend, which is
 * enlarged by @zoom. */
static void
add (DetStepWorker *worker, const DetTensorView *other,
    const DetTensorView *addend, gint zoom, const DetTensorView *sum,
    DetBox box)
{
  DetTerms terms = { .enlarged_pitch = addend->pitch,
    .zoom = zoom,
    .phase = box.x % zoom,
    .other_pitch = other->pitch };

  for (gint y = box.y; y < box.y + box.height; y++) {
    DetPixelRun run = det_view_run (sum, box, y);

    terms.enlarged = det_view_at (addend, box.x / zoom, y / zoom);
    terms.other = det_view_at (other, box.x, y);
    worker->routines->combine (&terms, &run);
  }
}

/* Copies @box of @source, as far as @target has channels. */
static void
copy_channels (
    const DetTensorView *source, const DetTensorView *target, DetBox box)
{
  for (gint y = box.y; y < box.y + box.height; y++)
    for (gint x = box.x; x < box.x + box.width; x++)
      memcpy (det_view_at (target, x, y), det_view_at (source, x, y),
          target->channels * sizeof (float));
}

/* Makes @box of @count channels from @first on, in whichever output has them.
 */
static void
convolve_block (const DetCpuStep *step, DetStepWorker *worker,
    const DetTensorView *input, DetBox box, gint first, gint count)
{
  DetFilter filter = filter_from (&step->dense, first);
  gint split = step->output.channels;
  DetTensorView output = first < split
      ? det_view_slice (step->output, first, count)
      : det_view_slice (step->second_output, first - split, count);

  if (output.channels == count) {
    convolve (worker, &filter, input, &output, box);
    return;
  }

  /* A group of weights cannot be divided where the second output begins. */
  DetTensorView both = det_view_of_scratch (&worker->scratch[1], box, count);
  DetTensorView rest = det_view_slice (both, output.channels, count);
  DetTensorView second = det_view_slice (step->second_output, 0, rest.channels);

  convolve (worker, &filter, input, &both, box);
  copy_channels (&both, &output, box);
  copy_channels (&rest, &second, box);
}

/* Makes a block of channels at a time, whose weights stay in the cache for all
 * rows. */
static void
convolve_tile (const DetCpuStep *step, DetStepTile tile, DetStepWorker *worker,
    const DetTensorView *input)
{
  gint split = step->output.channels, end = tile.first_channel + tile.channels;
  gint group = worker->routines->weight_group;

  for (gint first = tile.first_channel, count; first < end; first += count) {
    count = MIN (DET_BLOCK_CHANNELS, end - first);
    if (first < split)
      count = MIN (count, det_divide_up (split - first, group) * group);
    convolve_block (step, worker, input, tile.box, first, count);
  }
  if (step->addend.values) {
    DetTensorView sum =
        det_view_slice (step->output, tile.first_channel, tile.channels);
    DetTensorView addend =
        det_view_slice (step->addend, tile.first_channel, tile.channels);

    add (worker, &sum, &addend, 1, &sum, tile.box);
  }
}

/* Makes @box of @output. What @input does not hold counts as 0. */
static void
convolve_depthwise (DetStepWorker *worker, const DetFilter *filter,
    const DetTensorView *input, const DetTensorView *output, DetBox box)
{
  DetBox reach = det_filter_reach (filter, box), held = input->box;
  DetStencil stencil = { .pitch = input->pitch,
    .width = held.width,
    .first_column = reach.x - held.x,
    .size = filter->size,
    .stride = filter->stride,
    .weights = filter->weights,
    .bias = filter->bias,
    .activation = filter->activation };

  for (gint y = 0; y < box.height; y++) {
    DetPixelRun run = det_view_run (output, box, box.y + y);

    for (gint i = 0; i < filter->size; i++) {
      gint row = reach.y + y * filter->stride + i;

      stencil.rows[i] = row >= held.y && row < held.y + held.height
          ? det_view_at (input, held.x, row)
          : NULL;
    }
    worker->routines->depthwise (&stencil, &run);
  }
}

/* A copy of @box with no gaps, and with zeros outside @input. */
static DetTensorView
copy_padded (const DetTensorView *input, DetBox box, DetScratch *scratch)
{
  DetTensorView copy = det_view_of_scratch (scratch, box, input->channels);
  gsize pixel_size = input->channels * sizeof (float);

  for (gint y = box.y; y < box.y + box.height; y++) {
    for (gint x = box.x; x < box.x + box.width; x++) {
      if (x >= 0 && x < input->box.width && y >= 0 && y < input->box.height)
        memcpy (
            det_view_at (&copy, x, y), det_view_at (input, x, y), pixel_size);
      else
        memset (det_view_at (&copy, x, y), 0, pixel_size);
    }
  }
  return copy;
}

void
det_cpu_stem (const DetCpuStep *step, DetStepTile tile, DetStepWorker *worker)
{
  DetTensorView pixels = det_view_of_scratch (&worker->scratch[0],
      det_filter_reach (&step->dense, tile.box), DET_COLORS);

  det_cpu_read_input (worker->input_routines, step->scaling, step->picture,
      &pixels, &worker->scratch[1]);
  convolve_tile (step, tile, worker, &pixels);
}

/* Goes down a tile whose dense filter is 1x1, in bands that stay in the cache.
 * The @first filter reads the input: that one, or a depthwise one before it. */
static void
convolve_bands (const DetCpuStep *step, DetStepTile tile, DetStepWorker *worker,
    const DetFilter *first)
{
  gint rows = det_divide_up (BAND_PIXELS, tile.box.width);
  gint bottom = tile.box.y + tile.box.height;

  for (; tile.box.y < bottom; tile.box.y += rows) {
    DetTensorView input = step->input;
    DetBox next = { tile.box.x, tile.box.y + rows, tile.box.width,
      MIN (rows, bottom - tile.box.y - rows) };

    tile.box.height = MIN (rows, bottom - tile.box.y);
    if (first == &step->depthwise) {
      input =
          det_view_of_scratch (&worker->scratch[0], tile.box, input.channels);
      convolve_depthwise (worker, first, &step->input, &input, tile.box);
    }
    if (next.height > 0) {
      DetBox unread = det_filter_reach (first, next);

      unread.y += first->size - first->stride;
      unread.height -= first->size - first->stride;
      worker->upcoming = (DetUpcoming){ stretch_of (&step->input, unread),
        stretch_of (&step->output, next) };
    }
    convolve_tile (step, tile, worker, &input);
  }
}

void
det_cpu_dense (const DetCpuStep *step, DetStepTile tile, DetStepWorker *worker)
{
  const DetFilter *filter = &step->dense;

  if (filter->size == 1 && filter->stride == 1 && filter->padding == 0) {
    convolve_bands (step, tile, worker, filter);
  } else {
    DetTensorView input = copy_padded (
        &step->input, det_filter_reach (filter, tile.box), &worker->scratch[0]);

    convolve_tile (step, tile, worker, &input);
  }
}

void
det_cpu_depthwise (
    const DetCpuStep *step, DetStepTile tile, DetStepWorker *worker)
{
  convolve_depthwise (
      worker, &step->depthwise, &step->input, &step->output, tile.box);
}

void
det_cpu_depth_point (
    const DetCpuStep *step, DetStepTile tile, DetStepWorker *worker)
{
  convolve_bands (step, tile, worker, &step->depthwise);
}

/* The 1x1 convolution of a DET_STEP_POINT_DEPTH, for one @row of @middle. */
static void
convolve_points (const DetCpuStep *step, DetStepWorker *worker,
    const DetTensorView *middle, DetBox row)
{
  DetTensorView input = step->input;

  if (step->addend.values) {
    input = det_view_of_scratch (&worker->scratch[2], row, input.channels);
    add (worker, &step->input, &step->addend, 2, &input, row);
  }
  convolve (worker, &step->dense, &input, middle, row);
}

static DetBox
halved (DetBox row)
{
  return (DetBox){ row.x / 2, row.y / 2, row.width / 2, 1 };
}

/* The 2x2 maxima of @row, which begins in an even column, and the row above. */
static void
pool_rows (DetStepWorker *worker, const DetTensorView *input,
    const DetTensorView *output, DetBox row)
{
  DetMaxima maxima = { .input = det_view_at (input, row.x, row.y - 1),
    .pitch = input->pitch,
    .stride = input->stride,
    .columns = 2,
    .rows = 2,
    .step = 2 * input->pitch };
  DetBox pooled = halved (row);

  if (pooled.width > 0) {
    DetPixelRun run = det_view_run (output, pooled, pooled.y);

    worker->routines->maximise (&maxima, &run);
  }
}

/* Goes down the tile, with the 1x1 convolution one row ahead. */
void
det_cpu_point_depth (
    const DetCpuStep *step, DetStepTile tile, DetStepWorker *worker)
{
  DetBox box = tile.box, reach = det_filter_reach (&step->depthwise, box);

  det_box_clip (&reach, &step->input.box);
  DetTensorView middle =
      det_view_of_ring (&worker->scratch[0], reach, tile.channels);
  DetTensorView output = step->output.values
      ? step->output
      : det_view_of_ring (&worker->scratch[1], box, tile.channels);

  for (gint y = box.y, ahead = reach.y; y < box.y + box.height; y++) {
    DetBox row = { box.x, y, box.width, 1 };

    worker->upcoming.input =
        stretch_of (&step->input, (DetBox){ reach.x, y + 2, reach.width, 1 });
    worker->upcoming.output = step->output.values
        ? stretch_of (&step->output, row)
        : stretch_of (&step->second_output, halved (row));
    for (; ahead < MIN (y + 2, reach.y + reach.height); ahead++)
      convolve_points (
          step, worker, &middle, (DetBox){ reach.x, ahead, reach.width, 1 });
    convolve_depthwise (worker, &step->depthwise, &middle, &output, row);
    if (step->second_output.values && y % 2 == 1)
      pool_rows (worker, &output, &step->second_output, row);
  }
}
