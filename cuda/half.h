/* Half precision on the host. */

#pragma once

#include <math.h>
#include <string.h>

#include <glib.h>

/* To the nearest, ties to even. Scaling gives a half's exponent, also where
 * that is subnormal. */
static inline guint16
det_half_of (gfloat value)
{
  gfloat scaled = fabsf (value) * 0x1p-112f;
  guint32 bits;

  memcpy (&bits, &scaled, sizeof bits);
  return (signbit (value) ? 0x8000 : 0) |
      (bits + 0xfff + (bits >> 13 & 1)) >> 13;
}
