/* Draws a heat map over a picture. For one thread at a time. */

#pragma once

#include "engine/draw/lettering.h"
#include "engine/heat/heat-map.h"

typedef struct {
  gdouble opacity; /* 0 to 1; the coldest places let more through */
  gboolean legend, arrows;
} DetHeatStyle;

typedef struct DetHeatPainter DetHeatPainter;

/* See det_lettering_new() for @host. */
DetHeatPainter *det_heat_painter_new (DetDevice *host);
void det_heat_painter_free (DetHeatPainter *painter);

/* @drawing must be run before the next call. */
void det_heat_painter_draw (DetHeatPainter *painter, DetDrawing *drawing,
    const DetHeatMap *map, const DetHeatStyle *style);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DetHeatPainter, det_heat_painter_free)
