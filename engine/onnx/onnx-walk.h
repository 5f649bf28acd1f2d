/* Applies a graph's nodes in the order of their data. Those on pictures become
 * layers, those on constants are folded, and the tail runs on probe values. */

#pragma once

#include "engine/onnx/onnx-probe.h"

typedef struct {
  DetLayerGraph *graph;
  DetOnnxProbe probe;
  DetSize declared_size; /* 0 where it is left open */
  DetSize size; /* at which the graph was walked */
  gint n_outputs;
  DetOperand outputs[DET_ONNX_MAX_PORTS]; /* arrays */
} DetOnnxWalk;

DetOnnxWalk *det_onnx_walk (
    const DetOnnxGraph *graph, gint opset, GError **error);
void det_onnx_walk_free (DetOnnxWalk *walk);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DetOnnxWalk, det_onnx_walk_free)
