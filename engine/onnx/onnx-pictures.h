/* The operators without a window that turn pictures into pictures. */

#pragma once

#include "engine/onnx/onnx-node.h"

/* Makes output @index the picture @view, in the batch of the input @like, which
 * is a picture too. */
void det_call_set_picture (const DetOnnxCall *call, gint index,
    const DetOperand *like, const DetView *view);

gboolean det_layer_activate (DetOnnxCall *call);
gboolean det_layer_arithmetic (DetOnnxCall *call);
gboolean det_layer_concat (DetOnnxCall *call);
gboolean det_layer_cut (DetOnnxCall *call);
gboolean det_layer_hard_sigmoid (DetOnnxCall *call);
gboolean det_layer_normalise (DetOnnxCall *call);
gboolean det_layer_resize (DetOnnxCall *call);
