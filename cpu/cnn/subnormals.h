/* Many processors take a hundred times as long over a subnormal number, and a
 * network's activations do get that small. The mode belongs to the thread. */

#pragma once

#include <glib.h>

typedef guint64 DetFloatMode;

#if defined(__x86_64__)

#include <pmmintrin.h>

#define DET_FLUSH_MODE (_MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON)

static inline DetFloatMode
det_get_float_mode (void)
{
  return _mm_getcsr ();
}

static inline void
det_set_float_mode (DetFloatMode mode)
{
  _mm_setcsr ((guint) mode);
}

#elif defined(__aarch64__)

#define DET_FLUSH_MODE (1 << 24) /* FZ */

static inline DetFloatMode
det_get_float_mode (void)
{
  DetFloatMode mode;

  __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
  return mode;
}

static inline void
det_set_float_mode (DetFloatMode mode)
{
  __asm__ volatile("msr fpcr, %0" : : "r"(mode) : "memory");
}

#else

/* Elsewhere, subnormals are computed as they are. */
#define DET_FLUSH_MODE 0
#define det_get_float_mode() 0
#define det_set_float_mode(mode) ((void) (mode))

#endif

/* Makes subnormals count as 0, and returns the mode to go back to. */
static inline DetFloatMode
det_flush_subnormals (void)
{
  DetFloatMode mode = det_get_float_mode ();

  det_set_float_mode (mode | DET_FLUSH_MODE);
  return mode;
}
