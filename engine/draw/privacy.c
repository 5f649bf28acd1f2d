#include "engine/draw/privacy.h"

#include <math.h>

/* However slow the camera, a hold lasts this many frames. */
#define MIN_HOLD_FRAMES 2
/* A missed object's cover grows on each side, in fractions of its size. */
#define FIRST_GROWTH 0.1
#define GROWTH_PER_SECOND 0.5
#define MAX_GROWTH 0.4
/* It also stretches along the last motion, by at most this many sizes. */
#define MAX_SWEEP 3.0
/* A box continues an earlier one that is this near and this alike in size. */
#define MAX_MATCH_DISTANCE 0.75
#define MAX_MATCH_RATIO 1.5
/* Past this many objects, the whole frame is hidden until they expire. */
#define MAX_HELD 4096

/* Along x or y, in fractions of the frame, to outlive a change of size. */
typedef struct {
  gdouble center, size, velocity;
} Extent;

typedef struct {
  GQuark label;
  Extent x, y;
  gdouble seconds; /* when it was last detected */
  guint64 frame;
  gboolean matched; /* in the current frame */
} Held;

struct DetPrivacy {
  GArray *held; /* Held */
  guint64 frame;
  gdouble seconds;
};

DetPrivacy *
det_privacy_new (void)
{
  DetPrivacy *privacy = g_new0 (DetPrivacy, 1);

  privacy->held = g_array_new (FALSE, FALSE, sizeof (Held));
  return privacy;
}

void
det_privacy_free (DetPrivacy *privacy)
{
  g_array_unref (privacy->held);
  g_free (privacy);
}

/* Another plugin's detector leaves no mark, so an object of the label counts
 * too. A @label of 0 stands for any. */
static gboolean
was_searched_for (const DetResults *results, GQuark label)
{
  for (guint i = 0; i < results->searched->len; i++) {
    if (!label || g_array_index (results->searched, GQuark, i) == label)
      return TRUE;
  }
  for (guint i = 0; i < results->objects->len; i++) {
    const DetObject *object = &g_array_index (results->objects, DetObject, i);

    if (!object->predicted && !object->neural &&
        (!label || object->label == label))
      return TRUE;
  }
  return FALSE;
}

gboolean
det_privacy_was_searched (const DetPrivacySettings *settings,
    const DetResults *results, GQuark *missing)
{
  *missing = 0;
  for (guint i = 0; i < settings->n_labels; i++) {
    if (!was_searched_for (results, settings->labels[i])) {
      *missing = settings->labels[i];
      return FALSE;
    }
  }
  return was_searched_for (results, 0);
}

static gboolean
is_chosen (const DetPrivacySettings *settings, GQuark label)
{
  for (guint i = 0; i < settings->n_labels; i++) {
    if (settings->labels[i] == label)
      return TRUE;
  }
  return settings->n_labels == 0;
}

/* The label under which @object is to be hidden, or 0. */
static GQuark
chosen_label (const DetPrivacySettings *settings, const DetObject *object)
{
  if (is_chosen (settings, object->label))
    return object->label;
  for (guint i = 0; i < object->n_aliases; i++) {
    if (is_chosen (settings, object->aliases[i]))
      return object->aliases[i];
  }
  return 0;
}

static gdouble
sweep (const Extent *extent, gdouble age)
{
  return CLAMP (extent->velocity * age, -MAX_SWEEP * extent->size,
      MAX_SWEEP * extent->size);
}

/* From the old place or from the expected one, in multiples of the old size. */
static gdouble
distance (const Extent *old, const Extent *new, gdouble age)
{
  gdouble moved = new->center - old->center;

  if (new->size > old->size * MAX_MATCH_RATIO ||
      old->size > new->size *MAX_MATCH_RATIO)
    return INFINITY;
  return fmin (fabs (moved), fabs (moved - sweep (old, age))) / old->size;
}

static Held *
find_match (DetPrivacy *privacy, const Held *new)
{
  gdouble least = MAX_MATCH_DISTANCE;
  Held *match = NULL;

  for (guint i = 0; i < privacy->held->len; i++) {
    Held *old = &g_array_index (privacy->held, Held, i);
    gdouble age = new->seconds - old->seconds, apart;

    if (old->matched || old->label != new->label)
      continue;
    apart = hypot (
        distance (&old->x, &new->x, age), distance (&old->y, &new->y, age));
    if (apart < least) {
      least = apart;
      match = old;
    }
  }
  return match;
}

