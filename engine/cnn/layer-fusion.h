/* Merges layers into the larger kinds of step, to save launches and memory. */

#pragma once

#include "engine/cnn/layers.h"

/* Takes layers that each do one thing, and whose heads are set. */
gboolean det_layers_fuse (DetLayerGraph *graph, GError **error);
