#include "engine/track/track.h"

#include <math.h>

#include "engine/base/box.h"

/* A track's belief is the mean confidence of about so many last boxes. */
static const gdouble BELIEF_BOXES = 8;
/* How many more boxes a candidate needs if they are barely confident enough. */
static const gdouble DOUBTFUL_HITS = 2;
/* Clutter stands still, so an object that moves this many sizes is real even if
 * its boxes have only this share of the start confidence. */
static const gdouble TELLING_MOVE = 1;
static const gdouble MOVING_CONFIDENCE = 0.5;

/* After these seconds of confident boxes an object is established. It sits in
 * one place while it stays within these sizes of it. */
static const gdouble ESTABLISHING_SECONDS = 1;
static const gdouble SEAT_RADIUS = 0.25;

/* A network scores clutter higher than a window detector does: a signpost can
 * hold 0.55 for minutes. So its boxes need these times the odds to start. */
static const gdouble NEURAL_START_ODDS = 1.7;

/* What a box's variance gains if it has no confidence, and if it also covers a
 * missed track, as a box around two objects does. */
static const gdouble WEAK_DOUBT = 2;
static const gdouble CONTEST_DOUBT = 4;

/* After a box with this misfit, the old course is kept for these seconds. */
static const gdouble STRAY_MISFIT = 1;
static const gdouble STRAY_SECONDS = 2;
/* How far the velocity of a new object that takes over a track may be from that
 * of the track's old course, as a share of it. */
static const gdouble COURSE_TOLERANCE = 0.7;

/* No box is predicted once the centre is less certain than this, in sizes. */
static const gdouble MAX_UNCERTAINTY = 0.5;
/* A network seldom misses what is in view, so a longer gap means that its
 * object is hidden or gone. */
static const gdouble MAX_NEURAL_UNCERTAINTY = 0.3;
/* A missed object has left when less of it than this is in the frame. */
static const gdouble LEAST_IN_FRAME = 0.5;

/* Any detector misses an object once. */
#define FORGIVEN_MISSES 1

static gdouble
start_confidence_of (
    const DetObject *object, const DetTrackerSettings *settings)
{
  gdouble start = settings->start_confidence;

  return object->neural
      ? NEURAL_START_ODDS * start / (NEURAL_START_ODDS * start + (1 - start))
      : start;
}

gboolean
det_track_can_start (
    const DetObject *object, const DetTrackerSettings *settings)
{
  return object->confidence >=
      MOVING_CONFIDENCE * start_confidence_of (object, settings);
}

void
det_track_continue (
    DetTrack *track, DetSighting *sighting, const DetObject *object)
{
  sighting->taken = track->seen = TRUE;
  track->object = sighting->object;
  track->group = sighting->group;
  track->last = *object;
  det_object_relabel (&track->last, det_ballot_cast (&track->ballot, object));
  track->last_pose = sighting->pose;
  track->hits++;
  track->misses = 0;
  track->belief +=
      (sighting->confidence - track->belief) / fmin (track->hits, BELIEF_BOXES);
  track->last_gap = track->unseen;
  track->watched += track->unseen;
  track->doubted += track->unseen;
  track->unseen = track->absent = 0;
}

DetTrack
det_track_start (DetSighting *sighting, const DetObject *object)
{
  DetTrack track = {
    .id = DET_NONE,
    .parent_track = DET_NONE,
    .anchor = sighting->pose,
    .seat = sighting->pose,
  };

  det_motion_start (&track.motion, &sighting->pose);
  det_track_continue (&track, sighting, object);
  return track;
}

void
det_track_steer (DetTrack *track, const DetSighting *sighting)
{
  DetForecast forecast = det_motion_forecast (&track->motion, 0, 0);

  if (track->id != DET_NONE && track->old_course_left <= 0 &&
      det_forecast_misfit (&forecast, &sighting->pose) > STRAY_MISFIT) {
    track->old_course = track->motion;
    track->old_course_left = STRAY_SECONDS;
  }
  det_motion_correct (&track->motion, &sighting->pose,
      1 + WEAK_DOUBT * (1 - sighting->confidence) +
          CONTEST_DOUBT * sighting->contest);
}

void
det_track_rescale (DetTrack *track, gdouble x, gdouble y)
{
  det_motion_rescale (&track->motion, x, y);
  det_motion_rescale (&track->old_course, x, y);
  det_pose_rescale (&track->last_pose, x, y);
  det_pose_rescale (&track->anchor, x, y);
  det_pose_rescale (&track->seat, x, y);
}

void
det_track_advance (DetTrack *track, gdouble seconds)
{
  track->seen = FALSE;
  track->object = DET_NONE;
  track->unseen += seconds;
  track->absent += seconds;
  det_motion_predict (&track->motion, seconds);
  if (track->old_course_left > 0) {
    det_motion_predict (&track->old_course, seconds);
    track->old_course_left -= seconds;
  }
}

static gboolean
is_in_frame (const DetTrack *track, DetSize frame)
{
  DetBox box = det_pose_to_box (&track->motion.pose);

  return det_box_covered (&box, &(DetBox){ 0, 0, frame.width, frame.height }) >=
      LEAST_IN_FRAME;
}

