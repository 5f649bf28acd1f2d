/* What work on other streams needs of a look on a GPU. */

#pragma once

#include "cuda/stream.h"
#include "cuda/watch.h"
#include "engine/device/watcher.h"

/* Makes later work on @stream wait for the look, and so for its frame. */
gboolean det_cuda_look_order_before (
    const DetLook *look, DetCudaStream *stream, GError **error);

/* In device memory. */
const DetDueTiles *det_cuda_look_answer (const DetLook *look);
