/* One window of a cascade, exactly as OpenCV decides it. Every faster form on
 * any back end gives these answers. */

#pragma once

#include <math.h>

#include "engine/cascade/cascade.h"

/* A DetIntegral gives the entries of an integral image by their offset from a
 * window's corner. A kernel may use any type that can be indexed. */
#ifdef __CUDACC__
#define DET_READS_INTEGRAL template <typename DetIntegral> DET_SHARED
#else
#define DET_READS_INTEGRAL DET_SHARED
typedef const uint32_t *DetIntegral;
#endif

/* A node with its feature turned into offsets from a window's corner in an
 * integral image of some layout. */
typedef struct {
  /* Haar: four a rectangle, summed as [0] - [1] - [2] + [3]; a missing one has
   * weight 0. LBP: the 4 x 4 corners of its cells, row by row. */
  int32_t corners[16];
  float weights[3];
  float threshold;
  uint32_t categories[8];
  int32_t child[2];
  float leaf[2];
  int32_t tree_size;
} DetPlacedNode;

/* The factor that normalises a window's Haar features, or 0 if it is flat. The
 * sums cover its @area pixels, which leave out a rim of one. */
DET_SHARED float
det_haar_norm (int32_t area, uint32_t sum, uint32_t squares)
{
  int64_t spread = (int64_t) area * squares - (int64_t) sum * sum;

  /* Spares most flat windows the root; the test below is the exact one. */
  if (spread <= (int64_t) 99 * area * area)
    return 0;

  float norm = (float) (1.0 / sqrt ((double) spread));
  return (double) area * norm < 0.1 ? norm : 0;
}

DET_READS_INTEGRAL int32_t
det_rect_sum (DetIntegral window, int32_t top_left, int32_t top_right,
    int32_t bottom_left, int32_t bottom_right)
{
  return (int32_t) (window[top_left] - window[top_right] - window[bottom_left] +
      window[bottom_right]);
}

DET_READS_INTEGRAL bool
det_haar_goes_left (const DetPlacedNode *node, DetIntegral window, float norm)
{
  const int32_t *at = node->corners;
  float feature = node->weights[0] *
          (float) det_rect_sum (window, at[0], at[1], at[2], at[3]) +
      node->weights[1] *
          (float) det_rect_sum (window, at[4], at[5], at[6], at[7]);

  if (node->weights[2] != 0)
    feature += node->weights[2] *
        (float) det_rect_sum (window, at[8], at[9], at[10], at[11]);
  return feature * norm < node->threshold;
}

/* The top left corner, among the 4 x 4, of the cell that gives a code's @bit:
 * clockwise from the top left, highest bit first. */
DET_SHARED int
det_lbp_cell_of_bit (int bit)
{
  return (0x0126a984 >> 4 * bit) & 15;
}

#define DET_LBP_CENTRE_CELL 5

DET_SHARED int32_t
det_lbp_cell_sum (const uint32_t *corner_values, int cell)
{
  return det_rect_sum (corner_values, cell, cell + 1, cell + 4, cell + 5);
}

DET_SHARED bool
det_lbp_code_goes_left (
    const uint32_t *corner_values, const uint32_t *categories)
{
  int32_t centre = det_lbp_cell_sum (corner_values, DET_LBP_CENTRE_CELL);
  uint32_t code = 0;

  for (int bit = 0; bit < 8; bit++)
    code |= (uint32_t) (det_lbp_cell_sum (
                            corner_values, det_lbp_cell_of_bit (bit)) >= centre)
        << bit;
  return categories[code >> 5] >> (code & 31) & 1;
}

DET_READS_INTEGRAL bool
det_lbp_goes_left (const DetPlacedNode *node, DetIntegral window)
{
  uint32_t values[16];

  for (int i = 0; i < 16; i++)
    values[i] = window[node->corners[i]];
  return det_lbp_code_goes_left (values, node->categories);
}

DET_READS_INTEGRAL bool
det_stage_passes (const DetCascadeStage *stage, const DetPlacedNode *nodes,
    bool is_lbp, DetIntegral window, float norm)
{
  const DetPlacedNode *root = nodes + stage->first_node;
  double sum = 0;

  for (int tree = 0; tree < stage->n_trees; tree++, root += root->tree_size) {
    for (const DetPlacedNode *node = root;;) {
      int side = !(is_lbp ? det_lbp_goes_left (node, window)
                          : det_haar_goes_left (node, window, norm));

      if (node->child[side] == DET_NODE_LEAF) {
        sum += node->leaf[side];
        break;
      }
      node = nodes + node->child[side];
    }
  }
  return sum >= stage->threshold;
}
