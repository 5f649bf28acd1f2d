/* The suppressor's grid gives what comparing every pair gives. */

#include "engine/neural/suppressor.h"

static const DetBox bounds = { 30, 20, 640, 360 };
/* The last two classes share a label. */
static const GQuark class_labels[] = { 1, 2, 3, 3 };

/* In clusters, of many sizes, some beyond the bounds. Edges are whole numbers,
 * so that areas are exact and boxes often touch or coincide. */
static DetCandidate *
make_candidates (guint count)
{
  DetCandidate *all = g_new0 (DetCandidate, count);

  for (guint i = 0; i < count; i++) {
    DetCandidate *box = &all[i];

    if (i > 0 && g_test_rand_bit ()) {
      gint shift = g_test_rand_int_range (-3, 4);

      *box = all[g_test_rand_int_range (0, i)];
      box->left += shift;
      box->right += shift;
    } else {
      gint longest = 2 << g_test_rand_int_range (0, 9);

      box->left = g_test_rand_int_range (-100, 750);
      box->top = g_test_rand_int_range (-100, 450);
      box->right = box->left + g_test_rand_int_range (0, longest);
      box->bottom = box->top + g_test_rand_int_range (0, longest);
    }
    box->class_index = g_test_rand_int_range (0, G_N_ELEMENTS (class_labels));
  }
  return all;
}

static gboolean
overlap_more (const DetCandidate *a, const DetCandidate *b, gdouble most)
{
  gdouble both = MAX (MIN (a->right, b->right) - MAX (a->left, b->left), 0) *
      MAX (MIN (a->bottom, b->bottom) - MAX (a->top, b->top), 0);
  gdouble either = (a->right - a->left) * (a->bottom - a->top) +
      (b->right - b->left) * (b->bottom - b->top) - both;

  return both > most * either;
}

static void
compare (DetSuppressor *suppressor, guint count, const GQuark *labels,
    gfloat max_overlap)
{
  g_autofree DetCandidate *all = make_candidates (count);
  const GArray *actual =
      det_suppressor_run (suppressor, all, count, labels, &bounds, max_overlap);
  const DetSurvivor *survivors = (const DetSurvivor *) actual->data;
  guint kept = 0, counted = 0;

  for (guint i = 0; i < count; i++) {
    gboolean stays = TRUE;

    for (guint j = 0; j < kept && stays; j++) {
      const DetCandidate *stronger = &all[survivors[j].candidate];

      if (!labels ||
          labels[stronger->class_index] == labels[all[i].class_index])
        stays = !overlap_more (stronger, &all[i], max_overlap);
    }
    if (stays) {
      g_assert_cmpuint (kept, <, actual->len);
      g_assert_cmpuint (survivors[kept].candidate, ==, i);
      counted += survivors[kept++].count;
    }
  }
  g_assert_cmpuint (kept, ==, actual->len);
  g_assert_cmpuint (counted, ==, count);
}

static void
test_agrees_with_all_pairs (void)
{
  static const guint counts[] = { 3000, 0, 1, 2, 63, 64, 500 };
  static const gfloat overlaps[] = { 0, 0.25f, 0.5f, 0.875f, 1 };
  g_autoptr (DetSuppressor) suppressor = det_suppressor_new ();

  for (guint c = 0; c < G_N_ELEMENTS (counts); c++) {
    for (guint o = 0; o < G_N_ELEMENTS (overlaps); o++) {
      compare (suppressor, counts[c], class_labels, overlaps[o]);
      compare (suppressor, counts[c], NULL, overlaps[o]);
    }
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/suppressor/all-pairs", test_agrees_with_all_pairs);
  return g_test_run ();
}
