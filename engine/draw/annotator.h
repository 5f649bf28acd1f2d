/* Draws a stream's results for people to look at. */

#pragma once

#include "engine/draw/canvas.h"
#include "engine/base/results.h"

typedef struct {
  gboolean show_labels, show_confidence, show_zones, show_keypoints;
  gdouble trail_seconds;
} DetAnnotatorSettings;

typedef struct DetAnnotator DetAnnotator;

DetAnnotator *det_annotator_new (void);
void det_annotator_free (DetAnnotator *annotator);

void det_annotator_forget_trails (DetAnnotator *annotator);

/* Takes every frame's results, at a time that never goes back. Returns whether
 * there is anything to draw. */
gboolean det_annotator_update (DetAnnotator *annotator,
    const DetAnnotatorSettings *settings, const DetResults *results,
    DetSize size, gdouble seconds);

void det_annotator_draw (DetAnnotator *annotator,
    const DetAnnotatorSettings *settings, const DetResults *results,
    const DetCanvas *canvas);
