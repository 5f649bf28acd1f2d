/* Draws a heat map over a picture. For one thread at a time. */

#pragma once

#include "engine/draw/canvas.h"
#include "engine/heat/heat-map.h"

typedef struct {
  gdouble opacity; /* 0 to 1; the coldest places let more through */
  gboolean legend, arrows;
} DetHeatStyle;

typedef struct DetHeatPainter DetHeatPainter;

DetHeatPainter *det_heat_painter_new (void);
void det_heat_painter_free (DetHeatPainter *painter);

void det_heat_painter_draw (DetHeatPainter *painter, const DetCanvas *canvas,
    const DetHeatMap *map, const DetHeatStyle *style);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DetHeatPainter, det_heat_painter_free)
