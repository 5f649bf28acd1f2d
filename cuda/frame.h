/* What work on other streams needs of a frame on a GPU. */

#pragma once

#include "cuda/stream.h"
#include "engine/device/frame.h"

/* Makes later work on @stream wait until @frame's pixels are complete. */
gboolean det_cuda_frame_order_before (
    DetFrame *frame, DetCudaStream *stream, GError **error);
