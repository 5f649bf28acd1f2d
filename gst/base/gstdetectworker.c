#include "gst/base/gstdetectworker.h"

#include "gst/base/gstdetectpyramidmeta.h"

GST_DEBUG_CATEGORY_EXTERN (gst_detect_filter_debug);
#define GST_CAT_DEFAULT gst_detect_filter_debug

struct GstDetectWorker {
  GstDetectFilter *filter;
  GstDetectBackend *backend;

  /* Held to submit and to change device, but not to collect. */
  GMutex lock;
  DetDevice *device;
  GstDetectUploadPool *pool;
  guint slots;
  gint failed; /* atomic */
  GstDetectJob jobs[DET_MAX_IN_FLIGHT];
};

GstDetectWorker *
gst_detect_worker_new (GstDetectFilter *filter, GstDetectBackend *backend)
{
  GstDetectWorker *self = g_new0 (GstDetectWorker, 1);

  self->filter = filter;
  self->backend = backend;
  g_mutex_init (&self->lock);
  return self;
}

void
gst_detect_worker_free (GstDetectWorker *self)
{
  g_mutex_clear (&self->lock);
  g_free (self);
}

static GstDetectFilterClass *
class_of (const GstDetectWorker *self)
{
  return GST_DETECT_FILTER_GET_CLASS (self->filter);
}

static gboolean
has_failed (GstDetectWorker *self)
{
  return g_atomic_int_get (&self->failed);
}

/* Returns TRUE if the CPU is to take over. */
static gboolean
report (GstDetectWorker *self, const GError *error)
{
  if (!gst_detect_backend_fall_back (self->backend, error))
    g_atomic_int_set (&self->failed, TRUE);
  return !has_failed (self);
}

DetDevice *
gst_detect_worker_choose_device (GstDetectWorker *self, GstBuffer *buffer)
{
  DetDevice *device = has_failed (self)
      ? NULL
      : gst_detect_backend_get_device (self->backend, buffer);

  if (!device)
    g_atomic_int_set (&self->failed, TRUE);
  return device;
}

static gboolean
open_device (GstDetectWorker *self, GstBuffer *buffer)
{
  for (;;) {
    g_autoptr (GError) error = NULL;
    g_autoptr (DetDevice) device =
        gst_detect_worker_choose_device (self, buffer);

    if (!device)
      return FALSE;
    if (!class_of (self)->open ||
        class_of (self)->open (self->filter, device, self->slots, &error)) {
      GST_INFO_OBJECT (self->filter, "working on %s, %u frames at a time",
          device->description, self->slots);
      self->pool = gst_detect_upload_pool_new (device, self->slots);
      self->device = g_steal_pointer (&device);
      return TRUE;
    }
    if (!report (self, error))
      return FALSE;
  }
}

/* Takes a job back to where prepare left it. */
static void
unload_job (GstDetectJob *job)
{
  job->frame = NULL;
  job->submitted = FALSE;
  g_clear_pointer (&job->upload, gst_detect_upload_unref);
  g_clear_error (&job->error);
}

static void
close_device (GstDetectWorker *self)
{
  if (self->device && class_of (self)->close)
    class_of (self)->close (self->filter);
  for (guint i = 0; i < self->slots; i++) {
    GstDetectJob *job = &self->jobs[i];

    /* The device may still be reading the buffer. */
    if (job->frame && !job->borrowed)
      job->frame->ops->wait (job->frame, NULL);
    unload_job (job);
  }
  g_clear_pointer (&self->pool, gst_detect_upload_pool_unref);
  g_clear_pointer (&self->device, det_device_unref);
}

gboolean
gst_detect_worker_open (GstDetectWorker *self, GstBuffer *buffer, guint slots)
{
  self->slots = slots;
  return open_device (self, buffer);
}

void
gst_detect_worker_close (GstDetectWorker *self)
{
  close_device (self);
  for (guint i = 0; i < self->slots; i++)
    gst_clear_buffer (&self->jobs[i].buffer);
}

gboolean
gst_detect_worker_is_open (
    GstDetectWorker *self, const DetDevice *device, guint slots)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (&self->lock);

  return self->device == device && self->slots == slots;
}

void
gst_detect_worker_forget_failure (GstDetectWorker *self)
{
  if (has_failed (self))
    gst_detect_worker_close (self);
  g_atomic_int_set (&self->failed, FALSE);
}

guint
gst_detect_worker_count_frames (GstDetectWorker *self)
{
  return gst_detect_upload_pool_count_used (self->pool);
}

static void
start_job (GstDetectWorker *self, GstDetectJob *job)
{
  if (!job->needs_frame)
    return;

  GstClockTime start = gst_util_get_timestamp ();
  const GstDetectLayout *layout = &job->layout;
  GstDetectUpload *shared = gst_detect_pyramid_meta_peek (job->buffer);

  job->borrowed = shared && !class_of (self)->writes_frames &&
      gst_detect_upload_matches (shared, layout, self->device);
  job->upload = job->borrowed
      ? gst_detect_upload_ref (shared)
      : gst_detect_upload_new (self->pool, job->buffer, layout, &job->error);
  if (job->upload) {
    job->frame = job->upload->frame;
    job->submitted = class_of (self)->submit (self->filter, job, &job->error);
  }
  job->cost = gst_util_get_timestamp () - start;
}

void
gst_detect_worker_submit (GstDetectWorker *self, guint slot, GstBuffer *buffer,
    const GstVideoInfo *info, GstDetectRange range)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (&self->lock);
  GstDetectJob *job = &self->jobs[slot];

  *job = (GstDetectJob){
    .buffer = buffer, .info = *info, .slot = slot, .needs_frame = TRUE
  };
  if (has_failed (self))
    return;

  job->layout = gst_detect_layout_of (buffer, info, range);
  if (class_of (self)->prepare)
    class_of (self)->prepare (self->filter, job);
  start_job (self, job);
}

static gboolean
wait_for_job (GstDetectWorker *self, GstDetectJob *job)
{
  if (!job->submitted)
    return job->error == NULL;

  GstClockTime start = gst_util_get_timestamp ();
  gboolean done =
      (!class_of (self)->collect ||
          class_of (self)->collect (self->filter, job, &job->error)) &&
      (job->borrowed || job->frame->ops->wait (job->frame, &job->error));

  job->cost += gst_util_get_timestamp () - start;
  return done;
}

/* Starts every job in flight again on the CPU, or fails them all. */
static void
recover (GstDetectWorker *self, GstDetectJob *oldest)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (&self->lock);
  gboolean go_on = report (self, oldest->error);

  close_device (self);
  if (!go_on || !open_device (self, NULL))
    return;
  for (guint i = 0; i < self->slots; i++) {
    GstDetectJob *job = &self->jobs[(oldest->slot + i) % self->slots];

    if (job->buffer)
      start_job (self, job);
  }
}

GstDetectJob *
gst_detect_worker_collect (GstDetectWorker *self, guint slot)
{
  GstDetectJob *job = &self->jobs[slot];

  while (!has_failed (self)) {
    if (wait_for_job (self, job))
      return job;
    recover (self, job);
  }

  /* The device must let go of the frame before its buffer is released. */
  g_mutex_lock (&self->lock);
  close_device (self);
  g_mutex_unlock (&self->lock);
  return NULL;
}

GstBuffer *
gst_detect_worker_release (GstDetectWorker *self, guint slot)
{
  GstDetectJob *job = &self->jobs[slot];

  unload_job (job);
  return g_steal_pointer (&job->buffer);
}
