#include "tests/support/naive-steps.h"

/* A tensor with memory of its own, and no gaps. */
typedef struct {
  gint width, height, channels;
  float values[];
} Grid;

/* Declares x, y and c. */
#define FOR_EACH_VALUE(grid) \
  for (gint y = 0; y < (grid)->height; y++) \
    for (gint x = 0; x < (grid)->width; x++) \
      for (gint c = 0; c < (grid)->channels; c++)

static Grid *
grid_new (gint width, gint height, gint channels)
{
  Grid *grid = g_malloc0 (
      sizeof (Grid) + (gsize) width * height * channels * sizeof (float));

  *grid = (Grid){ width, height, channels };
  return grid;
}

static float *
at (Grid *grid, gint x, gint y)
{
  return grid->values + ((gssize) y * grid->width + x) * grid->channels;
}

static float *
in_arena (float *arena, const DetTensor *tensor, gint x, gint y)
{
  return arena + tensor->offset +
      ((gssize) y * tensor->width + x) * tensor->pitch;
}

static Grid *
read_tensor (const DetPass *pass, float *arena, gint index)
{
  if (index == DET_NO_TENSOR)
    return NULL;

  const DetTensor *tensor = &pass->program->tensors[index];
  Grid *grid = grid_new (tensor->width, tensor->height, tensor->channels);
  FOR_EACH_VALUE (grid)
    at (grid, x, y)[c] = in_arena (arena, tensor, x, y)[c];
  return grid;
}

/* Writes the channels of @grid from @first on. */
static void
write_tensor (
    const DetPass *pass, float *arena, gint index, Grid *grid, gint first)
{
  if (index == DET_NO_TENSOR)
    return;

  const DetTensor *tensor = &pass->program->tensors[index];
  g_assert_cmpint (tensor->width, ==, grid->width);
  g_assert_cmpint (tensor->height, ==, grid->height);
  FOR_EACH_VALUE (tensor)
    in_arena (arena, tensor, x, y)[c] = at (grid, x, y)[first + c];
}

static Grid *
read_picture (const DetInput *input, const DetPicture *picture)
{
  Grid *grid =
      grid_new (input->size.width, input->size.height, DET_INPUT_CHANNELS);

  FOR_EACH_VALUE (grid)
    at (grid, x, y)[c] =
        (float) (det_input_pixel (input, picture, x, y) >> 8 * c & 255);
  return grid;
}

static Grid *
grid_after (const Grid *input, const DetFilter *filter, gint channels)
{
  gint rim = 2 * filter->padding - filter->size;

  return grid_new ((input->width + rim) / filter->stride + 1,
      (input->height + rim) / filter->stride + 1, channels);
}

/* The pixel under a @tap of the window for @x and @y, or NULL outside. */
static const float *
under (Grid *input, const DetFilter *filter, gint x, gint y, gint tap)
{
  x = x * filter->stride - filter->padding + tap % filter->size;
  y = y * filter->stride - filter->padding + tap / filter->size;
  return x >= 0 && x < input->width && y >= 0 && y < input->height
      ? at (input, x, y)
      : NULL;
}

static Grid *
dense (Grid *input, const DetFilter *filter)
{
  Grid *output = grid_after (input, filter, filter->outputs);
  gint taps = filter->size * filter->size;

  FOR_EACH_VALUE (output) {
    gdouble sum = filter->bias[c];

    for (gint tap = 0; tap < taps; tap++) {
      const float *pixel = under (input, filter, x, y, tap);

      for (gint i = 0; pixel && i < filter->inputs; i++)
        sum +=
            pixel[i] * filter->weights[(c * taps + tap) * filter->inputs + i];
    }
    at (output, x, y)[c] = det_activate (filter->activation, (float) sum);
  }
  return output;
}

static Grid *
depthwise (Grid *input, const DetFilter *filter)
{
  Grid *output = grid_after (input, filter, filter->outputs);

  FOR_EACH_VALUE (output) {
    gdouble sum = filter->bias[c];

    for (gint tap = 0; tap < filter->size * filter->size; tap++) {
      const float *pixel = under (input, filter, x, y, tap);

      if (pixel)
        sum += pixel[c] * filter->weights[tap * filter->outputs + c];
    }
    at (output, x, y)[c] = det_activate (filter->activation, (float) sum);
  }
  return output;
}

