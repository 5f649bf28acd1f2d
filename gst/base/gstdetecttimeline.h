/* A base class for elements that follow results from frame to frame. It tells
 * them how much time has passed, and when the video starts afresh. It never
 * maps a buffer, so any memory passes through. */

#pragma once

#include <gst/base/gstbasetransform.h>

#include "gst/base/gstdetectclock.h"
#include "gst/base/gstdetectelement.h"
#include "gst/base/gstdetectproperties.h"
#include "gst/results/gstdetectresults.h"

#define GST_TYPE_DETECT_TIMELINE (gst_detect_timeline_get_type ())
G_DECLARE_DERIVABLE_TYPE (GstDetectTimeline, gst_detect_timeline, GST,
    DETECT_TIMELINE, GstBaseTransform)

typedef struct {
  GstBuffer *buffer; /* writable */
  const GstVideoInfo *info;
  DetResults *results; /* as read from the buffer; the subclass may change it */
  GstDetectTick tick;
} GstDetectMoment;

struct _GstDetectTimelineClass {
  GstBaseTransformClass parent_class;

  gboolean gives_tracks;

  GstFlowReturn (*process) (
      GstDetectTimeline *self, const GstDetectMoment *moment);

  /* Optional. Before the end of the stream goes downstream. */
  void (*finish) (GstDetectTimeline *self);
};

/* Whether an element that gives tracks is somewhere upstream. */
gboolean gst_detect_timeline_has_tracker (gpointer self);
