/* The objects that `within` searches inside. */

#pragma once

#include "engine/base/results.h"

/* Replaces @parents with the DetObjects of @results that have this @label.
 * Returns FALSE if there are none, and no detector has looked for any. */
gboolean gst_detect_find_parents (
    const DetResults *results, GQuark label, GArray *parents);

/* Gives the @objects of an earlier frame their ids among this frame's
 * @parents, and removes those that have none. */
void gst_detect_relink_objects (GArray *objects, const GArray *parents);
