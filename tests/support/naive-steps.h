/* The steps of a network, written straight from steps.h with no care for speed.
 */

#pragma once

#include "engine/cnn/runner.h"

/* Writes the outputs of @step in @arena. Only a stem reads @picture. */
void test_run_naive_step (const DetStep *step, const DetPass *pass,
    const DetPicture *picture, float *arena);
