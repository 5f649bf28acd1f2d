/* Groups a scan's hits, area by area. Behind the motion gate, a still scene
 * repeats its hits, which are then not grouped again. */

#pragma once

#include "engine/window/group.h"
#include "engine/window/scanner.h"

typedef struct {
  DetGroup group; /* in the plan's base */
  guint area;
} DetAreaGroup;

typedef struct DetAreaGrouper DetAreaGrouper;

DetAreaGrouper *det_area_grouper_new (DetPrecision precision);
void det_area_grouper_free (DetAreaGrouper *grouper);

/* Returns the DetAreaGroups of @hits, which are valid until the next call. */
const GArray *det_area_grouper_run (DetAreaGrouper *grouper,
    const DetPlan *plan, guint min_neighbors, GArray *hits);
