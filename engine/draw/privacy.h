/* Decides which parts of each frame must be hidden. */

#pragma once

#include "engine/base/results.h"

typedef struct {
  const GQuark *labels; /* none means all */
  guint n_labels;
  gdouble margin; /* on each side, in fractions of the box */
  gdouble hold_seconds;
} DetPrivacySettings;

typedef struct DetPrivacy DetPrivacy;

DetPrivacy *det_privacy_new (void);
void det_privacy_free (DetPrivacy *privacy);

/* Whether a detector for each label saw the frame. If not, @missing is a label
 * without one, or 0 if any would have done. */
gboolean det_privacy_was_searched (const DetPrivacySettings *settings,
    const DetResults *results, GQuark *missing);

/* Takes the next frame, at a time that never goes back. Returns the DetBox
 * array to hide: the frame's objects, and where those of earlier frames may be
 * by now. It lasts until the next call. */
const GArray *det_privacy_update (DetPrivacy *privacy,
    const DetPrivacySettings *settings, const DetResults *results, DetSize size,
    gdouble seconds);
