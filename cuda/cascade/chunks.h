/* Lays a cascade out for a warp to evaluate, a node a lane. */

#pragma once

#include "cuda/cascade/cascade-arguments.h"
#include "engine/cascade/cascade-layout.h"

typedef struct {
  GArray *chunks; /* DetChunk */
  DetChunkedStage *stages;
} DetChunks;

/* For a cascade with integer features. NULL if a tree or a weight is too large.
 */
DetChunks *det_chunks_new (
    const DetCascade *cascade, const DetPlacedNode *nodes);
void det_chunks_free (DetChunks *chunks);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DetChunks, det_chunks_free)
