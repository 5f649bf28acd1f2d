#include "engine/draw/leads.h"

#include <math.h>

#include "engine/draw/follower.h"

/* An object's first boxes, over this long, tell which way it came. */
#define HEADING_SECONDS 0.4
/* One that is found again this soon, and within this many of its sizes, has
 * been hidden up to its last detection already. */
#define RETURN_SECONDS 0.5
#define RETURN_DISTANCE 0.5
#define MAX_ENTRANCES (4 * DET_MAX_FOLLOWED)

/* A detection of an object that had none in the frame before. */
typedef struct {
  DetPlace place;
  gdouble since; /* the time of its last detection, or -INFINITY */
} Entrance;

struct DetLeads {
  DetFollower follower; /* each mark is the number of an entrance */
  GArray *entrances; /* Entrance, by time */
  guint64 first; /* the number of the first of those */
  gdouble last_scan, last_overflow; /* in seconds */
};

DetLeads *
det_leads_new (void)
{
  DetLeads *leads = g_new0 (DetLeads, 1);

  det_follower_init (&leads->follower);
  leads->entrances = g_array_new (FALSE, FALSE, sizeof (Entrance));
  det_leads_forget (leads);
  return leads;
}

void
det_leads_free (DetLeads *leads)
{
  det_follower_clear (&leads->follower);
  g_array_unref (leads->entrances);
  g_free (leads);
}

void
det_leads_forget (DetLeads *leads)
{
  g_array_set_size (leads->follower.followed, 0);
  g_array_set_size (leads->entrances, 0);
  leads->last_scan = leads->last_overflow = -INFINITY;
}

static void
forget_departed (DetLeads *leads, gdouble seconds)
{
  GArray *followed = leads->follower.followed;

  for (guint i = followed->len; i-- > 0;) {
    gdouble seen = g_array_index (followed, DetFollowed, i).place.seconds;

    if (seen < leads->last_scan && seconds - seen > RETURN_SECONDS)
      g_array_remove_index_fast (followed, i);
  }
}

/* After a miss, a box further away may well be another object's. */
static gboolean
is_same_object (const DetLeads *leads, const DetPlace *old, const DetPlace *now)
{
  return old->seconds >= leads->last_scan ||
      hypot ((now->x.center - old->x.center) / old->x.size,
          (now->y.center - old->y.center) / old->y.size) < RETURN_DISTANCE;
}

static void
update_heading (DetLeads *leads, guint64 number, const DetPlace *now)
{
  if (number < leads->first)
    return;

  DetPlace *first =
      &g_array_index (leads->entrances, Entrance, number - leads->first).place;
  gdouble age = now->seconds - first->seconds;

  if (age <= HEADING_SECONDS ||
      (first->x.velocity == 0 && first->y.velocity == 0)) {
    first->x.velocity = (now->x.center - first->x.center) / age;
    first->y.velocity = (now->y.center - first->y.center) / age;
  }
}

/* Returns FALSE if there is no room. */
static gboolean
follow (DetLeads *leads, const DetPlace *place, gboolean scanned)
{
  DetFollower *follower = &leads->follower;
  DetFollowed *object = det_follower_match (follower, place);

  if (!object)
    return FALSE;

  const DetFollowed old = *object;

  if (!det_follower_move (follower, object, place, scanned))
    return TRUE;
  if (old.frame) {
    update_heading (leads, old.mark, place);
    if (old.frame == follower->frame - 1)
      return TRUE;
  }
  if (leads->entrances->len == MAX_ENTRANCES) {
    object->frame = 0;
    return FALSE;
  }

  gboolean returns = old.frame && is_same_object (leads, &old.place, place);
  Entrance entrance = { object->place,
    returns ? old.place.seconds : -INFINITY };

  object->mark = leads->first + leads->entrances->len;
  g_array_append_val (leads->entrances, entrance);
  return TRUE;
}

void
det_leads_preview (DetLeads *leads, const DetPrivacySettings *settings,
    const DetResults *results, DetSize frame, gdouble seconds)
{
  forget_departed (leads, seconds);
  det_follower_begin_frame (&leads->follower, seconds);
  for (guint i = 0; i < results->objects->len; i++) {
    const DetObject *object = &g_array_index (results->objects, DetObject, i);
    GQuark label = det_privacy_choose_label (settings, object);

    if (!label || object->predicted)
      continue;

    DetPlace place = det_place_of (label, object->box, frame, seconds);

    if (!follow (leads, &place, results->scanned))
      leads->last_overflow = seconds;
  }
  if (results->scanned)
    leads->last_scan = seconds;
}

gboolean
det_leads_hide (const DetLeads *leads, const DetPrivacySettings *settings,
    gdouble seconds, DetDrawing *drawing)
{
  for (guint i = 0; i < leads->entrances->len; i++) {
    const Entrance *entrance = &g_array_index (leads->entrances, Entrance, i);
    const DetPlace *place = &entrance->place;

    if (entrance->since < seconds && seconds < place->seconds)
      det_drawing_obscure (drawing,
          det_place_cover (place, settings->margin, seconds - place->seconds,
              FALSE, (DetSize){ drawing->width, drawing->height }),
          settings->style);
  }
  return seconds >= leads->last_overflow;
}

gboolean
det_leads_reach_a_scan (const DetLeads *leads, gdouble seconds)
{
  return leads->last_scan > seconds;
}

void
det_leads_pass (DetLeads *leads, gdouble seconds)
{
  GArray *all = leads->entrances;
  guint n_past = 0;

  while (n_past < all->len &&
      g_array_index (all, Entrance, n_past).place.seconds <= seconds)
    n_past++;
  g_array_remove_range (all, 0, n_past);
  leads->first += n_past;
}
