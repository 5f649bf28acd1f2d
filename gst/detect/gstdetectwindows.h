/* The base class of the detectors that slide a window. */

#pragma once

#include "engine/window/window-model.h"
#include "gst/detect/gstdetectdetector.h"

#define GST_TYPE_DETECT_WINDOWS (gst_detect_windows_get_type ())
G_DECLARE_DERIVABLE_TYPE (GstDetectWindows, gst_detect_windows, GST,
    DETECT_WINDOWS, GstDetectDetector)

struct _GstDetectWindowsClass {
  GstDetectDetectorClass parent_class;
};

/* For instances that have their DetWindowSettings at @offset. */
void gst_detect_add_window_properties (
    gpointer klass, glong offset, const DetWindowKind *kind);

/* For a recipe's `make_settings`: a copy of @settings, with the perspective. */
DetSettings *gst_detect_windows_make_settings (
    gpointer self, DetWindowSettings settings, GError **error);
