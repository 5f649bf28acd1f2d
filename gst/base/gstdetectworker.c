#include "gst/base/gstdetectworker.h"

#include "engine/base/lock.h"
#include "gst/base/gstdetectpyramidmeta.h"

void
gst_detect_worker_init (GstDetectWorker *self, GstDetectFilter *filter,
    const GstDetectJobOps *ops, GstDetectBackend *backend)
{
  self->filter = filter;
  self->ops = ops;
  self->backend = backend;
  self->jobs = g_ptr_array_new_with_free_func (g_free);
  g_mutex_init (&self->lock);
}

void
gst_detect_worker_clear (GstDetectWorker *self)
{
  g_ptr_array_unref (self->jobs);
  g_mutex_clear (&self->lock);
}

static gboolean
has_failed (GstDetectWorker *self)
{
  return g_atomic_int_get (&self->failed);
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

/* Takes a job back to where prepare left it. */
static void
unload_job (GstDetectJob *job)
{
  job->frame = job->other_frame = NULL;
  job->submitted = FALSE;
  g_clear_pointer (&job->upload, gst_detect_upload_unref);
  g_clear_pointer (&job->other_upload, gst_detect_upload_unref);
  g_clear_error (&job->error);
}

/* Until then the device may still be reading the buffer. */
static gboolean
wait_for_frames (GstDetectJob *job, GError **error)
{
  DetFrame *own = job->borrowed ? NULL : job->frame, *other = job->other_frame;
  gboolean done = !own || own->ops->wait (own, error);

  return (!other || other->ops->wait (other, done ? error : NULL)) && done;
}

static void
enter_device (GstDetectWorker *self, DetDevice *device)
{
  self->device = det_device_ref (device);
  self->pool = gst_detect_upload_pool_new (device, self->jobs->len);
}

static void
leave_device (GstDetectWorker *self)
{
  for (guint i = 0; i < self->jobs->len; i++) {
    GstDetectJob *job = self->jobs->pdata[i];

    self->ops->close (self->filter, job);
    wait_for_frames (job, NULL);
    unload_job (job);
  }
  g_clear_pointer (&self->pool, gst_detect_upload_pool_unref);
  g_clear_pointer (&self->device, det_device_unref);
}

void
gst_detect_worker_close (GstDetectWorker *self)
{
  leave_device (self);
  for (guint i = 0; i < self->jobs->len; i++) {
    GstDetectJob *job = self->jobs->pdata[i];

    gst_clear_buffer (&job->buffer);
    if (self->ops->clear)
      self->ops->clear (job);
  }
  g_ptr_array_set_size (self->jobs, 0);
}

GstDetectJob *
gst_detect_worker_open (GstDetectWorker *self, DetDevice *device, guint depth)
{
  gst_detect_worker_close (self);
  for (guint i = 0; i < depth; i++)
    g_ptr_array_add (self->jobs, g_malloc0 (self->ops->job_size));

  GstDetectJob **jobs = (GstDetectJob **) self->jobs->pdata;
  for (guint i = 0; i < depth; i++)
    jobs[i]->next = jobs[(i + 1) % depth];
  enter_device (self, device);
  return jobs[0];
}

gboolean
gst_detect_worker_is_open (
    GstDetectWorker *self, const DetDevice *device, guint depth)
{
  DET_HOLD (&self->lock);

  return self->device == device && self->jobs->len == depth;
}

void
gst_detect_worker_forget_failure (GstDetectWorker *self)
{
  if (has_failed (self))
    gst_detect_worker_close (self);
  g_atomic_int_set (&self->failed, FALSE);
}

/* Returns NULL with the job's error set. */
static DetFrame *
load_frame (GstDetectWorker *self, GstDetectJob *job, GstDetectLayout layout,
    GstDetectUpload **upload)
{
  *upload = gst_detect_upload_new (
      self->pool, job->buffer, &layout, job->needs, &job->error);
  return *upload ? (*upload)->frame : NULL;
}

static void
start_job (GstDetectWorker *self, GstDetectJob *job)
{
  if (!job->needs)
    return;

  GstClockTime start = gst_util_get_timestamp ();
  GstDetectUpload *shared = gst_detect_pyramid_meta_peek (job->buffer);
  GstDetectLayout layout = job->layout;

  layout.turn = job->stance.likely;
  job->device = self->device;
  job->borrowed = shared && !self->ops->writes_frames &&
      gst_detect_upload_matches (shared, &layout, job->needs, job->device);
  if (job->borrowed) {
    job->upload = gst_detect_upload_ref (shared);
    job->frame = shared->frame;
  } else {
    job->frame = load_frame (self, job, layout, &job->upload);
  }

  layout.turn = job->stance.other;
  if (job->frame && job->stance.other != job->stance.likely)
    job->other_frame = load_frame (self, job, layout, &job->other_upload);
  job->submitted =
      !job->error && self->ops->submit (self->filter, job, &job->error);
  job->cost = gst_util_get_timestamp () - start;
}

void
gst_detect_worker_submit (
    GstDetectWorker *self, GstDetectJob *job, const GstDetectJob *arrival)
{
  DET_HOLD (&self->lock);
  GstDetectJob *next = job->next;

  *job = *arrival;
  job->next = next;
  if (has_failed (self))
    return;
  job->depth = self->jobs->len;
  job->frames_in_use = gst_detect_upload_pool_count_used (self->pool);
  job->needs = DET_FRAME_GRAY;
  self->ops->prepare (self->filter, job);
  start_job (self, job);
}

static gboolean
wait_for_job (GstDetectWorker *self, GstDetectJob *job)
{
  if (!job->submitted)
    return job->error == NULL;

  GstClockTime start = gst_util_get_timestamp ();
  gboolean done = self->ops->collect (self->filter, job, &job->error) &&
      wait_for_frames (job, &job->error);

  job->cost += gst_util_get_timestamp () - start;
  return done;
}

/* Starts every job in flight again on the CPU, or fails them all. */
static void
recover (GstDetectWorker *self, GstDetectJob *oldest)
{
  DET_HOLD (&self->lock);

  if (!gst_detect_backend_fall_back (self->backend, oldest->error))
    g_atomic_int_set (&self->failed, TRUE);
  leave_device (self);

  g_autoptr (DetDevice) device = gst_detect_worker_choose_device (self, NULL);
  if (!device)
    return;
  enter_device (self, device);

  GstDetectJob *job = oldest;
  for (guint i = 0; i < self->jobs->len && job->buffer; i++, job = job->next)
    start_job (self, job);
}

gboolean
gst_detect_worker_collect (GstDetectWorker *self, GstDetectJob *job)
{
  while (!has_failed (self)) {
    if (wait_for_job (self, job))
      return TRUE;
    recover (self, job);
  }

  /* The device must let go of the frame before its buffer is released. */
  DET_HOLD (&self->lock);
  leave_device (self);
  return FALSE;
}

GstBuffer *
gst_detect_job_release (GstDetectJob *job)
{
  unload_job (job);
  return g_steal_pointer (&job->buffer);
}
