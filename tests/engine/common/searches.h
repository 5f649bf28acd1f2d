/* Searches that must succeed, and the objects that they find. */

#pragma once

#include "engine/window/scanner.h"
#include "tests/engine/common/window-models.h"

/* The first search of a new detector, which lives as long as its searches. */
DetSearch *test_search_new (
    DetDevice *device, DetWindowModel *model, guint max_in_flight);
/* One more on the detector of @search. */
DetSearch *test_search_another (const DetSearch *search);

void test_search_submit (DetSearch *search, const DetWindowSettings *settings,
    DetFrame *frame, const GArray *parents);
GArray *test_search_collect (DetSearch *search, DetSearchReport *report);

/* The DetHits that the scanner of @device finds for a hand-made @plan. Only
 * collecting them may fail. The CPU also takes a hand-made @look. */
GArray *test_scan_plan (DetDevice *device, DetWindowModel *model,
    const DetPlane *picture, const DetPlan *plan, DetLook *look,
    GError **error);

GArray *test_objects_new (void);
void test_objects_add (GArray *objects, gint id, DetBox box);
void test_objects_assert_equal (
    const GArray *found, const GArray *expected, gdouble score_error);
