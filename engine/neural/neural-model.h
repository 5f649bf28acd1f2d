/* Detector networks from ONNX files, as a kind of model. */

#pragma once

#include "engine/cnn/network.h"
#include "engine/detect/detector.h"

extern const DetModelKind det_neural_kind;
#define DET_MODEL_NEURAL (&det_neural_kind)

typedef struct {
  DetModel parent;
  DetNetwork *network;
} DetNeuralModel;

static inline DetNetwork *
det_network_of (const DetModel *model)
{
  return ((const DetNeuralModel *) model)->network;
}

typedef struct {
  DetSettings parent;
  gint input_size; /* the longer side that the network sees; 0 for its own */
  gdouble max_overlap;
  GQuark labels[DET_MAX_CLASSES]; /* of each class; 0 if it is not reported */
} DetNeuralSettings;

/* The defaults for this model. */
DetNeuralSettings det_neural_settings_for_model (const DetModel *model);

/* For the kind's table. */
DetDetector *det_neural_detector_new (
    DetDevice *device, DetModel *model, guint max_in_flight, GError **error);
