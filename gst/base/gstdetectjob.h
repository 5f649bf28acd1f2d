/* The one record of a buffer's way through a GstDetectFilter, from its sink pad
 * to its source pad. A subclass appends its own fields, among them the engine's
 * state for the frame. A filter has one job for each frame in flight, zeroed at
 * first and then used again and again. */

#pragma once

#include "gst/base/gstdetectclock.h"
#include "gst/base/gstdetectorientation.h"
#include "gst/base/gstdetectupload.h"

typedef struct _GstDetectFilter GstDetectFilter;
typedef struct GstDetectJob GstDetectJob;

struct GstDetectJob {
  GstBuffer *buffer; /* writable in finish, though its pixels may be shared */
  GstVideoInfo info;
  GstDetectTick tick;
  guint depth; /* how many jobs the filter has */
  guint frames_in_use; /* of the filter's, in flight or held downstream */

  /* Gray, unless prepare changes it. With 0 there is no submit or collect. */
  DetFrameContent needs;
  /* As stored, unless prepare changes it. */
  GstDetectStance stance;

  /* From submit until finish returns. */
  DetDevice *device;
  DetFrame *frame; /* turned by the likely orientation */
  DetFrame *other_frame; /* by the other one, if that differs */
  GstDetectUpload *upload, *other_upload; /* what holds them */

  /* Set by the subclass, for the statistics and the log. */
  guint n_results, reused_levels;
  guint64 windows;

  /*< private >*/
  GstDetectLayout layout;
  gboolean after_drop, borrowed, submitted;
  GError *error;
  GstClockTime cost;
  GstDetectJob *next; /* in a ring */
};

/* What a subclass does with a job. Prepare and submit run on the streaming
 * thread; collect and finish follow in the same order, maybe on another. If the
 * CPU takes over from a failed GPU, every job is closed, and those in flight
 * are submitted again. The base class posts the errors. */
typedef struct {
  gsize job_size;
  /* The subclass adds to its frames, so it never takes another element's. */
  gboolean writes_frames;

  /* Takes down the properties that apply to this buffer. */
  void (*prepare) (GstDetectFilter *filter, GstDetectJob *job);
  /* Starts the work on `device`. If it fails there is no collect. */
  gboolean (*submit) (
      GstDetectFilter *filter, GstDetectJob *job, GError **error);
  /* Waits for the work, and leaves the buffer alone. */
  gboolean (*collect) (
      GstDetectFilter *filter, GstDetectJob *job, GError **error);
  /* Puts the results on the buffer, directly after its collect. Not called for
   * frames that a flush discards. */
  void (*finish) (GstDetectFilter *filter, GstDetectJob *job);

  /* Frees what submit and collect made, waiting for any work in flight. */
  void (*close) (GstDetectFilter *filter, GstDetectJob *job);
  /* Optional. Frees what prepare made, once the job is closed for good. */
  void (*clear) (GstDetectJob *job);
} GstDetectJobOps;
