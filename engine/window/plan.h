/* Decides which levels and windows are scanned, exactly as OpenCV does. */

#pragma once

#include "engine/window/scanner.h"

/* Of one plan, all areas together. */
#define DET_MAX_WINDOWS (1 << 29)
#define DET_MAX_PATCHES (1 << 18)

void det_plan_init (DetPlan *plan);
void det_plan_clear (DetPlan *plan);
void det_plan_copy (DetPlan *plan, const DetPlan *from);

/* Fills all of @plan but its serial, for @areas: DetBoxes inside the frame,
 * each of which is scanned like a picture of its own. An area's levels are
 * consecutive and ever smaller. Takes no account of the mask. */
gboolean det_plan_build (DetPlan *plan, const DetWindowModel *model,
    const DetWindowSettings *settings, DetSize frame, const GArray *areas,
    GError **error);

guint64 det_plan_count_windows (const DetPlan *plan);

/* Where a window is in a plan. */
typedef struct {
  gint patch, column, row;
} DetWindowPlace;

/* The plan has the window of @hit. */
DetWindowPlace det_plan_find_window (const DetPlan *plan, const DetHit *hit);

/* The box that users see for a @window in the plan's base: fitted to the
 * object, in frame pixels, and not yet clipped. */
DetBox det_plan_report_box (const DetPlan *plan,
    const DetWindowSettings *settings, DetSize frame, const DetBox *window);

/* Replaces @sizes with the DetSize of every level, largest first and down to
 * @smallest, that a detector with this @scale_factor (at least 1.01) makes of a
 * whole frame. Leaves out the frame itself. The two precisions now and then
 * round a level differently; both sizes are listed then. */
void det_plan_list_level_sizes (
    DetSize frame, gdouble scale_factor, DetSize smallest, GArray *sizes);

/* A plan that is being built, as a kind's `plan_area` sees it. */
struct DetPlanner {
  DetPlan *plan;
  const DetWindowModel *model;
  const DetWindowSettings *settings;
  DetSize frame;
  DetBox source; /* the present area, in the plan's base */
  guint area;
  gint64 pixels, windows;
};

DetLevel det_planner_level_at (const DetPlanner *planner, gdouble scale);
/* The size that users see for a hit in @level. */
DetSize det_planner_reported_size (
    const DetPlanner *planner, const DetLevel *level);
/* Whether that is within the size limits. */
gboolean det_planner_wants (const DetPlanner *planner, const DetLevel *level);
void det_planner_add_level (DetPlanner *planner, const DetLevel *level);
/* To the last level. */
void det_planner_add_patch (DetPlanner *planner, DetPatch patch);
