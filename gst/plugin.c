/**
 * plugin-cudadetect:
 *
 * Finds, tracks, counts and hides objects in video, with or without a GPU.
 */

#include "gst/base/gstdetectelement.h"
#include "gst/results/gstdetectresults.h"

static gboolean
plugin_init (GstPlugin *plugin)
{
  gboolean registered = TRUE;

  gst_detect_forward_engine_log ();
  gst_detect_results_register ();
#define REGISTER(element) registered &= GST_ELEMENT_REGISTER (element, plugin);
  FOR_EACH_ELEMENT (REGISTER)
  return registered;
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, cudadetect,
    "Object detection, tracking and counting on CUDA or the CPU", plugin_init,
    VERSION, "LGPL", PACKAGE, "Unknown package origin")
