/* A person who walks through cudaheatmap, and the heat that is left. */

#pragma once

#include "tests/elements/scene/harness.h"

/* Every byte of the frames. */
#define TEST_WALK_GROUND 60

typedef struct {
  guint cells;
  gdouble seconds;
  DetPoint centre, velocity; /* means, by time */
} TestHeatSummary;

/* A frame with a person whose feet are at @x, @y, in fractions of it. */
GstBuffer *test_walk_new_frame (
    TestRig *rig, gdouble x, gdouble y, gint64 track);

/* Walks to the right at a tenth of the width a second, half way down. Returns
 * the last frame. */
GstBuffer *test_walk (
    TestRig *rig, gint from_percent, gint to_percent, gint64 track);

/* Reads and removes the file. */
TestHeatSummary test_walk_take_csv (const gchar *csv_path);
