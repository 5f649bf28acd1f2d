/**
 * SECTION:element-cudacnn
 * @title: cudacnn
 *
 * Finds objects with a small neural network, on a GPU or the CPU, and attaches
 * a #GstVideoRegionOfInterestMeta for each. With no properties it finds faces
 * and their landmarks. It also runs YOLOX, YOLOv5, YOLOv8 and YOLO11 from ONNX
 * files. The pixels are left alone.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 filesrc location=video.avi ! decodebin ! cudacnn ! overlay ! \
 *     videoconvert ! autovideosink
 * ]|
 */

#include "engine/neural/classes.h"
#include "engine/neural/neural-model.h"
#include "gst/detect/gstdetectdetector.h"

#define FIELD(name) G_STRUCT_OFFSET (GstDetectCnn, name)

G_DECLARE_FINAL_TYPE (
    GstDetectCnn, gst_detect_cnn, GST, DETECT_CNN, GstDetectDetector)

struct _GstDetectCnn {
  GstDetectDetector parent;

  gchar *labels, *class_names;
  gint input_size;
  gdouble max_overlap; /* negative for the model's own */
};

G_DEFINE_TYPE (GstDetectCnn, gst_detect_cnn, GST_TYPE_DETECT_DETECTOR)
GST_ELEMENT_REGISTER_DEFINE (
    cudacnn, "cudacnn", GST_RANK_NONE, gst_detect_cnn_get_type ());

static DetSettings *
make_settings (gpointer element, const DetModel *model, GError **error)
{
  const GstDetectCnn *self = element;
  DetNeuralSettings settings = det_neural_settings_for_model (model);

  settings.input_size = self->input_size;
  if (self->max_overlap >= 0)
    settings.max_overlap = self->max_overlap;
  if (self->class_names && *self->class_names &&
      !det_classes_rename (
          det_network_of (model), self->class_names, settings.labels, error))
    return NULL;
  if (self->labels &&
      !det_classes_choose (
          det_network_of (model), self->labels, settings.labels, error))
    return NULL;
  return g_memdup2 (&settings, sizeof settings);
}

static void
gst_detect_cnn_class_init (GstDetectCnnClass *klass)
{
  gst_detect_describe_element (klass, "cudacnn", "Neural detector",
      "Filter/Analyzer/Video",
      "Finds faces, people and other objects with a neural network");

  klass->parent_class.recipe =
      (GstDetectRecipe){ DET_MODEL_NEURAL, 0, make_settings };
  klass->parent_class.parent_class.reads_color = TRUE;
  gst_detect_detector_add_model_properties (klass,
      "yunet, which is built in and finds faces; yolox-nano, once "
      "cudadetect-models has fetched it; or the path of an ONNX file",
      "yunet", -1);
  GST_DETECT_PROPERTY (string, labels, "labels", "Labels",
      "The classes to report, such as \"person,car\" (empty = all)", NULL);
  GST_DETECT_PROPERTY (string, class_names, "class-names", "Class names",
      "The names of the model's classes: a list with commas, or a file "
      "with one a line (empty = from the model's file, else COCO's for 80 "
      "classes)",
      NULL);
  GST_DETECT_PROPERTY (int, input_size, "input-size", "Input size",
      "The longer side that the network sees; larger finds smaller "
      "objects, and takes longer (0 = the model's own choice)",
      0, DET_MAX_INPUT_SIDE, 0);
  GST_DETECT_PROPERTY (double, max_overlap, "max-overlap", "Maximum overlap",
      "Of two boxes with one label whose intersection over union is "
      "larger, the less confident goes (-1 = the model's own)",
      -1, 1, -1);
}

static void
gst_detect_cnn_init (GstDetectCnn *self)
{
  gst_detect_init_properties (self);
}
