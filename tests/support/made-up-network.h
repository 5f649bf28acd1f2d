/* Seeded networks of a single step, and seeded pictures, for holding a back end
 * to steps.h and input.h. */

#pragma once

#include "engine/cnn/runner.h"

#define TEST_N_STEP_KINDS (DET_STEP_ATTENTION + 1)

/* `network` and `program` are plain structures with no reference count, and
 * have no heads. The tensors have gaps around them and between their pixels. */
typedef struct {
  DetStep step;
  DetTensor tensors[4];
  DetNetwork network;
  DetProgram program;
  DetPass pass;
  DetPicture *picture; /* which only a stem reads */
} TestStep;

/* Its output is up to @max_side pixels a side. Inputs of about 1 give outputs
 * of about 1, and all weights are exact as halves. */
TestStep *test_step_new (DetStepKind kind, gint max_side, GRand *rand);
void test_step_free (TestStep *step);

/* Every layout of pixels: NV12 first, then I420. */
extern const DetPixelFormat test_pixel_formats[];
extern const guint test_n_pixel_formats;

/* Noise in host memory, in which each plane ends with its last sample's pixel.
 */
DetPicture *test_noise_new (
    const DetPixelFormat *format, DetSize size, GRand *rand);
void test_noise_free (DetPicture *picture);

/* Some part of @picture, @scaled or as it is, in an input of @size. */
DetInput test_input_make_up (
    const DetPicture *picture, DetSize size, gboolean scaled, GRand *rand);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TestStep, test_step_free)
