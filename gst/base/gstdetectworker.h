/* Takes jobs through a subclass's GstDetectJobOps on one device, and through
 * them again on the CPU if that device fails. */

#pragma once

#include "gst/base/gstdetectbackend.h"
#include "gst/base/gstdetectjob.h"

typedef struct {
  /*< private >*/
  GstDetectFilter *filter; /* only passed on to the ops */
  const GstDetectJobOps *ops;
  GstDetectBackend *backend;

  /* Held to submit and to change device, but not to collect. */
  GMutex lock;
  DetDevice *device;
  GstDetectUploadPool *pool;
  GPtrArray *jobs;
  gint failed; /* atomic */
} GstDetectWorker;

void gst_detect_worker_init (GstDetectWorker *self, GstDetectFilter *filter,
    const GstDetectJobOps *ops, GstDetectBackend *backend);
void gst_detect_worker_clear (GstDetectWorker *self);

/* The back end's device; or NULL, with an error on the bus. */
DetDevice *gst_detect_worker_choose_device (
    GstDetectWorker *self, GstBuffer *buffer);

gboolean gst_detect_worker_is_open (
    GstDetectWorker *self, const DetDevice *device, guint depth);

/* For these three, no other thread may be at work. */

/* Closes first. Returns a ring of @depth vacant jobs. */
GstDetectJob *gst_detect_worker_open (
    GstDetectWorker *self, DetDevice *device, guint depth);
/* Drops every job. */
void gst_detect_worker_close (GstDetectWorker *self);
/* After an error, everything fails until this is called. */
void gst_detect_worker_forget_failure (GstDetectWorker *self);

/* Fills the vacant @job from @arrival, whose buffer it takes, and starts it.
 * Errors show when it is collected. */
void gst_detect_worker_submit (
    GstDetectWorker *self, GstDetectJob *job, const GstDetectJob *arrival);

/* Waits for the oldest job. Returns FALSE with an error on the bus. */
gboolean gst_detect_worker_collect (GstDetectWorker *self, GstDetectJob *job);

/* Vacates a collected job, failed or not, and returns its buffer. */
GstBuffer *gst_detect_job_release (GstDetectJob *job);
