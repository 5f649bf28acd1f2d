/* Video for the scene elements, a person who walks through it, and the heat
 * that is left. */

#pragma once

#include "tests/support/targets.h"

/* Frames a second. */
#define SCENE_RATE 10

/* Every byte of the frames. */
#define WALK_GROUND 60

typedef struct {
  guint cells;
  gdouble seconds;
  DetPoint centre, velocity; /* means, by time */
} HeatSummary;

/* Starts @line on video at that rate. */
Harness *new_scene (
    const gchar *line, const gchar *format, gint width, gint height);

/* cudaheatmap with 32 columns, on a frame of these odd sizes. */
#define HEAT_WIDTH 321
#define HEAT_HEIGHT 241
Harness *new_heat_map (const gchar *properties, const gchar *format);

/* A frame with a person whose feet are at @x, @y, in fractions of it. */
GstBuffer *new_walk_frame (Harness *h, gdouble x, gdouble y, gint64 track);

/* Walks to the right at a tenth of the width a second, half way down. Returns
 * the last frame. */
GstBuffer *walk (Harness *h, gint from_percent, gint to_percent, gint64 track);

/* Reads and removes the file at CSV_PATH. */
HeatSummary take_heat_csv (void);

/* Emits `save`, and returns its answer. */
gboolean save_heat (Harness *h);
/* Saves the heat so far, and reads it. */
HeatSummary summarize_heat (Harness *h);

/* Their names have a space and an accent. */
#define CSV_PATH temporary_path ("heat é.csv")
#define PNG_PATH temporary_path ("heat é.png")
