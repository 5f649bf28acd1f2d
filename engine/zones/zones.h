/* Counts tracked objects across lines and in zones. */

#pragma once

#include "engine/base/results.h"
#include "engine/zones/tally.h"

typedef struct DetZones DetZones;

typedef struct {
  /* How far past a line or out of a zone an object must get, in sizes of its
   * box: the root of its area. */
  gdouble margin;
  gdouble timeout; /* seconds after which a track that just stops has ended */
} DetZonesSettings;

extern const DetZonesSettings det_zones_defaults;

/* Takes @tally, and counts on from it. */
DetZones *det_zones_new (DetTally *tally);
void det_zones_free (DetZones *zones);

/* Takes an array of DetShape. One that keeps its name keeps its counts and its
 * occupants. The occupants of a zone that is gone leave it. */
void det_zones_set_shapes (DetZones *zones, GArray *shapes);

/* Takes a frame @seconds after the last one, of any size. */
void det_zones_update (DetZones *zones, const DetZonesSettings *settings,
    DetSize frame, gdouble seconds, const DetResults *results);

/* As if every track had ended. */
void det_zones_end_all (DetZones *zones);

/* Appends the DetEvents since the last call. */
void det_zones_take_events (DetZones *zones, GArray *events);

/* Replaces @status with a DetZoneStatus for each shape. Their points last until
 * the shapes are replaced. */
void det_zones_get_status (const DetZones *zones, GArray *status);

DetTally *det_zones_get_tally (DetZones *zones);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DetZones, det_zones_free)
