/* Turns tracked objects into the particles of a heat map. */

#pragma once

#include "engine/base/results.h"
#include "engine/heat/heat-math.h"

typedef struct DetFootprints DetFootprints;

/* @place is in fractions of the frame and @velocity in those a second. All are
 * clamped to what a particle can hold. */
DetParticle det_particle_make (
    DetSize grid, DetPoint place, gdouble seconds, DetPoint velocity);

DetFootprints *det_footprints_new (DetSize grid);
void det_footprints_free (DetFootprints *footprints);

/* After a jump in the stream. */
void det_footprints_forget (DetFootprints *footprints);

/* Takes the DetObjects of a frame that comes @seconds after the last, and lends
 * DetParticles for those that have a track. A track's first particle comes with
 * its second, when its velocity is known. */
const GArray *det_footprints_follow (DetFootprints *footprints,
    const GArray *objects, DetSize frame, DetOrientation turn, gdouble seconds);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DetFootprints, det_footprints_free)
