#include "tests/engine/onnx/network-soundness.h"

#include <float.h>

static const DetTensor *
tensor_at (const DetProgram *program, gint32 index)
{
  if (index == DET_NO_TENSOR)
    return NULL;
  g_assert_cmpuint (index, <, program->n_tensors);
  return &program->tensors[index];
}

static gint64
tensor_end (const DetTensor *tensor)
{
  return tensor->offset +
      ((gint64) tensor->width * tensor->height - 1) * tensor->pitch +
      tensor->channels;
}

static void
assert_tensor_fits (const DetProgram *program, const DetTensor *tensor)
{
  g_assert_true (tensor->offset >= 0 && tensor->width > 0 &&
      tensor->height > 0 && tensor->channels > 0);
  g_assert_cmpint (
      (tensor->offset | tensor->pitch | tensor->channels) % DET_CHANNEL_GROUP,
      ==, 0);
  g_assert_cmpint (tensor->channels, <=, MIN (tensor->pitch, DET_MAX_CHANNELS));
  g_assert_cmpint (tensor_end (tensor), <=, program->arena_values);
}

static void
assert_values_fit (const gfloat *values, gsize count)
{
  for (gsize i = 0; i < count; i++)
    g_assert_true (values[i] == 0 ||
        (fabsf (values[i]) >= FLT_MIN && fabsf (values[i]) <= 65504));
}

/* The shape that a window makes of @input. */
static DetTensor
slide (const DetFilter *filter, gint max_size, DetTensor input)
{
  gint spare = 2 * filter->padding - filter->size;

  g_assert_true (filter->size >= 1 && filter->size <= max_size);
  g_assert_true (filter->stride == 1 || filter->stride == 2);
  g_assert_true (filter->padding >= 0 && filter->padding < filter->size);
  g_assert_cmpint (filter->inputs, ==, input.channels);
  return (DetTensor){ .width = (input.width + spare) / filter->stride + 1,
    .height = (input.height + spare) / filter->stride + 1,
    .channels = filter->outputs };
}

static DetTensor
convolve (const DetFilter *filter, gboolean is_depthwise, DetTensor input)
{
  g_assert_true (!is_depthwise || filter->inputs == filter->outputs);
  assert_values_fit (filter->weights,
      (gsize) filter->outputs * filter->size * filter->size *
          (is_depthwise ? 1 : filter->inputs));
  assert_values_fit (filter->bias, filter->outputs);
  return slide (filter, DET_MAX_FILTER_SIZE, input);
}

/* Of a tensor that may be absent, and @shrink times smaller than @shape. */
static void
assert_shape (const DetTensor *tensor, DetTensor shape, gint shrink)
{
  g_assert_true (!tensor ||
      (tensor->width * shrink == shape.width &&
          tensor->height * shrink == shape.height &&
          tensor->channels == shape.channels));
}

static void
assert_is_separable (const DetStep *step)
{
  g_assert_true (step->dense.size == 1 && step->dense.stride == 1);
  g_assert_true (step->depthwise.size == 3 && step->depthwise.padding == 1);
}

static void
assert_step_fits (const DetProgram *program, const DetStep *step)
{
  const DetTensor *input = tensor_at (program, step->input);
  const DetTensor *addend = tensor_at (program, step->addend);
  const DetTensor *output = tensor_at (program, step->output);
  const DetTensor *second = tensor_at (program, step->second_output);
  DetTensor shape = input ? *input
                          : (DetTensor){ 0, 0, program->size.width,
                              program->size.height, DET_INPUT_CHANNELS };

  g_assert_true (!input == (step->kind == DET_STEP_STEM));
  g_assert_true (!input == (step == program->network->steps));
  switch (step->kind) {
    case DET_STEP_STEM:
    case DET_STEP_DENSE:
      shape = convolve (&step->dense, FALSE, shape);
      if (input && second && output && !addend) {
        shape.channels -= output->channels;
        assert_shape (g_steal_pointer (&second), shape, 1);
        shape.channels = output->channels;
      }
      if (input)
        assert_shape (g_steal_pointer (&addend), shape, 1);
      break;
    case DET_STEP_DEPTHWISE:
      shape = convolve (&step->depthwise, TRUE, shape);
      break;
    case DET_STEP_DEPTH_POINT:
      assert_is_separable (step);
      shape = convolve (
          &step->dense, FALSE, convolve (&step->depthwise, TRUE, shape));
      assert_shape (g_steal_pointer (&addend), shape, 1);
      break;
    case DET_STEP_POINT_DEPTH:
      assert_is_separable (step);
      g_assert_true (step->depthwise.stride == 1 &&
          step->dense.activation.kind == DET_ACTIVATION_NONE);
      g_assert_cmpint (MAX (step->dense.inputs, step->dense.outputs), <=,
          DET_MAX_POINT_DEPTH_CHANNELS);
      assert_shape (g_steal_pointer (&addend), shape, 2);
      shape = convolve (
          &step->depthwise, TRUE, convolve (&step->dense, FALSE, shape));
      assert_shape (second, shape, 2);
      if (second && !output)
        return;
      second = NULL;
      break;
    case DET_STEP_MAX_POOL:
      shape = slide (&step->pool, DET_MAX_POOL_SIZE, shape);
      break;
    case DET_STEP_COMBINE:
      shape.width *= step->combine.zoom;
      shape.height *= step->combine.zoom;
      assert_shape (g_steal_pointer (&addend), shape, 1);
      break;
    case DET_STEP_ATTENTION:
      g_assert_cmpint (
          MAX (step->attention.key_channels, step->attention.value_channels),
          <=, DET_MAX_ATTENTION_CHANNELS);
      g_assert_cmpint (shape.channels, ==,
          step->attention.heads *
              (2 * step->attention.key_channels +
                  step->attention.value_channels));
      shape.channels = step->attention.heads * step->attention.value_channels;
      break;
  }
  g_assert_true (output && !addend && !second);
  assert_shape (output, shape, 1);
}

