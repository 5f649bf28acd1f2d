/* Sorting and grouping, against simple quadratic versions. */

#include <stdlib.h>

#include "engine/base/box.h"
#include "engine/window/group.h"
#include "engine/window/hits.h"
#include "tests/engine/common/window-models.h"

static gboolean
are_neighbors (DetBox a, DetBox b)
{
  gint limit = MIN (a.width, b.width) + MIN (a.height, b.height);

  return 10 * abs (a.x - b.x) <= limit && 10 * abs (a.y - b.y) <= limit &&
      10 * abs (a.x + a.width - b.x - b.width) <= limit &&
      10 * abs (a.y + a.height - b.y - b.height) <= limit;
}

/* Takes the cluster of the first box out of @boxes. */
static DetGroup
take_cluster (GArray *boxes, DetPrecision precision)
{
  g_autoptr (GArray) members = g_array_new (FALSE, FALSE, sizeof (DetGroup));
  gint sums[4] = { 0 };
  gfloat score = -INFINITY;

  g_array_append_vals (members, boxes->data, 1);
  g_array_remove_index (boxes, 0);
  for (guint i = 0; i < members->len; i++) {
    DetGroup member = g_array_index (members, DetGroup, i);

    for (guint j = boxes->len; j-- > 0;) {
      if (are_neighbors (member.box, g_array_index (boxes, DetGroup, j).box)) {
        g_array_append_val (members, g_array_index (boxes, DetGroup, j));
        g_array_remove_index (boxes, j);
      }
    }
    sums[0] += member.box.x;
    sums[1] += member.box.y;
    sums[2] += member.box.width;
    sums[3] += member.box.height;
    score = MAX (score, member.score);
  }

  for (gint i = 0; i < 4; i++)
    sums[i] = precision == DET_PRECISION_DOUBLE
        ? (gint) rint (sums[i] * (1.0 / members->len))
        : (gint) rintf ((gfloat) sums[i] * (1.0f / (gfloat) members->len));
  return (
      DetGroup){ { sums[0], sums[1], sums[2], sums[3] }, score, members->len };
}

static gboolean
swallows (const DetGroup *outer, const DetGroup *inner)
{
  DetBox o = outer->box, i = inner->box;
  gint dx = det_round (o.width * 0.2), dy = det_round (o.height * 0.2);

  return outer != inner && i.x >= o.x - dx && i.y >= o.y - dy &&
      i.x + i.width <= o.x + o.width + dx &&
      i.y + i.height <= o.y + o.height + dy &&
      (outer->neighbors > MAX (3, inner->neighbors) || inner->neighbors < 3);
}

static GArray *
group_plainly (GArray *hits, DetPrecision precision, guint min_neighbors)
{
  g_autoptr (GArray) left = g_array_copy (hits);
  g_autoptr (GArray) groups = g_array_new (FALSE, FALSE, sizeof (DetGroup));
  GArray *kept = g_array_new (FALSE, FALSE, sizeof (DetGroup));

  while (left->len > 0) {
    DetGroup group = take_cluster (left, precision);

    if (group.neighbors > min_neighbors)
      g_array_append_val (groups, group);
  }

  const DetGroup *all = (const DetGroup *) groups->data;
  for (guint i = 0; i < groups->len; i++) {
    gboolean swallowed = FALSE;

    for (guint j = 0; j < groups->len; j++)
      swallowed |= swallows (&all[j], &all[i]);
    if (!swallowed)
      g_array_append_val (kept, all[i]);
  }
  return kept;
}

static gint
compare_sizes (gconstpointer a, gconstpointer b)
{
  const DetBox *p = &((const DetGroup *) a)->box;
  const DetBox *q = &((const DetGroup *) b)->box;

  return p->width + p->height - q->width - q->height;
}

static gint
compare_places (gconstpointer a, gconstpointer b)
{
  const DetBox *p = &((const DetGroup *) a)->box;
  const DetBox *q = &((const DetGroup *) b)->box;
  gint by_size = compare_sizes (a, b);

  return by_size ? by_size : p->y != q->y ? p->y - q->y : p->x - q->x;
}

/* Heaps of boxes of one shape, from sparse to touching. */
static GArray *
random_hits (GRand *rand, gint heaps)
{
  GArray *hits = g_array_new (FALSE, FALSE, sizeof (DetGroup));
  gint width = g_rand_int_range (rand, 3, 70);
  gint height = g_rand_int_range (rand, 3, 130);
  gint field = g_rand_int_range (rand, 30, 900 + 10 * heaps);
  gdouble factor = g_rand_double_range (rand, 1.01, 1.3);

  while (heaps-- > 0) {
    gint x = g_rand_int_range (rand, -20, field);
    gint y = g_rand_int_range (rand, -20, field);
    gint level = g_rand_int_range (rand, 0, 8);

    for (gint n = g_rand_int_range (rand, 1, 14); n > 0; n--) {
      gdouble scale = pow (factor, level + g_rand_int_range (rand, 0, 4));
      gint spread = 1 + (gint) (scale * (width + height) / 9);
      DetGroup hit = { { x + g_rand_int_range (rand, -spread, spread),
                           y + 3 * g_rand_int_range (rand, 0, 1 + spread / 2),
                           det_round (width * scale),
                           det_round (height * scale) },
        (gfloat) g_rand_double_range (rand, -2, 2), 1 };

      g_array_append_val (hits, hit);
    }
  }
  return hits;
}

