/* The sieve's inner loops, for each instruction set. */

#pragma once

#include "cpu/cascade/sieve-model.h"

#define DET_GROUP_SIZE 16

static inline gint
det_whole_groups (gint windows)
{
  return (windows + DET_GROUP_SIZE - 1) / DET_GROUP_SIZE * DET_GROUP_SIZE;
}

/* A tile's pixels are copied to rows this far apart, so that routines may read
 * beyond the width. What they read there decides no window. */
#define DET_SIEVE_STRIDE (DET_SIEVE_MAX_WIDTH + DET_SIEVE_WIDTH_STEP)

/* Neighbouring windows of one row, which take a stage together. */
typedef struct {
  guint16 corner; /* of the first, in the integrals */
  guint16 window; /* its row * DET_TILE_COLUMNS + its column */
} DetSieveGroup;

typedef struct {
  const guint16 *sums;
  const gint16 *deviations; /* by DetSieveGroup.window */
  const DetSieveGroup *groups;
  gint n_groups;
} DetSieveGroups;

/* Sets the bits of the windows that fail, in one mask for each group. */
typedef void (*DetStageRoutine) (
    const DetSieveStage *stage, const DetSieveGroups *groups, guint16 *failed);

typedef struct {
  /* Fills the upright planes from row 1 on, for pixels of this @size. */
  void (*integrate) (const DetSieveLayout *layout, const guint8 *pixels,
      DetSize size, guint16 *sums);
  /* Fills the tilted planes from the upright fine one. */
  void (*integrate_tilted) (
      const DetSieveLayout *layout, DetSize size, guint16 *sums);
  /* Finds the deviations of a @grid of windows, in whole groups, and the set of
   * those that may not be flat. */
  void (*measure) (const DetSieveLayout *layout, const guint8 *pixels,
      DetSize grid, gint16 *deviations, DetWindowSet *textured);
  DetStageRoutine haar_stage, lbp_stage;
} DetSieveRoutines;

extern const DetSieveRoutines det_sieve_routines_plain, det_sieve_routines_avx2;
#define det_sieve_routines(flags) DET_CPU_ROUTINES (det_sieve_routines, flags)

/* The entries of the AVX2 table that have a file of their own. */
void det_sieve_integrate_avx2 (const DetSieveLayout *layout,
    const guint8 *pixels, DetSize size, guint16 *sums);
void det_sieve_integrate_tilted_avx2 (
    const DetSieveLayout *layout, DetSize size, guint16 *sums);
void det_sieve_measure_avx2 (const DetSieveLayout *layout, const guint8 *pixels,
    DetSize grid, gint16 *deviations, DetWindowSet *textured);
