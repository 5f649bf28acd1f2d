#include "tests/support/made-up-network.h"

#define YUV(planes, components, bits) \
  .kr = 0.2126, .kb = 0.0722, .limited_range = true, .n_planes = (planes), \
  .n_components = (components), .depth = (bits)
#define RGB(planes, components) \
  .is_rgb = true, .n_planes = (planes), .n_components = (components), .depth = 8

const DetPixelFormat test_pixel_formats[] = {
  /* NV12, I420, NV21, Y444, Y41B and YUY2 */
  { YUV (2, 3, 8),
      .components = { { 0, 0, 1, 0, 0 }, { 1, 0, 2, 1, 1 },
          { 1, 1, 2, 1, 1 } } },
  { YUV (3, 3, 8),
      .components = { { 0, 0, 1, 0, 0 }, { 1, 0, 1, 1, 1 },
          { 2, 0, 1, 1, 1 } } },
  { YUV (2, 3, 8),
      .components = { { 0, 0, 1, 0, 0 }, { 1, 1, 2, 1, 1 },
          { 1, 0, 2, 1, 1 } } },
  { YUV (3, 3, 8),
      .components = { { 0, 0, 1, 0, 0 }, { 1, 0, 1, 0, 0 },
          { 2, 0, 1, 0, 0 } } },
  { YUV (3, 3, 8),
      .components = { { 0, 0, 1, 0, 0 }, { 1, 0, 1, 2, 0 },
          { 2, 0, 1, 2, 0 } } },
  { YUV (1, 3, 8),
      .components = { { 0, 0, 2, 0, 0 }, { 0, 1, 4, 1, 0 },
          { 0, 3, 4, 1, 0 } } },
  /* P010_10LE and I420_10LE */
  { YUV (2, 3, 10), .shift = 6,
      .components = { { 0, 0, 2, 0, 0 }, { 1, 0, 4, 1, 1 },
          { 1, 2, 4, 1, 1 } } },
  { YUV (3, 3, 10),
      .components = { { 0, 0, 2, 0, 0 }, { 1, 0, 2, 1, 1 },
          { 2, 0, 2, 1, 1 } } },
  /* I422_12LE and GRAY16_LE, by their ten highest bits */
  { YUV (3, 3, 10), .shift = 2,
      .components = { { 0, 0, 2, 0, 0 }, { 1, 0, 2, 1, 0 },
          { 2, 0, 2, 1, 0 } } },
  { YUV (1, 1, 10), .shift = 6, .components = { { 0, 0, 2, 0, 0 } } },
  /* YUV9 and VUYA */
  { YUV (3, 3, 8),
      .components = { { 0, 0, 1, 0, 0 }, { 1, 0, 1, 2, 2 },
          { 2, 0, 1, 2, 2 } } },
  { YUV (1, 4, 8),
      .components = { { 0, 2, 4, 0, 0 }, { 0, 1, 4, 0, 0 }, { 0, 0, 4, 0, 0 },
          { 0, 3, 4, 0, 0 } } },
  /* GRAY8, RGB and BGRA */
  { YUV (1, 1, 8), .components = { { 0, 0, 1, 0, 0 } } },
  { RGB (1, 3),
      .components = { { 0, 0, 3, 0, 0 }, { 0, 1, 3, 0, 0 },
          { 0, 2, 3, 0, 0 } } },
  { RGB (1, 4),
      .components = { { 0, 2, 4, 0, 0 }, { 0, 1, 4, 0, 0 }, { 0, 0, 4, 0, 0 },
          { 0, 3, 4, 0, 0 } } },
};
const guint test_n_pixel_formats = G_N_ELEMENTS (test_pixel_formats);

static gint
between (GRand *rand, gint low, gint high)
{
  return g_rand_int_range (rand, low, high + 1);
}

