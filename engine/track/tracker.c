#include "engine/track/tracker.h"

#include <math.h>

#include "engine/base/box.h"
#include "engine/track/family.h"
#include "engine/track/matcher.h"

/* What a fit loses for a box without confidence, for one that overlaps a more
 * confident one, and for a track that is only a candidate. */
static const gdouble WEAK_COST = 3;
static const gdouble RIVALRY_COST = 8;
static const gdouble CANDIDATE_COST = 2;
/* Lets an object be found again however rarely frames are scanned. */
static const gdouble LEAST_FIT = 4;
/* A box that lies this far within a tracked one is a part of that object. */
static const gdouble PART_COVER = 0.5;

const DetTrackerSettings det_tracker_defaults = {
  .start_confidence = 0.5,
  .min_hits = 2,
  .max_age = 4,
  .max_prediction = 1,
  .max_overlap = 0.5,
  .smooth = TRUE,
};

struct DetTracker {
  GArray *tracks; /* DetTrack */
  gint64 next_id;
  DetSize frame;
  gdouble last_step;
  DetClutter *clutter;
  DetNeglect neglect;

  /* Of the frame in hand. */
  DetTrackerSettings settings;
  gboolean time_in_doubt;
  DetResults *results;
  DetSightings *sightings;
  DetBoxTree *predecessors; /* the tracks that may have an heir */
  DetMatcher *matcher;
  DetFamily *family;
  gint next_object_id;
};

#define OBJECT(tracker, i) \
  (&g_array_index ((tracker)->results->objects, DetObject, i))
#define SIGHTING(tracker, i) DET_SIGHTING ((tracker)->sightings, i)

DetTracker *
det_tracker_new (void)
{
  DetTracker *tracker = g_new0 (DetTracker, 1);

  tracker->tracks = g_array_new (FALSE, FALSE, sizeof (DetTrack));
  tracker->next_id = 1;
  tracker->clutter = det_clutter_new ();
  tracker->sightings = det_sightings_new ();
  tracker->predecessors = det_box_tree_new ();
  tracker->matcher = det_matcher_new ();
  tracker->family = det_family_new ();
  return tracker;
}

void
det_tracker_free (DetTracker *tracker)
{
  g_array_unref (tracker->tracks);
  det_clutter_free (tracker->clutter);
  det_sightings_free (tracker->sightings);
  det_box_tree_free (tracker->predecessors);
  det_matcher_free (tracker->matcher);
  det_family_free (tracker->family);
  g_free (tracker);
}

static void
announce (const DetTrack *track, DetEventType type, GArray *events)
{
  DetEvent event = { type, .label = track->last.label, .track = track->id };

  if (track->id != DET_NONE)
    g_array_append_val (events, event);
}

void
det_tracker_end_all (DetTracker *tracker, GArray *events)
{
  for (guint i = 0; i < tracker->tracks->len; i++)
    announce (DET_TRACK (tracker->tracks, i), DET_EVENT_TRACK_END, events);
  g_array_set_size (tracker->tracks, 0);
  tracker->last_step = 0;
  det_clutter_forget (tracker->clutter);
}

DetNeglect *
det_tracker_get_neglect (DetTracker *tracker)
{
  return &tracker->neglect;
}

void
det_tracker_doubt_time (DetTracker *tracker)
{
  tracker->time_in_doubt = TRUE;
}

static void
resize (DetTracker *tracker, DetSize frame)
{
  if (memcmp (&frame, &tracker->frame, sizeof frame) == 0)
    return;
  for (guint i = 0; i < tracker->tracks->len; i++)
    det_track_rescale (DET_TRACK (tracker->tracks, i),
        (gdouble) frame.width / tracker->frame.width,
        (gdouble) frame.height / tracker->frame.height);
  det_clutter_forget (tracker->clutter);
  tracker->frame = frame;
}

