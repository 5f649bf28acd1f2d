#include "gst/detect/gstdetectwindows.h"

#include "gst/base/gstdetectproperties.h"

#define FIELD(name) (offset + G_STRUCT_OFFSET (DetWindowSettings, name))

#define MAX_UPSCALE 16

void
gst_detect_add_window_properties (
    gpointer klass, glong offset, const DetWindowKind *kind)
{
  GST_DETECT_PROPERTY (double, scale_factor, "scale-factor", "Scale factor",
      "The step between the object sizes that are tried; larger is faster "
      "and misses more",
      1.01, DET_MAX_FRAME_SIDE, kind->scale_factor);
  GST_DETECT_PROPERTY (uint, min_neighbors, "min-neighbors",
      "Minimum neighbors",
      "An object needs more overlapping hits than this, as in OpenCV; "
      "larger gives fewer false boxes (0 = report every raw hit)",
      0, G_MAXINT, kind->min_neighbors);
  GST_DETECT_PROPERTY (double, upscale, "upscale", "Upscale",
      "Enlarges the frame first, to find objects smaller than the model's "
      "window; 2 costs four times the work, and below 1 saves work",
      1.0 / MAX_UPSCALE, MAX_UPSCALE, 1);
}
