/* A cascade in the integers that the fast kernels work with. */

#pragma once

#include "engine/cascade/cascade-layout.h"

/* A stage's margin is its sum of leaves less its threshold, in fixed point. It
 * starts as if every tree ended in its rightmost leaf, and each node that is
 * reached and goes left adds its gain. From 0 up the stage is passed, and below
 * minus det_margin_doubt() it is failed; det_stage_passes() decides the rest.
 */
typedef struct {
  const DetCascade *cascade;
  gint exponent;
  gint32 start;
} DetMargin;

DetMargin det_margin_of_stage (const DetCascade *cascade, gint stage);
gint32 det_margin_gain (const DetMargin *margin, gint node);
gint32 det_margin_doubt (const DetCascade *cascade);

/* A word of a tile serves two windows, with 16 bits for each. This is how many
 * neighbouring words it takes for one corner of a node. */
typedef enum {
  DET_NODE_NARROW = 1, /* the node's values fit 16 bits */
  DET_NODE_WIDE = 2, /* only the difference between the two windows does */
  DET_NODE_HUGE = 3,
} DetNodeWidth;

DetNodeWidth det_node_width (const DetCascade *cascade, gint node);
