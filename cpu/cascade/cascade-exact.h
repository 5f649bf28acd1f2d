/* Decides windows one by one with the arithmetic that all back ends share. */

#pragma once

#include "cpu/cascade/cascade-tile.h"

typedef struct DetExactCascade DetExactCascade;

/* Borrows @model and @levels. */
DetExactCascade *det_exact_cascade_new (
    const DetWindowModel *model, DetCpuLevels *levels, guint workers);
void det_exact_cascade_free (DetExactCascade *exact);

/* Appends a DetHit for each of @candidates that passes and is not skipped. */
void det_exact_cascade_scan (DetExactCascade *exact, const DetScan *whole,
    const DetCascadeTile *tile, const DetWindowSet *candidates, guint worker,
    GArray *hits);
