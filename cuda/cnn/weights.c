#include "cuda/cnn/weights.h"

#include <string.h>

#include "cuda/half.h"
#include "cuda/resizer.h"

#define LANES_PER_PIXEL 4

/* What det_half_of() takes from @value. */
static gfloat
rest_of (gfloat value)
{
  guint32 bits = (guint32) det_half_of (fabsf (value)) << 13;
  gfloat scaled;

  memcpy (&scaled, &bits, sizeof scaled);
  return value - copysignf (scaled * 0x1p112f, value);
}

/* A file of halves has no rests, and a fused 1x1 and 3x3 does well without. */
static gint
count_parts (const DetStep *step)
{
  const DetFilter *filter = &step->dense;
  gsize count =
      (gsize) filter->outputs * filter->size * filter->size * filter->inputs;

  for (gsize i = 0; i < count && step->kind != DET_STEP_POINT_DEPTH; i++)
    if (rest_of (filter->weights[i]) != 0)
      return 2;
  return 1;
}

gint
det_cuda_rounded_channels (const DetStep *step, gint channels)
{
  gboolean may_be_narrow =
      step->kind == DET_STEP_STEM || step->kind == DET_STEP_POINT_DEPTH;

  return may_be_narrow && channels <= DET_NARROW_CHANNELS
      ? DET_NARROW_CHANNELS
      : det_divide_up (channels, DET_WIDE_CHANNELS) * DET_WIDE_CHANNELS;
}

/* Returns the offset of @size new bytes of zeros. */
static gsize
grow (GArray *bytes, gsize size)
{
  gsize offset = bytes->len;

  g_array_set_size (bytes, offset + det_cuda_stride ((gint) size));
  return offset;
}

/* For each group of outputs and then of inputs, the Weights of fragments.cuh.
 * Each tap's inputs are whole groups, but the stem's taps count as its inputs.
 */
static gsize
pack_dense (const DetStep *step, gboolean rests, GArray *bytes)
{
  const DetFilter *filter = &step->dense;
  gint row = filter->size * filter->size * filter->inputs;
  gboolean is_stem = step->kind == DET_STEP_STEM;
  gint inputs = is_stem ? row : filter->inputs;
  gint all_inputs = is_stem
      ? det_divide_up (row, DET_NARROW_CHANNELS) * DET_NARROW_CHANNELS
      : det_cuda_rounded_channels (step, inputs);
  gint all_outputs = det_cuda_rounded_channels (step, filter->outputs);
  gint lane_inputs =
      (is_stem ? DET_NARROW_CHANNELS : MIN (all_inputs, DET_WIDE_CHANNELS)) /
      LANES_PER_PIXEL;
  gint lane_outputs = MIN (all_outputs, DET_WIDE_CHANNELS) / LANES_PER_PIXEL;
  gint all_row = row / inputs * all_inputs;
  gsize offset = grow (bytes, (gsize) all_outputs * all_row * sizeof (guint16));
  guint16 *packed = (guint16 *) (bytes->data + offset);

  for (gint group = 0; group < all_outputs;
       group += LANES_PER_PIXEL * lane_outputs) {
    for (gint first = 0; first < all_row;
         first += LANES_PER_PIXEL * lane_inputs) {
      for (gint i = 0; i < lane_outputs / 2 * DET_WARP;
           i++, packed += lane_inputs) {
        /* Lanes 2c and 2c + 1 of every four supply the column whose sums end
         * up in lane c of every four. */
        gint pair = i / DET_WARP, column = i % DET_WARP / LANES_PER_PIXEL;
        gint output = group + column / 2 * lane_outputs + 2 * pair + column % 2;
        gint input = first % all_inputs + i % LANES_PER_PIXEL * lane_inputs;
        gsize source =
            (gsize) output * row + first / all_inputs * inputs + input;

        for (gint j = 0;
             output < filter->outputs && input < inputs && j < lane_inputs; j++)
          packed[j] = det_half_of (rests ? rest_of (filter->weights[source + j])
                                         : filter->weights[source + j]);
      }
    }
  }
  return offset;
}

static gsize
pack_depthwise (const DetStep *step, GArray *bytes)
{
  const DetFilter *filter = &step->depthwise;
  gint count = filter->size * filter->size * filter->outputs;
  gsize offset = grow (bytes, count * sizeof (gfloat));

  memcpy (bytes->data + offset, filter->weights, count * sizeof (gfloat));
  for (gint i = 0; i < count && step->kind == DET_STEP_POINT_DEPTH; i++)
    ((guint16 *) (bytes->data + offset))[i] = det_half_of (filter->weights[i]);
  return offset;
}

/* Its two pointers are offsets in @bytes for now. */
static DetPackedFilter
describe (const DetFilter *filter, gsize weights, gint parts, GArray *bytes)
{
  gsize bias =
      grow (bytes, (filter->outputs + DET_WIDE_CHANNELS) * sizeof (gfloat));

  if (filter->bias)
    memcpy (
        bytes->data + bias, filter->bias, filter->outputs * sizeof (gfloat));
  return (DetPackedFilter){ GSIZE_TO_POINTER (weights), parts,
    GSIZE_TO_POINTER (bias), filter->size, filter->stride, filter->padding,
    filter->outputs, filter->activation };
}

static DetPackedStep
pack_step (const DetStep *step, GArray *bytes)
{
  gboolean fused =
      step->kind == DET_STEP_DEPTH_POINT || step->kind == DET_STEP_POINT_DEPTH;
  DetPackedStep packed = { 0 };

  if (fused || step->kind == DET_STEP_STEM || step->kind == DET_STEP_DENSE) {
    gsize weights = pack_dense (step, FALSE, bytes);
    gint parts = count_parts (step);

    if (parts > 1)
      pack_dense (step, TRUE, bytes);
    packed.dense = describe (&step->dense, weights, parts, bytes);
  }
  if (fused || step->kind == DET_STEP_DEPTHWISE)
    packed.depthwise =
        describe (&step->depthwise, pack_depthwise (step, bytes), 1, bytes);
  if (step->kind == DET_STEP_MAX_POOL)
    packed.depthwise = describe (&step->pool, 0, 0, bytes);
  return packed;
}

static void
relocate (DetPackedFilter *filter, const guint8 *memory)
{
  filter->weights =
      (gconstpointer) (memory + GPOINTER_TO_SIZE (filter->weights));
  filter->bias = (gconstpointer) (memory + GPOINTER_TO_SIZE (filter->bias));
}

gboolean
det_cuda_weights_upload (
    DetCudaWeights *self, const DetNetwork *network, GError **error)
{
  g_autoptr (GArray) bytes = g_array_new (FALSE, TRUE, 1);
  DetCudaStream stream = { 0 };

  self->steps = g_new (DetPackedStep, network->n_steps);
  for (guint i = 0; i < network->n_steps; i++)
    self->steps[i] = pack_step (&network->steps[i], bytes);

  gboolean ok = det_cuda_stream_init (&stream, error) &&
      det_cuda_buffer_upload (
          &self->memory, bytes->data, bytes->len, &stream, error);
  det_cuda_stream_clear (&stream);

  for (guint i = 0; ok && i < network->n_steps; i++) {
    relocate (&self->steps[i].dense, self->memory.data);
    relocate (&self->steps[i].depthwise, self->memory.data);
  }
  return ok;
}

void
det_cuda_weights_clear (DetCudaWeights *self)
{
  g_clear_pointer (&self->steps, g_free);
  det_cuda_buffer_clear (&self->memory);
}
