/* A grid in tenths of the stored frame, to read points of zones and masks from.
 */

#pragma once

#include "engine/draw/lettering.h"

/* @lettering has begun on @drawing. */
void det_rulers_draw (DetDrawing *drawing, DetLettering *lettering);
