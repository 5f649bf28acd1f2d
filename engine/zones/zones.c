#include "engine/zones/zones.h"

#include <math.h>

#include "engine/zones/passage.h"

/* Keeps a box at the frame's edge within a shape that reaches that edge. */
#define INSET 1e-6
/* How far a prediction is followed when a track ends, in sizes of its box. */
#define GUESS_REACH 0.5
/* In seconds: allows for rounding in a sum of frame periods. */
#define TIME_ROUNDING 1e-4

const DetZonesSettings det_zones_defaults = { .margin = 0.25, .timeout = 5 };

typedef struct {
  const DetShape *shape;
  GQuark name;
  DetCount *count;
  guint occupancy;
} Counter;

/* One track at one counter. */
typedef struct {
  gboolean wanted; /* by its label */
  DetPassage passage;
  gdouble entered;
  gboolean loitered;
} Visit;

typedef struct {
  gint64 track;
  GQuark label;
  gboolean placed;
  DetPoint place; /* where it was last seen */
  gboolean guessed;
  DetMovement guess; /* from there to a predicted place nearby */
  gdouble last_listed;
  Visit *visits; /* one for each counter */
  GList link;
} Visitor;

struct DetZones {
  DetTally *tally;
  GArray *shapes;
  Counter *counters;
  guint n_counters;
  GHashTable *visitors; /* by track */
  GQueue by_age; /* the same, the longest unlisted first */
  GArray *events;
  gdouble now;
};

static void
free_visitor (gpointer visitor)
{
  g_free (((Visitor *) visitor)->visits);
  g_free (visitor);
}

DetZones *
det_zones_new (DetTally *tally)
{
  DetZones *zones = g_new0 (DetZones, 1);

  zones->tally = tally;
  zones->visitors =
      g_hash_table_new_full (g_int64_hash, g_int64_equal, NULL, free_visitor);
  zones->events = g_array_new (FALSE, FALSE, sizeof (DetEvent));
  return zones;
}

void
det_zones_free (DetZones *zones)
{
  det_tally_free (zones->tally);
  g_clear_pointer (&zones->shapes, g_array_unref);
  g_free (zones->counters);
  g_hash_table_unref (zones->visitors);
  g_array_unref (zones->events);
  g_free (zones);
}

static void
announce (DetZones *zones, DetEventType type, const Counter *counter,
    const Visitor *visitor, const gchar *direction)
{
  DetEvent event = { type, .name = counter->name,
    .direction = g_quark_from_static_string (direction),
    .label = visitor->label, .track = visitor->track };

  g_array_append_val (zones->events, event);
}

static void
count (DetZones *zones, Visitor *visitor, guint index, DetPassageChange change)
{
  Counter *counter = &zones->counters[index];
  gboolean in = change == DET_PASSAGE_IN;

  if (change == DET_PASSAGE_NOTHING)
    return;
  *(in ? &counter->count->in : &counter->count->out) += 1;
  if (counter->shape->is_line) {
    announce (zones, DET_EVENT_LINE_CROSS, counter, visitor, in ? "in" : "out");
    return;
  }
  counter->occupancy += in ? 1 : -1;
  visitor->visits[index].entered = zones->now;
  visitor->visits[index].loitered = FALSE;
  announce (zones, in ? DET_EVENT_ZONE_ENTER : DET_EVENT_ZONE_LEAVE, counter,
      visitor, NULL);
}

static void
end_visit (DetZones *zones, Visitor *visitor, guint index)
{
  count (zones, visitor, index,
      det_passage_end (
          &visitor->visits[index].passage, zones->counters[index].shape));
}

static void
take_step (
    DetZones *zones, Visitor *visitor, guint index, const DetMovement *step)
{
  Visit *visit = &visitor->visits[index];

  if (visit->wanted)
    count (zones, visitor, index,
        det_passage_step (&visit->passage, zones->counters[index].shape, step));
}

/* An object that was lost as it reached a line, behind a post or in a doorway,
 * has crossed it. */