static void
advance (DetTracker *tracker, gdouble seconds)
{
  /* A camera's usual time between frames never counts as a gap. */
  gdouble max_age = fmax (
      tracker->settings.max_age, 1.5 * fmin (seconds, tracker->last_step));
  guint n_kept = 0;

  tracker->last_step = seconds;
  det_clutter_advance (tracker->clutter, seconds);
  for (guint i = 0; i < tracker->tracks->len; i++) {
    DetTrack *track = DET_TRACK (tracker->tracks, i);

    det_track_advance (track, seconds);
    if (det_track_is_over (track, tracker->frame, max_age))
      announce (track, DET_EVENT_TRACK_END, tracker->results->events);
    else
      *DET_TRACK (tracker->tracks, n_kept++) = *track;
  }
  g_array_set_size (tracker->tracks, n_kept);
}

static gboolean
is_free (const DetSighting *sighting)
{
  return !sighting->taken && sighting->original == DET_NONE;
}

/* Between scans a detector repeats its boxes, which says nothing new. Other
 * boxes of such a frame come from a detector that did scan it. */
static void
take_repeats (DetTracker *tracker)
{
  for (guint i = 0; i < tracker->tracks->len; i++) {
    DetTrack *track = DET_TRACK (tracker->tracks, i);
    const DetBox *box = &track->last.box;
    DetSighting **near = det_sightings_near (tracker->sightings, track->group,
        det_pose_surroundings (&track->last_pose, 0), &track->last_pose, 0);

    for (; *near; near++) {
      DetSighting *repeat = *near;

      if (is_free (repeat) && memcmp (&repeat->box, box, sizeof *box) == 0) {
        repeat->taken = TRUE;
        track->object = repeat->object;
        track->absent = 0;
        break;
      }
    }
  }
}

static void
offer_sightings (DetTracker *tracker, guint row, const DetTrack *track)
{
  DetForecast forecast = det_motion_forecast (&track->motion,
      track->id == DET_NONE ? CANDIDATE_COST : 0,
      track->misses == 0 ? LEAST_FIT : 0);
  DetSighting **near = det_sightings_near (tracker->sightings, track->group,
      det_pose_surroundings (&forecast.pose, forecast.reach), &forecast.pose,
      forecast.reach);

  for (; *near; near++) {
    const DetSighting *sighting = *near;

    if (is_free (sighting) && det_forecast_reaches (&forecast, &sighting->pose))
      det_matcher_offer (tracker->matcher, row,
          sighting - SIGHTING (tracker, 0),
          forecast.best_fit - det_forecast_misfit (&forecast, &sighting->pose) -
              WEAK_COST * (1 - sighting->confidence) -
              RIVALRY_COST * sighting->rivalry);
  }
}

static void
miss (DetTracker *tracker, DetTrack *track)
{
  DetBox box = det_pose_to_box (&track->motion.pose);

  track->misses++;
  if (track->id == DET_NONE)
    return;

  DetSighting **near = det_sightings_near (tracker->sightings, track->group,
      box, &track->motion.pose,
      det_sightings_width_of (tracker->sightings, &box));

  for (; *near; near++)
    (*near)->contest =
        fmax ((*near)->contest, det_box_overlap (&box, &(*near)->box));
}

static void
associate (DetTracker *tracker)
{
  GArray *tracks = tracker->tracks;
  DetMatcher *matcher = tracker->matcher;
  gboolean can_miss = tracker->results->scanned && !tracker->time_in_doubt;

  det_matcher_begin (matcher, tracks->len, tracker->sightings->all->len);
  for (guint i = 0; i < tracks->len; i++) {
    if (DET_TRACK (tracks, i)->object == DET_NONE)
      offer_sightings (tracker, i, DET_TRACK (tracks, i));
  }
  det_matcher_solve (matcher);

  for (guint i = 0; i < tracks->len && can_miss; i++) {
    if (det_matcher_column_of (matcher, i) == DET_NONE)
      miss (tracker, DET_TRACK (tracks, i));
  }
  for (guint i = 0; i < tracks->len; i++) {
    gint column = det_matcher_column_of (matcher, i);

    if (column != DET_NONE) {
      DetSighting *sighting = SIGHTING (tracker, column);

      if (!tracker->time_in_doubt)
        det_track_steer (DET_TRACK (tracks, i), sighting);
      det_track_continue (
          DET_TRACK (tracks, i), sighting, OBJECT (tracker, sighting->object));
    }
  }
}

