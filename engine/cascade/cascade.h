/* A Haar or LBP cascade, whichever file format it came from. */

#pragma once

#include "engine/base/plain.h"

#define DET_NODE_LEAF (-1)
#define DET_STAGE_ACCEPT (-1)
#define DET_STAGE_REJECT (-2)

typedef struct {
  DetBox rects[3]; /* inside the window; for LBP, the top left cell */
  float weights[3];
  int32_t n_rects;
  bool tilted;
  float threshold; /* Haar: left if the normalised feature is below it */
  uint32_t categories[8]; /* LBP: left if the code's bit is set */
  int32_t child[2]; /* left and right: a later node, or DET_NODE_LEAF */
  float leaf[2]; /* what a DET_NODE_LEAF adds to the stage's sum */
  int32_t tree_size; /* in a root, its tree's node count; else 0 */
} DetCascadeNode;

/* Its nodes are whole trees, back to back, each root first. Every other node
 * is the child of exactly one node. */
typedef struct {
  int32_t first_node, n_nodes, n_trees;
  float threshold; /* with OpenCV's 1e-5 already taken off */
  int32_t on_pass; /* the stage after this one, or DET_STAGE_ACCEPT */
  int32_t on_fail; /* DET_STAGE_REJECT, or in a stage tree a later stage */
} DetCascadeStage;

typedef struct {
  bool is_lbp, has_tilted;
  int32_t n_stages, n_nodes;
  DetCascadeStage *stages;
  DetCascadeNode *nodes;
} DetCascade;
