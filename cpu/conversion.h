/* Runs a DetConversion. */

#pragma once

#include "engine/device/conversion.h"
#include "engine/device/device.h"

void det_cpu_convert (DetDevice *device, const DetConversion *conversion,
    const DetPicture *source);
