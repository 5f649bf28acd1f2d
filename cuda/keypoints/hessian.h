/* The arguments of the keypoint kernels, and the shapes of their launches. */

#pragma once

#include "cuda/warp.h"
#include "engine/keypoints/hessian-math.h"

extern const uint8_t det_hessian_fatbin[];

/* integrate_rows: a block for each row. */
#define DET_HESSIAN_ROW_THREADS 256

/* integrate_columns: a block for some columns, each cut into segments. */
#define DET_HESSIAN_BLOCK_COLUMNS 16
#define DET_HESSIAN_SEGMENTS 64

/* find_blobs: a block for each tile of samples. Tiles overlap, because their
 * outermost samples serve only as neighbours. */
#define DET_HESSIAN_TILE_WIDTH 32
#define DET_HESSIAN_TILE_HEIGHT 16

/* group_blobs and rank_blobs: any number of blocks. */
#define DET_HESSIAN_SORT_THREADS 512
#define DET_HESSIAN_BUCKETS 4096

/* Blobs are sorted into buckets by their strength. Zeroed for each frame. */
typedef struct {
  uint32_t n_blobs; /* those too for which there was no room */
  uint32_t sizes[DET_HESSIAN_BUCKETS];
  uint32_t starts[DET_HESSIAN_BUCKETS];
  uint32_t filled[DET_HESSIAN_BUCKETS];
} DetBlobTally;

typedef struct {
  uint32_t n_found; /* if above the capacity, there are no blobs */
  DetBlob blobs[];
} DetBlobReport;

typedef struct {
  DetPlane gray;
  DetHessianIntegral integral;
  int32_t octaves;
  float threshold;
  uint32_t max_points;
  uint32_t capacity; /* of `found` and `grouped` */
  DetBlobTally *tally;
  DetBlob *found, *grouped;
  DetBlobReport *report;
} DetHessianArguments;

/* How many tiles cover an octave, across and down. */
DET_SHARED DetSize
det_hessian_tiles (DetOctave octave)
{
  int32_t margins = 2 * det_hessian_margin (1);
  DetSize tiles = { 0, 0 };

  if (det_octave_has_room (octave)) {
    tiles.width =
        det_divide_up (octave.columns - margins, DET_HESSIAN_TILE_WIDTH - 2);
    tiles.height =
        det_divide_up (octave.rows - margins, DET_HESSIAN_TILE_HEIGHT - 2);
  }
  return tiles;
}
