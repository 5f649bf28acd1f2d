/* What work on other streams needs of a look on a GPU. */

#pragma once

#include "cuda/stream.h"
#include "cuda/watch.h"
#include "engine/device/watcher.h"

/* Makes later work on @stream wait for the look, and so for its frame. */
gboolean det_cuda_look_order_before (
    const DetLook *look, DetCudaStream *stream, GError **error);

/* A flag for each tile, in device memory. */
const guint8 *det_cuda_look_due (const DetLook *look);

/* DetWatcherOps.collect, within the device's scope. */
gboolean det_cuda_look_collect (DetLook *look, GError **error);
