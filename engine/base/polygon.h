/* Points, segments and polygons on the picture, where y grows downwards. */

#pragma once

#include "engine/base/points.h"

/* Positive if @point is on the right of someone at @from who faces @to, and in
 * proportion to its distance. */
gdouble det_side_of_line (DetPoint from, DetPoint to, DetPoint point);

/* Whether the line through @c and @d meets the segment from @a to @b, ends
 * included. */
gboolean det_line_meets_segment (
    DetPoint c, DetPoint d, DetPoint a, DetPoint b);

gdouble det_distance_to_segment (DetPoint a, DetPoint b, DetPoint point);

gboolean det_polygon_contains (
    const DetPoint *corners, guint n_corners, DetPoint point);

/* FALSE if all corners are on one line. */
gboolean det_polygon_has_area (const DetPoint *corners, guint n_corners);

/* Finds two edges that cross, each by the index of its first corner. */
gboolean det_polygon_crosses_itself (
    const DetPoint *corners, guint n_corners, guint *first, guint *second);
