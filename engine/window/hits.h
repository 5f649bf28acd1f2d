/* From the windows that passed to boxes. */

#pragma once

#include "engine/window/scanner.h"

/* Sorts DetHits by level, then y, then x, in linear time. Overwrites @spare,
 * another array of them. */
void det_hits_sort (GArray *hits, GArray *spare);

/* The hit's window, from the corner of its level's source. */
DetBox det_hit_box (
    const DetHit *hit, const DetLevel *level, DetPrecision precision);
