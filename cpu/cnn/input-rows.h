/* Makes a rectangle of a network's input straight from a frame's picture. */

#pragma once

#include "cpu/cnn/input-routines.h"
#include "cpu/cnn/view.h"

/* Fills @output, which has DET_COLORS channels and no gap in a row, with the
 * bytes of det_input_pixel(). Pixels outside the input become 0. */
void det_cpu_read_input (const DetInputRoutines *routines,
    const DetInput *input, const DetPicture *picture,
    const DetTensorView *output, DetScratch *scratch);