static void
test_random_groups (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autoptr (DetGrouper) cascade = det_grouper_new (det_cascade_kind.precision);
  g_autoptr (DetGrouper) hog = det_grouper_new (det_hog_kind.precision);
  guint n_groups = 0;

  for (gint round = 0; round < 2000; round++) {
    /* From about 150 heaps on, there are enough hits for another method. */
    g_autoptr (GArray) hits =
        random_hits (rand, g_rand_int_range (rand, 0, round < 400 ? 300 : 40));
    DetPrecision precision =
        round % 2 ? DET_PRECISION_DOUBLE : DET_PRECISION_SINGLE;
    guint min_neighbors = g_rand_int_range (rand, 1, 5);

    g_array_sort (hits, round % 4 < 2 ? compare_places : compare_sizes);
    g_autoptr (GArray) expected =
        group_plainly (hits, precision, min_neighbors);
    det_grouper_run (
        precision == DET_PRECISION_DOUBLE ? hog : cascade, hits, min_neighbors);

    g_assert_cmpmem (hits->data, hits->len * sizeof (DetGroup), expected->data,
        expected->len * sizeof (DetGroup));
    n_groups += hits->len;
  }
  g_assert_cmpuint (n_groups, >, 5000);
}

/* A quadratic method would run into the test's time limit. */
static void
test_a_million_hits (void)
{
  g_autoptr (DetGrouper) grouper = det_grouper_new (det_cascade_kind.precision);
  g_autoptr (GArray) hits = g_array_new (FALSE, FALSE, sizeof (DetGroup));

  for (gint y = 0; y < 1000; y++)
    for (gint x = 0; x < 1000; x++)
      g_array_append_vals (hits,
          &(DetGroup){
              { x / 2 * 30 + x % 2 * 2, y / 2 * 30 + y % 2 * 2, 24, 24 }, 0,
              1 },
          1);
  det_grouper_run (grouper, hits, 3);

  g_assert_cmpuint (hits->len, ==, 500 * 500);
  g_assert_true (det_box_equal (
      &g_array_index (hits, DetGroup, 501).box, &(DetBox){ 31, 31, 24, 24 }));
}

static gint
compare_hits (gconstpointer a, gconstpointer b)
{
  const DetHit *p = a, *q = b;

  return p->level != q->level ? p->level - q->level
      : p->y != q->y          ? p->y - q->y
                              : p->x - q->x;
}

static void
test_sort (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (2);
  g_autoptr (GArray) spare = g_array_new (FALSE, FALSE, sizeof (DetHit));

  for (gint round = 0; round < 200; round++) {
    g_autoptr (GArray) hits = g_array_new (FALSE, FALSE, sizeof (DetHit));

    for (gint i = 0; i < round * 3; i++)
      g_array_append_vals (hits,
          &(DetHit){ g_rand_int_range (rand, 0, round % 2 ? 3 : 65536),
              g_rand_int_range (rand, -2000, 18000),
              g_rand_int_range (rand, -2000, round % 3 ? -1990 : 18000),
              (gfloat) i },
          1);

    g_autoptr (GArray) expected = g_array_copy (hits);
    g_array_sort (expected, compare_hits);
    det_hits_sort (hits, spare);
    g_assert_cmpmem (hits->data, hits->len * sizeof (DetHit), expected->data,
        expected->len * sizeof (DetHit));
  }
}

/* A cascade rates by the neighbours, and HOG by the score. */
static gdouble
confidence_of (const DetWindowKind *kind, gdouble value)
{
  DetObject object = { 0 };

  if (kind == &det_hog_kind)
    object.score = value;
  else
    object.neighbors = value;
  kind->rate (&object);
  return object.confidence;
}

static void
assert_confidence_rises (const DetWindowKind *kind, gdouble start, gdouble step)
{
  gdouble before = 0;

  for (gint i = 1; i < 100; i++) {
    gdouble confidence = confidence_of (kind, start + step * i);

    g_assert_cmpfloat (confidence, >, before);
    g_assert_cmpfloat (confidence, <, 1);
    before = confidence;
  }
}

static void
test_confidence (void)
{
  assert_confidence_rises (&det_cascade_kind, 0, 1);
  assert_confidence_rises (&det_hog_kind, -10, 0.2);
  g_assert_cmpfloat (confidence_of (&det_cascade_kind, 4), <, 0.5);
  g_assert_cmpfloat (confidence_of (&det_cascade_kind, 10), >, 0.5);
  g_assert_cmpfloat (confidence_of (&det_hog_kind, 1), <, 0.5);
  g_assert_cmpfloat (confidence_of (&det_hog_kind, 2), >, 0.5);
  g_assert_cmpfloat (confidence_of (&det_hog_kind, -1e30), ==, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/group/random", test_random_groups);
  g_test_add_func ("/group/a-million-hits", test_a_million_hits);
  g_test_add_func ("/hits/sort", test_sort);
  g_test_add_func ("/hits/confidence", test_confidence);
  return g_test_run ();
}
