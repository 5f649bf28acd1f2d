/* Plain data that both C and device code use, hence free of GLib. */

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Marks arithmetic that every back end shares, so that they agree. */
#ifdef __CUDACC__
#define DET_SHARED static __host__ __device__ inline
#else
#define DET_SHARED static inline
#endif

DET_SHARED int32_t
det_divide_up (int32_t dividend, int32_t divisor)
{
  return (dividend + divisor - 1) / divisor;
}

/* Of one object. */
#define DET_MAX_LANDMARKS 5

typedef struct {
  int32_t x, y, width, height;
} DetBox;

typedef struct {
  int32_t width, height;
} DetSize;

/* Full-range 8-bit gray, at an address of the device that holds it. */
typedef struct {
  uint8_t *data;
  int32_t stride, width, height;
} DetPlane;

/* A rectangular grid of windows in one level of a plan. */
typedef struct {
  int32_t level;
  int32_t x, y; /* the first window's corner; negative in HOG's padding */
  int32_t columns, rows;
  int32_t step_x, step_y;
} DetPatch;

/* A window that passed, by its corner in the level. */
typedef struct {
  int32_t level, x, y;
  float score; /* HOG's margin; 0 for cascades */
} DetHit;
