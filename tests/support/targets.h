/* Made-up models that find a bright square on a dark ground, and video that
 * shows such targets. The texts last until the program ends. */

#pragma once

#include "config.h"

#include "tests/support/buffers.h"
#include "tests/support/harness.h"
#include "tests/support/playback.h"

/* The side of the box that all detectors report for a plain target. */
#define TARGET 16
/* The grays of the ground and of a target. */
#define GROUND 40
#define BRIGHT 190

typedef enum {
  HAAR,
  HOG,
  CNN,
} Detector;

#define N_WINDOW_DETECTORS 2
#ifdef HAVE_CNN
#define N_DETECTORS 3
#else
#define N_DETECTORS N_WINDOW_DETECTORS
#endif

/* The path of a cascade that passes a square in the middle of a @window (at
 * most 64) with at least @fit of the best response. From 0.94 on, only the
 * exact place passes. */
const gchar *square_cascade (gint window, gdouble fit);
/* The path of bare HOG weights for a square @window, which favour gradients in
 * all four corners. */
const gchar *square_weights (gint window);
/* The paths of the networks that networks/write-networks.py describes. */
const gchar *square_network (void);
const gchar *colors_network (void);
/* The launch text of a detector that reports each target once, as `square`. */
const gchar *square_detector (Detector detector, const gchar *properties);
/* The launch text of any element, on the back end under test. */
const gchar *on_backend (const gchar *element, const gchar *properties);

/* The next frame, all ground, laid out as the harness's `info` says. */
GstBuffer *new_ground_frame (Harness *h);
/* Fills @box with a colour, or in YUV and gray with that colour's luma. */
void paint (GstBuffer *buffer, const GstVideoInfo *info, DetBox box, gint red,
    gint green, gint blue);
/* A target whose box is at @x, @y and has this @side. */
void paint_target (
    GstBuffer *buffer, const GstVideoInfo *info, gint x, gint y, gint side);
/* Pushes the next frame, with one target. HOG and CNN need multiples of 8
 * from 8. */
GstFlowReturn push_target (Harness *h, gint x, gint y);

/* "square 8,8 16x16; eye 8,8 4x4 in 0", for the ROI metas of @buffer. */
const gchar *describe_boxes (GstBuffer *buffer);
/* What that gives for one plain target. */
const gchar *target_at (gint x, gint y);

/* These describe the boxes of the next frame that comes out: of one that was
 * pushed before, of @frame, and of a new one with a target. */
const gchar *pull_boxes (Harness *h);
const gchar *find_boxes (Harness *h, GstBuffer *frame);
const gchar *find_target (Harness *h, gint x, gint y, gint side);
