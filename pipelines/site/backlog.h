/* Keeps an RTP camera from falling ever further behind its decoder.
 *
 * What a decoder has no time for piles up in the jitter buffer, without limit.
 * On a GPU that is nearly full, even the seconds in which all cameras start
 * would take minutes to make up. So a camera that stays behind leaves out its
 * frames until it has caught up and a key frame comes. */

#pragma once

#include <gst/gst.h>

typedef struct {
  GMutex lock;
  guint32 newest; /* the RTP time of the last packet to arrive */
  gint64 behind_since; /* or 0 */
  gboolean has_given_up, is_skipping;
  guint n_skipped;
} Backlog;

/* It must outlive the elements that it watches. */
void backlog_init (Backlog *self);
void backlog_clear (Backlog *self);

void backlog_watch_jitter_buffer (Backlog *self, GstElement *jitter_buffer);
void backlog_watch_decoder (Backlog *self, GstElement *decoder);

/* The frames that were left out since the last call. */
guint backlog_take_skipped (Backlog *self);
