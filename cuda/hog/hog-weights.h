/* A standard model's weights in half precision, for the tensor cores. */

#pragma once

#include <glib.h>

#include "cuda/hog/hog-arguments.h"

typedef struct {
  gdouble scale; /* of the halves: a power of two */
  gdouble doubt; /* how far that moves a score at most, unscaled */
} DetHogRounding;

/* Returns the DetHogWeightColumns. */
GArray *det_hog_round_weights (
    const DetHog *hog, DetSize window_blocks, DetHogRounding *rounding);

/* The least sum that a window can have there if its score reaches @threshold.
 */
gint32 det_hog_least_sum (
    const DetHog *hog, const DetHogRounding *rounding, gdouble threshold);
