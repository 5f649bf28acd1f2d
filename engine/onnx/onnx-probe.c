#include "engine/onnx/onnx-probe.h"

/* Values lie within this of 0, where a sigmoid still tells them apart. */
#define PROBE_RANGE 3.0f

gfloat
det_onnx_probe_value (const DetFeature *feature, gint channel, gint64 pixel)
{
  const guint64 odd = G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
  guint64 hash =
      ((guint64) feature->index * DET_MAX_CHANNELS + channel + 1) << 32 | pixel;

  for (gint i = 0; i < 2; i++)
    hash = (hash ^ hash >> 29) * odd;
  return ((gfloat) (gint32) (hash >> 40) * 0x1p-23f - 1) * PROBE_RANGE;
}

static gboolean
note_feature (DetOnnxProbe *probe, DetFeature *feature)
{
  DetStepKind kind = feature->writer->step.kind;

  if (kind != DET_STEP_DENSE && kind != DET_STEP_DEPTHWISE)
    return FALSE;
  for (gint i = 0; i < probe->n_features; i++)
    if (probe->features[i] == feature)
      return TRUE;
  if (probe->n_features == G_N_ELEMENTS (probe->features))
    return FALSE;
  probe->features[probe->n_features++] = feature;
  return TRUE;
}

/* Channel @index of @view, as a span. */
static DetSpan
find_channel (const DetView *view, gint index)
{
  const DetSpan *span = view->spans;

  for (; index >= span->count; span++)
    index -= span->count;
  return (DetSpan){ span->feature, span->first + index, 1 };
}

gboolean
det_onnx_probe_picture (DetOnnxProbe *probe, const DetOperand *picture,
    const gchar *name, DetOperand *array, gint64 *budget, GError **error)
{
  const gint64 *dims = picture->shape.dims;
  gint64 area = dims[2] * dims[3];

  if (!det_operand_allocate (array, &picture->shape, budget, error))
    return FALSE;
  array->is_probed = TRUE;

  for (gint channel = 0; channel < dims[1]; channel++) {
    DetSpan source = find_channel (&picture->view, channel);
    const DetLayer *writer = source.feature->writer;
    /* YOLOX takes the sigmoid of its scores while they are still pictures. */
    gboolean has_sigmoid =
        writer->step.combine.activation.kind == DET_ACTIVATION_SIGMOID;

    if (has_sigmoid)
      source = find_channel (&writer->input, source.first);
    if (!note_feature (probe, source.feature))
      return det_onnx_unsupported (error,
          "reshaping or putting out \"%s\", which is not a detector's head,",
          det_onnx_quote (name).text);

    for (gint64 item = 0; item < dims[0]; item++) {
      gfloat *plane = array->values + (item * dims[1] + channel) * area;

      for (gint64 i = 0; i < area; i++) {
        gfloat value = det_onnx_probe_value (
            source.feature, source.first, item * area + i);

        plane[i] = has_sigmoid ? det_sigmoid (value) : value;
      }
    }
  }
  return TRUE;
}
