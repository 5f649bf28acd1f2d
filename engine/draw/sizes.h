/* The even line thickness and text height that suit a frame's size. */

#pragma once

#include <math.h>

#include "engine/device/drawing.h"

static inline gint
det_scale_to_frame (const DetDrawing *drawing, gint at_1080p, gint minimum)
{
  gdouble scale = sqrt (drawing->width / 1920.0 * drawing->height / 1080);

  return MAX (2 * (gint) lround (at_1080p * scale / 2), minimum);
}

#define det_line_thickness(drawing) det_scale_to_frame (drawing, 4, 2)
#define det_text_height(drawing) det_scale_to_frame (drawing, 28, 14)
