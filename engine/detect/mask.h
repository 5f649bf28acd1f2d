/* Where objects count. Points are in fractions of the frame. */

#pragma once

#include "engine/detect/detector.h"
#include "engine/window/tiles.h"

#define DET_MAX_MASK_POINTS 1024

gboolean det_mask_contains (const DetMask *mask, DetPoint point);

/* Replaces @patches with the parts of @plan whose hits could belong to an
 * object in the mask of @settings. */
void det_mask_select (const DetSettings *settings, const DetPlan *plan,
    DetSize window, DetSize frame, DetCover *cover, GArray *patches);
