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

  /* Optional. On the thread that collects, before a scanned frame leaves. */
  void (*searched) (GstDetectDetector *self, const DetSearch *search);
};

/* The accessors that a detector's properties get, for one that adds to them. */
void gst_detect_detector_set_option (
    gpointer self, GParamSpec *pspec, const GValue *value);
void gst_detect_detector_get_option (
    gpointer self, GParamSpec *pspec, GValue *value);

/* `model` and `min-confidence`, which is -1 for the model's own. */
void gst_detect_detector_add_model_properties (gpointer klass,
    const gchar *blurb, const gchar *default_model, gdouble default_confidence);
