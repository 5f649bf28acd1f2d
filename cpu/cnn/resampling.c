/* The layers that have no weights, and shrink, enlarge or join tensors. */

#include "cpu/cnn/layer.h"

/* Down the columns and then along the row, which for a window of 13x13 reads
 * 26 values in place of 169. */
void
det_cpu_max_pool (
    const DetLayer *layer, DetLayerTile tile, DetLayerWorker *worker)
{
  const DetFilter *pool = &layer->step->pool;
  const DetView *input = &layer->input;

  for (gint y = tile.box.y; y < tile.box.y + tile.box.height; y++) {
    DetBox row = { tile.box.x, y, tile.box.width, 1 };
    DetBox reach = det_filter_reach (pool, row), inside = reach;
    DetView columns = det_view_of_scratch (&worker->scratch[0],
        (DetBox){ reach.x, y, reach.width, 1 }, input->channels);

    for (gssize i = 0; i < columns.stride; i++)
      columns.values[i] = -INFINITY;
    if (det_box_clip (&inside, &input->box)) {
      DetMaxima down = { .input = det_view_at (input, inside.x, inside.y),
        .stride = input->stride,
        .columns = 1,
        .rows = inside.height,
        .step = input->pitch };
      DetPixelRun run = det_view_run (&columns, inside, y);

      worker->routines->maximise (&down, &run);
    }

    DetMaxima across = { .input = columns.values,
      .pitch = columns.pitch,
      .columns = pool->size,
      .rows = 1,
      .step = pool->stride * columns.pitch };
    DetPixelRun run = det_view_run (&layer->output, row, y);
    worker->routines->maximise (&across, &run);
  }
}

void
det_cpu_combine (
    const DetLayer *layer, DetLayerTile tile, DetLayerWorker *worker)
{
  DetBox box = tile.box;
  gint zoom = layer->step->combine.zoom;
  DetCombination combination = { .enlarged_pitch = layer->input.pitch,
    .zoom = zoom,
    .phase = box.x % zoom,
    .other_pitch = layer->addend.pitch,
    .multiply = layer->step->combine.multiply,
    .activation = layer->step->combine.activation };

  for (gint y = box.y; y < box.y + box.height; y++) {
    DetPixelRun run = det_view_run (&layer->output, box, y);

    combination.enlarged = det_view_at (&layer->input, box.x / zoom, y / zoom);
    if (layer->addend.values)
      combination.other = det_view_at (&layer->addend, box.x, y);
    worker->routines->combine (&combination, &run);
  }
}
