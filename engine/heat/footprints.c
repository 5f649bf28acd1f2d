#include "engine/heat/footprints.h"

#include <math.h>

/* For how long a track that is missing may still come back. */
#define MEMORY_SECONDS 3.0

typedef struct {
  gint64 track;
  DetPoint place;
  gdouble age; /* seconds */
  gboolean deposited;
} Footprint;

struct DetFootprints {
  DetSize grid;
  GArray *last; /* Footprint, in the order of their tracks */
  GArray *particles; /* DetParticle */
};

static gint32
to_steps (gdouble fraction, gint nodes)
{
  return (gint32) lround (CLAMP (fraction, 0, 1) * nodes * DET_HEAT_STEPS);
}

static gint64
to_momentum (gdouble mass, gdouble speed)
{
  return llround (
      mass * CLAMP (speed, -DET_HEAT_MAX_SPEED, DET_HEAT_MAX_SPEED));
}

DetParticle
det_particle_make (
    DetSize grid, DetPoint place, gdouble seconds, DetPoint velocity)
{
  gdouble mass = CLAMP (seconds, 0, DET_HEAT_MAX_SECONDS) * DET_HEAT_UNIT;

  return (DetParticle){
    .x = to_steps (place.x, grid.width),
    .y = to_steps (place.y, grid.height),
    .amounts = {
      [DET_HEAT_MASS] = llround (mass),
      [DET_HEAT_MOMENTUM_X] = to_momentum (mass, velocity.x),
      [DET_HEAT_MOMENTUM_Y] = to_momentum (mass, velocity.y),
    },
  };
}

DetFootprints *
det_footprints_new (DetSize grid)
{
  DetFootprints *self = g_new (DetFootprints, 1);

  self->grid = grid;
  self->last = g_array_new (FALSE, FALSE, sizeof (Footprint));
  self->particles = g_array_new (FALSE, FALSE, sizeof (DetParticle));
  return self;
}

void
det_footprints_free (DetFootprints *self)
{
  g_array_unref (self->last);
  g_array_unref (self->particles);
  g_free (self);
}

void
det_footprints_forget (DetFootprints *self)
{
  g_array_set_size (self->last, 0);
}

/* Where @track is in `last`, or where it belongs. */
static guint
locate (const DetFootprints *self, gint64 track)
{
  guint low = 0, high = self->last->len;

  while (low < high) {
    guint middle = (low + high) / 2;

    if (g_array_index (self->last, Footprint, middle).track < track)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static void
deposit (
    DetFootprints *self, DetPoint place, gdouble seconds, DetPoint velocity)
{
  DetParticle particle =
      det_particle_make (self->grid, place, seconds, velocity);

  g_array_append_val (self->particles, particle);
}

static void
follow (DetFootprints *self, gint64 track, DetPoint place, gdouble seconds)
{
  Footprint print = { .track = track, .place = place };
  guint index = locate (self, track);

  if (index == self->last->len ||
      g_array_index (self->last, Footprint, index).track != track) {
    g_array_insert_val (self->last, index, print);
    return;
  }

  Footprint *last = &g_array_index (self->last, Footprint, index);
  if (last->age == 0)
    return;

  DetPoint velocity = { (place.x - last->place.x) / last->age,
    (place.y - last->place.y) / last->age };
  if (!last->deposited)
    deposit (self, last->place, seconds, velocity);
  deposit (self, place, seconds, velocity);
  print.deposited = TRUE;
  *last = print;
}

static void
grow_older (DetFootprints *self, gdouble seconds)
{
  guint kept = 0;

  for (guint i = 0; i < self->last->len; i++) {
    Footprint print = g_array_index (self->last, Footprint, i);

    if (print.age > MEMORY_SECONDS)
      continue;
    print.age += seconds;
    g_array_index (self->last, Footprint, kept++) = print;
  }
  g_array_set_size (self->last, kept);
}

const GArray *
det_footprints_follow (DetFootprints *self, const GArray *objects,
    DetSize frame, DetOrientation turn, gdouble seconds)
{
  g_array_set_size (self->particles, 0);
  /* No footprint would ever expire in a stream whose time stands still. */
  if (seconds <= 0)
    return self->particles;

  grow_older (self, seconds);
  for (guint i = 0; i < objects->len; i++) {
    const DetObject *object = &g_array_index (objects, DetObject, i);
    DetPoint foot = det_box_foot (&object->box, turn);

    if (object->track != DET_NONE)
      follow (self, object->track,
          (DetPoint){ foot.x / frame.width, foot.y / frame.height }, seconds);
  }
  return self->particles;
}
