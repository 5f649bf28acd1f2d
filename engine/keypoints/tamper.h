/* Tells from its keypoints that a camera was moved, covered or defocused. */

#pragma once

#include "engine/keypoints/keypoints.h"
#include "engine/keypoints/thumbnail.h"

#define DET_TAMPER_DEFAULT_SECONDS 1.5
#define DET_TAMPER_DEFAULT_LOSS 0.55

typedef struct {
  gdouble seconds; /* for which the view is lost, or back, before an event */
  gdouble loss; /* the part of the view that must be lost, 0 to 1 */
} DetTamperSettings;

typedef struct DetTamper DetTamper;

DetTamper *det_tamper_new (void);
void det_tamper_free (DetTamper *tamper);

/* @settings, widened to the faint points that the watch needs in plain parts of
 * a view. det_keypoints_narrow() undoes it. */
DetKeypointSettings det_tamper_widen (const DetKeypointSettings *settings);

/* Takes what the camera sees next as the right view. A standing alarm ends once
 * that has been learnt. A change of the frame's size does the same. */
void det_tamper_relearn (DetTamper *tamper);

/* Takes the DetKeypoints and the thumbnail of a frame that comes @seconds after
 * the last. Returns TRUE if it filled in @event. */
gboolean det_tamper_update (DetTamper *tamper, const GArray *keypoints,
    const DetThumbnail *thumbnail, gdouble seconds,
    const DetTamperSettings *settings, DetEvent *event);

/* For a frame that is not watched: forgets the view, and ends a standing alarm
 * at once. Returns TRUE if it filled in @event. */
gboolean det_tamper_stand_down (DetTamper *tamper, DetEvent *event);

/* Whether the view has long had too little detail for any alarm. */
gboolean det_tamper_is_blind (const DetTamper *tamper);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DetTamper, det_tamper_free)
