/* The answer of a look, as the kernels that follow it read it. */

#pragma once

#include <stdint.h>

typedef struct {
  uint32_t any_due;
  uint8_t due[];
} DetDueTiles;
