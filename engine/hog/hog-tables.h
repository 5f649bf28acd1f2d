/* Prepares a HOG model for a back end's exact and fast arithmetic. */

#pragma once

#include "engine/hog/hog-model.h"
#include "engine/hog/hog-math.h"

DetHogShape det_hog_shape (const DetWindowModel *model);

/* Returns one entry for each pixel of a block, for g_free(). */
DetHogPixel *det_hog_pixels (const DetHog *hog);

/* Any window, sigma, clip, gamma and signed gradients may go with it. */
gboolean det_hog_is_standard (const DetHog *hog);

DetHogAxisWeights det_hog_axis_weights (const DetHog *hog);

/* A score summed in float, in any order, decides a window only if it is further
 * than this from the threshold. */
gfloat det_hog_doubt (const DetHog *hog);
