/* Which kernel runs a step, and on how many threads. */

#pragma once

#include "cuda/cnn/weights.h"
#include "cuda/device.h"

gboolean det_cuda_choose_launch (DetDevice *device, const DetStep *step,
    const DetStepArguments *arguments, DetCudaLaunch *launch, GError **error);