static void
dismiss (DetZones *zones, Visitor *visitor)
{
  for (guint i = 0; i < zones->n_counters; i++) {
    if (visitor->guessed && zones->counters[i].shape->is_line)
      take_step (zones, visitor, i, &visitor->guess);
    end_visit (zones, visitor, i);
  }
  g_queue_unlink (&zones->by_age, &visitor->link);
  g_hash_table_remove (zones->visitors, &visitor->track);
}

static Visit *
new_visits (const Counter *counters, guint n_counters, GQuark label)
{
  Visit *visits = g_new0 (Visit, n_counters);

  for (guint i = 0; i < n_counters; i++)
    visits[i].wanted = det_shape_takes_label (counters[i].shape, label);
  return visits;
}

/* If a line has moved, forget which side each object was on. */
static gboolean
succeeds (const Counter *heir, const Counter *old)
{
  return heir->count == old->count &&
      (!heir->shape->is_line ||
          memcmp (heir->shape->points->data, old->shape->points->data,
              2 * sizeof (DetPoint)) == 0);
}

static void
move_visits (DetZones *zones, Visitor *visitor, Counter *heirs, guint n_heirs)
{
  Visit *visits = new_visits (heirs, n_heirs, visitor->label);

  for (guint i = 0; i < zones->n_counters; i++) {
    guint heir = 0;

    while (heir < n_heirs && !succeeds (&heirs[heir], &zones->counters[i]))
      heir++;
    if (heir < n_heirs && visits[heir].wanted && visitor->visits[i].wanted) {
      visits[heir] = visitor->visits[i];
      if (!heirs[heir].shape->is_line)
        heirs[heir].occupancy += visits[heir].passage.side;
    } else {
      end_visit (zones, visitor, i);
    }
  }
  g_free (visitor->visits);
  visitor->visits = visits;
}

void
det_zones_set_shapes (DetZones *zones, GArray *shapes)
{
  Counter *counters = g_new (Counter, shapes->len);

  for (guint i = 0; i < shapes->len; i++) {
    const DetShape *shape = &g_array_index (shapes, DetShape, i);

    counters[i] = (Counter){ shape, g_quark_from_string (shape->name),
      det_tally_get (zones->tally, shape->is_line, shape->name), 0 };
  }
  for (GList *link = zones->by_age.head; link; link = link->next)
    move_visits (zones, link->data, counters, shapes->len);

  g_clear_pointer (&zones->shapes, g_array_unref);
  g_free (zones->counters);
  zones->shapes = shapes;
  zones->counters = counters;
  zones->n_counters = shapes->len;
}

/* The tracker may change its mind about a network's object. It leaves the zones
 * that do not take its new label, and is new to the shapes that now do. */
static void
relabel (DetZones *zones, Visitor *visitor, GQuark label)
{
  for (guint i = 0; i < zones->n_counters; i++) {
    const DetShape *shape = zones->counters[i].shape;
    gboolean wanted = det_shape_takes_label (shape, label);

    if (wanted == visitor->visits[i].wanted)
      continue;
    if (!shape->is_line)
      end_visit (zones, visitor, i);
    visitor->visits[i] = (Visit){ .wanted = wanted };
  }
  visitor->label = label;
}

static Visitor *
greet (DetZones *zones, const DetObject *object)
{
  Visitor *visitor = g_hash_table_lookup (zones->visitors, &object->track);

  if (visitor) {
    g_queue_unlink (&zones->by_age, &visitor->link);
    if (object->neural && object->label != visitor->label)
      relabel (zones, visitor, object->label);
  } else {
    visitor = g_new0 (Visitor, 1);
    visitor->track = object->track;
    visitor->label = object->label;
    visitor->visits =
        new_visits (zones->counters, zones->n_counters, object->label);
    visitor->link.data = visitor;
    g_hash_table_insert (zones->visitors, &visitor->track, visitor);
  }
  visitor->last_listed = zones->now;
  g_queue_push_tail_link (&zones->by_age, &visitor->link);
  return visitor;
}

