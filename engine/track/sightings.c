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
compare_to_place (const DetSighting *sighting, GQuark group, gdouble x)
{
  return sighting->group != group ? COMPARE (sighting->group, group)
                                  : COMPARE (sighting->pose.centre[0], x);
}

static gint
compare_places (gconstpointer first, gconstpointer second)
{
  const DetSighting *other = second;

  return compare_to_place (first, other->group, other->pose.centre[0]);
}

gboolean
det_sightings_collect (
    GArray *sightings, const GArray *objects, guint max_count)
{
  gboolean all_fit;

  g_array_set_size (sightings, 0);
  for (guint i = 0; i < objects->len; i++) {
    const DetObject *object = &g_array_index (objects, DetObject, i);

    if (object->box.width > 0 && object->box.height > 0) {
      DetSighting sighting = { i, det_lookalikes_group_of (object), object->box,
        det_pose_from_box (&object->box), object->confidence,
        .original = DET_NONE };

      g_array_append_val (sightings, sighting);
    }
  }
  all_fit = sightings->len <= max_count;
  if (!all_fit) {
    g_array_sort (sightings, most_confident_first);
    g_array_set_size (sightings, max_count);
  }
  g_array_sort (sightings, compare_places);
  return all_fit;
}

static guint
count_before (const GArray *sightings, GQuark group, gdouble x)
{
  guint low = 0, high = sightings->len;

  while (low < high) {
    guint middle = (low + high) / 2;

    if (compare_to_place (
            &g_array_index (sightings, DetSighting, middle), group, x) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

DetSightingSpan
det_sightings_near (
    const GArray *sightings, GQuark group, gdouble x, gdouble reach)
{
  DetSighting *all = (DetSighting *) sightings->data;

  if (sightings->len == 0)
    return (DetSightingSpan){ NULL, NULL };
  return (DetSightingSpan){ all + count_before (sightings, group, x - reach),
    all + count_before (sightings, group, nextafter (x + reach, INFINITY)) };
}

void
det_sightings_mark_duplicates (
    GArray *sightings, gdouble max_overlap, GPtrArray *scratch)
{
  DetSighting *all = (DetSighting *) sightings->data;

  g_ptr_array_set_size (scratch, 0);
  for (guint i = 0; i < sightings->len; i++)
    g_ptr_array_add (scratch, &all[i]);
  g_ptr_array_sort (scratch, most_confident_pointer_first);

  for (guint i = 0; i < scratch->len; i++) {
    const DetSighting *best = g_ptr_array_index (scratch, i);
    DetSightingSpan near;

    if (best->original != DET_NONE)
      continue;
    /* A box whose centre is farther away is too wide to overlap so much. */
    near = det_sightings_near (sightings, best->group, best->pose.centre[0],
        best->box.width / (2 * max_overlap));
    for (DetSighting *other = near.begin; other != near.end; other++) {
      gdouble overlap;

      if (other == best || other->original != DET_NONE)
        continue;
      overlap = det_box_overlap (&best->box, &other->box);
      if (overlap > max_overlap)
        other->original = best - all;
      else if (other->confidence < best->confidence)
        other->rivalry = fmax (other->rivalry, overlap);
    }
  }
}
