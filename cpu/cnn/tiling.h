/* Cuts a step into tiles. No value depends on where the cuts are. */

#pragma once

#include "cpu/cnn/cpu-step.h"

/* Of a step's output, or of a tile. */
typedef struct {
  gint width, height, channels;
} DetExtent;

typedef struct {
  DetExtent whole, tile;
  guint n_tiles;
} DetStepTiling;

DetStepTiling det_cpu_cut_step (const DetCpuStep *step, guint n_workers);

DetStepTile det_tiling_get (const DetStepTiling *tiling, guint index);
