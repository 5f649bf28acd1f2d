#include "engine/track/sightings.h"

#include <math.h>

#include "engine/track/lookalikes.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static gdouble
area_of (const DetBox *box)
{
  return (gdouble) box->width * box->height;
}

static gdouble
shared_area (const DetBox *a, const DetBox *b)
{
  gint width = MIN (a->x + a->width, b->x + b->width) - MAX (a->x, b->x);
  gint height = MIN (a->y + a->height, b->y + b->height) - MAX (a->y, b->y);

  return width > 0 && height > 0 ? (gdouble) width * height : 0;
}

gdouble
det_box_overlap (const DetBox *a, const DetBox *b)
{
  gdouble shared = shared_area (a, b);

  return shared / (area_of (a) + area_of (b) - shared);
}

gdouble
det_box_covered (const DetBox *box, const DetBox *cover)
{
  return shared_area (box, cover) / area_of (box);
}

static gint
most_confident_first (gconstpointer first, gconstpointer second)
{
  const DetSighting *a = first, *b = second;

  return COMPARE (b->confidence, a->confidence);
}

static gint
most_confident_pointer_first (gconstpointer first, gconstpointer second)
{
  return most_confident_first (
      *(DetSighting *const *) first, *(DetSighting *const *) second);
}

static gint
compare_places (gconstpointer first, gconstpointer second)
{
  const DetSighting *a = first, *b = second;

  return a->group != b->group ? COMPARE (a->group, b->group)
                              : COMPARE (a->column, b->column);
}

DetSightings *
det_sightings_new (void)
{
  DetSightings *self = g_new (DetSightings, 1);

  self->all = g_array_new (FALSE, FALSE, sizeof (DetSighting));
  self->tree = det_box_tree_new ();
  self->near = g_ptr_array_new ();
  self->by_confidence = g_ptr_array_new ();
  return self;
}

void
det_sightings_free (DetSightings *self)
{
  g_array_unref (self->all);
  det_box_tree_free (self->tree);
  g_ptr_array_unref (self->near);
  g_ptr_array_unref (self->by_confidence);
  g_free (self);
}

static gdouble
column_of (const DetSightings *self, const DetPose *pose)
{
  DetPoint centre = { pose->centre[0], pose->centre[1] };

  return det_point_to_upright (centre, self->orientation, (DetSize){ 0, 0 }).x;
}

gboolean
det_sightings_collect (
    DetSightings *self, const DetResults *results, guint max_count)
{
  const GArray *objects = results->objects;
  GArray *sightings = self->all;
  gboolean all_fit;

  self->orientation = results->orientation;
  g_array_set_size (sightings, 0);
  for (guint i = 0; i < objects->len; i++) {
    const DetObject *object = &g_array_index (objects, DetObject, i);

    if (object->box.width > 0 && object->box.height > 0) {
      DetSighting sighting = { i, det_lookalikes_group_of (object), object->box,
        det_pose_from_box (&object->box), .confidence = object->confidence,
        .original = DET_NONE };

      sighting.column = column_of (self, &sighting.pose);
      g_array_append_val (sightings, sighting);
    }
  }
  all_fit = sightings->len <= max_count;
  if (!all_fit) {
    g_array_sort (sightings, most_confident_first);
    g_array_set_size (sightings, max_count);
  }
  g_array_sort (sightings, compare_places);
  det_box_tree_clear (self->tree);
  for (guint i = 0; i < sightings->len; i++)
    det_box_tree_add (self->tree, DET_SIGHTING (self, i)->box, i);
  return all_fit;
}

DetSighting **
det_sightings_near (DetSightings *self, GQuark group, DetBox area,
    const DetPose *pose, gdouble reach)
{
  gdouble column = column_of (self, pose);
  const GArray *found = det_box_tree_search (self->tree, area);

  g_ptr_array_set_size (self->near, 0);
  for (guint i = 0; i < found->len; i++) {
    DetSighting *sighting =
        DET_SIGHTING (self, g_array_index (found, guint, i));

    if (sighting->group == group && fabs (sighting->column - column) <= reach)
      g_ptr_array_add (self->near, sighting);
  }
  g_ptr_array_add (self->near, NULL);
  return (DetSighting **) self->near->pdata;
}

gint
det_sightings_width_of (const DetSightings *self, const DetBox *box)
{
  return self->orientation & DET_TRANSPOSE ? box->height : box->width;
}

void
det_sightings_mark_duplicates (DetSightings *self, gdouble max_overlap)
{
  GPtrArray *order = self->by_confidence;

  g_ptr_array_set_size (order, 0);
  for (guint i = 0; i < self->all->len; i++)
    g_ptr_array_add (order, DET_SIGHTING (self, i));
  g_ptr_array_sort (order, most_confident_pointer_first);

  for (guint i = 0; i < order->len; i++) {
    const DetSighting *best = g_ptr_array_index (order, i);

    if (best->original != DET_NONE)
      continue;
    /* A box whose centre is farther away is too wide to overlap so much. */
    for (DetSighting **near =
             det_sightings_near (self, best->group, best->box, &best->pose,
                 det_sightings_width_of (self, &best->box) / (2 * max_overlap));
         *near; near++) {
      DetSighting *other = *near;
      gdouble overlap;

      if (other == best || other->original != DET_NONE)
        continue;
      overlap = det_box_overlap (&best->box, &other->box);
      if (overlap > max_overlap)
        other->original = best - DET_SIGHTING (self, 0);
      else if (other->confidence < best->confidence)
        other->rivalry = fmax (other->rivalry, overlap);
    }
  }
}
