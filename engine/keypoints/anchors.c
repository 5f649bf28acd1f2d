#include "engine/keypoints/anchors.h"

#include <math.h>

#define MAX_CREDIT 12.0f
#define STEADY_CREDIT 3.0f
/* Only what is seen over twice as often as it is missed gains credit. */
#define MISS_COST 2.0f
#define WARM_UP_SECONDS 1.0
#define MEAN_SECONDS 2.0

/* How much a keypoint may change and still be the same. A response goes with
 * the square of the contrast. */
#define MAX_SCALE_RATIO 1.5f
#define MAX_RESPONSE_RATIO 8.0f
/* In the frame's longer sides: a camera on a pole sways. */
#define MAX_SWAY 0.005f

/* Bounds the anchors, passing ones included. */
#define ANCHORS_PER_POINT 3
#define BINS 64

struct DetAnchors {
  DetSize frame;
  guint max_points;
  gdouble age; /* seconds of learning */
  GArray *anchors; /* DetAnchor */
  gint *partners; /* each anchor's keypoint, or DET_NONE */

  /* The last frame's keypoints, chained by where they are. */
  gint first_in_bin[BINS * BINS];
  gint *next_in_bin;
  gboolean *taken;
};

DetAnchors *
det_anchors_new (DetSize frame, guint max_points)
{
  DetAnchors *self = g_new0 (DetAnchors, 1);
  guint capacity = ANCHORS_PER_POINT * max_points;

  self->frame = frame;
  self->max_points = max_points;
  self->anchors =
      g_array_sized_new (FALSE, FALSE, sizeof (DetAnchor), capacity);
  self->partners = g_new (gint, capacity);
  self->next_in_bin = g_new (gint, max_points);
  self->taken = g_new (gboolean, max_points);
  return self;
}

void
det_anchors_free (DetAnchors *self)
{
  g_array_unref (self->anchors);
  g_free (self->partners);
  g_free (self->next_in_bin);
  g_free (self->taken);
  g_free (self);
}

static gint
bin_of (gfloat position, gint length)
{
  gint bin = (gint) (position * BINS / length);

  return CLAMP (bin, 0, BINS - 1);
}

static void
fill_bins (DetAnchors *self, const DetKeypoint *points, guint n_points)
{
  for (guint i = 0; i < G_N_ELEMENTS (self->first_in_bin); i++)
    self->first_in_bin[i] = DET_NONE;
  for (guint i = 0; i < n_points; i++) {
    gint *first =
        &self->first_in_bin[bin_of (points[i].y, self->frame.height) * BINS +
            bin_of (points[i].x, self->frame.width)];

    self->next_in_bin[i] = *first;
    self->taken[i] = FALSE;
    *first = i;
  }
}

static gboolean
within_ratio (gfloat first, gfloat second, gfloat ratio)
{
  return first <= second * ratio && second <= first * ratio;
}

static gboolean
look_alike (const DetKeypoint *first, const DetKeypoint *second)
{
  return first->sign == second->sign &&
      within_ratio (first->scale, second->scale, MAX_SCALE_RATIO) &&
      within_ratio (first->response, second->response, MAX_RESPONSE_RATIO);
}

/* The nearest keypoint that looks like @wanted and that is still free. */
static gint
find_partner (const DetAnchors *self, const DetKeypoint *points,
    const DetKeypoint *wanted)
{
  gint width = self->frame.width, height = self->frame.height;
  gfloat reach = MAX_SWAY * MAX (width, height) + wanted->scale / 4;
  gint left = bin_of (wanted->x - reach, width);
  gint right = bin_of (wanted->x + reach, width);
  gint bottom = bin_of (wanted->y + reach, height);
  gfloat least_squared = reach * reach;
  gint partner = DET_NONE;

  for (gint row = bin_of (wanted->y - reach, height); row <= bottom; row++) {
    for (gint bin = row * BINS + left; bin <= row * BINS + right; bin++) {
      for (gint i = self->first_in_bin[bin]; i != DET_NONE;
           i = self->next_in_bin[i]) {
        gfloat x = points[i].x - wanted->x, y = points[i].y - wanted->y;

        if (x * x + y * y < least_squared && !self->taken[i] &&
            look_alike (&points[i], wanted)) {
          least_squared = x * x + y * y;
          partner = i;
        }
      }
    }
  }
  return partner;
}

const GArray *
det_anchors_get (const DetAnchors *self)
{
  return self->anchors;
}

void
det_anchors_match (DetAnchors *self, const DetKeypoint *points, guint n_points)
{
  g_return_if_fail (n_points <= self->max_points);

  fill_bins (self, points, n_points);
  /* Older anchors come first in the list, and so are matched first. */
  for (guint i = 0; i < self->anchors->len; i++) {
    DetAnchor *anchor = &g_array_index (self->anchors, DetAnchor, i);
    gint partner = find_partner (self, points, &anchor->point);

    self->partners[i] = partner;
    anchor->seen_response = 0;
    if (partner != DET_NONE) {
      self->taken[partner] = TRUE;
      anchor->seen_response = points[partner].response;
    }
  }
}

static void
reinforce (DetAnchor *anchor, const DetKeypoint *seen, gdouble seconds)
{
  DetKeypoint *mean = &anchor->point;
  gfloat weight = seconds / (seconds + MIN (anchor->credit, MEAN_SECONDS));

  mean->x += weight * (seen->x - mean->x);
  mean->y += weight * (seen->y - mean->y);
  mean->scale += weight * (seen->scale - mean->scale);
  mean->response += weight * (seen->response - mean->response);
  anchor->credit = MIN (anchor->credit + seconds, MAX_CREDIT);
}

void
det_anchors_learn (DetAnchors *self, const DetKeypoint *points, guint n_points,
    gdouble seconds)
{
  GArray *anchors = self->anchors;
  guint capacity = ANCHORS_PER_POINT * self->max_points, kept = 0;

  for (guint i = 0; i < anchors->len; i++) {
    DetAnchor anchor = g_array_index (anchors, DetAnchor, i);

    if (self->partners[i] == DET_NONE)
      anchor.credit -= MISS_COST * seconds;
    else
      reinforce (&anchor, &points[self->partners[i]], seconds);
    if (anchor.credit > 0)
      g_array_index (anchors, DetAnchor, kept++) = anchor;
  }
  g_array_set_size (anchors, kept);

  for (guint i = 0; i < n_points && anchors->len < capacity; i++) {
    DetAnchor newcomer = { .point = points[i], .credit = seconds };

    if (!self->taken[i])
      g_array_append_val (anchors, newcomer);
  }
  self->age += seconds;
}

gfloat
det_anchors_steady_credit (const DetAnchors *self)
{
  return self->age < WARM_UP_SECONDS ? INFINITY
                                     : MIN (0.6f * self->age, STEADY_CREDIT);
}
