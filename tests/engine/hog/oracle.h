/* Reference scores for the scanners, computed directly with hog-math.h. */

#pragma once

#include "engine/hog/hog-tables.h"

/* The exact scores of a patch's windows, row by row, for g_free(). */
gdouble *oracle_scores (
    const DetWindowModel *model, const DetPlane *level, const DetPatch *patch);
