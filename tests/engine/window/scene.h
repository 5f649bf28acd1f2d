/* Pictures of squares, and models that find them on the back end under test. */

#pragma once

#include "tests/engine/common/searches.h"
#include "tests/support/pictures.h"

/* Plain gray. */
DetPlane *scene_new (gint width, gint height);

/* A square whose middle is brighter than its rim by @contrast. */
void scene_draw (DetPlane *picture, DetBox box, gint contrast);

/* Finds those squares from 24 pixels up. */
DetWindowModel *scene_model_new (const DetModelKind *kind);

/* The back end under test, which stays open. */
DetDevice *scene_device (void);

/* Loads @picture, submits it and collects the DetObjects. */
GArray *scene_search (DetSearch *search, const DetWindowSettings *settings,
    const DetPlane *picture, const GArray *parents, DetSearchReport *report);

/* An object of about the place and size of @box, or NULL. */
const DetObject *scene_find (const GArray *objects, DetBox box);
