/* Draws a stream's results for people to look at. */

#pragma once

#include "engine/base/results.h"
#include "engine/draw/lettering.h"

typedef struct {
  gboolean show_labels, show_confidence, show_zones, show_keypoints;
  gboolean show_landmarks, show_grid;
  gdouble trail_seconds;
} DetAnnotatorSettings;

typedef struct DetAnnotator DetAnnotator;

/* See det_lettering_new() for @host. */
DetAnnotator *det_annotator_new (DetDevice *host);
void det_annotator_free (DetAnnotator *annotator);

void det_annotator_forget_trails (DetAnnotator *annotator);

/* Takes every frame's results, at a time that never goes back. */
void det_annotator_update (DetAnnotator *annotator,
    const DetAnnotatorSettings *settings, const DetResults *results,
    DetSize size, gdouble seconds);

/* @drawing must be run before the next call. */
void det_annotator_draw (DetAnnotator *annotator,
    const DetAnnotatorSettings *settings, const DetResults *results,
    DetDrawing *drawing);