static void
check_loitering (DetZones *zones, Visitor *visitor, guint index)
{
  const Counter *counter = &zones->counters[index];
  gdouble limit = counter->shape->loiter_seconds;
  Visit *visit = &visitor->visits[index];

  if (limit > 0 && visit->passage.side && !visit->loitered &&
      zones->now - visit->entered >= limit - TIME_ROUNDING) {
    visit->loitered = TRUE;
    announce (zones, DET_EVENT_LOITER, counter, visitor, NULL);
  }
}

static DetPoint
foot_of (const DetBox *box, DetOrientation orientation, DetSize frame)
{
  DetPoint foot = det_box_foot (box, orientation);
  gdouble x = foot.x / frame.width, y = foot.y / frame.height;

  return (DetPoint){ CLAMP (x, INSET, 1 - INSET), CLAMP (y, INSET, 1 - INSET) };
}

static void
move (DetZones *zones, Visitor *visitor, const DetObject *object,
    DetOrientation orientation, DetSize frame, gdouble margin)
{
  gdouble size = sqrt ((gdouble) object->box.width * object->box.height);
  DetPoint place = foot_of (&object->box, orientation, frame);
  DetMovement step = { visitor->placed ? visitor->place : place, place, frame,
    margin * size };

  /* While its track lives, the object may yet turn up elsewhere. */
  if (object->predicted) {
    if (hypot ((place.x - step.from.x) * frame.width,
            (place.y - step.from.y) * frame.height) <= GUESS_REACH * size) {
      visitor->guessed = visitor->placed;
      visitor->guess = step;
    }
    return;
  }

  visitor->placed = TRUE;
  visitor->place = place;
  visitor->guessed = FALSE;
  for (guint i = 0; i < zones->n_counters; i++) {
    take_step (zones, visitor, i, &step);
    check_loitering (zones, visitor, i);
  }
}

static void
dismiss_ended (DetZones *zones, const GArray *events)
{
  for (guint i = 0; i < events->len; i++) {
    const DetEvent *event = &g_array_index (events, DetEvent, i);
    Visitor *visitor = g_hash_table_lookup (zones->visitors, &event->track);

    if (visitor && event->type == DET_EVENT_TRACK_END)
      dismiss (zones, visitor);
  }
}

void
det_zones_update (DetZones *zones, const DetZonesSettings *settings,
    DetSize frame, gdouble seconds, const DetResults *results)
{
  Visitor *visitor;

  zones->now += seconds;
  dismiss_ended (zones, results->events);
  for (guint i = 0; i < results->objects->len; i++) {
    const DetObject *object = &g_array_index (results->objects, DetObject, i);

    if (object->track != DET_NONE)
      move (zones, greet (zones, object), object, results->orientation, frame,
          settings->margin);
  }
  while ((visitor = g_queue_peek_head (&zones->by_age)) &&
      zones->now - visitor->last_listed > settings->timeout)
    dismiss (zones, visitor);
}

void
det_zones_end_all (DetZones *zones)
{
  Visitor *visitor;

  while ((visitor = g_queue_peek_head (&zones->by_age)))
    dismiss (zones, visitor);
}

void
det_zones_take_events (DetZones *zones, GArray *events)
{
  g_array_append_vals (events, zones->events->data, zones->events->len);
  g_array_set_size (zones->events, 0);
}

void
det_zones_get_status (const DetZones *zones, GArray *status)
{
  g_array_set_size (status, zones->n_counters);
  for (guint i = 0; i < zones->n_counters; i++) {
    const Counter *counter = &zones->counters[i];
    const GArray *points = counter->shape->points;

    g_array_index (status, DetZoneStatus, i) = (DetZoneStatus){ counter->name,
      counter->shape->is_line, (const DetPoint *) points->data, points->len,
      counter->count->in, counter->count->out, counter->occupancy };
  }
}

DetTally *
det_zones_get_tally (DetZones *zones)
{
  return zones->tally;
}
