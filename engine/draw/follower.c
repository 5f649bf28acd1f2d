#include "engine/draw/follower.h"

#include <math.h>

#include "engine/base/box.h"

/* A missed object's cover grows on each side, in fractions of its size. */
#define FIRST_GROWTH 0.1
#define GROWTH_PER_SECOND 0.5
#define MAX_GROWTH 0.4
/* It also stretches along the motion, by at most this many sizes. */
#define MAX_SWEEP 3.0
/* A box continues an earlier one that is this near and this alike in size. */
#define MAX_MATCH_DISTANCE 0.75
#define MAX_MATCH_RATIO 1.5

#define MAX_GRID_SIDE 256
/* In a pile of boxes. One that finds no match only adds a cover. */
#define MAX_CANDIDATES 256

/* In the list of the objects that a box in one cell of the grid may continue.
 */
typedef struct {
  guint index;
  gint next; /* or DET_NONE */
} GridLink;

#define FOLLOWED(self, i) (&g_array_index ((self)->followed, DetFollowed, i))

static DetPlaceAxis
make_extent (gint start, gint length, gdouble n_pixels)
{
  return (
      DetPlaceAxis){ (start + length / 2.0) / n_pixels, length / n_pixels, 0 };
}

DetPlace
det_place_of (GQuark label, DetBox box, DetSize frame, gdouble seconds)
{
  return (DetPlace){ label, make_extent (box.x, box.width, frame.width),
    make_extent (box.y, box.height, frame.height), seconds };
}

static gdouble
sweep (const DetPlaceAxis *extent, gdouble age)
{
  return CLAMP (extent->velocity * age, -MAX_SWEEP * extent->size,
      MAX_SWEEP * extent->size);
}

/* In whole parts of a side that has @n_parts, and at most one side beyond it.
 */
static void
span (const DetPlaceAxis *extent, gdouble reach, gdouble age, gint n_parts,
    gint32 *start, gint32 *length)
{
  gdouble moved = sweep (extent, age);
  gdouble low = extent->center - reach * extent->size + fmin (moved, 0);
  gdouble high = extent->center + reach * extent->size + fmax (moved, 0);
  /* Keeps rounding errors from adding a part. */
  gdouble slack = 1e-6;

  *start = floor (CLAMP (low, -1, 2) * n_parts + slack);
  *length = ceil (CLAMP (high, -1, 2) * n_parts - slack) - *start;
}

static DetBox
surround (const DetPlace *place, gdouble reach, gdouble age, DetSize parts)
{
  DetBox box;

  span (&place->x, reach, age, parts.width, &box.x, &box.width);
  span (&place->y, reach, age, parts.height, &box.y, &box.height);
  return box;
}

DetBox
det_place_cover (const DetPlace *place, gdouble margin, gdouble age,
    gboolean is_seen, DetSize frame)
{
  if (!is_seen)
    margin += fmin (FIRST_GROWTH + GROWTH_PER_SECOND * fabs (age), MAX_GROWTH);
  return surround (place, 0.5 + margin, age, frame);
}

void
det_follower_init (DetFollower *self)
{
  *self = (DetFollower){
    .followed = g_array_new (FALSE, FALSE, sizeof (DetFollowed)),
    .heads = g_array_new (FALSE, FALSE, sizeof (gint)),
    .links = g_array_new (FALSE, FALSE, sizeof (GridLink)),
  };
}

void
det_follower_clear (DetFollower *self)
{
  g_array_unref (self->followed);
  g_array_unref (self->heads);
  g_array_unref (self->links);
}

/* Its cells have about the mean size of a box. */
static DetSize
choose_grid (const DetFollower *self)
{
  gdouble width = 0, height = 0, count = self->followed->len;
  gdouble most = fmin (count, MAX_GRID_SIDE);

  for (guint i = 0; i < self->followed->len; i++) {
    width += FOLLOWED (self, i)->place.x.size;
    height += FOLLOWED (self, i)->place.y.size;
  }
  if (count == 0)
    return (DetSize){ 1, 1 };
  return (DetSize){ CLAMP (count / width, 1, most),
    CLAMP (count / height, 1, most) };
}

static gint *
head_at (const DetFollower *self, gint x, gint y)
{
  return &g_array_index (self->heads, gint, y * self->grid.width + x);
}

