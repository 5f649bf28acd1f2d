#include "engine/cnn/compiled-network.h"

#include "engine/cnn/layers.h"

/* Buffers start at multiples of this many values. */
#define BUFFER_ALIGNMENT 64

DetCompiledNetwork *
det_compiled_network_new (void)
{
  DetCompiledNetwork *self = g_atomic_rc_box_new0 (DetCompiledNetwork);

  self->tensors = g_array_new (FALSE, FALSE, sizeof (DetTensorPlan));
  self->blocks = g_ptr_array_new_with_free_func (g_free);
  return self;
}

static void
clear_network (gpointer data)
{
  DetCompiledNetwork *self = data;

  g_strfreev (self->parent.class_names);
  g_array_unref (self->tensors);
  g_ptr_array_unref (self->blocks);
}

DetNetwork *
det_network_ref (DetNetwork *network)
{
  return g_atomic_rc_box_acquire (network);
}

void
det_network_unref (DetNetwork *network)
{
  g_atomic_rc_box_release_full (network, clear_network);
}

static gboolean
check_input_size (const DetNetwork *network, DetSize size, GError **error)
{
  if (MAX (size.width, size.height) > DET_MAX_INPUT_SIDE) {
    g_set_error (error, DET_ERROR, DET_ERROR_LIMIT,
        "a network's input of %dx%d has a side of more than %d pixels",
        size.width, size.height, DET_MAX_INPUT_SIDE);
    return FALSE;
  }
  if (MIN (size.width, size.height) < 1 ||
      size.width % network->size_multiple ||
      size.height % network->size_multiple) {
    g_set_error (error, DET_ERROR, DET_ERROR_SETTINGS,
        "the sides of this network's input are multiples of %d, unlike %dx%d",
        network->size_multiple, size.width, size.height);
    return FALSE;
  }
  return TRUE;
}

/* Unlike a convolution's, attention's work for each pixel grows with the size.
 */
static gboolean
check_attention (const DetProgram *program, GError **error)
{
  const DetNetwork *network = program->network;
  DetSize size = program->size;
  gdouble work = 0;

  for (guint i = 0; i < network->n_steps; i++) {
    const DetStep *step = &network->steps[i];

    if (step->kind == DET_STEP_ATTENTION) {
      const DetTensor *input = &program->tensors[step->input];
      gdouble pixels = (gdouble) input->width * input->height;

      work += pixels * pixels * step->attention.heads *
          (step->attention.key_channels + step->attention.value_channels);
    }
  }
  if (work <= (gdouble) DET_MAX_WORK_PER_PIXEL * size.width * size.height)
    return TRUE;
  g_set_error (error, DET_ERROR, DET_ERROR_LIMIT,
      "at %dx%d the network's attention takes more than %d multiply-adds for "
      "each pixel; use a smaller input",
      size.width, size.height, DET_MAX_WORK_PER_PIXEL);
  return FALSE;
}

DetProgram *
det_program_new (DetNetwork *network, DetSize size, GError **error)
{
  const DetCompiledNetwork *self = (const DetCompiledNetwork *) network;
  /* A cell's values come in groups of channels. */
  const gint cell_multiple = BUFFER_ALIGNMENT / DET_CHANNEL_GROUP;

  if (!check_input_size (network, size, error))
    return NULL;

  gint64 cells = (gint64) cell_multiple *
      det_divide_up (size.width / network->size_multiple *
              (size.height / network->size_multiple),
          cell_multiple);
  if (self->arena_per_cell > DET_MAX_ARENA / cells) {
    g_set_error (error, DET_ERROR, DET_ERROR_LIMIT,
        "at %dx%d the network's tensors have more than %d million values; "
        "use a smaller input",
        size.width, size.height, DET_MAX_ARENA / 1000000);
    return NULL;
  }

  DetTensor *tensors = g_new (DetTensor, self->tensors->len);
  for (guint i = 0; i < self->tensors->len; i++) {
    const DetTensorPlan *plan =
        &g_array_index (self->tensors, DetTensorPlan, i);

    tensors[i] = (DetTensor){
      .offset = (gint32) (plan->buffer_start * cells) + plan->first_channel,
      .pitch = plan->pitch,
      .width = size.width / plan->stride,
      .height = size.height / plan->stride,
      .channels = plan->channels,
    };
  }

  g_autoptr (DetProgram) program = g_atomic_rc_box_new (DetProgram);
  *program = (DetProgram){ det_network_ref (network), size, tensors,
    self->tensors->len, self->arena_per_cell * cells };
  return check_attention (program, error) ? g_steal_pointer (&program) : NULL;
}

static void
clear_program (gpointer data)
{
  DetProgram *program = data;

  g_free ((gpointer) program->tensors);
  det_network_unref (program->network);
}

DetProgram *
det_program_ref (DetProgram *program)
{
  return g_atomic_rc_box_acquire (program);
}

void
det_program_unref (DetProgram *program)
{
  g_atomic_rc_box_release_full (program, clear_program);
}
