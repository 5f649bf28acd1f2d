/* Decides which levels and windows are scanned, exactly as OpenCV does. */

#pragma once

#include "engine/detect/detector.h"

/* Of one plan, all regions together. */
#define DET_MAX_WINDOWS (1 << 29)
#define DET_MAX_PATCHES (1 << 18)

void det_plan_init (DetPlan *plan);
void det_plan_clear (DetPlan *plan);
void det_plan_copy (DetPlan *plan, const DetPlan *from);

/* Fills all of @plan but its serial, for @areas: DetBoxes inside the frame,
 * each of which is scanned like a picture of its own. A region's levels are
 * consecutive and ever smaller. Takes no account of the mask. */
gboolean det_plan_build (DetPlan *plan, const DetModel *model,
    const DetSettings *settings, DetSize frame, const GArray *areas,
    GError **error);

guint64 det_plan_count_windows (const DetPlan *plan);

/* The box that users see for a @window in the plan's base: fitted to the
 * object, in frame pixels, and not yet clipped. */
DetBox det_plan_report_box (const DetPlan *plan, const DetSettings *settings,
    DetSize frame, const DetBox *window);

/* Replaces @sizes with the DetSize of every level, largest first and down to
 * @smallest, that a detector with this @scale_factor (at least 1.01) makes of a
 * whole frame. Leaves out the frame itself. Cascades and HOG now and then round
 * a level differently; both sizes are listed then. */
void det_plan_list_level_sizes (
    DetSize frame, gdouble scale_factor, DetSize smallest, GArray *sizes);
