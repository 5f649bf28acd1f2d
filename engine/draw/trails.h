/* Remembers and draws the recent path of each tracked object's foot point. */

#pragma once

#include "engine/base/results.h"
#include "engine/device/drawing.h"

typedef struct DetTrails DetTrails;

DetTrails *det_trails_new (void);
void det_trails_free (DetTrails *trails);

/* Takes the next frame's objects, at a time that never goes back. */
void det_trails_update (DetTrails *trails, const DetResults *results,
    DetSize size, gdouble seconds, gdouble length_seconds);

void det_trails_draw (DetTrails *trails, DetDrawing *drawing,
    const DetObject *object, DetColor color);
