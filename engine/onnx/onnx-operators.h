/* The operators that are supported, and what each does to which operands. */

#pragma once

#include "engine/onnx/onnx-node.h"
#include "engine/onnx/onnx-probe.h"

typedef struct DetOnnxOperator DetOnnxOperator;

/* Refuses a model that is quantised or suppresses boxes itself. This goes
 * before det_onnx_operator_find(), whose error would be less clear. */
gboolean det_onnx_check_purpose (const DetOnnxGraph *graph, GError **error);

/* Also checks the node's attributes, and how many inputs and outputs it has. */
const DetOnnxOperator *det_onnx_operator_find (
    const DetOnnxNode *node, GError **error);

/* A picture that is reshaped becomes tokens if it @feeds_attention, and
 * otherwise an array from @probe. */
gboolean det_onnx_operator_apply (const DetOnnxOperator *self,
    DetOnnxCall *call, DetOnnxProbe *probe, gboolean feeds_attention);