DetPicture *
test_noise_new (const DetPixelFormat *format, DetSize size, GRand *rand)
{
  DetPicture *picture = g_new0 (DetPicture, 1);
  /* A few words have stray bits above these. */
  guint high_bits =
      format->depth > 8 ? 255 >> (16 - format->depth - format->shift) : 255;

  *picture = (DetPicture){
    .format = *format, .width = size.width, .height = size.height
  };
  for (gint i = 0; i < format->n_planes; i++) {
    DetPlane plane = det_picture_plane (picture, i);
    gint stride = plane.width + 2 * between (rand, 0, 3);
    gsize bytes = (gsize) (plane.height - 1) * stride + plane.width;

    picture->strides[i] = stride;
    picture->planes[i] = g_malloc (bytes);
    for (gsize j = 0; j < bytes; j++)
      picture->planes[i][j] = g_rand_int (rand) &
          (j % 2 && g_rand_int (rand) % 64 ? high_bits : 255);
  }
  return picture;
}

void
test_noise_free (DetPicture *picture)
{
  for (gint i = 0; i < picture->format.n_planes; i++)
    g_free (picture->planes[i]);
  g_free (picture);
}

/* Often all of @length, since edges are where the mistakes are. */
static gint
most_of (GRand *rand, gint length)
{
  return g_rand_boolean (rand) ? length : between (rand, 1, length);
}

DetInput
test_input_make_up (
    const DetPicture *picture, DetSize size, gboolean scaled, GRand *rand)
{
  DetInput input = { .size = size, .padding = between (rand, 0, 255) };
  DetBox *source = &input.source;

  source->width = most_of (rand, picture->width);
  source->height = most_of (rand, picture->height);
  if (scaled) {
    input.scaled.width = most_of (rand, size.width);
    input.scaled.height = most_of (rand, size.height);
  } else {
    input.scaled.width = source->width = MIN (source->width, size.width);
    input.scaled.height = source->height = MIN (source->height, size.height);
  }
  source->x = between (rand, 0, picture->width - source->width);
  source->y = between (rand, 0, picture->height - source->height);
  det_input_prepare (&input, &picture->format);
  return input;
}

typedef struct {
  TestStep *made;
  GRand *rand;
  DetSize size; /* of the output */
} StepMaker;

static gint
some_channels (const StepMaker *maker, gint most)
{
  return DET_CHANNEL_GROUP * between (maker->rand, 1, most / DET_CHANNEL_GROUP);
}

static gint
add_tensor (const StepMaker *maker, DetSize size, gint channels)
{
  DetProgram *program = &maker->made->program;
  DetTensor tensor = { (gint32) program->arena_values + DET_CHANNEL_GROUP,
    channels + DET_CHANNEL_GROUP * between (maker->rand, 0, 2), size.width,
    size.height, channels };

  program->arena_values = tensor.offset +
      (gsize) tensor.pitch * size.width * size.height + DET_CHANNEL_GROUP;
  maker->made->tensors[program->n_tensors] = tensor;
  return (gint) program->n_tensors++;
}

static gint
maybe_add_tensor (const StepMaker *maker, DetSize size, gint channels)
{
  return g_rand_boolean (maker->rand) ? add_tensor (maker, size, channels)
                                      : DET_NO_TENSOR;
}

static DetActivation
some_activation (const StepMaker *maker)
{
  return (DetActivation){ between (maker->rand, 0, DET_ACTIVATION_HARD_SWISH),
    0.125f };
}

/* Up to @limit either way, in steps that a half can hold. */
static float *
some_values (const StepMaker *maker, gint count, float limit)
{
  float *values = g_new (float, count), unit = ldexpf (1, ilogbf (limit) - 7);

  for (gint i = 0; i < count; i++)
    values[i] = unit * (float) between (maker->rand, -128, 128);
  return values;
}

/* Any window, whose padding is often the usual one. */
static DetFilter
some_window (const StepMaker *maker, gint max_size, gint max_stride)
{
  DetFilter filter = { .size = between (maker->rand, 1, 3) };

  if (between (maker->rand, 0, 3) == 0)
    filter.size = between (maker->rand, 1, max_size);
  filter.stride = between (maker->rand, 1, max_stride);
  filter.padding = g_rand_boolean (maker->rand)
      ? (filter.size - 1) / 2
      : between (maker->rand, 0, (filter.size - 1) / 2);
  return filter;
}

