/* What a window detector tells beyond its objects. */

#pragma once

#include "engine/window/window-model.h"

/* Both are for a window model's search that was just collected. */

/* What the automatic perspective had learnt by then, or NULL. */
const DetPerspective *det_window_search_get_learnt (const DetSearch *search);

/* Whether a given perspective allows none of the whole frame's windows. */
gboolean det_window_search_is_ruled_out (const DetSearch *search);
