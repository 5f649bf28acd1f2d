/* The steps that have no weights, and shrink, enlarge or join tensors. */

#include "cpu/cnn/cpu-step.h"

/* Down the columns and then along the row, which for a window of 13x13 reads
 * 26 values in place of 169. */
void
det_cpu_max_pool (
    const DetCpuStep *step, DetStepTile tile, DetStepWorker *worker)
{
  const DetFilter *pool = &step->spec->pool;
  const DetTensorView *input = &step->input;

  for (gint y = tile.box.y; y < tile.box.y + tile.box.height; y++) {
    DetBox row = { tile.box.x, y, tile.box.width, 1 };
    DetBox reach = det_filter_reach (pool, row), inside = reach;
    DetTensorView columns = det_view_of_scratch (&worker->scratch[0],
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
    DetPixelRun run = det_view_run (&step->output, row, y);
    worker->routines->maximise (&across, &run);
  }
}

void
det_cpu_combine (
    const DetCpuStep *step, DetStepTile tile, DetStepWorker *worker)
{
  DetBox box = tile.box;
  gint zoom = step->spec->combine.zoom;
  DetTerms terms = { .enlarged_pitch = step->input.pitch,
    .zoom = zoom,
    .phase = box.x % zoom,
    .other_pitch = step->addend.pitch,
    .multiply = step->spec->combine.multiply,
    .activation = step->spec->combine.activation };

  for (gint y = box.y; y < box.y + box.height; y++) {
    DetPixelRun run = det_view_run (&step->output, box, y);

    terms.enlarged = det_view_at (&step->input, box.x / zoom, y / zoom);
    if (step->addend.values)
      terms.other = det_view_at (&step->addend, box.x, y);
    worker->routines->combine (&terms, &run);
  }
}
