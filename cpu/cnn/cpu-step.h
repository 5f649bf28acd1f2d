/* A step of a network as the CPU runs it: tile by tile, in any order. */

#pragma once

#include "cpu/cnn/input-rows.h"
#include "cpu/cnn/step-routines.h"

typedef struct {
  const DetStep *spec;
  DetFilter dense, depthwise; /* packed, where the step has them */

  /* For the pass that is running. */
  DetTensorView input, addend, output, second_output;
  const DetInput *scaling;
  const DetPicture *picture;
} DetCpuStep;

/* A part of a step's output. Attention counts heads in place of channels. */
typedef struct {
  DetBox box;
  gint first_channel, channels;
} DetStepTile;

/* What one thread works with. */
typedef struct {
  const DetStepRoutines *routines;
  const DetInputRoutines *input_routines;
  DetScratch scratch[3];
  DetUpcoming upcoming;
} DetStepWorker;

typedef void DetStepFunction (
    const DetCpuStep *step, DetStepTile tile, DetStepWorker *worker);

DetStepFunction det_cpu_stem, det_cpu_dense, det_cpu_depthwise,
    det_cpu_depth_point, det_cpu_point_depth, det_cpu_max_pool, det_cpu_combine,
    det_cpu_attention;

/* Where a routine writes row @y of @box. */
static inline DetPixelRun
det_view_run (const DetTensorView *view, DetBox box, gint y)
{
  return (DetPixelRun){ det_view_at (view, box.x, y), view->pitch, box.width,
    view->channels };
}

/* The pixels that the windows of @filter cover for @box, padding included. */
static inline DetBox
det_filter_reach (const DetFilter *filter, DetBox box)
{
  return (DetBox){ box.x * filter->stride - filter->padding,
    box.y * filter->stride - filter->padding,
    (box.width - 1) * filter->stride + filter->size,
    (box.height - 1) * filter->stride + filter->size };
}
