/* How large a Haar feature can be, for back ends that work in 16 bits. */

#pragma once

#include <glib.h>

#include "engine/cascade/cascade.h"

/* The largest magnitude in any picture. */
gdouble det_haar_bound (const DetCascadeNode *node);

/* The most that it can differ between two windows, @step pixels apart in a row.
 */
gdouble det_haar_change_bound (const DetCascadeNode *node, gint step);
