/* A timeline that can keep its frames waiting for `lead-seconds`, so that it
 * knows the later ones when it processes a frame.
 *
 * Serialized events wait in line with the frames, so that none cuts the view
 * ahead short. The parent classes only ever see the delayed stream.
 *
 * Subclasses that override start or stop chain up. */

#pragma once

#include "gst/base/gstdetecttimeline.h"

#define GST_TYPE_DETECT_DELAY (gst_detect_delay_get_type ())
G_DECLARE_DERIVABLE_TYPE (
    GstDetectDelay, gst_detect_delay, GST, DETECT_DELAY, GstDetectTimeline)

struct _GstDetectDelayClass {
  GstDetectTimelineClass parent_class;

  /* A frame begins to wait. Its time is on a scale of its own, and rises. */
  void (*preview) (GstDetectDelay *self, GstBuffer *buffer,
      const GstVideoInfo *info, gdouble seconds);
  /* No frame is waiting, and the next has nothing to do with those before. */
  void (*forget_previews) (GstDetectDelay *self);

  /* From any thread. A reference to the GQuarks that it hides, of which none
   * means all, or NULL in a mode that hides nothing. */
  GArray *(*get_hidden_labels) (GstDetectDelay *self);
};

/* Of the frame that is being processed. */
typedef struct {
  gboolean is_photograph; /* and so unrelated to the frame before */
  gboolean was_previewed;
  gdouble seconds; /* of its preview */
  gboolean is_early; /* it leaves before its time, for want of room */
} GstDetectDeparture;

const GstDetectDeparture *gst_detect_delay_get_departure (GstDetectDelay *self);
