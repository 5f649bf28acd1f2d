#include "engine/draw/trails.h"

#include "engine/draw/sizes.h"

#define MAX_POINTS 8

typedef struct {
  gint64 track; /* first, as the table's key */
  gint n_points;
  struct {
    DetPoint place; /* in fractions of the frame */
    gdouble seconds;
  } points[MAX_POINTS]; /* newest first */
} Trail;

struct DetTrails {
  GHashTable *by_track; /* a set of Trail */
};

DetTrails *
det_trails_new (void)
{
  DetTrails *trails = g_new (DetTrails, 1);

  trails->by_track =
      g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
  return trails;
}

void
det_trails_free (DetTrails *trails)
{
  g_hash_table_unref (trails->by_track);
  g_free (trails);
}

/* Returns TRUE if no point is left. */
static gboolean
drop_old_points (gpointer key, gpointer value, gpointer oldest)
{
  Trail *trail = key;

  while (trail->n_points > 0 &&
      trail->points[trail->n_points - 1].seconds <= *(gdouble *) oldest)
    trail->n_points--;
  return trail->n_points == 0;
}

void
det_trails_update (DetTrails *trails, const DetResults *results, DetSize size,
    gdouble seconds, gdouble length_seconds)
{
  const GArray *objects = results->objects;
  gdouble oldest = seconds - length_seconds;

  g_hash_table_foreach_remove (trails->by_track, drop_old_points, &oldest);
  for (guint i = 0; length_seconds > 0 && i < objects->len; i++) {
    const DetObject *object = &g_array_index (objects, DetObject, i);
    DetPoint foot = det_box_foot (&object->box, results->orientation);
    Trail *trail;

    if (object->track == DET_NONE)
      continue;
    trail = g_hash_table_lookup (trails->by_track, &object->track);
    if (!trail) {
      trail = g_new0 (Trail, 1);
      trail->track = object->track;
      g_hash_table_add (trails->by_track, trail);
    } else if (seconds - trail->points[0].seconds <
        length_seconds / MAX_POINTS) {
      continue;
    }
    memmove (&trail->points[1], &trail->points[0],
        sizeof trail->points - sizeof trail->points[0]);
    trail->points[0].place =
        (DetPoint){ foot.x / size.width, foot.y / size.height };
    trail->points[0].seconds = seconds;
    trail->n_points = MIN (trail->n_points + 1, MAX_POINTS);
  }
}

void
det_trails_draw (DetTrails *trails, DetDrawing *drawing,
    const DetObject *object, DetColor color)
{
  const Trail *trail = g_hash_table_lookup (trails->by_track, &object->track);
  gdouble thickness = det_line_thickness (drawing) / 2.0 + 1;
  DetPoint from = det_box_foot (&object->box, drawing->orientation);

  for (gint i = 0; trail && i < trail->n_points; i++) {
    DetPoint to = { trail->points[i].place.x * drawing->width,
      trail->points[i].place.y * drawing->height };

    color.alpha = 255 - 160 * i / MAX_POINTS;
    det_drawing_line (drawing, from.x, from.y, to.x, to.y, thickness, color);
    from = to;
  }
}
