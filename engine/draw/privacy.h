/* Hides objects, also for a while after a detector has lost them. */

#pragma once

#include "engine/base/results.h"
#include "engine/device/drawing.h"

typedef struct {
  const GQuark *labels; /* none means all */
  guint n_labels;
  gdouble margin; /* on each side, in fractions of the box */
  gdouble hold_seconds;
  DetObscureStyle style;
} DetPrivacySettings;

typedef struct DetPrivacy DetPrivacy;

DetPrivacy *det_privacy_new (void);
void det_privacy_free (DetPrivacy *privacy);

/* Whether a detector for each label saw the frame. If not, @missing is a label
 * without one, or 0 if any would have done. */
gboolean det_privacy_was_searched (const DetPrivacySettings *settings,
    const DetResults *results, GQuark *missing);

/* Takes the next frame, at a time that never goes back. Hides its objects and
 * where those of earlier frames may be by now, or with @whole all of it. */
void det_privacy_hide (DetPrivacy *privacy, const DetPrivacySettings *settings,
    const DetResults *results, gdouble seconds, gboolean whole,
    DetDrawing *drawing);