static gboolean
is_part_of_another (const DetTracker *tracker, const DetSighting *sighting)
{
  DetSighting **near = det_sightings_near (tracker->sightings, sighting->group,
      sighting->box, &sighting->pose,
      det_sightings_width_of (tracker->sightings, &sighting->box));

  for (; *near; near++) {
    const DetSighting *other = *near;

    if (other->taken &&
        fmax (det_box_covered (&sighting->box, &other->box),
            det_box_covered (&other->box, &sighting->box)) > PART_COVER)
      return TRUE;
  }
  return FALSE;
}

static gboolean
start_candidates (DetTracker *tracker)
{
  for (guint i = 0; i < tracker->sightings->all->len; i++) {
    DetSighting *sighting = SIGHTING (tracker, i);
    DetTrack track;

    if (!is_free (sighting) ||
        !det_track_can_start (
            OBJECT (tracker, sighting->object), &tracker->settings) ||
        is_part_of_another (tracker, sighting))
      continue;
    if (tracker->tracks->len == DET_TRACKER_MAX_TRACKS)
      return FALSE;
    track = det_track_start (sighting, OBJECT (tracker, sighting->object));
    g_array_append_val (tracker->tracks, track);
  }
  return TRUE;
}

static gint
find_predecessor (const DetTracker *tracker, const DetTrack *candidate)
{
  const GArray *found = det_box_tree_search (tracker->predecessors,
      det_box_hull (det_pose_surroundings (&candidate->anchor, 0),
          det_pose_surroundings (&candidate->motion.pose, 0)));
  gint nearest = DET_NONE;
  gdouble least = 1;

  for (guint i = 0; i < found->len; i++) {
    gint index = g_array_index (found, guint, i);
    gdouble distance = det_track_distance_to_heir (
        DET_TRACK (tracker->tracks, index), candidate);

    if (distance < least) {
      least = distance;
      nearest = index;
    }
  }
  return nearest;
}

static void
give_new_id (DetTracker *tracker, DetTrack *track)
{
  track->id = tracker->next_id++;
  track->old_course_left = 0;
  announce (track, DET_EVENT_TRACK_START, tracker->results->events);
}

static void
confirm (DetTracker *tracker, DetTrack *candidate)
{
  gint index = find_predecessor (tracker, candidate);
  DetTrack *predecessor;

  if (index == DET_NONE) {
    give_new_id (tracker, candidate);
    return;
  }
  predecessor = DET_TRACK (tracker->tracks, index);
  candidate->id = predecessor->id;
  candidate->ballot = predecessor->ballot;
  det_object_relabel (&candidate->last, predecessor->last.label);
  if (predecessor->object == DET_NONE)
    det_track_retire (predecessor);
  else
    give_new_id (tracker, predecessor);
}

static void
judge (DetTracker *tracker)
{
  GArray *tracks = tracker->tracks;

  det_box_tree_clear (tracker->predecessors);
  for (guint i = 0; i < tracks->len; i++) {
    DetBox area = det_track_area_of_heirs (DET_TRACK (tracks, i));

    if (area.width > 0)
      det_box_tree_add (tracker->predecessors, area, i);
  }
  for (guint i = 0; i < tracks->len; i++) {
    if (det_track_judge (
            DET_TRACK (tracks, i), &tracker->settings, tracker->clutter))
      confirm (tracker, DET_TRACK (tracks, i));
  }
}

static void
report (DetTracker *tracker, DetTrack *track)
{
  GArray *objects = tracker->results->objects;
  gboolean predicted = !track->seen;
  gboolean use_filter = predicted
      ? det_track_can_predict (
            track, tracker->frame, tracker->settings.max_prediction)
      : tracker->settings.smooth;
  DetObject *object;

  if (track->object == DET_NONE) {
    if (!use_filter)
      return;
    track->object = objects->len;
    track->last.id = tracker->next_object_id++;
    track->last.parent = DET_NONE;
    track->last.absorbed = (DetBox){ 0 };
    g_array_append_val (objects, track->last);
  }
  object = OBJECT (tracker, track->object);
  object->track = track->id;
  object->predicted = predicted;
  det_object_relabel (object, track->last.label);
  if (predicted)
    object->n_landmarks = 0;
  if (use_filter)
    object->box = det_pose_to_box (&track->motion.pose);
}

