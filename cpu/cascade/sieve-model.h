/* A cascade recast in 16-bit arithmetic, with every rounding in the window's
 * favour: what fails here fails the real cascade too.
 *
 * A stage starts from its best leaves, and a node charges a penalty only where
 * it is certain that a window takes its worse side. The window fails when the
 * saturating sum of its penalties reaches DET_SIEVE_FAILED.
 */

#pragma once

#include "cpu/cascade/cascade-tile.h"
#include "engine/cascade/cascade-layout.h"

#define DET_SIEVE_FAILED G_MAXUINT16
#define DET_SIEVE_MAX_TREE 32 /* nodes; a larger tree charges nothing */
#define DET_SIEVE_MAX_WIDTH 256 /* so that a row's sum fits 16 bits */
#define DET_SIEVE_WIDTH_STEP 32

/* A tile's integrals, modulo 2^16. A fine plane holds the entries themselves,
 * and the coarse one after it holds them shifted right, for features too large
 * for 16 bits. The tilted pair follows the upright one. At step 2 a row's even
 * columns come before its odd ones, so that neighbouring windows always read
 * neighbouring entries. */
typedef struct {
  DetSize window;
  gint step;
  gint pitch, plane; /* entries in a row and in a plane */
  gint shift; /* 0 if there are no coarse planes */
} DetSieveLayout;

/* The first terms of most Haar features follow one of two patterns. */
typedef enum {
  DET_TERMS_ANY,
  DET_TERMS_ONE_PAIR, /* weights 1, 1, -1, -1, w, -w */
  DET_TERMS_TWO_PAIRS, /* weights 1, 1, -1, -1, w, w, -w, -w */
} DetTermPattern;

typedef struct {
  guint16 penalty;
  /* Numbers in its tree. The root is 0, so that 0 can stand for a leaf. */
  guint8 number, if_worse, if_better;
  guint8 pattern, n_terms;
  union {
    /* With the feature as F and the window's deviation as D, the worse side is
     * certain if F - slack > worse * D >> 16, and the better side if
     * -F - slack > better * D >> 16. */
    struct {
      gint16 slack, worse, better;
      gint16 weights[DET_MAX_TERMS];
    };
    guint8 worse_codes[32]; /* LBP: a bit for each */
  };
  gint32 corners[16];
} DetSieveNode;

typedef struct {
  const DetSieveNode *nodes; /* whole trees, parents before children */
  gint n_nodes, n_stumps; /* which come first */
} DetSieveStage;

typedef struct {
  DetSieveLayout layout;
  DetSieveStage *stages; /* one for each of the cascade's */
  DetSieveNode *nodes;
} DetSieveModel;

/* A deviation is 256 times the standard one, within this fraction. */
#define DET_DEVIATION_ERROR (1.0 / 2048)
/* A window with less is certainly flat. */
#define DET_MIN_DEVIATION 2558

/* False for fractional weights and for very wide windows. */
gboolean det_sieve_suits (const DetWindowModel *model);

void det_sieve_model_init (
    DetSieveModel *sieve, const DetWindowModel *model, gint step);
void det_sieve_model_clear (DetSieveModel *sieve);

/* How many entries of a row are computed for a tile of @width pixels. */
static inline gint
det_sieve_row_entries (gint width)
{
  return (width / DET_SIEVE_WIDTH_STEP + 1) * DET_SIEVE_WIDTH_STEP;
}

static inline DetIntegralLayout
det_sieve_integral_layout (const DetSieveLayout *layout)
{
  gboolean split = layout->step == 2;

  return (DetIntegralLayout){ split ? 1 : 2, split ? layout->pitch / 2 : 1,
    2 * layout->pitch, layout->pitch, 2 * layout->plane };
}
