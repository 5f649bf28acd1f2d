/* The routines that make gray pixels, for each instruction set. */

#pragma once

#include "cpu/cpu.h"

typedef struct {
  void (*luma) (
      const DetLumaFormat *format, const guint8 *row, guint8 *gray, gint width);
  /* Fills @part with the pixels from (@x, @y) on of @source resized to @size.
   */
  void (*resize) (const DetPlane *source, DetSize size, gint x, gint y,
      const DetPlane *part);
  /* Adds each pixel of a row to its own sum. */
  void (*add_row) (const guint8 *row, guint32 *sums, gint width);
} DetPixelRoutines;

extern const DetPixelRoutines det_pixel_routines_plain, det_pixel_routines_avx2;
#define det_pixel_routines(flags) DET_CPU_ROUTINES (det_pixel_routines, flags)

static inline guint8 *
det_plane_row (const DetPlane *plane, gint y)
{
  return plane->data + (gssize) y * plane->stride;
}

static inline DetPlane
det_plane_crop (const DetPlane *plane, const DetBox *box)
{
  return (DetPlane){ det_plane_row (plane, box->y) + box->x, plane->stride,
    box->width, box->height };
}
