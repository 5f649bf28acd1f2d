/* Decides at which scales a network looks at each area of a frame. */

#pragma once

#include "engine/cnn/runner.h"

/* Of one frame. */
#define DET_MAX_PASSES 4096

/* What a pass is for. */
typedef struct {
  guint area;
  /* In frame pixels. Other boxes are left to a finer or a coarser pass. */
  gfloat min_side, max_side;
} DetPassPurpose;

typedef struct {
  GArray *passes; /* DetPass, area by area; each holds its program */
  GArray *purposes; /* DetPassPurpose, of each pass */
} DetPassList;

/* Keeps the programs of the sizes that it has met. */
typedef struct DetPassPlanner DetPassPlanner;

DetPassPlanner *det_pass_planner_new (DetNetwork *network);
void det_pass_planner_free (DetPassPlanner *planner);

void det_pass_list_init (DetPassList *list);
void det_pass_list_clear (DetPassList *list);

/* Replaces @list with the passes for the DetBoxes @areas of @picture. */
gboolean det_pass_planner_run (DetPassPlanner *planner,
    const DetPicture *picture, const GArray *areas, gint input_size,
    DetPassList *list, GError **error);
