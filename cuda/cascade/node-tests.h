/* The PTX that decides one node for a pair of windows. */

#pragma once

#include "cuda/cascade/integers.h"
#include "cuda/cascade/ptx-writer.h"

/* A value for each window of the pair. */
typedef struct {
  gint of[2];
} DetPtxPair;

/* Both leave in the predicates `left0` and `left1` whether it goes left. */
void det_write_haar_test (
    DetPtxWriter *writer, const DetPlacedNode *node, DetNodeWidth width);
void det_write_lbp_test (
    DetPtxWriter *writer, const DetPlacedNode *node, DetNodeWidth width);

/* A shorter test that gives 1.0 where the node goes to @side, and else 0.0. A
 * window that is close to the threshold may instead get any value that is
 * nearer to the side @favoured. It reads the norms from `steep0` and `steep1`,
 * where they are times DET_STEEPNESS, and none is above @most_norm. */
DetPtxPair det_write_lenient_test (DetPtxWriter *writer,
    const DetPlacedNode *node, DetNodeWidth width, gint side, gint favoured,
    gdouble most_norm);

#define DET_STEEPNESS 0x1p60
