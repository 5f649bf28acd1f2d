/* One node while it is applied: its operands, attributes and errors. */

#pragma once

#include "engine/onnx/onnx-file.h"
#include "engine/onnx/onnx-operand.h"

typedef struct {
  const DetOnnxNode *node;
  gint opset;
  gint n_inputs, n_outputs;
  const DetOperand *inputs[DET_ONNX_MAX_PORTS]; /* NULL where one is absent */
  DetOperand *outputs[DET_ONNX_MAX_PORTS]; /* empty, to be set */
  DetLayerGraph *graph;
  gint64 *budget;
  GError **error;
} DetOnnxCall;

/* Sets every output, or else the error. */
typedef gboolean (*DetOnnxApply) (DetOnnxCall *call);

typedef struct {
  gint count;
  gint64 items[DET_ONNX_MAX_PORTS];
} DetOnnxList;

gboolean det_call_is (const DetOnnxCall *call, const gchar *op_type);

/* These set the error and return FALSE. @what goes on from "Conv with". */
gboolean det_call_unsupported (const DetOnnxCall *call, const gchar *what);
gboolean det_call_malformed (const DetOnnxCall *call);

const DetOnnxAttribute *det_call_attribute (
    const DetOnnxCall *call, const gchar *name);
gint64 det_call_int (
    const DetOnnxCall *call, const gchar *name, gint64 fallback);
gfloat det_call_float (
    const DetOnnxCall *call, const gchar *name, gfloat fallback);
const gchar *det_call_string (
    const DetOnnxCall *call, const gchar *name, const gchar *fallback);

/* Input @index, which must be there and be a constant. */
const DetOperand *det_call_constant (const DetOnnxCall *call, gint index);

/* Integers from the attribute @name, or else from the constant input @index,
 * as opsets differ; pass NULL or -1 for neither. Without both, @list is left as
 * it is. Items are cut to the range of 32 bits. */
gboolean det_call_list (
    const DetOnnxCall *call, const gchar *name, gint index, DetOnnxList *list);

/* An axis of @rank, which counts from the end if @given is negative. */
gboolean det_call_axis (
    const DetOnnxCall *call, gint64 given, gint rank, gint *axis);

/* Makes output @index an array of the first input's type, with no values set.
 */
gfloat *det_call_allocate (
    const DetOnnxCall *call, gint index, const DetOnnxShape *shape);

/* Cuts @value to the range of 32 bits. */
gint64 det_onnx_to_integer (gdouble value);
