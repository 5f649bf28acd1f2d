/* Objects that were found in a frame that was turned to be searched. */

#pragma once

#include "engine/base/results.h"

/* Both move DetObjects in place. @stored is the size of the stored frame. */
void det_objects_to_upright (
    GArray *objects, DetOrientation turn, DetSize stored);
void det_objects_to_stored (
    GArray *objects, DetOrientation turn, DetSize stored);

/* Adds @others, which a search of the same frame found another way up. Of an
 * object that both have, the more confident stays. */
void det_objects_merge (GArray *objects, const GArray *others);
