/* Remembers the places where boxes keep coming that earn no track, such as a
 * signpost's, so that they do not keep alive a track that was lost there. */

#pragma once

#include "engine/track/sightings.h"

typedef struct DetClutter DetClutter;

DetClutter *det_clutter_new (void);
void det_clutter_free (DetClutter *clutter);
void det_clutter_forget (DetClutter *clutter);

/* Begins a frame that is @seconds after the last one. */
void det_clutter_advance (DetClutter *clutter, gdouble seconds);

/* Takes a box that has no track. */
void det_clutter_note (DetClutter *clutter, const DetSighting *sighting);

gboolean det_clutter_is_at (DetClutter *clutter, GQuark group, DetBox box);
