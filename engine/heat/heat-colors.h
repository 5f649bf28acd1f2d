/* A perceptually even colour map, from dark violet through red to yellow. */

#pragma once

#include "engine/device/drawing.h"

/* Opaque. @level runs from 0 to 1. */
DetColor det_heat_color (gdouble level);
