/* dlib's detector, which the tests and the benchmark compare ours with. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

#include "engine/base/results.h"

/* Its DetKeypoints, in its own order. */
GArray *dlib_find_keypoints (
    const DetPlane *picture, gdouble threshold, guint octaves);

G_END_DECLS
