/* The PTX that adds up one stage's margins for a pair of windows. */

#pragma once

#include "cuda/cascade/cascade-arguments.h"
#include "cuda/cascade/node-tests.h"

/* Starts zeroed but for the text and the model. */
typedef struct {
  DetPtxWriter ptx;
  const DetCascade *cascade;
  const DetDeviceCascade *device_cascade;
  const DetPlacedNode *nodes;
  gint n_predicates; /* p0, p1 and so on, which the caller declares */

  /*< private >*/
  DetMargin margin;
} DetStageWriter;

/* Sets `margin0` and `margin1`. For a stage that is only a sieve they are
 * floats, which are negative only if the window is sure to fail. */
void det_write_stage (DetStageWriter *writer, gint index);
