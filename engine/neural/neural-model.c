#include "config.h"

#include "engine/neural/neural-model.h"

#include "engine/neural/classes.h"

static const struct {
  gdouble min_confidence, max_overlap;
} family_defaults[] = {
  [DET_FAMILY_YUNET] = { 0.6, 0.3 },
  [DET_FAMILY_YOLOX] = { 0.3, 0.5 },
  [DET_FAMILY_YOLOV5] = { 0.25, 0.45 },
  [DET_FAMILY_YOLOV8] = { 0.25, 0.7 },
};

DetNeuralSettings
det_neural_settings_for_model (const DetModel *model)
{
  DetNetworkFamily family = det_network_of (model)->heads.family;
  DetNeuralSettings settings = {
    .parent.min_confidence = family_defaults[family].min_confidence,
    .max_overlap = family_defaults[family].max_overlap,
  };

  for (guint i = 0; model->labels[i]; i++)
    settings.labels[i] = g_quark_from_string (model->labels[i]);
  return settings;
}

static const gchar *
recognise (DetModelFile *file)
{
  return det_onnx_recognise (file->bytes) ? "an ONNX file" : NULL;
}

static gboolean
read_network (
    DetModel *model, DetModelFile *file, gconstpointer hints, GError **error)
{
  DetNeuralModel *self = (DetNeuralModel *) model;

  self->network = det_network_from_onnx (file->bytes, error);
  if (!self->network)
    return FALSE;

  g_auto (GStrv) unnamed = model->labels;
  model->labels = det_classes_name (self->network, unnamed[0]);
  return TRUE;
}

static GBytes *
builtin_file (const gchar *name)
{
#ifdef HAVE_YUNET
  extern const guint8 det_yunet_onnx[];
  extern const gsize det_yunet_onnx_size;

  return g_bytes_new_static (det_yunet_onnx, det_yunet_onnx_size);
#else
  return NULL;
#endif
}

static void
clear (DetModel *model)
{
  g_clear_pointer (&((DetNeuralModel *) model)->network, det_network_unref);
}

static GArray *
list_labels (const DetModel *model, const DetSettings *settings, GArray *labels)
{
  const GQuark *wanted = ((const DetNeuralSettings *) settings)->labels;

  for (guint i = 0; model->labels[i]; i++)
    if (wanted[i])
      g_array_append_val (labels, wanted[i]);
  return labels;
}

static gboolean
check_settings (
    const DetModel *model, const DetSettings *settings, GError **error)
{
  const DetNeuralSettings *own = (const DetNeuralSettings *) settings;

  return det_check_size_limits (settings, error) &&
      det_check_range ("max-overlap", own->max_overlap, 0, 1, error) &&
      (own->input_size == 0 ||
          det_check_range ("input-size", own->input_size,
              det_network_of (model)->size_multiple, DET_MAX_INPUT_SIDE,
              error));
}

#ifdef HAVE_YUNET
static const gchar *const builtins[] = { "yunet", NULL };
#else
static const gchar *const builtins[] = { NULL };
#endif
static const gchar *const downloads[] = { "yolox-nano", NULL };

const DetModelKind det_neural_kind = {
  .description = "an ONNX network",
  .element = "cudacnn",
  .size = sizeof (DetNeuralModel),
  .settings_size = sizeof (DetNeuralSettings),
  .needs = DET_FRAME_COLOR,
  .builtins = builtins,
  .downloads = downloads,
  .recognise = recognise,
  .read = read_network,
  .builtin_file = builtin_file,
  .clear = clear,
  .list_labels = list_labels,
  .check_settings = check_settings,
  .detector_new = det_neural_detector_new,
};
