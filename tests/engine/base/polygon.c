/* Geometry on seeded random cases, each against a simpler, slower method. */

#include <math.h>

#include "engine/base/polygon.h"
#include "engine/track/sightings.h"

#define MAX_CORNERS 12

static DetPoint
random_point (GRand *random)
{
  return (DetPoint){ g_rand_double (random), g_rand_double (random) };
}

/* Around the middle of the frame, and mostly concave. */
static guint
random_star (GRand *random, DetPoint *corners)
{
  guint n = g_rand_int_range (random, 4, MAX_CORNERS + 1);
  gdouble turn = (g_rand_boolean (random) ? 2 : -2) * G_PI / n;

  for (guint i = 0; i < n; i++) {
    gdouble angle = turn * (i + 0.9 * g_rand_double (random));
    gdouble radius = g_rand_double_range (random, 0.05, 0.5);

    corners[i] =
        (DetPoint){ 0.5 + radius * cos (angle), 0.5 + radius * sin (angle) };
  }
  return n;
}

static gboolean
winds_around (const DetPoint *corners, guint n, DetPoint p)
{
  gdouble total = 0;

  for (guint i = 0, j = n - 1; i < n; j = i++)
    total += remainder (atan2 (corners[i].y - p.y, corners[i].x - p.x) -
            atan2 (corners[j].y - p.y, corners[j].x - p.x),
        2 * G_PI);
  return fabs (total) > G_PI;
}

static void
test_polygons (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (2);
  DetPoint corners[MAX_CORNERS];
  guint first, second;

  for (guint round = 0; round < 500; round++) {
    guint n = random_star (random, corners);

    g_assert_true (det_polygon_has_area (corners, n));
    g_assert_false (det_polygon_crosses_itself (corners, n, &first, &second));
    for (guint i = 0; i < 3 * n; i++) {
      DetPoint point = random_point (random);

      /* A ray through a corner is the classic mistake. */
      if (i < n)
        point.y = corners[i].y;
      g_assert_cmpint (det_polygon_contains (corners, n, point), ==,
          winds_around (corners, n, point));
    }
  }
}

static void
test_segments (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (3);

  for (guint round = 0; round < 2000; round++) {
    DetPoint a = random_point (random), b = random_point (random);
    DetPoint p = random_point (random);
    gdouble along = g_rand_double_range (random, -1, 2), nearest = INFINITY;
    DetPoint on_line = { a.x + along * (b.x - a.x), a.y + along * (b.y - a.y) };

    g_assert_cmpint (det_line_meets_segment (p, on_line, a, b), ==,
        along >= 0 && along <= 1);
    for (guint i = 0; i <= 200; i++)
      nearest = fmin (nearest,
          hypot (a.x + (b.x - a.x) * i / 200 - p.x,
              a.y + (b.y - a.y) * i / 200 - p.y));
    g_assert_cmpfloat_with_epsilon (
        det_distance_to_segment (a, b, p), nearest, 0.004);
  }
}

static gint
most_confident_first (gconstpointer a, gconstpointer b)
{
  return ((const DetObject *) a)->confidence <
          ((const DetObject *) b)->confidence
      ? 1
      : -1;
}

static GArray *
random_objects (GRand *random)
{
  GArray *objects = g_array_new (FALSE, FALSE, sizeof (DetObject));

  for (guint i = 0; i < 60; i++) {
    DetObject object = { .label = g_rand_int_range (random, 1, 3),
      .box = { g_rand_int_range (random, 0, 100),
          g_rand_int_range (random, 0, 20), g_rand_int_range (random, 1, 150),
          g_rand_int_range (random, 30, 60) },
      .confidence = g_rand_double (random) };

    g_array_append_val (objects, object);
  }
  g_array_sort (objects, most_confident_first);
  return objects;
}

/* Searching only among neighbours must find what comparing all pairs does. */
static void
test_duplicates (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (4);
  g_autoptr (DetSightings) sightings = det_sightings_new ();
  guint n_removed = 0;

  for (guint round = 0; round < 200; round++) {
    g_autoptr (GArray) objects = random_objects (random);
    g_autofree gboolean *removed = g_new0 (gboolean, objects->len);
    const DetObject *all = (const DetObject *) objects->data;
    gdouble limit = g_rand_double_range (random, 0.1, 0.9);

    for (guint i = 0; i < objects->len; i++) {
      for (guint j = 0; j < i; j++)
        removed[i] |= !removed[j] && all[i].label == all[j].label &&
            det_box_overlap (&all[i].box, &all[j].box) > limit;
    }
    g_assert_true (det_sightings_collect (
        sightings, &(DetResults){ .objects = objects }, objects->len));
    det_sightings_mark_duplicates (sightings, limit);
    for (guint i = 0; i < objects->len; i++) {
      const DetSighting *sighting = DET_SIGHTING (sightings, i);

      g_assert_cmpint (
          sighting->original != DET_NONE, ==, removed[sighting->object]);
      n_removed += removed[i];
    }
  }
  g_assert_cmpuint (n_removed, >, 1000);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/geometry/polygons", test_polygons);
  g_test_add_func ("/geometry/segments", test_segments);
  g_test_add_func ("/geometry/duplicates", test_duplicates);
  return g_test_run ();
}
