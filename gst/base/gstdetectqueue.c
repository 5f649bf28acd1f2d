#include "gst/base/gstdetectqueue.h"

#include "engine/base/lock.h"

void
gst_detect_queue_init (GstDetectQueue *self)
{
  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
}

void
gst_detect_queue_clear (GstDetectQueue *self)
{
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->changed);
}

void
gst_detect_queue_set_active (GstDetectQueue *self, gboolean active)
{
  DET_HOLD (&self->lock);

  if (active && !self->active) {
    self->vacant = self->oldest;
    self->length = 0;
    self->flushing = FALSE;
    self->flow = GST_FLOW_OK;
  }
  self->active = active;
  g_cond_broadcast (&self->changed);
}

void
gst_detect_queue_set_flushing (GstDetectQueue *self, gboolean flushing)
{
  DET_HOLD (&self->lock);

  self->flushing = flushing;
  self->flow = GST_FLOW_OK;
  g_cond_broadcast (&self->changed);
}

gboolean
gst_detect_queue_drain (GstDetectQueue *self)
{
  DET_HOLD (&self->lock);

  while (self->active && (self->length > 0 || self->pushing))
    g_cond_wait (&self->changed, &self->lock);
  return self->active;
}

void
gst_detect_queue_set_ring (
    GstDetectQueue *self, GstDetectJob *ring, guint depth)
{
  DET_HOLD (&self->lock);

  self->oldest = self->vacant = ring;
  self->depth = depth;
}

GstDetectJob *
gst_detect_queue_reserve (GstDetectQueue *self)
{
  DET_HOLD (&self->lock);

  while (self->active && !self->flushing && self->length == self->depth)
    g_cond_wait (&self->changed, &self->lock);
  return self->active && !self->flushing ? self->vacant : NULL;
}

void
gst_detect_queue_commit (GstDetectQueue *self)
{
  DET_HOLD (&self->lock);

  self->vacant = self->vacant->next;
  self->length++;
  g_cond_broadcast (&self->changed);
}

GstFlowReturn
gst_detect_queue_take_flow (GstDetectQueue *self)
{
  DET_HOLD (&self->lock);
  GstFlowReturn flow = self->flow;

  self->flow = GST_FLOW_OK;
  return flow;
}

gboolean
gst_detect_queue_wait (GstDetectQueue *self)
{
  DET_HOLD (&self->lock);

  while (self->active && (self->length == 0 || self->depth == 1))
    g_cond_wait (&self->changed, &self->lock);
  return self->active;
}

GstDetectJob *
gst_detect_queue_begin_push (GstDetectQueue *self, gboolean *discard)
{
  DET_HOLD (&self->lock);

  self->pushing = TRUE;
  *discard = self->flushing;
  return self->oldest;
}

void
gst_detect_queue_vacate (GstDetectQueue *self)
{
  DET_HOLD (&self->lock);

  self->oldest = self->oldest->next;
  self->length--;
  g_cond_broadcast (&self->changed);
}

void
gst_detect_queue_end_push (GstDetectQueue *self, GstFlowReturn flow)
{
  DET_HOLD (&self->lock);

  self->flow = MIN (self->flow, flow);
  self->pushing = FALSE;
  if (self->length == 0)
    g_cond_broadcast (&self->changed);
}