/* The size of an input from which @window makes the output. */
static DetSize
size_before (const StepMaker *maker, const DetFilter *window)
{
  gint rim = window->size - 2 * window->padding;
  DetSize size = { (maker->size.width - 1) * window->stride + rim,
    (maker->size.height - 1) * window->stride + rim };

  size.width += between (maker->rand, 0, window->stride - 1);
  size.height += between (maker->rand, 0, window->stride - 1);
  return size;
}

/* With no @inputs, it is depthwise. */
static DetFilter
some_filter (
    const StepMaker *maker, DetFilter filter, gint inputs, gint outputs)
{
  gint depth = filter.size * filter.size * MAX (inputs, 1);
  float range = inputs == DET_INPUT_CHANNELS ? 128 : 1;

  filter.inputs = inputs ? inputs : outputs;
  filter.outputs = outputs;
  filter.activation = some_activation (maker);
  filter.weights =
      some_values (maker, depth * outputs, 4 / range / sqrtf ((float) depth));
  filter.bias = some_values (maker, outputs, 1);
  return filter;
}

static const DetFilter point = { .size = 1, .stride = 1 };
static const DetFilter three_by_three = {
  .size = 3, .stride = 1, .padding = 1
};

static void
make_stem (const StepMaker *maker, DetStep *step)
{
  TestStep *made = maker->made;
  GRand *rand = maker->rand;
  DetFilter window = some_window (maker, DET_MAX_FILTER_SIZE, 2);
  DetSize size = size_before (maker, &window);

  step->dense = some_filter (
      maker, window, DET_INPUT_CHANNELS, some_channels (maker, 40));
  step->output = add_tensor (maker, maker->size, step->dense.outputs);
  made->program.size = size;
  made->picture = test_noise_new (
      &test_pixel_formats[between (rand, 0, (gint) test_n_pixel_formats - 1)],
      (DetSize){ size.width + 9, size.height + 5 }, rand);
  made->pass.input =
      test_input_make_up (made->picture, size, g_rand_boolean (rand), rand);
}

static void
make_dense (const StepMaker *maker, DetStep *step)
{
  DetFilter window = some_window (maker, DET_MAX_FILTER_SIZE, 2);
  gint inputs = some_channels (maker, 64), outputs = some_channels (maker, 160);
  gint first =
      g_rand_boolean (maker->rand) ? outputs : some_channels (maker, outputs);

  step->dense = some_filter (maker, window, inputs, outputs);
  step->input = add_tensor (maker, size_before (maker, &window), inputs);
  step->output = add_tensor (maker, maker->size, first);
  if (first < outputs)
    step->second_output = add_tensor (maker, maker->size, outputs - first);
  else
    step->addend = maybe_add_tensor (maker, maker->size, outputs);
}

static void
make_depthwise (const StepMaker *maker, DetStep *step)
{
  DetFilter window = some_window (maker, DET_MAX_FILTER_SIZE, 2);
  gint channels = some_channels (maker, 80);

  step->depthwise = some_filter (maker, window, 0, channels);
  step->input = add_tensor (maker, size_before (maker, &window), channels);
  step->output = add_tensor (maker, maker->size, channels);
}

static void
make_depth_point (const StepMaker *maker, DetStep *step)
{
  DetFilter window = three_by_three;
  gint inputs = some_channels (maker, 96), outputs = some_channels (maker, 96);

  window.stride = between (maker->rand, 1, 2);
  step->depthwise = some_filter (maker, window, 0, inputs);
  step->dense = some_filter (maker, point, inputs, outputs);
  step->input = add_tensor (maker, size_before (maker, &window), inputs);
  step->addend = maybe_add_tensor (maker, maker->size, outputs);
  step->output = add_tensor (maker, maker->size, outputs);
}