static void
note_untracked (DetTracker *tracker, gdouble seconds)
{
  for (guint i = 0; i < tracker->sightings->all->len; i++) {
    const DetSighting *sighting = SIGHTING (tracker, i);

    if (sighting->original == DET_NONE &&
        OBJECT (tracker, sighting->object)->track == DET_NONE)
      det_clutter_note (tracker->clutter, sighting);
  }
  det_neglect_update (&tracker->neglect, tracker->results, seconds);
}

/* What an earlier tracker said is replaced, and its guesses are no evidence. */
static void
clear_tracks (DetTracker *tracker)
{
  guint n_kept = 0;

  tracker->next_object_id = 0;
  for (guint i = 0; i < tracker->results->objects->len; i++) {
    DetObject *object = OBJECT (tracker, i);

    object->track = DET_NONE;
    tracker->next_object_id = MAX (tracker->next_object_id, object->id + 1);
    if (!object->predicted)
      *OBJECT (tracker, n_kept++) = *object;
  }
  g_array_set_size (tracker->results->objects, n_kept);
}

/* A network's box answers for its duplicates, so that whatever was to be hidden
 * under their labels still is. */
static void
absorb_duplicates (DetTracker *tracker)
{
  for (guint i = 0; i < tracker->sightings->all->len; i++) {
    const DetSighting *sighting = SIGHTING (tracker, i);
    const DetObject *duplicate = OBJECT (tracker, sighting->object);
    DetObject *heir;

    if (sighting->original == DET_NONE || !duplicate->neural)
      continue;
    heir = OBJECT (tracker, SIGHTING (tracker, sighting->original)->object);
    heir->absorbed = det_box_hull (heir->absorbed, duplicate->box);
    det_object_add_alias (heir, duplicate->label);
    for (guint j = 0; j < duplicate->n_aliases; j++)
      det_object_add_alias (heir, duplicate->aliases[j]);
  }
}

static void
remove_unwanted (DetTracker *tracker)
{
  GArray *objects = tracker->results->objects;

  det_family_begin (tracker->family, objects);
  for (guint i = 0; i < objects->len; i++) {
    if (tracker->settings.drop_untracked &&
        OBJECT (tracker, i)->track == DET_NONE)
      det_family_remove (tracker->family, i, DET_NONE);
  }
  for (guint i = 0; i < tracker->sightings->all->len; i++) {
    const DetSighting *sighting = SIGHTING (tracker, i);

    if (sighting->original != DET_NONE && !sighting->taken)
      det_family_remove (tracker->family, sighting->object,
          SIGHTING (tracker, sighting->original)->object);
  }
  det_family_finish (tracker->family, tracker->tracks, objects);
}

gboolean
det_tracker_update (DetTracker *tracker, const DetTrackerSettings *settings,
    DetSize frame, gdouble seconds, DetResults *results)
{
  gboolean within_limits;

  tracker->settings = *settings;
  tracker->results = results;
  clear_tracks (tracker);
  within_limits = det_sightings_collect (
      tracker->sightings, results, DET_TRACKER_MAX_OBJECTS);
  det_sightings_mark_duplicates (tracker->sightings, settings->max_overlap);
  absorb_duplicates (tracker);
  resize (tracker, frame);
  advance (tracker, seconds);
  if (!results->scanned)
    take_repeats (tracker);
  associate (tracker);
  if (!tracker->time_in_doubt)
    within_limits &= start_candidates (tracker);
  judge (tracker);
  for (guint i = 0; i < tracker->tracks->len; i++) {
    DetTrack *track = DET_TRACK (tracker->tracks, i);

    if (track->id != DET_NONE)
      report (tracker, track);
  }
  note_untracked (tracker, seconds);
  remove_unwanted (tracker);
  tracker->time_in_doubt = FALSE;
  return within_limits;
}
