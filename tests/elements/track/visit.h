/* A person who visits a door and a yard, as another detector's plain ROI metas
 * would show it. Places are in a frame of 800x400, at 10 frames a second. */

#pragma once

#include "tests/support/buffers.h"
#include "tests/support/harness.h"

#define GATE_CONFIG \
  "[line door]\npoints=0.5,1; 0.5,0\n" \
  "[zone yard]\npoints=0.7,0; 1,0; 1,1; 0.7,1\nloiter-seconds=2\n"
#define CONFIG_NAME "gate.ini"
#define CONFIG_PATH temporary_path (CONFIG_NAME)
#define NOBODY (-1)

typedef GstVideoRegionOfInterestMeta Roi;

/* The elements @before, and then a detectzones with that config, which is named
 * `zones`. @state_file may be NULL. */
Harness *start_gate (const gchar *before, const gchar *state_file);

/* The next frame, with the person at @x, or with NOBODY. */
GstBuffer *new_person_frame (Harness *h, gint x);
Roi *add_roi (
    GstBuffer *frame, const gchar *label, gint id, guint x, guint size);
void stand (Harness *h, gint x, guint n_frames);
/* Ten pixels a frame, and without the frame at @to. */
void stroll (Harness *h, gint from, gint to);

/* Takes the events, warnings and errors from the bus. Their log must match
 * @pattern, which is like "track-start 1;in 1;warning: *;". */
void expect_log (Harness *h, const gchar *pattern);

/* A @field of the counts of the line or zone with this @name. */
guint64 count_of (Harness *h, const gchar *name, const gchar *field);
