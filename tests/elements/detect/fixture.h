/* Made-up models that find a bright square on a dark ground, video that shows
 * such squares, and a harness with a bus.
 *
 * Tests close with END_TEST, since GST_END_TEST would wait for the tasks of
 * pipelines that g_autoptr has yet to free. */

#pragma once

#include <gst/check/check.h>
#include <gst/video/video.h>

#include "engine/base/plain.h"

/* The side of the box that both detectors report for a plain target. */
#define TARGET 16
#define FRAME_DURATION (GST_SECOND / 25)

typedef enum {
  HAAR,
  HOG,
  N_DETECTORS,
} Detector;

/* Runs a suite on the back end of the environment. Returns main()'s result. */
int fixture_run (Suite *(*make_suite) (void), int argc, char **argv);

/* @full, divided by DETECT_TEST_DIVISOR where a build or a machine is slow. */
guint fixture_count (guint full);

/* These return text that lasts until the program ends. */
const gchar *fixture_text (const gchar *format, ...) G_GNUC_PRINTF (1, 2);
const gchar *fixture_file (const gchar *name, const gchar *content);
/* Passes a square in the middle of a @window (at most 64) that has at least
 * @fit of the best response. From 0.94 only the exact place passes. */
const gchar *fixture_cascade (gint window, gdouble fit);
/* Bare weights for a square @window, which like gradients in all corners. */
const gchar *fixture_weights (gint window);
/* The launch text of a detector that reports each target once, as `square`. */
const gchar *fixture_detector (Detector detector, const gchar *properties);
/* The same for an element that needs no model. */
const gchar *fixture_element (const gchar *name, const gchar *properties);

typedef struct {
  GstHarness *harness;
  GstBus *bus;
  GstVideoInfo info;
  guint pushed;
} Rig;

/* Starts a chain of elements on 96x64 GRAY8. */
Rig *rig_new (const gchar *format, ...) G_GNUC_PRINTF (1, 2);
void rig_free (Rig *rig);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Rig, rig_free)

/* The element with this name; the rig keeps the reference. */
GstElement *rig_get (Rig *rig, const gchar *name);
guint64 rig_stat (Rig *rig, const gchar *name, const gchar *field);

/* @more is appended to the caps. */
void rig_set_video (
    Rig *rig, const gchar *format, gint width, gint height, const gchar *more);

/* The next frame, empty, in a buffer that is laid out as `info` says. */
GstBuffer *rig_frame (Rig *rig);
/* Pushes the next frame, with one target. HOG needs multiples of 8 from 8. */
GstFlowReturn rig_push_target (Rig *rig, gint x, gint y);
/* Takes @buffer through the chain, and describes what comes out. */
const gchar *rig_process (Rig *rig, GstBuffer *buffer);
const gchar *rig_pull (Rig *rig);
void rig_flush (Rig *rig);

/* Fills @box with a colour, or in YUV and gray with that colour's luma. */
void paint (GstBuffer *buffer, const GstVideoInfo *info, DetBox box, gint red,
    gint green, gint blue);
/* A target whose box is at @x, @y and has this @side. */
void paint_target (
    GstBuffer *buffer, const GstVideoInfo *info, gint x, gint y, gint side);
#define GROUND 40

/* "square 8,8 16x16; eye 8,8 4x4 in 0", for the ROI metas of @buffer. */
const gchar *describe (GstBuffer *buffer);
/* What that gives for one plain target. */
const gchar *target_at (gint x, gint y);

/* Of an error or a warning. */
const gchar *message_text (GstMessage *message);
/* The text of the next message of this @type, or NULL. */
const gchar *pop_text (GstBus *bus, GstMessageType type);
#define assert_contains(text, part) \
  G_STMT_START \
  { \
    const gchar *whole_ = (text); \
    fail_unless (whole_ &&strstr (whole_, part), "no '%s' in '%s'", part, \
        GST_STR_NULL (whole_)); \
  } \
  G_STMT_END

GstElement *launch (const gchar *format, ...) G_GNUC_PRINTF (1, 2);
/* Plays @pipeline, whose last element is named `out`, to its end. Returns the
 * bytes that reached that element. */
gchar *play_to_text (GstElement *pipeline);
guint64 element_stat (GstElement *bin, const gchar *name, const gchar *field);
