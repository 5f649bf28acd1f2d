/* Takes the jobs of a GstDetectFilter through its virtual methods on one
 * device, and through them again on the CPU if that device fails. */

#pragma once

#include "gst/base/gstdetectfilter.h"

typedef struct GstDetectWorker GstDetectWorker;

GstDetectWorker *gst_detect_worker_new (
    GstDetectFilter *filter, GstDetectBackend *backend);
void gst_detect_worker_free (GstDetectWorker *self);

/* The back end's device; or NULL, with an error on the bus. */
DetDevice *gst_detect_worker_choose_device (
    GstDetectWorker *self, GstBuffer *buffer);

/* With no job in flight. Returns FALSE with an error on the bus. */
gboolean gst_detect_worker_open (
    GstDetectWorker *self, GstBuffer *buffer, guint slots);

/* Drops any job. No other thread may be at work. */
void gst_detect_worker_close (GstDetectWorker *self);

gboolean gst_detect_worker_is_open (
    GstDetectWorker *self, const DetDevice *device, guint slots);

/* After an error everything fails until this, which is called when idle. */
void gst_detect_worker_forget_failure (GstDetectWorker *self);

guint gst_detect_worker_count_frames (GstDetectWorker *self);

/* Takes @buffer. Slots are used in turn. Errors show when it is collected. */
void gst_detect_worker_submit (GstDetectWorker *self, guint slot,
    GstBuffer *buffer, const GstVideoInfo *info, GstDetectRange range);

/* Waits for the oldest job. Returns NULL with an error on the bus. */
GstDetectJob *gst_detect_worker_collect (GstDetectWorker *self, guint slot);

/* Frees the slot of a collected job, failed or not, and returns its buffer. */
GstBuffer *gst_detect_worker_release (GstDetectWorker *self, guint slot);
