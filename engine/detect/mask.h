/* Where objects count, in any size of frame. Points are in fractions of it. */

#pragma once

#include "engine/base/error.h"
#include "engine/base/results.h"

#define DET_MAX_MASK_POINTS 1024

/* Immutable. */
typedef struct DetMask DetMask;

/* From polygons such as "0,0; 1,0; 1,0.5 | ...". A point counts if it is in one
 * of @include (NULL: anywhere) and in none of @exclude (may be NULL). */
DetMask *det_mask_parse (
    const gchar *include, const gchar *exclude, GError **error);
/* The same places, in the picture that @turn makes of the stored one. */
DetMask *det_mask_to_upright (const DetMask *mask, DetOrientation turn);
DetMask *det_mask_ref (DetMask *mask);
void det_mask_unref (DetMask *mask);

gboolean det_mask_contains (const DetMask *mask, DetPoint point);

/* Whether any point of a box may count. Can also be TRUE for a box that only
 * meets a polygon's outline. */
gboolean det_mask_touches (const DetMask *mask, DetPoint least, DetPoint most);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DetMask, det_mask_unref)
