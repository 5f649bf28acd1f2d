/* One object over time, and how far it is believed. */

#pragma once

#include "engine/track/clutter.h"
#include "engine/track/lookalikes.h"
#include "engine/track/sightings.h"

typedef struct {
  gdouble start_confidence; /* a weaker box only continues a track */
  guint min_hits; /* boxes that a track needs before it is reported */
  gdouble max_age; /* seconds without a box until a track ends */
  gdouble max_prediction; /* seconds for which a missed box is predicted */
  gdouble max_overlap; /* beyond which the weaker of two boxes is removed */
  gboolean smooth; /* reports the filter's boxes, not the detector's */
  gboolean drop_untracked;
} DetTrackerSettings;

typedef struct {
  gint64 id; /* DET_NONE while it is only a candidate */
  DetMotion motion;
  GQuark group; /* of its sightings */
  DetBallot ballot;
  DetObject last; /* as the detector reported it, with the ballot's label */
  DetPose last_pose;
  gint64 parent_track;
  guint64 hits;
  guint misses; /* scans since the last hit */

  gdouble belief; /* the recent mean confidence */
  DetPose anchor; /* where it was last credible, or first seen */

  /* Seconds of confident boxes: in all, and since it came to its seat. */
  gdouble trusted, seated;
  DetPose seat;
  gboolean faded; /* it was established, but its boxes are weak of late */

  /* The motion before an ill-fitting box, which may have been another object's.
   */
  DetMotion old_course;
  gdouble old_course_left; /* seconds for which it is remembered */

  gdouble watched; /* seconds from its first box to its last */
  gdouble last_gap; /* seconds between its last two boxes */
  gdouble doubted; /* seconds from when it was last credible to its last box */
  gdouble unseen; /* seconds since its last box */
  gdouble absent; /* seconds since that box was last repeated */

  gboolean seen; /* in this frame */
  gint object; /* its index in this frame's objects, or DET_NONE */
} DetTrack;

#define DET_TRACK(tracks, i) (&g_array_index (tracks, DetTrack, i))

gboolean det_track_can_start (
    const DetObject *object, const DetTrackerSettings *settings);

/* Both take @sighting, which is of @object. */
DetTrack det_track_start (DetSighting *sighting, const DetObject *object);
void det_track_continue (
    DetTrack *track, DetSighting *sighting, const DetObject *object);

/* Corrects its motion by the box that is about to continue it. */
void det_track_steer (DetTrack *track, const DetSighting *sighting);

/* Moves on to the next frame, which is larger by these factors. */
void det_track_rescale (DetTrack *track, gdouble x, gdouble y);
void det_track_advance (DetTrack *track, gdouble seconds);

gboolean det_track_is_over (
    const DetTrack *track, DetSize frame, gdouble max_age);

/* Weighs the box of this frame. Returns TRUE if a candidate has earned an id.
 */
gboolean det_track_judge (
    DetTrack *track, const DetTrackerSettings *settings, DetClutter *clutter);

/* Below 1, @candidate is the object that @track lost or strayed from. */
gdouble det_track_distance_to_heir (
    const DetTrack *track, const DetTrack *candidate);

/* Those that are so near have an anchor or a centre in this box. It is empty if
 * there can be none. */
DetBox det_track_area_of_heirs (const DetTrack *track);

/* Ends a track without an event, since another has taken its id. */
void det_track_retire (DetTrack *track);

/* Whether the filter's box is good enough to stand in for a missing one. */
gboolean det_track_can_predict (
    const DetTrack *track, DetSize frame, gdouble max_seconds);