static gboolean
overlap (const DetProgram *program, gint32 first, gint32 second)
{
  const DetTensor *a = tensor_at (program, first);
  const DetTensor *b = tensor_at (program, second);

  if (!a || !b || tensor_end (a) <= b->offset || tensor_end (b) <= a->offset)
    return FALSE;
  if (a->pitch != b->pitch)
    return TRUE;

  gint shift = ((b->offset - a->offset) % a->pitch + a->pitch) % a->pitch;
  return shift < a->channels || shift + b->channels > a->pitch;
}

static gboolean
writes (const DetProgram *program, const DetStep *step, gint32 tensor)
{
  return overlap (program, step->output, tensor) ||
      overlap (program, step->second_output, tensor);
}

static gboolean
writes_input_of (const DetProgram *program, const DetStep *a, const DetStep *b)
{
  return writes (program, a, b->input) || writes (program, a, b->addend);
}

/* Steps that may run at the same time share no memory that one writes. */
static void
assert_no_races (const DetProgram *program)
{
  const DetStep *steps = program->network->steps;
  gsize n_steps = program->network->n_steps;
  g_autofree guint8 *waits = g_new0 (guint8, n_steps * n_steps);

  for (gsize i = 0; i < n_steps; i++) {
    const DetStep *step = &steps[i];
    guint8 *ended = waits + i * n_steps;

    for (gint k = 0; k < step->n_after; k++) {
      g_assert_cmpuint (step->after[k], <, i);
      for (gsize j = 0; j < i; j++)
        ended[j] |= waits[step->after[k] * n_steps + j];
    }
    for (gint k = 0; k < step->n_after; k++) {
      g_assert_false (ended[step->after[k]]);
      ended[step->after[k]] = TRUE;
    }
    g_assert_false (writes_input_of (program, step, step));
    g_assert_false (overlap (program, step->output, step->second_output));
    for (gsize j = 0; j < i; j++)
      g_assert_true (ended[j] ||
          !(writes_input_of (program, step, &steps[j]) ||
              writes_input_of (program, &steps[j], step) ||
              writes (program, step, steps[j].output) ||
              writes (program, step, steps[j].second_output)));
  }
}

static void
assert_part_fits (const DetProgram *program, const DetHead *head,
    DetHeadPart part, gint count)
{
  const DetTensor *tensor = tensor_at (program, part.tensor);
  const DetStep *writer = program->network->steps + program->network->n_steps;

  g_assert_true (!tensor == !count);
  if (!tensor)
    return;
  g_assert_cmpint (tensor->width * head->stride, ==, program->size.width);
  g_assert_cmpint (tensor->height * head->stride, ==, program->size.height);
  g_assert_cmpint (part.channel, >=, 0);
  g_assert_cmpint (
      part.channel + (head->n_anchors - 1) * head->anchor_channels + count, <=,
      tensor->channels);
  do
    g_assert_true (writer-- > program->network->steps);
  while (!writes (program, writer, part.tensor));
  g_assert_true (
      writer->output == part.tensor || writer->second_output == part.tensor);
}

void
assert_program_is_sound (const DetProgram *program)
{
  const DetNetwork *network = program->network;
  const DetHeads *heads = &network->heads;
  gboolean has_bins = heads->family == DET_FAMILY_YOLOV8;

  g_assert_cmpuint (program->arena_values, <=, DET_MAX_ARENA);
  for (guint i = 0; i < program->n_tensors; i++)
    assert_tensor_fits (program, &program->tensors[i]);
  for (guint i = 0; i < network->n_steps; i++)
    assert_step_fits (program, &network->steps[i]);
  assert_no_races (program);

  g_assert_true (heads->n_heads >= 1 && heads->n_heads <= DET_MAX_HEADS);
  g_assert_true (heads->n_classes >= 1 && heads->n_classes <= DET_MAX_CLASSES);
  for (gint i = 0; i < heads->n_heads; i++) {
    const DetHead *head = &heads->heads[i];

    g_assert_true (head->n_anchors >= 1 && head->n_anchors <= DET_MAX_ANCHORS);
    assert_part_fits (
        program, head, head->box, has_bins ? 4 * heads->n_bins : 4);
    assert_part_fits (program, head, head->objectness, !has_bins);
    assert_part_fits (program, head, head->classes, heads->n_classes);
    assert_part_fits (program, head, head->landmarks,
        heads->family == DET_FAMILY_YUNET ? 2 * DET_MAX_LANDMARKS : 0);
  }
  for (gint i = 0; network->class_names && i < heads->n_classes; i++)
    g_assert_true (g_utf8_validate (network->class_names[i], -1, NULL));
}
