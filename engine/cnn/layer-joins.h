/* Makes each view that a layer reads one range of channels in one buffer. */

#pragma once

#include "engine/cnn/layers.h"

/* Links the features that are concatenated, and adds layers that copy those
 * which cannot be. Afterwards a view's spans, each widened to whole groups of
 * channels, lie side by side. Only the input of a DET_STEP_DENSE has channels
 * that are not its own before its last. */
gboolean det_layers_join (DetLayerGraph *graph, GError **error);

/* @span, widened to whole groups of channels. */
DetSpan det_span_widen (DetSpan span);
