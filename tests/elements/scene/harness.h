/* An element in a GstHarness, on the back end under test, with a bus. */

#pragma once

#include <gst/check/gstharness.h>

#include "gst/results/gstdetectresults.h"

#define TEST_RIG_RATE 10

typedef struct {
  GstHarness *harness;
  GstElement *element;
  GstBus *bus;
  GstVideoInfo info;
  GstClockTime next_pts; /* may be set to GST_CLOCK_TIME_NONE */
} TestRig;

/* @line has an element named `subject`, which gets its back end here. */
TestRig *test_rig_new (const gchar *line);
void test_rig_free (TestRig *rig);

void test_rig_set_video (
    TestRig *rig, GstVideoFormat format, gint width, gint height);
/* A frame whose bytes all are @value. */
GstBuffer *test_rig_new_frame (TestRig *rig, guint8 value);
/* Takes @frame, and returns what comes out. */
GstBuffer *test_rig_pass (TestRig *rig, GstBuffer *frame);

/* Fails unless the next error or warning is of @type and has @text in it. */
void test_rig_expect (TestRig *rig, GstMessageType type, const gchar *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TestRig, test_rig_free)
