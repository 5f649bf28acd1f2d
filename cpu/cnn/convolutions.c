/* The layers that convolve. What a fused layer makes on the way stays in the
 * worker's scratch memory, and so in the cache. */

#include "cpu/cnn/layer.h"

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
convolve (const DetLayerWorker *worker, const DetFilter *filter,
    const DetView *input, const DetView *output, DetBox box)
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
    worker->routines->multiply (&product, &run);
  }
}

/* Makes @box of @sum from @other, which may be @sum, and from @addend, which is
 * enlarged by @zoom. */
static void
add (const DetLayerWorker *worker, const DetView *other, const DetView *addend,
    gint zoom, const DetView *sum, DetBox box)
{
  DetCombination terms = { .enlarged_pitch = addend->pitch,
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

/* Makes the channels of @tile in both outputs, a block at a time, whose weights
 * stay in the cache for all rows. */
static void
convolve_tile (const DetLayer *layer, DetLayerTile tile,
    const DetLayerWorker *worker, const DetView *input)
{
  gint split = layer->output.channels, end = tile.first_channel + tile.channels;

  for (gint channel = tile.first_channel; channel < end;) {
    gint count = MIN (DET_BLOCK_CHANNELS, end - channel);
    DetFilter filter = filter_from (&layer->dense, channel);
    DetView output = channel < split
        ? det_view_slice (layer->output, channel, count)
        : det_view_slice (layer->second_output, channel - split, count);

    convolve (worker, &filter, input, &output, tile.box);
    channel += output.channels;
  }
  if (layer->addend.values) {
    DetView sum =
        det_view_slice (layer->output, tile.first_channel, tile.channels);
    DetView addend =
        det_view_slice (layer->addend, tile.first_channel, tile.channels);

    add (worker, &sum, &addend, 1, &sum, tile.box);
  }
}

/* Makes @box of @output. What @input does not hold counts as 0. */
static void
convolve_depthwise (const DetLayerWorker *worker, const DetFilter *filter,
    const DetView *input, const DetView *output, DetBox box)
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
static DetView
copy_padded (const DetView *input, DetBox box, DetScratch *scratch)
{
  DetView copy = det_view_of_scratch (scratch, box, input->channels);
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
det_cpu_stem (const DetLayer *layer, DetLayerTile tile, DetLayerWorker *worker)
{
  DetView pixels = det_view_of_scratch (&worker->scratch[0],
      det_filter_reach (&layer->dense, tile.box), DET_COLORS);

  det_cpu_read_input (worker->input_routines, layer->scaling, layer->picture,
      &pixels, &worker->scratch[1]);
  convolve_tile (layer, tile, worker, &pixels);
}

void
det_cpu_dense (const DetLayer *layer, DetLayerTile tile, DetLayerWorker *worker)
{
  DetView input = layer->input;

  if (layer->dense.size > 1 || layer->dense.padding > 0)
    input = copy_padded (&layer->input,
        det_filter_reach (&layer->dense, tile.box), &worker->scratch[0]);
  convolve_tile (layer, tile, worker, &input);
}

void
det_cpu_depthwise (
    const DetLayer *layer, DetLayerTile tile, DetLayerWorker *worker)
{
  convolve_depthwise (
      worker, &layer->depthwise, &layer->input, &layer->output, tile.box);
}

void
det_cpu_depth_point (
    const DetLayer *layer, DetLayerTile tile, DetLayerWorker *worker)
{
  DetView middle = det_view_of_scratch (
      &worker->scratch[0], tile.box, layer->depthwise.outputs);

  convolve_depthwise (
      worker, &layer->depthwise, &layer->input, &middle, tile.box);
  convolve_tile (layer, tile, worker, &middle);
}

/* The 1x1 convolution of a DET_STEP_POINT_DEPTH, for one @row of @middle. */
static void
convolve_points (const DetLayer *layer, DetLayerWorker *worker,
    const DetView *middle, DetBox row)
{
  DetView input = layer->input;

  if (layer->addend.values) {
    input = det_view_of_scratch (&worker->scratch[2], row, input.channels);
    add (worker, &layer->input, &layer->addend, 2, &input, row);
  }
  convolve (worker, &layer->dense, &input, middle, row);
}

/* The 2x2 maxima of @row, which begins in an even column, and the row above. */
static void
pool_rows (const DetLayerWorker *worker, const DetView *input,
    const DetView *output, DetBox row)
{
  DetMaxima maxima = { .input = det_view_at (input, row.x, row.y - 1),
    .pitch = input->pitch,
    .stride = input->stride,
    .columns = 2,
    .rows = 2,
    .step = 2 * input->pitch };
  DetBox pooled = { row.x / 2, row.y / 2, row.width / 2, 1 };

  if (pooled.width > 0) {
    DetPixelRun run = det_view_run (output, pooled, pooled.y);

    worker->routines->maximise (&maxima, &run);
  }
}

/* Goes down the tile, with the 1x1 convolution one row ahead. */
void
det_cpu_point_depth (
    const DetLayer *layer, DetLayerTile tile, DetLayerWorker *worker)
{
  DetBox box = tile.box, reach = det_filter_reach (&layer->depthwise, box);

  det_box_clip (&reach, &layer->input.box);
  DetView middle = det_view_of_ring (&worker->scratch[0], reach, tile.channels);
  DetView output = layer->output.values
      ? layer->output
      : det_view_of_ring (&worker->scratch[1], box, tile.channels);

  for (gint y = box.y, ahead = reach.y; y < box.y + box.height; y++) {
    DetBox row = { box.x, y, box.width, 1 };

    for (; ahead < MIN (y + 2, reach.y + reach.height); ahead++)
      convolve_points (
          layer, worker, &middle, (DetBox){ reach.x, ahead, reach.width, 1 });
    convolve_depthwise (worker, &layer->depthwise, &middle, &output, row);
    if (layer->second_output.values && y % 2 == 1)
      pool_rows (worker, &output, &layer->second_output, row);
  }
}
