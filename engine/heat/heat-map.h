/* Where tracked objects have stayed, and which way they have moved. */

#pragma once

#include "engine/base/results.h"
#include "engine/heat/heat-grid.h"

typedef struct DetHeatMap DetHeatMap;

/* What a node has gathered. */
typedef struct {
  gdouble seconds;
  DetPoint velocity; /* the mean, in frame widths and heights a second */
} DetHeat;

/* The grid of about square cells that has @columns across @frame. */
DetSize det_heat_map_fit (gint columns, DetSize frame);

/* Sides are from 1 to DET_MAX_HEAT_SIDE. It has no device yet. */
DetHeatMap *det_heat_map_new (DetSize grid);
/* The heat alone, to be read while the original goes on. */
DetHeatMap *det_heat_map_copy (const DetHeatMap *map);
void det_heat_map_free (DetHeatMap *map);

/* Goes on with all its heat on @device, even if the last one has failed. */
gboolean det_heat_map_set_device (
    DetHeatMap *map, DetDevice *device, GError **error);

/* Lets @seconds pass, in which heat halves every @half_life unless that is 0,
 * and adds @particles, which are DetParticles. Changes nothing on failure. */
gboolean det_heat_map_advance (DetHeatMap *map, const GArray *particles,
    gdouble seconds, gdouble half_life, GError **error);

DetSize det_heat_map_size (const DetHeatMap *map);
DetHeat det_heat_map_at (const DetHeatMap *map, gint column, gint row);
gboolean det_heat_map_is_empty (const DetHeatMap *map);

/* A header and then a line for each node. */
gchar *det_heat_map_to_csv (const DetHeatMap *map);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DetHeatMap, det_heat_map_free)
