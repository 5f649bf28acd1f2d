/* Cuts a layer into tiles: the same ones, however many threads there are. */

#pragma once

#include "cpu/cnn/layer.h"

/* Of a layer's output, or of a tile. */
typedef struct {
  gint width, height, channels;
} DetExtent;

typedef struct {
  DetExtent whole, tile;
  guint n_tiles;
} DetTiling;

DetTiling det_cpu_cut_layer (const DetLayer *layer);

DetLayerTile det_tiling_get (const DetTiling *tiling, guint index);