static void
make_point_depth (const StepMaker *maker, DetStep *step)
{
  gint inputs = some_channels (maker, DET_MAX_POINT_DEPTH_CHANNELS);
  gint outputs = some_channels (maker, DET_MAX_POINT_DEPTH_CHANNELS);
  DetSize size = maker->size, half = { size.width / 2, size.height / 2 };

  step->dense = some_filter (maker, point, inputs, outputs);
  step->dense.activation.kind = DET_ACTIVATION_NONE;
  step->depthwise = some_filter (maker, three_by_three, 0, outputs);
  if (half.width > 0 && half.height > 0) {
    step->addend = maybe_add_tensor (maker, half, inputs);
    step->second_output = maybe_add_tensor (maker, half, outputs);
  }
  if (step->addend != DET_NO_TENSOR)
    size = (DetSize){ 2 * half.width, 2 * half.height };
  step->input = add_tensor (maker, size, inputs);
  step->output = step->second_output == DET_NO_TENSOR
      ? add_tensor (maker, size, outputs)
      : maybe_add_tensor (maker, size, outputs);
}

static void
make_max_pool (const StepMaker *maker, DetStep *step)
{
  gint channels = some_channels (maker, 48);

  step->pool = some_window (maker, DET_MAX_POOL_SIZE, 3);
  step->pool.inputs = step->pool.outputs = channels;
  step->input = add_tensor (maker, size_before (maker, &step->pool), channels);
  step->output = add_tensor (maker, maker->size, channels);
}

static void
make_combine (const StepMaker *maker, DetStep *step)
{
  gint channels = some_channels (maker, 48), zoom = between (maker->rand, 1, 5);
  DetSize small = { det_divide_up (maker->size.width, zoom),
    det_divide_up (maker->size.height, zoom) };
  DetSize large = { small.width * zoom, small.height * zoom };

  step->combine.zoom = zoom;
  step->combine.multiply = g_rand_boolean (maker->rand);
  step->combine.activation = some_activation (maker);
  step->input = add_tensor (maker, small, channels);
  step->addend = maybe_add_tensor (maker, large, channels);
  step->output = add_tensor (maker, large, channels);
}

static void
make_attention (const StepMaker *maker, DetStep *step)
{
  gint heads = between (maker->rand, 1, 3);
  gint keys = some_channels (maker, 32), values = some_channels (maker, 64);
  /* The work grows with the square of the pixels. */
  DetSize size = { MIN (maker->size.width, 23), MIN (maker->size.height, 17) };

  step->attention.heads = heads;
  step->attention.key_channels = keys;
  step->attention.value_channels = values;
  step->attention.scale = 4 / sqrtf ((float) keys);
  step->input = add_tensor (maker, size, heads * (2 * keys + values));
  step->output = add_tensor (maker, size, heads * values);
}

TestStep *
test_step_new (DetStepKind kind, gint max_side, GRand *rand)
{
  static void (*const makers[]) (const StepMaker *, DetStep *) = {
    [DET_STEP_STEM] = make_stem,
    [DET_STEP_DENSE] = make_dense,
    [DET_STEP_DEPTHWISE] = make_depthwise,
    [DET_STEP_DEPTH_POINT] = make_depth_point,
    [DET_STEP_POINT_DEPTH] = make_point_depth,
    [DET_STEP_MAX_POOL] = make_max_pool,
    [DET_STEP_COMBINE] = make_combine,
    [DET_STEP_ATTENTION] = make_attention,
  };
  TestStep *made = g_new0 (TestStep, 1);
  StepMaker maker = { .made = made, .rand = rand };

  maker.size.width = between (rand, 1, max_side);
  maker.size.height = between (rand, 1, max_side);
  made->step = (DetStep){ .kind = kind,
    .input = DET_NO_TENSOR,
    .addend = DET_NO_TENSOR,
    .output = DET_NO_TENSOR,
    .second_output = DET_NO_TENSOR };
  made->network = (DetNetwork){ .steps = &made->step, .n_steps = 1 };
  made->program.network = &made->network;
  made->program.tensors = made->tensors;
  made->pass.program = &made->program;
  makers[kind](&maker, &made->step);
  return made;
}

void
test_step_free (TestStep *step)
{
  g_free ((gpointer) step->step.dense.weights);
  g_free ((gpointer) step->step.dense.bias);
  g_free ((gpointer) step->step.depthwise.weights);
  g_free ((gpointer) step->step.depthwise.bias);
  g_clear_pointer (&step->picture, test_noise_free);
  g_free (step);
}
