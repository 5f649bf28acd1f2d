/* Made-up values for the convolutions that a network ends in. What the rest of
 * the file makes of them shows what its outputs mean. */

#pragma once

#include "engine/onnx/onnx-file.h"
#include "engine/onnx/onnx-operand.h"

/* A head's box, objectness, classes and landmarks may each be a feature. */
#define DET_MAX_HEAD_FEATURES 4

typedef struct {
  gint n_features;
  DetFeature *features[DET_MAX_HEADS * DET_MAX_HEAD_FEATURES];
} DetOnnxProbe;

/* @pixel counts through the whole batch. */
gfloat det_onnx_probe_value (
    const DetFeature *feature, gint channel, gint64 pixel);

/* Makes @array the values of @picture, called @name, and notes its features. */
gboolean det_onnx_probe_picture (DetOnnxProbe *probe, const DetOperand *picture,
    const gchar *name, DetOperand *array, gint64 *budget, GError **error);
