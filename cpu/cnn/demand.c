#include "cpu/cnn/demand.h"

#include "engine/base/integral.h"

#define UNREAD (-2)

/* How far from an output its inputs lie; or -1 if they are not on its grid. */
static gint
reach_of (const DetStep *step)
{
  const DetFilter *filter =
      step->kind == DET_STEP_DENSE ? &step->dense : &step->depthwise;
  gboolean is_convolution = step->kind == DET_STEP_DENSE ||
      step->kind == DET_STEP_DEPTHWISE || step->kind == DET_STEP_DEPTH_POINT;

  return is_convolution && filter->stride == 1
      ? MAX (filter->padding, filter->size - 1 - filter->padding)
      : -1;
}

static void
add_demand (DetDemand *demand, gint head, gint margin)
{
  demand->head =
      demand->head == UNREAD || demand->head == head ? head : DET_EVERYWHERE;
  demand->margin = MAX (demand->margin, margin);
}

static gboolean
writes (const DetStep *step, DetHeadPart part)
{
  return part.tensor != DET_NO_TENSOR &&
      (part.tensor == step->output || part.tensor == step->second_output);
}

DetDemand *
det_demands_new (const DetNetwork *network)
{
  DetDemand *demands = g_new0 (DetDemand, network->n_steps);

  for (guint i = 0; i < network->n_steps; i++)
    demands[i] = (DetDemand){ UNREAD, 0 };
  for (guint i = network->n_steps; i-- > 0;) {
    const DetStep *step = &network->steps[i];
    DetDemand *demand = &demands[i];
    gint reach = reach_of (step);

    for (gint j = 0; j < network->heads.n_heads; j++) {
      const DetHead *head = &network->heads.heads[j];
      DetHeadPart gate = head->objectness.tensor != DET_NO_TENSOR
          ? head->objectness
          : head->classes;

      if (writes (step, gate))
        add_demand (demand, DET_EVERYWHERE, 0);
      else if (writes (step, head->box) || writes (step, head->classes) ||
          writes (step, head->landmarks))
        add_demand (demand, j, 0);
    }
    if (reach < 0 || demand->head == UNREAD)
      demand->head = DET_EVERYWHERE;
    for (gint j = 0; j < step->n_after; j++)
      add_demand (
          &demands[step->after[j]], demand->head, demand->margin + reach);
  }
  return demands;
}

gboolean
det_open_cells_near (const DetOpenCells *cells, gint x, gint y, gint margin)
{
  DetSize size = cells->size;

  return det_integral_sum (cells->sums, size.width, MAX (x - margin, 0),
             MAX (y - margin, 0), MIN (x + margin + 1, size.width),
             MIN (y + margin + 1, size.height)) > 0;
}
