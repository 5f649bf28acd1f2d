/* What the model loaders refuse, to bound their memory and time. The largest
 * windows are in engine/base/limits.h. */

#pragma once

#include "engine/base/limits.h"

/* An ml::SVM file may hold thousands of support vectors. */
#define DET_MAX_MODEL_BYTES (128 << 20)
#define DET_MAX_MODEL_NESTING 32
#define DET_MAX_MODEL_ENTRIES (1 << 21)

#define DET_MAX_STAGES 1024
#define DET_MAX_CASCADE_NODES (1 << 17)
#define DET_MAX_TREE_DEPTH 256

#define DET_MAX_HOG_BLOCK 128 /* pixels a side */
#define DET_MAX_HOG_BINS 64
#define DET_MAX_HOG_BLOCK_VALUES 1024
#define DET_MAX_HOG_WEIGHTS (1 << 20)

/* In magnitude. No sum of weighted terms then overflows a float. */
#define DET_MAX_WEIGHT 1e20
