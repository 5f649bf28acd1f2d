/* Leaves out the windows whose objects could not stand where they are. */

#pragma once

#include "engine/window/scanner.h"

typedef struct {
  const DetPerspective *perspective;
  const DetWindowModel *model;
  const DetWindowSettings *settings;
} DetFooting;

/* Cuts the rows that cannot hold an object off the DetPatches of @plan in
 * @patches. */
void det_footing_trim (
    const DetFooting *footing, const DetPlan *plan, GArray *patches);

/* Removes the DetHits of such rows. */
void det_footing_filter (
    const DetFooting *footing, const DetPlan *plan, GArray *hits);
