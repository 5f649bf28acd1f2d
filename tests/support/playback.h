/* Whole pipelines, for what needs a real source or sink: seeks, state changes
 * and buffer pools. Every wait is bounded. */

#pragma once

#include "tests/support/suite.h"

GstElement *playback_new (const gchar *format, ...) G_GNUC_PRINTF (1, 2);

/* Waits until a change of state or a flushing seek is complete. */
void playback_await_preroll (GstElement *pipeline);
/* Waits for the end of the stream, and fails on an error. */
void playback_await_eos (GstElement *pipeline);
/* Waits for an error, and returns its text. */
const gchar *playback_await_error (GstElement *pipeline);

/* Ends an endless stream with EOS. It waits for the preroll first, since an EOS
 * before that can deadlock GStreamer's own elements. */
void playback_end_stream (GstElement *pipeline);

/* Plays @pipeline, whose last element is named `out`, to its end. Returns the
 * bytes that reached that element. */
gchar *playback_to_text (GstElement *pipeline);

/* @root itself, or an element in it. @root keeps the reference. */
GstElement *element_named (GstElement *root, const gchar *name);
/* A field of that element's `stats`. */
guint64 element_stat (GstElement *root, const gchar *name, const gchar *field);

/* Of an error, a warning or an info. */
const gchar *message_text (GstMessage *message);
