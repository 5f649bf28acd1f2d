/* A detectmqttsink that is pointed at a test's broker. */

#pragma once

#include <gst/check/gstcheck.h>
#include <gst/check/gstharness.h>

#include "tests/support/broker.h"

typedef struct {
  GstElement *element;
  GstBus *bus;
  GstHarness *harness; /* once playing */
} Sink;

/* @properties are as in a launch line, with "@" for the broker's folder. The
 * topic is "t" unless they say otherwise. */
Sink *sink_new (const Broker *broker, const gchar *properties);
Sink *sink_new_playing (const Broker *broker, const gchar *properties);
void sink_free (Sink *self);

/* These push the lines "frame N" and "event N". */
void sink_push_frame (Sink *self, guint number);
void sink_push_event (Sink *self, guint number);

/* Reads a boolean or a count. */
guint64 sink_get (Sink *self, const gchar *property);
void sink_wait_for (Sink *self, const gchar *property, guint64 value);

/* Fails unless the next error, warning or info is of @type and has @words. */
void sink_expect (Sink *self, GstMessageType type, const gchar *words);
void sink_expect_silence (Sink *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Sink, sink_free)
