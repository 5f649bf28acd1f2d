#include "engine/track/clutter.h"

/* A spot is clutter once it has had so many boxes, over these seconds. */
#define LEAST_BOXES 4
static const gdouble LEAST_SECONDS = 2;
/* It is then remembered for these seconds without one, else for the above. */
static const gdouble MEMORY_SECONDS = 60;

/* The overlap with which a box adds to a spot, and with which it may be due to
 * one. */
static const gdouble SAME_OVERLAP = 0.5;
static const gdouble SUSPECT_OVERLAP = 0.3;

#define MAX_SPOTS 8192

typedef struct {
  GQuark group;
  DetBox box;
  guint n_boxes; /* up to LEAST_BOXES */
  gdouble watched; /* seconds from its first box to its last */
  gdouble unseen; /* seconds since */
} Spot;

struct DetClutter {
  GArray *spots;
  DetBoxTree *tree; /* of those from earlier frames */
};

#define SPOT(clutter, i) (&g_array_index ((clutter)->spots, Spot, i))

DetClutter *
det_clutter_new (void)
{
  DetClutter *clutter = g_new (DetClutter, 1);

  clutter->spots = g_array_new (FALSE, FALSE, sizeof (Spot));
  clutter->tree = det_box_tree_new ();
  return clutter;
}

void
det_clutter_free (DetClutter *clutter)
{
  g_array_unref (clutter->spots);
  det_box_tree_free (clutter->tree);
  g_free (clutter);
}

void
det_clutter_forget (DetClutter *clutter)
{
  g_array_set_size (clutter->spots, 0);
  det_box_tree_clear (clutter->tree);
}

static gboolean
is_clutter (const Spot *spot)
{
  return spot->n_boxes == LEAST_BOXES && spot->watched >= LEAST_SECONDS;
}

void
det_clutter_advance (DetClutter *clutter, gdouble seconds)
{
  guint n_kept = 0;

  det_box_tree_clear (clutter->tree);
  for (guint i = 0; i < clutter->spots->len; i++) {
    Spot spot = *SPOT (clutter, i);

    /* Before the step is added, so that no frame rate is too low. */
    if (spot.unseen > (is_clutter (&spot) ? MEMORY_SECONDS : LEAST_SECONDS))
      continue;
    spot.unseen += seconds;
    det_box_tree_add (clutter->tree, spot.box, n_kept);
    *SPOT (clutter, n_kept++) = spot;
  }
  g_array_set_size (clutter->spots, n_kept);
}

void
det_clutter_note (DetClutter *clutter, const DetSighting *sighting)
{
  const GArray *found = det_box_tree_search (clutter->tree, sighting->box);
  Spot new_spot = { sighting->group, sighting->box, 1, 0, 0 };
  gboolean is_known = FALSE;

  for (guint i = 0; i < found->len; i++) {
    Spot *spot = SPOT (clutter, g_array_index (found, guint, i));

    if (spot->group != sighting->group ||
        det_box_overlap (&spot->box, &sighting->box) < SAME_OVERLAP)
      continue;
    is_known = TRUE;
    spot->n_boxes = MIN (spot->n_boxes + 1, LEAST_BOXES);
    spot->watched += spot->unseen;
    spot->unseen = 0;
  }
  if (!is_known && clutter->spots->len < MAX_SPOTS)
    g_array_append_val (clutter->spots, new_spot);
}

gboolean
det_clutter_is_at (DetClutter *clutter, GQuark group, DetBox box)
{
  const GArray *found = det_box_tree_search (clutter->tree, box);

  for (guint i = 0; i < found->len; i++) {
    const Spot *spot = SPOT (clutter, g_array_index (found, guint, i));

    if (spot->group == group && is_clutter (spot) &&
        det_box_overlap (&spot->box, &box) >= SUSPECT_OVERLAP)
      return TRUE;
  }
  return FALSE;
}
