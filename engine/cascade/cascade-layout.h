/* Prepares a cascade for a back end's integral images and integer arithmetic.
 */

#pragma once

#include <glib.h>

#include "engine/cascade/cascade-math.h"

/* Where entry (x, y) of an integral image lies, from an entry with even x and
 * y. Back ends keep odd rows or columns apart to suit their memory. */
typedef struct {
  gint two_columns, odd_column;
  gint two_rows, odd_row;
  gint tilted; /* from an upright entry to the tilted one */
} DetIntegralLayout;

static inline gint
det_layout_offset (const DetIntegralLayout *layout, gint x, gint y)
{
  return (x >> 1) * layout->two_columns + (x & 1) * layout->odd_column +
      (y >> 1) * layout->two_rows + (y & 1) * layout->odd_row;
}

/* Returns one entry a node, for g_free(). */
DetPlacedNode *det_cascade_place (
    const DetCascade *cascade, const DetIntegralLayout *layout);

/* Whether every Haar feature is a whole number that a float holds exactly, so
 * that int32 gives the same in any order. True for LBP. */
gboolean det_cascade_has_integer_features (const DetCascade *cascade);

#define DET_MAX_TERMS 12

typedef struct {
  gint offset, weight;
} DetTerm;

/* An integer Haar feature as a weighted sum of distinct corners. Returns how
 * many there are. */
guint det_haar_terms (const DetPlacedNode *node, DetTerm terms[DET_MAX_TERMS]);
