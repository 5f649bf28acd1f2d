/* The base class of the detectors: a subclass is a kind of model and a few
 * properties. */

#pragma once

#include "gst/base/gstdetectfilter.h"
#include "gst/detect/gstdetectoptions.h"

#define GST_TYPE_DETECT_DETECTOR (gst_detect_detector_get_type ())
G_DECLARE_DERIVABLE_TYPE (GstDetectDetector, gst_detect_detector, GST,
    DETECT_DETECTOR, GstDetectFilter)

struct _GstDetectDetectorClass {
  GstDetectFilterClass parent_class;

  GstDetectRecipe recipe;
};

void gst_detect_detector_add_model_property (
    gpointer klass, const gchar *blurb, const gchar *default_model);
