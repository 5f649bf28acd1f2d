#pragma once

#include "gst/base/gstdetecttimeline.h"

#define GST_TYPE_DETECT_TRACK (gst_detect_track_get_type ())
G_DECLARE_FINAL_TYPE (
    GstDetectTrack, gst_detect_track, GST, DETECT_TRACK, GstDetectTimeline)

GST_ELEMENT_REGISTER_DECLARE (detecttrack);

/* Whether a detecttrack is somewhere before @sinkpad. */
gboolean gst_detect_track_is_upstream (GstPad *sinkpad);
