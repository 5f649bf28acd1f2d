/* The harness of all element tests: a launch line in a GstHarness, with a bus
 * and timestamps. Every wait is bounded, and an error or a warning that the
 * test does not take from the bus fails it. */

#pragma once

#include <gst/check/gstharness.h>
#include <gst/video/video.h>

#include "tests/support/suite.h"

#define HARNESS_PROBLEMS (GST_MESSAGE_ERROR | GST_MESSAGE_WARNING)
#define HARNESS_REPORTS (HARNESS_PROBLEMS | GST_MESSAGE_INFO)

typedef struct {
  GstHarness *gst; /* NULL while stopped */
  GstElement *element; /* the line's only element, or a bin of them all */
  GstVideoInfo info; /* of the latest video caps */
  GstClockTime next_pts; /* may be set, to GST_CLOCK_TIME_NONE too */
  GstClockTimeDiff pts_step; /* may be set; new caps make it one frame */

  /*< private >*/
  GstBus *bus;
  GQueue messages; /* read from the bus, and not yet taken by the test */
} Harness;

/* Starts the line on GRAY8 video of 96x64 at 25 frames a second. */
Harness *harness_new (const gchar *format, ...) G_GNUC_PRINTF (1, 2);
Harness *harness_new_for (const GstVideoInfo *info, const gchar *line);
Harness *harness_new_stopped (const gchar *line);
void harness_free (Harness *h);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Harness, harness_free)

/* Takes the @caps of the input. */
void harness_start (Harness *h, GstCaps *caps);
void harness_fail_to_start (Harness *h);
/* The messages stay, those that the stop posts too. */
void harness_stop (Harness *h);

/* The harness keeps the reference. */
GstElement *harness_get (Harness *h, const gchar *name);
/* A field of that element's `stats`. */
guint64 harness_stat (Harness *h, const gchar *name, const gchar *field);

/* Takes @caps. */
void harness_set_caps (Harness *h, GstCaps *caps);
/* Keeps the frame rate. @more is appended to the caps. */
void harness_set_video (Harness *h, const gchar *format, gint width,
    gint height, const gchar *more);

/* Gives @frame the next timestamp, and returns it. */
GstBuffer *harness_stamp (Harness *h, GstBuffer *frame);
/* Waits for the next buffer to come out. */
GstBuffer *harness_pull (Harness *h);
/* Takes @buffer through the line, and returns what comes out. */
GstBuffer *harness_pass (Harness *h, GstBuffer *buffer);
/* Flushes, and begins a new segment. */
void harness_flush (Harness *h);
/* Returns whether the line took it. */
gboolean harness_push_eos (Harness *h);

/* The first message of these @types, or NULL. Others stay where they are. */
GstMessage *harness_pop_message (Harness *h, GstMessageType types);
/* Waits for one. */
GstMessage *harness_await_message (Harness *h, GstMessageType types);

/* Fails unless the next error, warning or info has been posted, is of @type and
 * has these @words. Returns its whole text. */
const gchar *harness_expect (
    Harness *h, GstMessageType type, const gchar *words);
/* The same for one that another thread has yet to post. */
void harness_await (Harness *h, GstMessageType type, const gchar *words);
void harness_expect_silence (Harness *h);
/* Drops all messages, the later ones too. */
void harness_ignore_messages (Harness *h);
