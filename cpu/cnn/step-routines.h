/* The inner loops of a network's steps. Each makes one run of pixels.
 *
 * Channels come in whole groups, and pitches and strides count values. The
 * AVX2 routines agree with the portable ones within rounding.
 */

#pragma once

#include "cpu/cpu.h"
#include "engine/cnn/steps.h"

/* A product is fastest on multiples of these. */
#define DET_BLOCK_PIXELS 6
#define DET_BLOCK_CHANNELS (2 * DET_CHANNEL_GROUP)

/* Where a routine writes. */
typedef struct {
  float *values;
  gssize pitch;
  gint n_pixels, channels;
} DetPixelRun;

/* activation (bias + weights * input). An output pixel reads `length`
 * values from each of `n_rows` rows. */
typedef struct {
  const float *input;
  gssize pitch, stride; /* to the next output pixel's values, and rows */
  gint n_rows, length;
  const float *weights; /* [group][row][value][channel of the group] */
  const float *bias;
  DetActivation activation;
} DetProduct;

/* A depthwise convolution. Columns outside 0 to `width` count as 0. */
typedef struct {
  const float *rows[DET_MAX_FILTER_SIZE]; /* NULL for a row of zeros */
  gssize pitch;
  gint width;
  gint first_column; /* of the first output pixel's window */
  gint size, stride;
  const float *weights; /* [group][y][x][channel of the group] */
  const float *bias;
  DetActivation activation;
} DetStencil;

/* The largest value in windows that lie wholly inside the input. */
typedef struct {
  const float *input;
  gssize pitch, stride; /* to a window's next column, and row */
  gint columns, rows;
  gssize step; /* to the next window */
} DetMaxima;

/* activation (enlarged + or * other). `other` may be the output. */
typedef struct {
  const float *enlarged; /* each pixel serves `zoom` output pixels */
  gssize enlarged_pitch;
  gint zoom, phase; /* the first pixel has served `phase` already */
  const float *other; /* or NULL */
  gssize other_pitch;
  gboolean multiply;
  DetActivation activation;
} DetTerms;

typedef struct {
  void (*multiply) (const DetProduct *product, const DetPixelRun *output);
  void (*depthwise) (const DetStencil *stencil, const DetPixelRun *output);
  void (*maximise) (const DetMaxima *maxima, const DetPixelRun *output);
  void (*combine) (const DetTerms *terms, const DetPixelRun *output);
  /* Replaces each of @count scores, in whole groups, with e to the power of
   * its difference from the largest. Returns their sum. */
  float (*exponentiate) (float *scores, gint count);
} DetStepRoutines;

extern const DetStepRoutines det_step_routines_plain, det_step_routines_avx2;

/* Both tables find 2^x as 2^n * (1 + f * polynomial (f)), where n is the whole
 * number nearest to x = n + f. The relative error is under 3e-6. */
#define DET_EXP2_TERM_1 0.69312419f
#define DET_EXP2_TERM_2 0.24024099f
#define DET_EXP2_TERM_3 0.055906425f
#define DET_EXP2_TERM_4 0.0095828530f
/* Of x, either way: far enough from infinity and from the subnormals. */
#define DET_EXP2_LIMIT 100.0f
/* Adding this rounds x, and leaves n in the lowest bits of the sum. */
#define DET_EXP2_ROUNDER 12582912.0f
#define DET_LOG2_E 1.44269504f
