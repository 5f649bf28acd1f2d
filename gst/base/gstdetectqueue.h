/* A ring of slots whose frames leave in order from a source pad's task, each
 * as soon as it is complete. With one slot the caller's thread does that. */

#pragma once

#include <gst/gst.h>

typedef struct GstDetectQueue GstDetectQueue;

/* Empties @slot and, unless it is to @discard it, gives the @buffer to push. If
 * it gives an @original too, that is released after the push. */
typedef GstFlowReturn (*GstDetectCompleteFunc) (gpointer user_data, guint slot,
    gboolean discard, GstBuffer **buffer, GstBuffer **original);

GstDetectQueue *gst_detect_queue_new (
    GstPad *pad, GstDetectCompleteFunc complete, gpointer user_data);
void gst_detect_queue_free (GstDetectQueue *self);

/* Follows the pad. Deactivating joins the task, and may leave slots full. */
void gst_detect_queue_set_active (GstDetectQueue *self, gboolean active);

/* While it is flushing, frames are discarded. Drain it before that ends. */
void gst_detect_queue_set_flushing (GstDetectQueue *self, gboolean flushing);

/* The rest is for the streaming thread. */

/* Waits until every frame has left. FALSE if the pad stopped first. */
gboolean gst_detect_queue_drain (GstDetectQueue *self);

/* Only when drained. */
void gst_detect_queue_set_depth (GstDetectQueue *self, guint depth);

/* Waits for a free slot. FALSE when flushing. */
gboolean gst_detect_queue_reserve (GstDetectQueue *self, guint *slot);

/* Hands over the reserved slot. */
void gst_detect_queue_commit (GstDetectQueue *self);

/* The worst result of a push since the last call. */
GstFlowReturn gst_detect_queue_take_flow (GstDetectQueue *self);
