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

/* Lets go of all that is held. */
void det_privacy_forget (DetPrivacy *privacy);

/* The label under which @object is to be hidden, or 0. */
GQuark det_privacy_choose_label (
    const DetPrivacySettings *settings, const DetObject *object);

/* Takes the next frame, at a time that never goes back. Hides its objects and
 * where those of earlier frames may be by now. Returns FALSE if they were too
 * many to keep. */
gboolean det_privacy_hide (DetPrivacy *privacy,
    const DetPrivacySettings *settings, const DetResults *results,
    gdouble seconds, DetDrawing *drawing);