static Grid *
max_pool (Grid *input, const DetFilter *window)
{
  Grid *output = grid_after (input, window, input->channels);

  FOR_EACH_VALUE (output) {
    float largest = -INFINITY;

    for (gint tap = 0; tap < window->size * window->size; tap++) {
      const float *pixel = under (input, window, x, y, tap);

      if (pixel)
        largest = fmaxf (largest, pixel[c]);
    }
    at (output, x, y)[c] = largest;
  }
  return output;
}

static void
add_enlarged (Grid *sum, Grid *addend, gint zoom)
{
  if (addend) {
    FOR_EACH_VALUE (sum)
      at (sum, x, y)[c] += at (addend, x / zoom, y / zoom)[c];
  }
}

static Grid *
combine (const DetStep *step, Grid *input, Grid *addend)
{
  gint zoom = step->combine.zoom;
  Grid *output =
      grid_new (input->width * zoom, input->height * zoom, input->channels);

  FOR_EACH_VALUE (output) {
    float value = at (input, x / zoom, y / zoom)[c];

    if (addend && step->combine.multiply)
      value *= at (addend, x, y)[c];
    else if (addend)
      value += at (addend, x, y)[c];
    at (output, x, y)[c] = det_activate (step->combine.activation, value);
  }
  return output;
}

/* One head's result for one @query. Doubles need no care for overflow here. */
static void
attend (const DetStep *step, Grid *input, gint head, gint query, float *result)
{
  gint keys = step->attention.key_channels;
  gint values = step->attention.value_channels;
  gint first = head * (2 * keys + values);
  gdouble total = 0, sums[DET_MAX_ATTENTION_CHANNELS] = { 0 };

  for (gint i = 0; i < input->width * input->height; i++) {
    const float *key = at (input, i, 0) + first + keys, *value = key + keys;
    gdouble score = 0;

    for (gint c = 0; c < keys; c++)
      score += at (input, query, 0)[first + c] * key[c];
    gdouble weight = exp (step->attention.scale * score);
    total += weight;
    for (gint c = 0; c < values; c++)
      sums[c] += weight * value[c];
  }
  for (gint c = 0; c < values; c++)
    result[head * values + c] = (float) (sums[c] / total);
}

static Grid *
attention (const DetStep *step, Grid *input)
{
  Grid *output = grid_new (input->width, input->height,
      step->attention.heads * step->attention.value_channels);

  for (gint i = 0; i < input->width * input->height; i++)
    for (gint head = 0; head < step->attention.heads; head++)
      attend (step, input, head, i, at (output, i, 0));
  return output;
}

static Grid *
compute (const DetStep *step, Grid *input, Grid *addend)
{
  g_autofree Grid *middle = NULL;
  Grid *output;

  switch (step->kind) {
    case DET_STEP_DEPTHWISE:
      return depthwise (input, &step->depthwise);
    case DET_STEP_POINT_DEPTH:
      add_enlarged (input, addend, 2);
      middle = dense (input, &step->dense);
      return depthwise (middle, &step->depthwise);
    case DET_STEP_MAX_POOL:
      return max_pool (input, &step->pool);
    case DET_STEP_COMBINE:
      return combine (step, input, addend);
    case DET_STEP_ATTENTION:
      return attention (step, input);
    default:
      if (step->kind == DET_STEP_DEPTH_POINT)
        input = middle = depthwise (input, &step->depthwise);
      output = dense (input, &step->dense);
      add_enlarged (output, addend, 1);
      return output;
  }
}

void
test_run_naive_step (const DetStep *step, const DetPass *pass,
    const DetPicture *picture, float *arena)
{
  g_autofree Grid *input = step->kind == DET_STEP_STEM
      ? read_picture (&pass->input, picture)
      : read_tensor (pass, arena, step->input);
  g_autofree Grid *addend = read_tensor (pass, arena, step->addend);
  g_autofree Grid *output = compute (step, input, addend);

  write_tensor (pass, arena, step->output, output, 0);
  if (step->kind == DET_STEP_POINT_DEPTH) {
    g_autofree Grid *pooled =
        max_pool (output, &(DetFilter){ .size = 2, .stride = 2 });

    write_tensor (pass, arena, step->second_output, pooled, 0);
  } else if (step->kind == DET_STEP_DENSE) {
    write_tensor (pass, arena, step->second_output, output,
        pass->program->tensors[step->output].channels);
  }
}
