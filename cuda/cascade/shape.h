/* Chooses the tile that suits a model's window on a GPU. */

#pragma once

#include "cuda/cascade/cascade-arguments.h"
#include "cuda/device.h"
#include "engine/cascade/cascade-model.h"
#include "engine/cascade/cascade-layout.h"

/* Returns whether the tile fits shared memory. */
gboolean det_tile_shape_choose (const DetCudaDevice *device,
    const DetWindowModel *model, DetTileShape *shape);

DetIntegralLayout det_tile_shape_layout (const DetTileShape *shape);
