/* The base class of elements that read frames on a device.
 *
 * It makes a GstDetectJob of each buffer, with a DetFrame of its own or that of
 * a cudapyramid, and keeps several in flight. Those leave before any serialized
 * event or query is handled.
 *
 * Subclasses that override start, stop or set_caps chain up. */

#pragma once

#include <gst/base/gstbasetransform.h>

#include "gst/base/gstdetectelement.h"
#include "gst/base/gstdetectjob.h"
#include "gst/base/gstdetectproperties.h"

#define GST_TYPE_DETECT_FILTER (gst_detect_filter_get_type ())
G_DECLARE_DERIVABLE_TYPE (
    GstDetectFilter, gst_detect_filter, GST, DETECT_FILTER, GstBaseTransform)

/* What keeps a detector from searching the whole picture. */
typedef struct {
  GQuark within; /* or 0 */
  gboolean is_masked;
} GstDetectReach;

struct _GstDetectFilterClass {
  GstBaseTransformClass parent_class;

  GstDetectJobOps job_ops;
  gboolean reads_color;

  /* Optional. Forgets earlier frames: at the start, and after a flush, a new
   * stream or new caps. Nothing is in flight. */
  void (*reset) (GstDetectFilter *self);

  /* Of a detector, from any thread. A reference to the GQuarks that it looks
   * for, or NULL while it is stopped. */
  GArray *(*get_labels) (GstDetectFilter *self, GstDetectReach *reach);
};

/* Whether a filter that reads colour is somewhere after @srcpad. */
gboolean gst_detect_is_color_wanted (GstPad *srcpad);
