/* The inner loops of the keypoint finder, for each instruction set. */

#pragma once

#include "cpu/cpu.h"
#include "engine/keypoints/hessian-math.h"

typedef struct {
  /* Writes the row of the integral that has these sums above it. */
  void (*integrate) (
      guint32 *row, gint stride, const guint32 *column_sums, gint width);
  /* Writes the responses of a row's samples, but for those of the border. */
  void (*respond) (gfloat *responses, DetHessianIntegral integral,
      DetOctave octave, gint layer, gint row);
  /* Sets a byte to 1 for each of @count samples that reaches @threshold and
   * that none of its 6 nearest neighbours beats, else to 0. */
  void (*shortlist) (
      guint8 *marks, DetNeighbourhood first, gint count, gfloat threshold);
} DetHessianRoutines;

extern const DetHessianRoutines det_hessian_routines_plain,
    det_hessian_routines_avx2;
#define det_hessian_routines(flags) \
  DET_CPU_ROUTINES (det_hessian_routines, flags)
