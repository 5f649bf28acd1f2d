/* From a graph of layers to the steps of a network. */

#pragma once

#include "engine/cnn/layers.h"
#include "engine/cnn/network.h"

/* Takes layers that each do one thing, and whose heads are set. Leaves @graph
 * fit only to be freed. */
DetNetwork *det_layers_compile (DetLayerGraph *graph, GError **error);