static void
enter_in_grid (DetFollower *self, guint index, gdouble seconds)
{
  const DetPlace *place = &FOLLOWED (self, index)->place;
  DetBox cells = surround (
      place, MAX_MATCH_DISTANCE, seconds - place->seconds, self->grid);

  if (!det_box_clip (
          &cells, &(DetBox){ 0, 0, self->grid.width, self->grid.height }))
    return;
  for (gint y = cells.y; y < cells.y + cells.height; y++) {
    for (gint x = cells.x; x < cells.x + cells.width; x++) {
      GridLink link = { index, *head_at (self, x, y) };

      *head_at (self, x, y) = self->links->len;
      g_array_append_val (self->links, link);
    }
  }
}

void
det_follower_begin_frame (DetFollower *self, gdouble seconds)
{
  self->frame++;
  self->grid = choose_grid (self);
  g_array_set_size (self->links, 0);
  g_array_set_size (self->heads, self->grid.width * self->grid.height);
  for (guint i = 0; i < self->heads->len; i++)
    g_array_index (self->heads, gint, i) = DET_NONE;
  for (guint i = self->followed->len; i-- > 0;) {
    FOLLOWED (self, i)->matched = FALSE;
    enter_in_grid (self, i, seconds);
  }
}

/* From the old place or from the expected one, in multiples of the old size. */
static gdouble
distance (const DetPlaceAxis *old, const DetPlaceAxis *now, gdouble age)
{
  gdouble moved = now->center - old->center;

  if (now->size > old->size * MAX_MATCH_RATIO ||
      old->size > now->size * MAX_MATCH_RATIO)
    return INFINITY;
  return fmin (fabs (moved), fabs (moved - sweep (old, age))) / old->size;
}

static gint
cell_of (const DetPlaceAxis *extent, gint n_cells)
{
  return CLAMP (extent->center * n_cells, 0, n_cells - 1);
}

static DetFollowed *
find_nearest (DetFollower *self, const DetPlace *place)
{
  gint *next = head_at (self, cell_of (&place->x, self->grid.width),
      cell_of (&place->y, self->grid.height));
  gdouble least = MAX_MATCH_DISTANCE * MAX_MATCH_DISTANCE;
  DetFollowed *nearest = NULL;

  for (gint n = 0; *next != DET_NONE && n < MAX_CANDIDATES && least > 0;) {
    GridLink *link = &g_array_index (self->links, GridLink, *next);
    DetFollowed *old = FOLLOWED (self, link->index);

    if (old->matched) {
      *next = link->next;
      continue;
    }

    gdouble age = place->seconds - old->place.seconds;
    gdouble x = distance (&old->place.x, &place->x, age);
    gdouble y = distance (&old->place.y, &place->y, age);

    if (old->place.label == place->label && x * x + y * y < least) {
      least = x * x + y * y;
      nearest = old;
    }
    next = &link->next;
    n++;
  }
  return nearest;
}

DetFollowed *
det_follower_match (DetFollower *self, const DetPlace *place)
{
  DetFollowed *object = find_nearest (self, place);

  if (!object && self->followed->len < DET_MAX_FOLLOWED) {
    g_array_append_vals (self->followed, &(DetFollowed){ .place = *place }, 1);
    object = FOLLOWED (self, self->followed->len - 1);
  }
  if (object)
    object->matched = TRUE;
  return object;
}

/* Smoothed, or a box that jitters would seem to race. */
static gdouble
estimate_velocity (
    const DetPlaceAxis *old, const DetPlaceAxis *now, gdouble age)
{
  gdouble latest = (now->center - old->center) / age;

  return old->velocity == 0 ? latest : (old->velocity + latest) / 2;
}

gboolean
det_follower_move (DetFollower *self, DetFollowed *object,
    const DetPlace *place, gboolean scanned)
{
  const DetPlace old = object->place;
  gdouble age = place->seconds - old.seconds;

  if (!scanned && object->frame && old.x.center == place->x.center &&
      old.y.center == place->y.center)
    return FALSE;
  object->place = *place;
  object->frame = self->frame;
  if (age > 0) {
    object->place.x.velocity = estimate_velocity (&old.x, &place->x, age);
    object->place.y.velocity = estimate_velocity (&old.y, &place->y, age);
  }
  return TRUE;
}
