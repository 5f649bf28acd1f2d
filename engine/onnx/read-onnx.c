/* From the bytes of an ONNX file to a network. */

#include "engine/cnn/layer-compiler.h"
#include "engine/onnx/onnx-families.h"
#include "engine/onnx/onnx-names.h"

gboolean
det_onnx_recognise (GBytes *bytes)
{
  return det_onnx_begins_file (
      g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
}

static gboolean
find_heads (const DetOnnxGraph *graph, const DetOnnxWalk *walk, GError **error)
{
  DetHeads *heads = &walk->graph->heads;

  if (!det_onnx_find_heads (walk, heads)) {
    g_autofree gchar *shape =
        det_onnx_shape_to_string (&walk->outputs[0].shape);

    return det_onnx_unsupported (error,
        "the output \"%s\" (%s)%s, which is not the boxes of YuNet, YOLOX, "
        "YOLOv5, YOLOv8 or YOLO11,",
        det_onnx_quote (graph->output[0]->name).text, shape,
        walk->n_outputs > 1 ? " with those after it" : "");
  }
  if (heads->n_classes > DET_MAX_CLASSES)
    g_set_error (error, DET_ERROR, DET_ERROR_LIMIT,
        "the network has more than %d classes", DET_MAX_CLASSES);
  return heads->n_classes <= DET_MAX_CLASSES;
}

/* YuNet and YOLOX take blue first, and Ultralytics' networks values up to 1. */
static void
adapt_stem (DetLayerFilter *stem, DetNetworkFamily family)
{
  gsize taps = (gsize) stem->size * stem->size;

  for (gint output = 0; output < stem->outputs; output++) {
    gfloat *weights = stem->weights + output * 3 * taps;

    if (family == DET_FAMILY_YUNET || family == DET_FAMILY_YOLOX) {
      for (gsize i = 0; i < taps; i++) {
        gfloat blue = weights[i];

        weights[i] = weights[2 * taps + i];
        weights[2 * taps + i] = blue;
      }
    } else {
      for (gsize i = 0; i < 3 * taps; i++)
        weights[i] /= 255;
    }
  }
}

static GStrv
find_class_names (const DetOnnxModel *model, gint n_classes)
{
  for (gsize i = 0; i < model->n_metadata_props; i++)
    if (g_str_equal (model->metadata_props[i]->key, "names"))
      return det_onnx_parse_names (model->metadata_props[i]->value, n_classes);
  return NULL;
}

DetNetwork *
det_network_from_onnx (GBytes *bytes, GError **error)
{
  gint opset;
  g_autoptr (DetOnnxModel) model = det_onnx_model_unpack (bytes, &opset, error);
  g_autoptr (DetOnnxWalk) walk =
      model ? det_onnx_walk (model->graph[0], opset, error) : NULL;

  if (!walk || !find_heads (model->graph[0], walk, error))
    return NULL;

  DetLayerGraph *graph = walk->graph;
  for (guint i = 0; i < graph->layers->len; i++) {
    DetLayer *layer = graph->layers->pdata[i];

    if (layer->step.kind == DET_STEP_STEM)
      adapt_stem (&layer->dense, graph->heads.family);
  }

  DetNetwork *network = det_layers_compile (graph, error);
  if (network) {
    network->declared_size = walk->declared_size;
    network->class_names = find_class_names (model, network->heads.n_classes);
  }
  return network;
}
