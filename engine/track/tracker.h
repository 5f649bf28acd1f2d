/* Gives the objects of successive frames stable identities. */

#pragma once

#include "engine/track/neglect.h"
#include "engine/track/track.h"

/* Of the boxes in one frame that are tracked, and of all tracks. */
#define DET_TRACKER_MAX_OBJECTS 4096
#define DET_TRACKER_MAX_TRACKS (2 * DET_TRACKER_MAX_OBJECTS)

typedef struct DetTracker DetTracker;

extern const DetTrackerSettings det_tracker_defaults;

DetTracker *det_tracker_new (void);
void det_tracker_free (DetTracker *tracker);

/* Takes a frame @seconds after the last one, of any size. In @results it sets
 * the objects' tracks, removes duplicates, appends predicted objects with the
 * next free ids, and appends events. Returns FALSE if the limits left objects
 * untracked. */
gboolean det_tracker_update (DetTracker *tracker,
    const DetTrackerSettings *settings, DetSize frame, gdouble seconds,
    DetResults *results);

/* Says that the seconds of the next update are only a guess. Its boxes continue
 * tracks, but neither steer them nor start any. */
void det_tracker_doubt_time (DetTracker *tracker);

/* Ends every track, and appends the events. Their ids are not used again. */
void det_tracker_end_all (DetTracker *tracker, GArray *events);

/* Of all updates so far, unless the caller zeroes it. */
DetNeglect *det_tracker_get_neglect (DetTracker *tracker);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DetTracker, det_tracker_free)
