/* Leaves the windows outside a mask unscanned. */

#pragma once

#include "engine/window/tiles.h"

/* Replaces @patches with the parts of @plan whose hits could belong to an
 * object in the mask of @settings. */
void det_mask_select (const DetWindowSettings *settings, const DetPlan *plan,
    DetSize window, DetSize frame, DetCover *cover, GArray *patches);
