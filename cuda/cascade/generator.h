/* Writes a model's first stages as straight-line PTX. With offsets, weights and
 * thresholds as immediates, a node costs its corners' reads and little else. */

#pragma once

#include "cuda/cascade/cascade-arguments.h"
#include "engine/cascade/cascade-layout.h"

/* Returns the scan kernel's PTX with that many stages in it, and with the
 * DET_PTX_CONSTANTS of @constants, for g_free(). The cascade has integer
 * features. */
gchar *det_generate_kernel (gint compute_major,
    const DetCascadeArguments *constants, const DetCascade *cascade,
    const DetPlacedNode *nodes, gint n_stages);
