/* The inner loops of a network's steps. Each makes one run of pixels.
 *
 * Channels come in whole groups, and pitches and strides count values. The
 * SIMD routines agree with the portable ones within rounding.
 */

#pragma once

#include "cpu/cpu.h"
#include "cpu/scratch.h"
#include "engine/cnn/steps.h"

/* A product is fastest on multiples of these. */
#define DET_BLOCK_PIXELS 6
#define DET_BLOCK_CHANNELS 32

/* Where a routine writes. */
typedef struct {
  float *values;
  gssize pitch;
  gint n_pixels, channels;
} DetPixelRun;

/* Memory that is needed soon. */
typedef struct {
  const guint8 *next, *end;
} DetStretch;

/* What a step will read and write after a product. The product asks for it a
 * few lines at a time, and so fills the cache while it computes. */
typedef struct {
  DetStretch input, output;
} DetUpcoming;

static inline void
det_stretch_prefetch (DetStretch *stretch, gssize size)
{
  if (stretch->next == stretch->end)
    return;
  for (gssize i = 0; i < size; i += DET_CACHE_LINE)
    __builtin_prefetch (stretch->next + i, 0, 2);
  stretch->next += MIN (stretch->end - stretch->next, size);
}

/* Asks for as much as a block of @channels writes. */
static inline void
det_prefetch (DetUpcoming *upcoming, gint channels)
{
  gssize size = (gssize) sizeof (float) * DET_BLOCK_PIXELS * channels;

  det_stretch_prefetch (&upcoming->input, size);
  det_stretch_prefetch (&upcoming->output, size);
}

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
  /* The channels in a group of weights. A last group may be smaller. */
  gint weight_group;
  void (*multiply) (const DetProduct *product, const DetPixelRun *output,
      DetUpcoming *upcoming);
  void (*depthwise) (const DetStencil *stencil, const DetPixelRun *output);
  void (*maximise) (const DetMaxima *maxima, const DetPixelRun *output);
  void (*combine) (const DetTerms *terms, const DetPixelRun *output);
  /* Replaces each of @count scores, in whole groups, with e to the power of
   * its difference from the largest. Returns their sum. */
  float (*exponentiate) (float *scores, gint count);
} DetStepRoutines;

extern const DetStepRoutines det_step_routines_plain, det_step_routines_avx2,
    det_step_routines_avx512;

/* These wait for memory, or are rare, so both SIMD tables have them. */
void det_maximise_avx2 (const DetMaxima *maxima, const DetPixelRun *output);
void det_combine_avx2 (const DetTerms *terms, const DetPixelRun *output);
float det_exponentiate_avx2 (float *scores, gint count);

/* Portable C and AVX2 find e^-x as a fraction, so that a sigmoid needs one
 * division in all. With r = x + n ln 2 as near 0 as a whole n can bring it,
 * that is 2^n (12 - 6r + r^2) / (12 + 6r + r^2). The relative error is under
 * 1e-5. */

/* Of x, either way: far enough from infinity and from the subnormals. */
#define DET_EXP_LIMIT 60.0f
/* Adding this rounds to n, and leaves the exponent of 2^n in the lowest bits.
 */
#define DET_EXP_ROUNDER (0x1.8p23f + 127)
#define DET_LN_2 ((float) G_LN2)
