/* The base class of elements that read frames on a device.
 *
 * It turns each buffer into a DetFrame, its own or that of a cudapyramid, and
 * keeps several in flight. For each buffer it calls prepare and submit from
 * the streaming thread, and then, in the same order and maybe from another
 * thread, collect and finish. Frames in flight leave before any serialized
 * event or query is handled.
 *
 * It posts the errors of the virtual methods. If the CPU takes over from a
 * failed GPU, it calls close and open, and submits the unfinished jobs again.
 *
 * Subclasses that override start, stop or set_caps chain up. The pad templates
 * are set here. */

#pragma once

#include <gst/base/gstbasetransform.h>

#include "engine/base/limits.h"
#include "gst/base/gstdetectbackend.h"
#include "gst/base/gstdetectupload.h"

#define GST_TYPE_DETECT_FILTER (gst_detect_filter_get_type ())
G_DECLARE_DERIVABLE_TYPE (
    GstDetectFilter, gst_detect_filter, GST, DETECT_FILTER, GstBaseTransform)

/* One buffer on its way through the element. */
typedef struct {
  GstBuffer *buffer; /* writable in finish, though its pixels may be shared */
  GstVideoInfo info;
  guint slot; /* taken by no other job in flight */

  /* Cleared by prepare to leave out the frame, submit and collect. */
  gboolean needs_frame;
  DetFrame *frame; /* from submit until finish returns */
  GstDetectUpload *upload; /* what holds it */

  /* Set by collect, for the statistics. */
  guint reused_levels;
  guint64 windows;

  /*< private >*/
  GstDetectLayout layout;
  gboolean borrowed, submitted;
  GError *error;
  GstClockTime cost;
} GstDetectJob;

struct _GstDetectFilterClass {
  GstBaseTransformClass parent_class;

  /* The subclass adds to its frames, so it never takes another element's. */
  gboolean writes_frames;

  /* Optional. Makes what works on @device, for jobs with slots below @slots. */
  gboolean (*open) (
      GstDetectFilter *self, DetDevice *device, guint slots, GError **error);
  /* Optional. Frees that, waiting for any job that was not collected. */
  void (*close) (GstDetectFilter *self);

  /* Optional. Forgets earlier frames: at the start, and after a flush, a new
   * stream or new caps. Nothing is in flight. */
  void (*reset) (GstDetectFilter *self);

  /* Optional. Called once for each buffer. */
  void (*prepare) (GstDetectFilter *self, GstDetectJob *job);
  /* Starts the work. If it fails there is no collect. */
  gboolean (*submit) (GstDetectFilter *self, GstDetectJob *job, GError **error);
  /* Optional. Waits for the work, and leaves the buffer alone. */
  gboolean (*collect) (
      GstDetectFilter *self, GstDetectJob *job, GError **error);
  /* Puts the results on the buffer, directly after its collect. Not called for
   * frames that a flush discards. */
  void (*finish) (GstDetectFilter *self, GstDetectJob *job);
};

/* From before_transform: lets the frames in flight leave and calls close, so
 * that open is called again for this buffer. FALSE if the element is stopping,
 * and nothing was closed. */
gboolean gst_detect_filter_close (GstDetectFilter *self);

/* From prepare: how many of this element's frames are in flight or still held
 * by buffers downstream. */
guint gst_detect_filter_count_frames (GstDetectFilter *self);
