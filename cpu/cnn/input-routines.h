/* The inner loops that make a network's input. Both tables give the same bits.
 */

#pragma once

#include "cpu/cpu.h"
#include "engine/cnn/input.h"

/* The CPU leaves out the input's fourth channel, which is always 0. */
#define DET_COLORS 3

/* For each of some pixels, the two samples of a component that it lies between:
 * their offsets in a row, in bytes, and the second's weight in 256ths. */
typedef struct {
  gint32 *first, *second, *weight;
} DetColumnTaps;

/* The two rows of a plane that some pixels lie between. */
typedef struct {
  const guint8 *upper, *lower;
  gint weight; /* of the lower, in 256ths */
} DetRowTap;

typedef struct {
  /* The 8-bit samples, in 16.16, of @count pixels from @x on in a @row. */
  void (*spread) (const DetComponent *component, const guint8 *row, gint x,
      gint count, gint32 *samples);
  /* The same for pixels that lie between samples. */
  void (*interpolate) (
      DetRowTap rows, DetColumnTaps columns, gint count, gint32 *samples);
  /* det_input_to_rgb(), with a float for each of a pixel's three bytes. */
  void (*to_rgb) (const DetInput *input, gint32 *const components[3],
      gint count, float *pixels);
} DetInputRoutines;

extern const DetInputRoutines det_input_routines_plain, det_input_routines_avx2;

/* Of 16-bit samples, in 16.16, like `interpolate`. */
void det_interpolate_words (DetRowTap rows, DetColumnTaps columns, gint shift,
    gint count, gint32 *samples);
