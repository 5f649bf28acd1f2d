/**
 * SECTION:element-cudahog
 * @title: cudahog
 *
 * Finds objects with histograms of oriented gradients and a linear SVM, on a
 * GPU or the CPU, and attaches a #GstVideoRegionOfInterestMeta for each. With
 * no properties it finds upright people of about 96 pixels or more. The pixels
 * are left alone.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 filesrc location=video.avi ! decodebin ! cudahog upscale=2 ! \
 *     overlay ! videoconvert ! autovideosink
 * ]|
 */

#include "engine/hog/hog-model.h"
#include "gst/detect/gstdetectwindows.h"

#define FIELD(name) G_STRUCT_OFFSET (GstDetectHog, name)

#define MAX_MARGIN 0.45

typedef enum {
  BOXES_OBJECT,
  BOXES_WINDOW,
} Boxes;

G_DECLARE_FINAL_TYPE (
    GstDetectHog, gst_detect_hog, GST, DETECT_HOG, GstDetectWindows)

struct _GstDetectHog {
  GstDetectWindows parent;

  DetWindowSettings settings; /* a negative margin is the model's own */
  DetHogHints hints;
  Boxes boxes;
};

G_DEFINE_TYPE (GstDetectHog, gst_detect_hog, GST_TYPE_DETECT_WINDOWS)
GST_ELEMENT_REGISTER_DEFINE (
    cudahog, "cudahog", GST_RANK_NONE, gst_detect_hog_get_type ());

static gdouble
choose_margin (Boxes boxes, gdouble wanted, gdouble of_model)
{
  if (boxes == BOXES_WINDOW)
    return 0;
  return wanted < 0 ? of_model : wanted;
}

static DetSettings *
make_settings (gpointer element, const DetModel *model, GError **error)
{
  const GstDetectHog *self = element;
  DetWindowSettings settings = self->settings;

  settings.margin_x = choose_margin (
      self->boxes, settings.margin_x, DET_WINDOW_MODEL (model)->margin_x);
  settings.margin_y = choose_margin (
      self->boxes, settings.margin_y, DET_WINDOW_MODEL (model)->margin_y);
  return gst_detect_windows_make_settings (element, settings, error);
}

static void
install_model (GObjectClass *klass)
{
  gst_detect_detector_add_model_properties (klass,
      "people, daimler, or the path of a HOGDescriptor file, a linear "
      "ml::SVM file or a plain list of weights",
      "people", 0);
  GST_DETECT_PROPERTY (int, hints.window.width, "window-width", "Window width",
      "The width of the window, for a model that is only an SVM or weights", 1,
      DET_MAX_HOG_WINDOW, 64);
  GST_DETECT_PROPERTY (int, hints.window.height, "window-height",
      "Window height",
      "The height of the window, for a model that is only an SVM or "
      "weights",
      1, DET_MAX_HOG_WINDOW, 128);
  GST_DETECT_PROPERTY (boolean, hints.gamma, "gamma", "Gamma",
      "Whether a model that is only an SVM or weights was trained with "
      "gamma correction",
      TRUE);
  GST_DETECT_PROPERTY (boolean, hints.signed_gradients, "signed-gradients",
      "Signed gradients",
      "Whether a model that is only an SVM or weights was trained on "
      "angles up to 360 degrees",
      FALSE);
}

static void
install_boxes (GObjectClass *klass)
{
  static const GEnumValue boxes[] = {
    { BOXES_OBJECT, "The window less its margins", "object" },
    { BOXES_WINDOW, "The whole window, as in OpenCV", "window" },
    { 0, NULL, NULL },
  };

  GST_DETECT_PROPERTY (enum, boxes, "boxes", "Boxes",
      "What a reported box encloses",
      g_enum_register_static ("GstDetectBoxes", boxes), BOXES_OBJECT);
  GST_DETECT_PROPERTY (double, settings.margin_x, "margin-x",
      "Horizontal margin",
      "The fraction of the window's width that boxes=object cuts off each "
      "side (-1 = the model's own: 0.25 for people)",
      -1, MAX_MARGIN, -1);
  GST_DETECT_PROPERTY (double, settings.margin_y, "margin-y", "Vertical margin",
      "The fraction of the window's height that boxes=object cuts off the "
      "top and the bottom (-1 = the model's own: 0.125 for people)",
      -1, MAX_MARGIN, -1);
}

static void
gst_detect_hog_class_init (GstDetectHogClass *klass)
{
  gst_detect_describe_element (klass, "cudahog", "HOG detector",
      "Filter/Analyzer/Video",
      "Finds people and other objects with HOG and a linear SVM");

  GST_DETECT_DETECTOR_CLASS (klass)->recipe =
      (GstDetectRecipe){ DET_MODEL_HOG, FIELD (hints), make_settings };
  install_model (G_OBJECT_CLASS (klass));
  gst_detect_add_window_properties (klass, FIELD (settings), &det_hog_kind);
  GST_DETECT_PROPERTY (double, settings.hit_threshold, "hit-threshold",
      "Hit threshold",
      "The least SVM score of a hit; 0.5 gives fewer false boxes, and -0.5 "
      "fewer misses",
      -G_MAXDOUBLE, G_MAXDOUBLE, 0);
  GST_DETECT_PROPERTY (uint, settings.stride, "stride", "Stride",
      "The step between windows, in pixels of each level; multiples of 8 "
      "are the fastest",
      1, DET_MAX_HOG_WINDOW, 8);
  GST_DETECT_PROPERTY (uint, settings.padding, "padding", "Padding",
      "Mirrored pixels around each level, to find objects at the edge", 0,
      DET_MAX_HOG_WINDOW, 0);
  install_boxes (G_OBJECT_CLASS (klass));
}

static void
gst_detect_hog_init (GstDetectHog *self)
{
  gst_detect_init_properties (self);
}
