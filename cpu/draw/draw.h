/* Runs a drawing on the calling thread. */

#pragma once

#include "engine/device/device.h"
#include "engine/device/drawing.h"

gboolean det_cpu_draw (DetDevice *device, const DetDrawing *drawing,
    const DetPicture *picture, GError **error);

void det_cpu_draw_line (const DetPicture *picture, const DetOperation *op);
void det_cpu_draw_layer (const DetPicture *picture, const DetOperation *op);
void det_cpu_obscure (const DetPicture *picture, const DetOperation *op);
