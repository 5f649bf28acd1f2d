#include "gst/base/gstdetectqueue.h"

struct GstDetectQueue {
  GstPad *pad;
  GstDetectCompleteFunc complete;
  gpointer user_data;

  GMutex lock;
  GCond changed;
  guint depth, oldest, length;
  gboolean active, flushing, pushing, has_task;
  GstFlowReturn flow;
};

GstDetectQueue *
gst_detect_queue_new (
    GstPad *pad, GstDetectCompleteFunc complete, gpointer user_data)
{
  GstDetectQueue *self = g_new0 (GstDetectQueue, 1);

  self->pad = pad;
  self->complete = complete;
  self->user_data = user_data;
  self->depth = 1;
  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
  return self;
}

void
gst_detect_queue_free (GstDetectQueue *self)
{
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->changed);
  g_free (self);
}

/* Called with the lock, which it releases while it works. */
static void
push_oldest (GstDetectQueue *self)
{
  guint slot = self->oldest;
  gboolean discard = self->flushing;
  GstBuffer *buffer = NULL, *original = NULL;

  self->pushing = TRUE;
  g_mutex_unlock (&self->lock);
  GstFlowReturn flow =
      self->complete (self->user_data, slot, discard, &buffer, &original);

  /* The device starts on the next frame while downstream takes this one. */
  g_mutex_lock (&self->lock);
  self->oldest = (slot + 1) % self->depth;
  self->length--;
  g_cond_broadcast (&self->changed);
  g_mutex_unlock (&self->lock);

  if (buffer)
    flow = gst_pad_push (self->pad, buffer);
  gst_clear_buffer (&original);

  g_mutex_lock (&self->lock);
  self->flow = MIN (self->flow, flow);
  self->pushing = FALSE;
  if (self->length == 0)
    g_cond_broadcast (&self->changed);
}

static void
run_task (gpointer data)
{
  GstDetectQueue *self = data;

  g_mutex_lock (&self->lock);
  while (self->active) {
    if (self->length > 0 && self->depth > 1)
      push_oldest (self);
    else
      g_cond_wait (&self->changed, &self->lock);
  }
  g_mutex_unlock (&self->lock);
  gst_pad_pause_task (self->pad);
}

void
gst_detect_queue_set_active (GstDetectQueue *self, gboolean active)
{
  g_mutex_lock (&self->lock);
  if (active && !self->active) {
    self->oldest = self->length = 0;
    self->flushing = self->has_task = FALSE;
    self->flow = GST_FLOW_OK;
  }
  self->active = active;
  g_cond_broadcast (&self->changed);
  g_mutex_unlock (&self->lock);

  if (!active)
    gst_pad_stop_task (self->pad);
}

void
gst_detect_queue_set_flushing (GstDetectQueue *self, gboolean flushing)
{
  g_mutex_lock (&self->lock);
  self->flushing = flushing;
  self->flow = GST_FLOW_OK;
  g_cond_broadcast (&self->changed);
  g_mutex_unlock (&self->lock);
}

gboolean
gst_detect_queue_drain (GstDetectQueue *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (&self->lock);

  while (self->active && (self->length > 0 || self->pushing))
    g_cond_wait (&self->changed, &self->lock);
  return self->active;
}

void
gst_detect_queue_set_depth (GstDetectQueue *self, guint depth)
{
  g_mutex_lock (&self->lock);
  self->depth = depth;
  self->oldest = 0;
  g_mutex_unlock (&self->lock);
}

gboolean
gst_detect_queue_reserve (GstDetectQueue *self, guint *slot)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (&self->lock);

  while (self->active && !self->flushing && self->length == self->depth)
    g_cond_wait (&self->changed, &self->lock);
  *slot = (self->oldest + self->length) % self->depth;
  return self->active && !self->flushing;
}

void
gst_detect_queue_commit (GstDetectQueue *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (&self->lock);

  self->length++;
  if (self->depth == 1)
    push_oldest (self);
  else if (self->active && !self->has_task)
    self->has_task = gst_pad_start_task (self->pad, run_task, self, NULL);
  else
    g_cond_broadcast (&self->changed);
}

GstFlowReturn
gst_detect_queue_take_flow (GstDetectQueue *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (&self->lock);
  GstFlowReturn flow = self->flow;

  self->flow = GST_FLOW_OK;
  return flow;
}
