#include "engine/zones/passage.h"

#include <math.h>

#include "engine/base/polygon.h"

/* Boxes in a row that it takes to believe in a change. */
#define WITNESSES 2
/* An object that came from afar has crossed once it is this share of the margin
 * past the line. One that lingers at the line needs the whole margin. */
#define ARRIVAL_SHARE (1 / 3.0)

static DetPoint
in_pixels (DetPoint point, DetSize frame)
{
  return (DetPoint){ point.x * frame.width, point.y * frame.height };
}

static gboolean
is_witnessed (DetPassage *passage, gboolean elsewhere)
{
  passage->dissent = elsewhere ? MIN (passage->dissent + 1, WITNESSES) : 0;
  return passage->dissent == WITNESSES;
}

static gint
side_of (const DetPoint *ends, DetPoint point)
{
  return det_side_of_line (ends[0], ends[1], point) > 0 ? 1 : -1;
}

/* An object that walks round an end of the line is not counted. */
static DetPassageChange
change_sides (DetPassage *passage)
{
  gint side = -passage->side;
  gboolean went_through = passage->through * side > 0;

  *passage = (DetPassage){ .side = side };
  return went_through ? side : DET_PASSAGE_NOTHING;
}

static DetPassageChange
step_past_line (
    DetPassage *passage, const DetPoint *ends, const DetMovement *step)
{
  DetPoint a = in_pixels (ends[0], step->frame);
  DetPoint b = in_pixels (ends[1], step->frame);
  gdouble distance =
      fabs (det_side_of_line (a, b, in_pixels (step->to, step->frame))) /
      hypot (b.x - a.x, b.y - a.y);
  gdouble needed = step->margin * (passage->was_clear ? ARRIVAL_SHARE : 1);
  gint side = side_of (ends, step->to);
  DetPassageChange change = DET_PASSAGE_NOTHING;

  if (passage->side == 0)
    passage->side = side;
  else if (side != side_of (ends, step->from) &&
      det_line_meets_segment (step->from, step->to, ends[0], ends[1]))
    passage->through += side;

  if (is_witnessed (passage, side != passage->side) && distance >= needed)
    change = change_sides (passage);
  if (side == passage->side && distance >= step->margin)
    *passage = (DetPassage){ .side = side, .was_clear = TRUE };
  return change;
}

static gboolean
is_near_outline (
    const DetPoint *corners, guint n_corners, const DetMovement *step)
{
  for (guint i = 0, j = n_corners - 1; i < n_corners; j = i++) {
    if (det_distance_to_segment (in_pixels (corners[j], step->frame),
            in_pixels (corners[i], step->frame),
            in_pixels (step->to, step->frame)) < step->margin)
      return TRUE;
  }
  return FALSE;
}

/* The margin lies outside only, so that a narrow zone can still be entered. */
static DetPassageChange
step_through_zone (DetPassage *passage, const DetPoint *corners,
    guint n_corners, const DetMovement *step)
{
  gboolean inside = det_polygon_contains (corners, n_corners, step->to);

  if (!is_witnessed (passage, inside != passage->side) ||
      (!inside && is_near_outline (corners, n_corners, step)))
    return DET_PASSAGE_NOTHING;
  *passage = (DetPassage){ .side = inside };
  return inside ? DET_PASSAGE_IN : DET_PASSAGE_OUT;
}

DetPassageChange
det_passage_step (
    DetPassage *passage, const DetShape *shape, const DetMovement *step)
{
  const DetPoint *points = (const DetPoint *) shape->points->data;

  return shape->is_line
      ? step_past_line (passage, points, step)
      : step_through_zone (passage, points, shape->points->len, step);
}

DetPassageChange
det_passage_end (DetPassage *passage, const DetShape *shape)
{
  DetPassageChange change = DET_PASSAGE_NOTHING;

  if (!shape->is_line && passage->side)
    change = DET_PASSAGE_OUT;
  else if (passage->was_clear && passage->dissent > 0)
    change = change_sides (passage);
  *passage = (DetPassage){ 0 };
  return change;
}
