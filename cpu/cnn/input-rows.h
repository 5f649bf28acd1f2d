/* Makes a rectangle of a network's input straight from a frame's picture. */

#pragma once

#include "cpu/cnn/input-routines.h"
#include "cpu/scratch.h"

/* Writes DET_COLORS @words for each pixel of @box, with no gap: the bytes of
 * det_input_pixel(), or 0 outside the input. */
void det_cpu_read_input (const DetInputRoutines *routines,
    const DetInput *input, const DetPicture *picture, DetBox box, gint16 *words,
    DetScratch *scratch);
