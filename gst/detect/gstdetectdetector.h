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

  DetModelKind kind;
};

/* After this the subclass installs its properties, `model` among them, with
 * GST_DETECT_OPTION ids. The base class stores them. */
void gst_detect_detector_class_set_kind (
    GstDetectDetectorClass *klass, DetModelKind kind);

/* For the subclass's instance init. */
void gst_detect_detector_set_defaults (GstDetectDetector *self);
