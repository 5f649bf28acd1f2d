/* Pairs rows with columns so that the sum of the pairs' gains is greatest. Rows
 * and columns may stay single. */

#pragma once

#include "engine/base/results.h"

/* Each row keeps only its best offers, which bounds time and memory. */
#define DET_MATCHER_MAX_OFFERS 16

typedef struct DetMatcher DetMatcher;

DetMatcher *det_matcher_new (void);
void det_matcher_free (DetMatcher *matcher);

void det_matcher_begin (DetMatcher *matcher, guint n_rows, guint n_columns);

/* Allows a pair, once. One that gains nothing is ignored. */
void det_matcher_offer (
    DetMatcher *matcher, guint row, guint column, gdouble gain);

void det_matcher_solve (DetMatcher *matcher);

/* The column that @row was given, or DET_NONE. */
gint det_matcher_column_of (const DetMatcher *matcher, guint row);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DetMatcher, det_matcher_free)
