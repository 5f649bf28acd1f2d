/* Models and pictures that follow GTest's seed. */

#pragma once

#include "tests/engine/common/window-models.h"

typedef struct {
  const gchar *name;
  DetSize window, block, stride, cell;
  gint bins;
  gboolean gamma, is_signed;
} Geometry;

#define STANDARD_BLOCKS { 16, 16 }, { 8, 8 }, { 8, 8 }, 9

/* With random weights, sigma and clip, and no bias. */
DetWindowModel *made_up_hog (const Geometry *geometry);

/* Squares of noise, of faint noise, of stripes and of one gray. Free its data
 * with g_free(). */
DetPlane made_up_hog_picture (gint width, gint height);
