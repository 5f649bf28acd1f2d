/**
 * SECTION:element-cudahaar
 * @title: cudahaar
 *
 * Finds objects with one of OpenCV's Haar or LBP cascades, on a GPU or the CPU,
 * and attaches a #GstVideoRegionOfInterestMeta for each. With no properties it
 * finds faces. The pixels are left alone.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 filesrc location=video.avi ! decodebin ! cudahaar ! \
 *     cudahaar model=eye within=face ! overlay ! videoconvert ! autovideosink
 * ]|
 */

#include "engine/cascade/cascade-model.h"
#include "gst/detect/gstdetectwindows.h"

#define FIELD(name) G_STRUCT_OFFSET (GstDetectHaar, name)

G_DECLARE_FINAL_TYPE (
    GstDetectHaar, gst_detect_haar, GST, DETECT_HAAR, GstDetectWindows)

struct _GstDetectHaar {
  GstDetectWindows parent;

  DetWindowSettings settings;
};

G_DEFINE_TYPE (GstDetectHaar, gst_detect_haar, GST_TYPE_DETECT_WINDOWS)
GST_ELEMENT_REGISTER_DEFINE (
    cudahaar, "cudahaar", GST_RANK_NONE, gst_detect_haar_get_type ());

static DetSettings *
make_settings (gpointer element, const DetModel *model, GError **error)
{
  const GstDetectHaar *self = element;

  return gst_detect_windows_make_settings (element, self->settings, error);
}

static void
gst_detect_haar_class_init (GstDetectHaarClass *klass)
{
  gst_detect_describe_element (klass, "cudahaar", "Cascade detector",
      "Filter/Analyzer/Video",
      "Finds faces and other objects with a Haar or LBP cascade");

  GST_DETECT_DETECTOR_CLASS (klass)->recipe =
      (GstDetectRecipe){ DET_MODEL_CASCADE, 0, make_settings };
  gst_detect_add_window_properties (klass, FIELD (settings), &det_cascade_kind);
  gst_detect_detector_add_model_properties (klass,
      "The path of a cascade's XML file, or the short name of an installed "
      "one, such as frontalface_alt2, eye or lbpcascade_frontalface",
      "frontalface_default", 0);
}

static void
gst_detect_haar_init (GstDetectHaar *self)
{
  gst_detect_init_properties (self);
}
