/* Says whose turn each job of a ring is: the streaming thread fills them, and
 * they leave in the same order. It only counts and waits. */

#pragma once

#include "gst/base/gstdetectjob.h"

typedef struct {
  /*< private >*/
  GMutex lock;
  GCond changed;
  GstDetectJob *oldest, *vacant;
  guint depth, length;
  gboolean active, flushing, pushing;
  GstFlowReturn flow;
} GstDetectQueue;

void gst_detect_queue_init (GstDetectQueue *self);
void gst_detect_queue_clear (GstDetectQueue *self);

/* Follows the source pad. Deactivating ends every wait, and may leave jobs. */
void gst_detect_queue_set_active (GstDetectQueue *self, gboolean active);

/* While it is flushing, frames are discarded. Drain it before that ends. */
void gst_detect_queue_set_flushing (GstDetectQueue *self, gboolean flushing);

/* For the streaming thread. */

/* Waits until every frame has left. FALSE if the pad stopped first. */
gboolean gst_detect_queue_drain (GstDetectQueue *self);
/* Only when drained. */
void gst_detect_queue_set_ring (
    GstDetectQueue *self, GstDetectJob *ring, guint depth);
/* Waits for a vacant job. NULL when flushing. */
GstDetectJob *gst_detect_queue_reserve (GstDetectQueue *self);
/* Hands over the reserved job. */
void gst_detect_queue_commit (GstDetectQueue *self);
/* The worst result of a push since the last call. */
GstFlowReturn gst_detect_queue_take_flow (GstDetectQueue *self);

/* For the thread that pushes, in this order. */

/* Waits for a job in a ring of more than one. FALSE once the pad stops. */
gboolean gst_detect_queue_wait (GstDetectQueue *self);
/* The oldest job, and whether to @discard its frame. */
GstDetectJob *gst_detect_queue_begin_push (
    GstDetectQueue *self, gboolean *discard);
void gst_detect_queue_vacate (GstDetectQueue *self);
void gst_detect_queue_end_push (GstDetectQueue *self, GstFlowReturn flow);
