#include "engine/window/area-groups.h"

#include "engine/base/arrays.h"
#include "engine/window/hits.h"

struct DetAreaGrouper {
  DetPrecision precision;
  DetGrouper *grouper;
  GArray *sorted, *spare; /* DetHit */
  GArray *groups; /* of one area */

  /* What the last call took, and gave. */
  guint64 serial;
  guint min_neighbors;
  GArray *hits, *found;
};

DetAreaGrouper *
det_area_grouper_new (DetPrecision precision)
{
  DetAreaGrouper *self = g_new0 (DetAreaGrouper, 1);

  self->precision = precision;
  self->grouper = det_grouper_new (precision);
  self->sorted = g_array_new (FALSE, FALSE, sizeof (DetHit));
  self->spare = g_array_new (FALSE, FALSE, sizeof (DetHit));
  self->groups = g_array_new (FALSE, FALSE, sizeof (DetGroup));
  self->hits = g_array_new (FALSE, FALSE, sizeof (DetHit));
  self->found = g_array_new (FALSE, FALSE, sizeof (DetAreaGroup));
  return self;
}

void
det_area_grouper_free (DetAreaGrouper *self)
{
  det_grouper_free (self->grouper);
  g_array_unref (self->sorted);
  g_array_unref (self->spare);
  g_array_unref (self->groups);
  g_array_unref (self->hits);
  g_array_unref (self->found);
  g_free (self);
}

static void
group_area (DetAreaGrouper *self, const DetLevel *levels, const DetHit *hits,
    guint n_hits)
{
  const DetLevel *level = &levels[hits[0].level];

  g_array_set_size (self->groups, n_hits);
  for (guint i = 0; i < n_hits; i++)
    g_array_index (self->groups, DetGroup, i) = (DetGroup){
      det_hit_box (&hits[i], &levels[hits[i].level], self->precision),
      hits[i].score, 1
    };
  det_grouper_run (self->grouper, self->groups, self->min_neighbors);

  for (guint i = 0; i < self->groups->len; i++) {
    DetAreaGroup found = { g_array_index (self->groups, DetGroup, i),
      level->area };

    found.group.box.x += level->source.x;
    found.group.box.y += level->source.y;
    g_array_append_val (self->found, found);
  }
}

const GArray *
det_area_grouper_run (DetAreaGrouper *self, const DetPlan *plan,
    guint min_neighbors, GArray *hits)
{
  if (self->serial == plan->serial && self->min_neighbors == min_neighbors &&
      det_array_equal (self->hits, hits))
    return self->found;

  self->serial = plan->serial;
  self->min_neighbors = min_neighbors;
  det_array_assign (self->hits, hits);
  det_array_assign (self->sorted, hits);
  det_hits_sort (self->sorted, self->spare);

  const DetLevel *levels = (const DetLevel *) plan->levels->data;
  const DetHit *sorted = (const DetHit *) self->sorted->data;

  g_array_set_size (self->found, 0);
  for (guint first = 0, end = 0; first < hits->len; first = end) {
    guint area = levels[sorted[first].level].area;

    while (end < hits->len && levels[sorted[end].level].area == area)
      end++;
    group_area (self, levels, sorted + first, end - first);
  }
  return self->found;
}