gboolean
det_track_is_over (const DetTrack *track, DetSize frame, gdouble max_age)
{
  gboolean is_candidate = track->id == DET_NONE;

  if (track->absent > max_age || (!is_candidate && track->doubted > max_age))
    return TRUE;
  return track->misses > FORGIVEN_MISSES &&
      (is_candidate || !is_in_frame (track, frame));
}

static gboolean
is_credible (const DetTrack *track, gdouble start_confidence)
{
  return track->belief >= start_confidence ||
      (track->belief >= MOVING_CONFIDENCE * start_confidence &&
          det_pose_distance (&track->motion.pose, &track->anchor) >=
              TELLING_MOVE);
}

static guint
hits_needed (const DetTrack *track, const DetTrackerSettings *settings)
{
  gdouble start = start_confidence_of (&track->last, settings);
  gdouble doubt = track->belief > start ? (1 - track->belief) / (1 - start)
                                        : track->belief < 1;

  return settings->min_hits + (guint) (DOUBTFUL_HITS * doubt);
}

static void
build_trust (DetTrack *track, gdouble start_confidence)
{
  if (det_pose_distance (&track->seat, &track->motion.pose) > SEAT_RADIUS) {
    track->seat = track->motion.pose;
    track->seated = 0;
  } else if (fmin (track->belief, track->last.confidence) >= start_confidence) {
    track->seated += track->last_gap;
  }
  if (fmin (track->belief, track->last.confidence) >= start_confidence)
    track->trusted += track->last_gap;
  track->faded = track->trusted >= ESTABLISHING_SECONDS &&
      track->belief < start_confidence;
}

/* Whether weak boxes that stand still are yet its own, as in a cloud's shadow.
 * If they were there before it came, it has only been lost among them. */
static gboolean
has_only_faded (
    const DetTrack *track, gdouble start_confidence, DetClutter *clutter)
{
  return track->seated >= ESTABLISHING_SECONDS ||
      (track->faded && track->belief >= MOVING_CONFIDENCE * start_confidence &&
          !det_clutter_is_at (
              clutter, track->group, det_pose_to_box (&track->motion.pose)));
}

gboolean
det_track_judge (
    DetTrack *track, const DetTrackerSettings *settings, DetClutter *clutter)
{
  gboolean is_candidate = track->id == DET_NONE;
  gdouble start = start_confidence_of (&track->last, settings);

  if (!track->seen)
    return FALSE;
  build_trust (track, start);
  if (!is_credible (track, start)) {
    if (!is_candidate && has_only_faded (track, start, clutter))
      track->doubted = 0;
    return FALSE;
  }
  if (is_candidate && track->hits < hits_needed (track, settings))
    return FALSE;
  if (!is_candidate)
    track->anchor = track->motion.pose;
  track->doubted = 0;
  return is_candidate;
}

static gboolean
has_taken_over_course (const DetTrack *track, const DetTrack *candidate)
{
  const gdouble *old = track->old_course.velocity;
  const gdouble *new = candidate->motion.velocity;

  return track->old_course_left > 0 &&
      hypot (new[0] - old[0], new[1] - old[1]) <
      COURSE_TOLERANCE * hypot (old[0], old[1]) &&
      det_pose_distance (&track->old_course.pose, &track->motion.pose) > 1;
}

/* A new object may be a known one. If it appears beside the path of a lost
 * track, it stopped or turned while hidden. If it continues a course that a
 * track has just left, that track jumped to something that passed in front. */
gdouble
det_track_distance_to_heir (const DetTrack *track, const DetTrack *candidate)
{
  const DetPose *course = &track->old_course.pose;
  gdouble distance = INFINITY;

  if (track->id == DET_NONE || track->group != candidate->group)
    return distance;
  if (track->object == DET_NONE && track->unseen > candidate->watched)
    distance = det_pose_detour (
        &track->last_pose, &track->motion.pose, &candidate->anchor);
  if (has_taken_over_course (track, candidate))
    distance = fmin (
        distance, det_pose_detour (course, course, &candidate->motion.pose));
  return distance;
}

DetBox
det_track_area_of_heirs (const DetTrack *track)
{
  const DetPose *course = &track->old_course.pose;
  gdouble size = det_pose_size (&track->motion.pose);
  DetBox area = { 0 };

  if (track->id == DET_NONE)
    return area;
  if (track->object == DET_NONE)
    area = det_box_hull (det_pose_surroundings (&track->last_pose, size),
        det_pose_surroundings (&track->motion.pose, size));
  if (track->old_course_left > 0)
    area = det_box_hull (
        area, det_pose_surroundings (course, det_pose_size (course)));
  return area;
}

void
det_track_retire (DetTrack *track)
{
  track->id = DET_NONE;
  track->absent = INFINITY;
}

/* A track is not predicted for longer than it was watched. */
gboolean
det_track_can_predict (
    const DetTrack *track, DetSize frame, gdouble max_seconds)
{
  /* Between scans nothing has been missed. */
  gdouble max_uncertainty = track->last.neural && track->misses > 0
      ? MAX_NEURAL_UNCERTAINTY
      : MAX_UNCERTAINTY;

  /* One that grew faint before it was missed is likelier gone than hidden. */
  if (track->faded && !track->last.neural && track->misses > FORGIVEN_MISSES)
    return FALSE;
  return track->unseen <= fmin (max_seconds, track->watched) &&
      det_motion_uncertainty (&track->motion) <= max_uncertainty &&
      is_in_frame (track, frame);
}
