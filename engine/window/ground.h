/* Fits a perspective to the places where objects were seen. */

#pragma once

#include "engine/window/perspective.h"

#define DET_GROUND_MAX_PLACES 256

/* In fractions of the frame's height. */
typedef struct {
  gdouble column, row; /* of the feet */
  gdouble height;
} DetStance;

/* Starts as zeros. */
typedef struct {
  DetStance places[DET_GROUND_MAX_PLACES]; /* a ring of the latest */
  guint n_places, next;
} DetGround;

/* Passes over a place that it has already: an object that stands still says
 * nothing new. */
void det_ground_add (DetGround *ground, DetStance place);

/* Returns FALSE unless there are enough places, and nearly all of them agree.
 */
gboolean det_ground_fit (const DetGround *ground, DetPerspective *perspective);

gboolean det_stance_agrees (DetStance place, const DetPerspective *perspective);
