/* A filter's weights in the order in which the routines read them. */

#pragma once

#include <glib.h>

#include "engine/cnn/steps.h"

/* Each returns @filter with weights of its own, as [@group of outputs][the
 * weights of one output][output of the group]. The bias is still @filter's. */

/* Keeps only the first @inputs channels of the input. */
DetFilter det_cpu_pack_dense (const DetFilter *filter, gint inputs, gint group);
DetFilter det_cpu_pack_depthwise (const DetFilter *filter, gint group);

/* Takes a packed filter, or one that is all zeros. */
void det_cpu_clear_packed (DetFilter *packed);
