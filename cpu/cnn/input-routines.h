/* The inner loops that make a network's input. Both tables give the same bits.
 */

#pragma once

#include "cpu/cpu.h"
#include "engine/cnn/input.h"

/* The CPU leaves out the input's fourth channel, which is always 0. */
#define DET_COLORS 3

typedef struct {
  /* The 8-bit samples, in 16.16, of @count pixels from @x on in a @row. */
  void (*spread) (const DetComponent *component, const guint8 *row, gint x,
      gint count, gint32 *samples);
  /* (256 - @weight) * @upper + @weight * @lower */
  void (*blend) (const guint8 *upper, const guint8 *lower, gint weight,
      gint count, gint32 *blended);
  /* det_input_to_rgb(), with a float for each of a pixel's three bytes. */
  void (*to_rgb) (const DetInput *input, gint32 *const components[3],
      gint count, float *pixels);
} DetInputRoutines;

extern const DetInputRoutines det_input_routines_plain, det_input_routines_avx2;
