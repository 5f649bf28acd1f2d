/* Synthetic pictures, models that find what is drawn on them, and detectors
 * on the back end under test. */

#pragma once

#include "engine/detect/detector.h"

typedef DetPlane TestPicture;

/* Plain gray. */
TestPicture *test_picture_new (gint width, gint height);
void test_picture_free (TestPicture *picture);
void test_picture_add_noise (TestPicture *picture, GRand *rand, gint amplitude);

/* A square whose middle is brighter than its rim by @contrast. */
void test_picture_draw (TestPicture *picture, DetBox box, gint contrast);

/* Finds those squares from 24 pixels up. */
DetModel *test_model_new (DetModelKind kind);

DetDetector *test_detector_new (
    DetModel *model, const DetSettings *settings, guint in_flight);
void test_configure (DetDetector *detector, const DetSettings *settings);

/* Borrows the pixels. */
DetFrame *test_frame_new (const TestPicture *picture);

GArray *test_objects_new (void);
void test_objects_add (GArray *objects, gint id, DetBox box);
GArray *test_collect (DetDetector *detector, DetScanReport *report);
GArray *test_scan (DetDetector *detector, const TestPicture *picture,
    const GArray *parents, DetScanReport *report);

void test_assert_same_objects (const GArray *a, const GArray *b);

/* An object of about the place and size of @box, or NULL. */
const DetObject *test_find (const GArray *objects, DetBox box);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TestPicture, test_picture_free)
