/* Which stages of a cascade run first, and how. */

#pragma once

#include <glib.h>

#include "cuda/cascade/cascade-arguments.h"

/* A chain passes a window that passes all of its stages, in any order. Returns
 * @cascade with those in a better one, for g_free(). It borrows the nodes. */
DetCascade *det_cascade_reorder (const DetCascade *cascade);

/* How many stages from the first are plain steps of a chain. */
gint det_count_chained_stages (const DetCascade *cascade);

/* How many of those are worth generating. */
gint det_count_stages_to_generate (const DetCascade *cascade);
