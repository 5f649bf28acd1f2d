/* Products of halves, added up in floats: a warp multiplies 16 rows with 8
 * columns. Lane l brings a quarter of the terms, the same for all lanes with
 * its l % 4, of the rows l / 4 (upper) and l / 4 + 8 (lower) and of column l
 * / 4. It gets those rows' sums for the columns 2 * (l % 4) and the next. */

#pragma once

#include <stdint.h>

/* Eight terms. */
__device__ inline void
multiply_add (float *upper_sums, float *lower_sums, uint32_t upper,
    uint32_t lower, uint32_t column)
{
  asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
      "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
      : "+f"(upper_sums[0]), "+f"(upper_sums[1]), "+f"(lower_sums[0]),
      "+f"(lower_sums[1])
      : "r"(upper), "r"(lower), "r"(column));
}

/* Sixteen terms. */
__device__ inline void
multiply_add (float *upper_sums, float *lower_sums, uint2 upper, uint2 lower,
    uint2 column)
{
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(upper_sums[0]), "+f"(upper_sums[1]), "+f"(lower_sums[0]),
      "+f"(lower_sums[1])
      : "r"(upper.x), "r"(lower.x), "r"(upper.y), "r"(lower.y), "r"(column.x),
      "r"(column.y));
#else
  multiply_add (upper_sums, lower_sums, upper.x, lower.x, column.x);
  multiply_add (upper_sums, lower_sums, upper.y, lower.y, column.y);
#endif
}