/* Smoothed, or a box that jitters would seem to race. */
static void
estimate_velocity (const Extent *old, Extent *new, gdouble age)
{
  gdouble latest = (new->center - old->center) / age;

  new->velocity = old->velocity == 0 ? latest : (old->velocity + latest) / 2;
}

static void
remember (DetPrivacy *privacy, Held *new, gboolean scanned)
{
  Held *old = find_match (privacy, new);

  if (!old) {
    g_array_append_val (privacy->held, *new);
    return;
  }
  old->matched = TRUE;
  /* A result repeated without a scan is stale, so it does not renew the hold.
   */
  if (!scanned && old->x.center == new->x.center &&
      old->y.center == new->y.center)
    return;
  if (new->seconds > old->seconds) {
    estimate_velocity (&old->x, &new->x, new->seconds - old->seconds);
    estimate_velocity (&old->y, &new->y, new->seconds - old->seconds);
  }
  *old = *new;
}

static void
cover_extent (const Extent *extent, gdouble margin, gdouble age, gint n_pixels,
    gint32 *start, gint32 *length)
{
  gdouble reach = extent->size * (0.5 + margin), moved = sweep (extent, age);
  /* Keeps rounding errors from adding a pixel. */
  gdouble slack = 1e-6;

  *start =
      floor ((extent->center - reach + fmin (moved, 0)) * n_pixels + slack);
  *length =
      ceil ((extent->center + reach + fmax (moved, 0)) * n_pixels - slack) -
      *start;
}

static void
cover (DetPrivacy *privacy, const DetPrivacySettings *settings,
    const Held *held, DetDrawing *drawing)
{
  gdouble age = privacy->seconds - held->seconds, margin = settings->margin;
  DetBox box;

  if (held->frame != privacy->frame)
    margin += fmin (FIRST_GROWTH + GROWTH_PER_SECOND * age, MAX_GROWTH);
  cover_extent (&held->x, margin, age, drawing->width, &box.x, &box.width);
  cover_extent (&held->y, margin, age, drawing->height, &box.y, &box.height);
  det_drawing_obscure (drawing, box, settings->style);
}

static void
forget_expired (DetPrivacy *privacy, const DetPrivacySettings *settings)
{
  for (guint i = privacy->held->len; i-- > 0;) {
    Held *held = &g_array_index (privacy->held, Held, i);

    held->matched = FALSE;
    if (settings->hold_seconds == 0 || !is_chosen (settings, held->label) ||
        (privacy->seconds - held->seconds > settings->hold_seconds &&
            privacy->frame - held->frame > MIN_HOLD_FRAMES))
      g_array_remove_index_fast (privacy->held, i);
  }
}

static Extent
make_extent (gint start, gint length, gdouble n_pixels)
{
  return (Extent){ (start + length / 2.0) / n_pixels, length / n_pixels, 0 };
}

void
det_privacy_hide (DetPrivacy *privacy, const DetPrivacySettings *settings,
    const DetResults *results, gdouble seconds, gboolean whole,
    DetDrawing *drawing)
{
  guint n_earlier = drawing->operations->len;

  privacy->frame++;
  privacy->seconds = seconds;
  forget_expired (privacy, settings);

  for (guint i = 0; i < results->objects->len; i++) {
    const DetObject *object = &g_array_index (results->objects, DetObject, i);
    const DetBox *box = &object->box;
    Held new = { chosen_label (settings, object),
      make_extent (box->x, box->width, drawing->width),
      make_extent (box->y, box->height, drawing->height), seconds,
      privacy->frame, TRUE };

    if (!new.label || !box->width || !box->height)
      continue;
    if (object->predicted)
      cover (privacy, settings, &new, drawing);
    else if (privacy->held->len < MAX_HELD)
      remember (privacy, &new, results->scanned);
  }

  if (whole || privacy->held->len >= MAX_HELD) {
    g_array_set_size (drawing->operations, n_earlier);
    det_drawing_obscure (drawing,
        (DetBox){ 0, 0, drawing->width, drawing->height }, settings->style);
    return;
  }
  for (guint i = 0; i < privacy->held->len; i++)
    cover (privacy, settings, &g_array_index (privacy->held, Held, i), drawing);
}
